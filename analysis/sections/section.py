"""What a section gives to the report, and the pieces that it says it in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import polars as pl

from ..stats.estimates import Estimate

Json = dict[str, Any]


class Finding(NamedTuple):
    """A plain sentence, and the figures behind it."""

    headline: str
    detail: str


class Doubt(NamedTuple):
    """A reason to distrust the figures, and what to do about it.

    A `serious` one could overturn the study's answer, and is named beside it.
    """

    problem: str
    remedy: str
    serious: bool = False


class Table(NamedTuple):
    """A table for the page and for Markdown. Each row has its `names`, then its `numbers`."""

    title: str
    names: Sequence[str]
    numbers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    folded: bool = False
    """Whether the page shows only its title until that is clicked."""


class Standing(NamedTuple):
    """An order of the models, and how sure it is.

    `table` is a table of estimates by `model`, the best first, with `rank`, `best_rank` and
    `worst_rank`. `beats` has a row for each `winner` and clear `loser`.
    """

    measure: str
    table: pl.DataFrame
    beats: pl.DataFrame


class Section:
    """Subclass it as a frozen dataclass, give it a class method `compute`, and register it.

    `compute(data, results)` takes a `CriterionData` and the `CriterionResults` so far, which hold
    the sections registered before this one. It gives None where the study has no such section.
    """

    anchor: ClassVar[str]
    kicker: ClassVar[str]
    title: ClassVar[str]
    """The question that the section answers."""
    keys: ClassVar[tuple[str, ...]] = ()
    """Its keys in results.json, which are null where the study has no such section."""
    template: ClassVar[Path | None] = None
    """Draws what stands under the heading, given `section`. By default that is its tables."""
    once: ClassVar[bool] = False
    """Whether it is the same for every criterion, and so is computed and shown once."""

    def to_dict(self) -> Json:
        return {}

    def findings(self) -> Iterable[Finding]:
        return ()

    def doubts(self) -> Iterable[Doubt]:
        return ()

    def tables(self) -> Iterable[Table]:
        return ()

    def standing(self) -> Standing | None:
        """A better order of the models than their means give. The report then opens with it."""
        return None


def figure_json(row: Mapping[str, Any]) -> Json:
    """A row of estimates, with `ci` for its two ends. Its cause goes to the notes."""
    ci = None if row["low"] is None else [row["low"], row["high"]]
    rest = {key: value for key, value in row.items() if key not in ("low", "high", "cause")}
    return {"estimate": row["estimate"], "ci": ci} | rest


def estimate_json(estimate: Estimate) -> Json | None:
    return None if estimate.estimate is None else figure_json(asdict(estimate))


def by_keys(table: pl.DataFrame, *keys: str) -> Json:
    """A table of estimates as objects nested by `keys`."""
    nested: Json = {}
    for row in table.to_dicts():
        *outer, last = (row.pop(key) for key in keys)
        level = nested
        for name in outer:
            level = level.setdefault(name, {})
        level[last] = None if row["estimate"] is None else figure_json(row)
    return nested
