"""One reader for every kind of table. All cells stay text, so that 007 and NA survive.

`read_table` gives a polars frame, for many short rows that are computed on. `read_cells` gives
Python's own values, for long texts that a trip through a frame would only copy twice.
"""

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from . import cells, table
from .cells import Cells, Keep, frame_cells
from .frames import Rows, to_polars
from .heading import POSITION
from .layout import Layout, plain
from .table import Table, from_frame

__all__ = [
    "POSITION",
    "READERS",
    "Cells",
    "Layout",
    "Rows",
    "Table",
    "frame_cells",
    "from_frame",
    "plain",
    "read_cells",
    "read_table",
    "to_polars",
]

_Readers = tuple[Callable[[Path, Layout], Table], Callable[[Path, Layout, Keep], Cells]]
READERS: dict[str, _Readers] = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], (table.from_delimited, cells.from_delimited)),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], (table.from_json, cells.from_json)),
    ".parquet": (table.from_parquet, cells.from_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], (table.from_workbook, cells.from_workbook)),
}


def read_table(path: Path, layout: Layout) -> Table:
    """The table in a file. Its `check` says whether it has the columns that are needed."""
    return _readers(path)[0](path, layout)


def read_cells(path: Path, layout: Layout, keep: Keep) -> Cells:
    """The columns of a file whose names pass `keep`."""
    return _readers(path)[1](path, layout, keep)


def _readers(path: Path) -> _Readers:
    if path.suffix.lower() not in READERS:
        raise InputError(
            f"{path}: not a known kind of table. Give a file that ends in {', '.join(READERS)}."
        )
    return READERS[path.suffix.lower()]
