"""One reader for every kind of table. All cells stay text, so that 007 and NA survive."""

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from .binary import read_parquet, read_workbook
from .delimited import read_delimited
from .layout import Layout, plain
from .records import read_json, read_json_lines
from .table import POSITION, Table, from_frame

__all__ = ["POSITION", "READERS", "Layout", "Table", "from_frame", "plain", "read_table"]

READERS: dict[str, Callable[[Path, Layout], Table]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".xls": read_workbook,
    ".ods": read_workbook,
}


def read_table(path: Path, layout: Layout) -> Table:
    """The table in a file. Its `check` says whether it has the columns that are needed."""
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(
            f"{path}: not a known kind of table. Give a file that ends in {', '.join(READERS)}."
        )
    return reader(path, layout)
