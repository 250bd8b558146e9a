"""Writes CSV in which no text can become a spreadsheet's formula."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"


def csv_text(frame: pl.DataFrame, *, header: bool) -> str:
    """Text that starts like a formula gains a leading apostrophe. A missing value is empty."""
    spelt = [
        pl.Series(name, [None if v is None else str(v) for v in frame[name].to_list()], pl.String)
        for name, kind in frame.schema.items()
        if kind.is_nested() or kind == pl.Binary
    ]
    inert = frame.with_columns(spelt).with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    return inert.write_csv(include_header=header)


def write_csv(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write the pieces of one table."""
    with path.open("w", encoding="utf-8", newline="") as file:
        for place, frame in enumerate(frames):
            file.write(csv_text(frame, header=place == 0))
