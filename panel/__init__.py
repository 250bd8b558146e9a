"""The service that runs a study."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import freeze, merge, plan, run, run_async, run_comparison, show, status
    from .importing import import_verdicts
    from .running.result import RunResult
    from .study.loading import Study

__all__ = [
    "RunResult",
    "Study",
    "freeze",
    "import_verdicts",
    "merge",
    "plan",
    "run",
    "run_async",
    "run_comparison",
    "show",
    "status",
]

_HOMES = {
    "import_verdicts": ".importing",
    "RunResult": ".running.result",
    "Study": ".study.loading",
}


def __getattr__(name: str) -> object:
    """These load on first use, so that `blindpanel --help` does not wait for aiohttp and DuckDB."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, ".api"), __name__), name)
