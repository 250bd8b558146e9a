"""The service that runs a study."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import RunResult, Study, run, run_async

__all__ = ["RunResult", "Study", "run", "run_async"]


def __getattr__(name: str) -> object:
    """These load on first use, so that `blindpanel --help` does not wait for aiohttp and DuckDB."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)
