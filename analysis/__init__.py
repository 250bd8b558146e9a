"""From a log to figures."""

from .analysing import analyse
from .exporting import export
from .human_baseline import Audit, audit
from .results import Results
from .sizing import Power, power

__all__ = ["Audit", "Power", "Results", "analyse", "audit", "export", "power"]
