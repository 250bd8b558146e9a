"""A table as a frame of text that remembers where each row came from.

polars is imported late, since a study whose answers are CSV or JSON starts without it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..jsonl import scalar_text
from .delimited import read_delimited
from .heading import POSITION, Heading
from .layout import Layout
from .records import fault_of, read_objects

if TYPE_CHECKING:
    import polars as pl

_BATCH_ROWS = 20_000
_BATCH_OBJECTS = 200  # more live objects than this keep the garbage collector busy


@dataclass(frozen=True, slots=True)
class Table(Heading):
    """The recognised columns under our names, all text. Null is absent, which is not empty."""

    frame: "pl.DataFrame"


def from_frame(frame: "pl.DataFrame", source: str, layout: Layout) -> Table:
    """A typed frame as a table of text."""
    import polars as pl

    columns = [pl.int_range(1, frame.height + 1, eager=True).alias(POSITION)]
    for name, position in layout.positions(frame.columns).items():
        column = frame.to_series(position)
        if (text := as_text(column)) is None:
            raise InputError(
                f"{source}: the column {column.name!r} holds {column.dtype}, not text or numbers. "
                f"Convert it, or choose another with {layout.remedy.format(name=name)}."
            )
        columns.append(text.alias(name))
    return Table(source, "row", frame.columns, layout, pl.DataFrame(columns))


def as_text(column: "pl.Series") -> "pl.Series | None":
    """None if the column holds what has no plain spelling, such as lists."""
    import polars as pl

    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or isinstance(column.dtype, pl.Binary | pl.Duration | pl.Object):
        return None
    return column.cast(pl.String)


def from_parquet(path: Path, layout: Layout) -> Table:
    from .binary import read_parquet

    return from_frame(read_parquet(path), str(path), layout)


def from_workbook(path: Path, layout: Layout) -> Table:
    from .binary import read_workbook

    source, header, sheet = read_workbook(path, layout)
    ours = {name: sheet.columns[index + 1] for name, index in layout.positions(header).items()}
    return Table(source, "row", header, layout, sheet.select(POSITION, **ours))


def from_delimited(path: Path, layout: Layout) -> Table:
    """Batches keep few Python strings alive."""
    import polars as pl

    header, records = read_delimited(path, layout)
    ours = layout.positions(header)
    wanted = list(ours.values())
    rows: Iterator[list[int | str]] = (
        [line, *map(cells.__getitem__, wanted)] for line, cells in records
    )
    schema = pl.Schema({POSITION: pl.Int64} | dict.fromkeys(ours, pl.String))
    frames = [pl.DataFrame(schema=schema)]
    while cells := list(chain.from_iterable(islice(rows, _BATCH_ROWS))):
        columns = [cells[index :: len(schema)] for index in range(len(schema))]
        frames.append(pl.DataFrame(columns, schema, orient="col"))
    return Table(str(path), "line", header, layout, pl.concat(frames))


def from_json(path: Path, layout: Layout) -> Table:
    """Any row may bring a new key, so each key that could be ours is kept until the last row."""
    import polars as pl

    unit, rows = read_objects(path)
    names: dict[str, str | None] = {}  # each key, and its column if it is kept
    faults: dict[str, str] = {}
    frames = [pl.DataFrame(schema={POSITION: pl.Int64})]
    while batch := list(islice(rows, _BATCH_OBJECTS)):
        positions, objects = zip(*batch, strict=True)
        columns = [pl.Series(POSITION, positions, pl.Int64)]
        for key in dict.fromkeys(chain.from_iterable(objects)):
            if key not in names:
                names[key] = str(len(names)) if layout.candidates([key]) else None
            if names[key] is None:
                continue
            values = [row.get(key) for row in objects]
            if not {list, dict, float}.isdisjoint(map(type, values)):
                for position, value in zip(positions, values, strict=True):
                    if fault := fault_of(value):
                        faults.setdefault(key, f"{unit} {position}: {key!r} holds {fault}")
            columns.append(pl.Series(names[key], list(map(scalar_text, values)), pl.String))
        frames.append(pl.DataFrame(columns))
    header = list(names)
    keys = {name: header[position] for name, position in layout.positions(header).items()}
    for name, key in keys.items():
        if key in faults:
            raise InputError(
                f"{path}, {faults[key]}. Write it as a string, or choose another key with "
                f"{layout.remedy.format(name=name)}."
            )
    frame = pl.concat(frames, how="diagonal").rechunk()
    frame = frame.select(POSITION, **{name: names[key] for name, key in keys.items()})
    return Table(str(path), unit, header, layout, frame)
