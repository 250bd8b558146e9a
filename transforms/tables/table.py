"""A table of text that remembers where each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ..errors import InputError
from .layout import Layout

POSITION = "#"
"""The column that holds each row's place in its source, counted from 1."""


@dataclass(frozen=True, slots=True)
class Table:
    """The recognised columns under our names, all text. Null is absent, which is not empty."""

    source: str
    unit: str
    """What a position counts: "line", "row" or "item"."""
    header: Sequence[str]
    layout: Layout
    frame: pl.DataFrame

    def place(self, position: int) -> str:
        return f"{self.source}, {self.unit} {position}"

    @property
    def recognised(self) -> dict[str, str]:
        """Our name to the file's."""
        return {name: self.header[i] for name, i in self.layout.positions(self.header).items()}

    @property
    def listing(self) -> str:
        names = [repr(name[:60]) for name in self.header if name.strip()]
        return ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")

    def check(self) -> None:
        """Refuse a table that lacks a column, or has two that could be the same one."""
        if not any(name.strip() for name in self.header):
            raise InputError(f"{self.source}: there is no table in it. Save the data again.")
        candidates = self.layout.candidates(self.header)
        for name, theirs in self.layout.named.items():
            if name not in candidates:
                raise InputError(
                    f"{self.source}: there is no column {theirs!r}. Choose from {self.listing}."
                )
        for name, positions in candidates.items():
            if len(positions) > 1:
                rivals = " and ".join(repr(self.header[i]) for i in positions[:5])
                raise InputError(
                    f"{self.source}: the columns {rivals} could each be {name!r}. Rename one, or "
                    f"choose with {self.layout.remedy.format(name=name)}."
                )
        for name in self.layout.required:
            if name not in candidates:
                raise self.missing(name)

    def missing(self, name: str) -> InputError:
        return InputError(
            f"{self.source}: there is no column for {name!r}; the columns are {self.listing}. "
            f"Add it, or name it with {self.layout.remedy.format(name=name)}. {self.layout.shape}"
        )


def from_frame(frame: pl.DataFrame, source: str, layout: Layout) -> Table:
    """A typed frame as a table of text."""
    columns = [pl.int_range(1, frame.height + 1, eager=True).alias(POSITION)]
    for name, position in layout.positions(frame.columns).items():
        column = frame.to_series(position)
        if column.dtype.is_float():
            column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        if column.dtype.is_nested() or isinstance(
            column.dtype, pl.Binary | pl.Duration | pl.Object
        ):
            raise InputError(
                f"{source}: the column {column.name!r} holds {column.dtype}, not text or numbers. "
                f"Convert it, or choose another with {layout.remedy.format(name=name)}."
            )
        columns.append(column.cast(pl.String).alias(name))
    return Table(source, "row", frame.columns, layout, pl.DataFrame(columns))
