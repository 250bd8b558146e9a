"""From a log to figures."""

from .analysing import analyse
from .comparing.comparison import Comparison, compare
from .exporting import export
from .human_baseline import Audit, audit
from .power_result import Power
from .results import Results
from .sizing import power

__all__ = [
    "Audit",
    "Comparison",
    "Power",
    "Results",
    "analyse",
    "audit",
    "compare",
    "export",
    "power",
]
