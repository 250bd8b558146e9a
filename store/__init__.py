"""The append-only DuckDB log, and all of its SQL."""

from .errors import LogError
from .reader import query

__all__ = ["LogError", "query"]
