"""Is a benchmark's published human figure computed under the rule that machines get?"""

from .criterion import audit
from .output import summary
from .result import Audit

__all__ = ["Audit", "audit", "summary"]
