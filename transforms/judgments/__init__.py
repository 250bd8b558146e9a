"""Verdicts that were given elsewhere, by judges or by people, from a file or a frame."""

from pathlib import Path
from typing import Any

from ..tables import READERS, from_frame, read_table, to_polars
from . import tools
from .scoring import allowed, read_score, scored
from .table import LAYOUT, Judgments, judgments_of

__all__ = ["Judgments", "allowed", "is_fastchat", "read_judgments", "read_score", "scored"]


def is_fastchat(path: Path) -> bool:
    """FastChat's files hold whole replies, and `recorded` reads those, whatever their suffix."""
    if path.suffix.lower() not in READERS:
        return tools.first_line(path) is not None
    row = tools.first_line(path) or {}
    replies = not row.keys().isdisjoint(("judgment", "g1_judgment"))
    return isinstance(row.get("judge"), list) and replies


def read_judgments(source: Any, name: str, *, human: bool) -> Judgments:
    """`source` is a path, a frame or a list of dicts. `name` stands for the last two in errors."""
    if not isinstance(source, Path):
        table = from_frame(to_polars(source, name), name, LAYOUT)
        return judgments_of(table, "unnamed", human=human)
    table, baseline = tools.read(source) or (read_table(source, LAYOUT), None)
    return judgments_of(table, source.stem, human=human, baseline=baseline)
