"""What a table says of itself: where it is from, and which columns it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import InputError
from .layout import Layout

POSITION = "#"
"""The column that holds each row's place in its source, counted from 1."""


@dataclass(frozen=True, slots=True)
class Heading:
    source: str
    unit: str
    """What a position counts: "line", "row" or "item"."""
    header: Sequence[str]
    layout: Layout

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

    def check(self, candidates: Mapping[str, Sequence[int]] | None = None) -> None:
        """Refuse a table that lacks a column, or has two that could be the same one.

        A caller that knows better than the layout which columns are ours gives `candidates`.
        """
        if not any(name.strip() for name in self.header):
            raise InputError(f"{self.source}: there is no table in it. Save the data again.")
        if candidates is None:
            candidates = self.layout.candidates(self.header)
        self.check_named(candidates)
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

    def check_named(self, candidates: Mapping[str, Sequence[int]]) -> None:
        for name, theirs in self.layout.named.items():
            if name not in candidates:
                raise InputError(
                    f"{self.source}: there is no column {theirs!r}. Choose from {self.listing}."
                )

    def missing(self, name: str) -> InputError:
        return InputError(
            f"{self.source}: there is no column for {name!r}; the columns are {self.listing}. "
            f"Add it, or name it with {self.layout.remedy.format(name=name)}. {self.layout.shape}"
        )
