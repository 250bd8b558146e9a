"""Which of a file's columns is which, and which of its rows is the header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..errors import InputError, suggestion

HEADER_SEARCH_ROWS = 50

_NAME_CHARACTERS = 300  # the search for a header meets whole answers too


def plain(name: str) -> str:
    """A column's name without its case, spaces and punctuation: "Task ID" is "taskid"."""
    name = unicodedata.normalize("NFKC", name[:_NAME_CHARACTERS])
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


@dataclass(frozen=True)
class Layout:
    """The columns that a caller wants from a table."""

    aliases: Mapping[str, Sequence[str]]
    """Each of our names, and its other common names."""
    required: Sequence[str]
    remedy: str
    """How the user maps a column, with `{name}` for our name."""
    shape: str
    """A sentence that says what one row is."""
    mapping: Mapping[str, str] = field(default_factory=dict[str, str])
    """Our name to the file's, from the user. An empty name turns a column off."""
    extra: Mapping[str, str] = field(default_factory=dict[str, str])
    """Further columns to keep: the name to give each, and the file's name."""

    @cached_property
    def _ours(self) -> dict[str, str]:
        return {plain(a): name for name, others in self.aliases.items() for a in (name, *others)}

    @cached_property
    def _mapped(self) -> dict[str, str]:
        for name in self.mapping:
            if plain(name) not in self._ours:
                raise InputError(
                    f"{name!r} is not a column that can be mapped. {suggestion(name, self.aliases)}"
                )
        return {self._ours[plain(name)]: theirs for name, theirs in self.mapping.items()}

    def is_mapped(self, name: str) -> bool:
        """Whether the user has said which column this is, or that none is."""
        return name in self._mapped

    @property
    def named(self) -> dict[str, str]:
        """The columns that the user named, which therefore must exist."""
        return {name: theirs for name, theirs in {**self._mapped, **self.extra}.items() if theirs}

    def candidates(self, header: Sequence[str]) -> dict[str, list[int]]:
        """For each of our names, the positions that could hold it.

        The user's mapping outranks our own name, which outranks an alias.
        """
        plains = [plain(cell) for cell in header]

        def positions(name: str) -> list[int]:
            exact = [i for i, cell in enumerate(header) if cell == name]
            return exact or [i for i, cell in enumerate(plains) if cell == plain(name)]

        found = {name: positions(theirs) for name, theirs in self.named.items()}
        taken = {i for name in self._mapped for i in found.get(name, ())}
        for name in self.aliases:
            if name not in self._mapped:
                free = [i for i, cell in enumerate(plains) if self._ours.get(cell) == name]
                free = [i for i in free if i not in taken]
                found[name] = [i for i in free if plains[i] == plain(name)] or free
        return {name: places for name, places in found.items() if places}

    def positions(self, header: Sequence[str]) -> dict[str, int]:
        """Our names that have exactly one column."""
        return {name: at[0] for name, at in self.candidates(header).items() if len(at) == 1}

    def rank_header(self, rows: Iterable[Sequence[str]]) -> tuple[tuple[int, bool, int], int]:
        """A score for the likeliest header among a file's first rows, and its index.

        It is the row that names most of our columns. Where none does, it is the first with
        several cells and the usual width, which a title lacks.
        """
        rows = list(rows)
        widths = Counter(len(row) for row in rows)
        scores = [
            (len(self.candidates(row)), sum(bool(c.strip()) for c in row) > 1, widths[len(row)])
            for row in rows
        ]
        return max(
            ((score, index) for index, score in enumerate(scores)),
            key=lambda pair: pair[0],
            default=((0, False, 0), 0),
        )
