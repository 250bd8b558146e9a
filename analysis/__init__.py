"""From a log to figures."""

from .analysing import analyse
from .exporting import export
from .results import Results
from .sizing import Power, power

__all__ = ["Power", "Results", "analyse", "export", "power"]
