"""A table as Python's own values, column by column. A cell may hold a list or an object."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..jsonl import scalar_text
from .delimited import read_delimited
from .heading import POSITION, Heading
from .layout import Layout
from .records import fault_of, read_objects
from .table import as_text

if TYPE_CHECKING:
    import polars as pl

Keep = Callable[[str], bool]
"""Says from its name whether a column could be needed. The others are never held in memory."""


@dataclass(frozen=True, slots=True)
class Cells(Heading):
    positions: Sequence[int]
    columns: Mapping[int, list[Any]]
    """The kept columns, by their index in the header. None is absent, which is not empty."""

    def text(self, index: int, name: str) -> list[str | None]:
        """A column that must hold text or numbers. `name` is ours for it."""
        values = self.columns[index]
        if set(map(type, values)) <= {str, type(None)}:
            return values
        for position, value in zip(self.positions, values, strict=True):
            if fault := fault_of(value):
                raise InputError(
                    f"{self.place(position)}: {self.header[index]!r} holds {fault}. Write it as a "
                    f"string, or choose another column with {self.layout.remedy.format(name=name)}."
                )
        return list(map(scalar_text, values))


def frame_cells(frame: "pl.DataFrame", source: str, layout: Layout, keep: Keep) -> Cells:
    columns = {
        index: (column if (text := as_text(column)) is None else text).to_list()
        for index, column in enumerate(frame)
        if keep(column.name)
    }
    return Cells(source, "row", frame.columns, layout, range(1, frame.height + 1), columns)


def from_parquet(path: Path, layout: Layout, keep: Keep) -> Cells:
    from .binary import read_parquet

    return frame_cells(read_parquet(path), str(path), layout, keep)


def from_workbook(path: Path, layout: Layout, keep: Keep) -> Cells:
    from .binary import read_workbook

    source, header, sheet = read_workbook(path, layout)
    columns = {i: sheet.to_series(i + 1).to_list() for i, name in enumerate(header) if keep(name)}
    return Cells(source, "row", header, layout, sheet[POSITION].to_list(), columns)


def from_delimited(path: Path, layout: Layout, keep: Keep) -> Cells:
    header, records = read_delimited(path, layout)
    lines: list[int] = []
    columns = {index: list[Any]() for index, name in enumerate(header) if keep(name)}
    for line, cells in records:
        lines.append(line)
        for index, column in columns.items():
            column.append(cells[index])
    return Cells(str(path), "line", header, layout, lines, columns)


def from_json(path: Path, layout: Layout, keep: Keep) -> Cells:
    unit, rows = read_objects(path)
    positions: list[int] = []
    keys: dict[str, None] = {}
    kept: dict[str, list[Any]] = {}
    for position, row in rows:
        if not row.keys() <= keys.keys():  # Any row may bring a key that the earlier ones lack.
            kept |= {key: [None] * len(positions) for key in row if key not in keys and keep(key)}
            keys |= dict.fromkeys(row)
        positions.append(position)
        for key, column in kept.items():
            column.append(row.get(key))
    columns = {index: kept[key] for index, key in enumerate(keys) if key in kept}
    return Cells(str(path), unit, list(keys), layout, positions, columns)
