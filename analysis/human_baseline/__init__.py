"""Is a benchmark's published human figure computed under the rule that machines get?"""

from .criterion import audit
from .output import Audit, summary

__all__ = ["Audit", "audit", "summary"]
