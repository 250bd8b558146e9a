"""Writes CSV in which no text can become a spreadsheet's formula."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"


def write_csv(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Write the pieces of one table. Text that starts like a formula gains a leading apostrophe.

    Numbers are left alone, and a missing value is an empty cell.
    """
    with path.open("wb") as file:
        for place, frame in enumerate(frames):
            inert = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
            inert.write_csv(file, include_header=place == 0)
