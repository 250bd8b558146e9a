"""One arm's scores as a matrix, for figures that set each judge against the others."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .estimates import CLUSTER, Floats
from .panel import both_ends, unit

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    """`scores` has a row for each of `units` (a response or a game) and a column for each judge.

    An absent score is NaN. `question`, `model` and `opponent` number each row's, from 0.
    """

    units: pl.DataFrame
    scores: Floats
    families: dict[str, str]
    """Each judge's family, in the order of the columns."""
    models: list[str]
    question: Ints
    model: Ints
    opponent: Ints | None

    @classmethod
    def of(cls, judged: pl.DataFrame) -> Self:
        keys = unit(judged)
        units = judged.select(keys).unique(maintain_order=True)
        row = judged.select(keys).join(units.with_row_index(), keys, maintain_order="left")["index"]
        judges = judged.select("judge", "family").unique("judge").sort("judge")
        scores = np.full((units.height, judges.height), np.nan)
        scores[row.to_numpy(), places_in(judged["judge"], judges["judge"])] = judged["score"]
        ends = [units[end] for end in ("model", "opponent") if end in keys]
        models = pl.concat(ends).unique().sort()
        model, *opponent = (places_in(end, models) for end in ends)
        question = places_in(units[CLUSTER], units[CLUSTER].unique().sort())
        families: dict[str, str] = dict(judges.iter_rows())
        return cls(units, scores, families, models.to_list(), question, model, *opponent or [None])

    def column(self, judge: str) -> Floats:
        return mean_of(self.scores[:, [name == judge for name in self.families]])

    def by_family(self, without: Collection[str] = ()) -> Floats:
        """A column for each family, which is the mean of its judges but for those `without`."""
        columns: dict[str, list[int]] = {}
        for place, (judge, family) in enumerate(self.families.items()):
            if judge not in without:
                columns.setdefault(family, []).append(place)
        means = [mean_of(self.scores[:, places]) for places in columns.values()]
        return np.stack(means, axis=1) if means else self.scores[:, :0]

    def other_families(self, judge: str, relatives: Collection[str] = ()) -> Floats:
        siblings = [j for j, family in self.families.items() if family == self.families.get(judge)]
        return self.by_family({*siblings, *relatives})

    def means_of(self, labels: pl.DataFrame) -> Floats:
        """The mean `score` of `labels` in each row. A game may be labelled from either end."""
        keys = self.units.columns
        labels = labels.select(*keys, "score").drop_nulls()
        labels = labels if self.opponent is None else both_ends(labels)
        means = labels.group_by(keys).agg(pl.mean("score"))
        joined = self.units.join(means, keys, how="left", maintain_order="left")
        return joined["score"].cast(pl.Float64).to_numpy()


def mean_of(values: Floats, least: int = 1) -> Floats:
    """Each row's mean, or NaN where it has under `least` values."""
    count = (~np.isnan(values)).sum(1)
    return np.nansum(values, axis=1) / np.where(count >= max(least, 1), count, np.nan)


def places_in(values: pl.Series, names: pl.Series) -> Ints:
    """Where each of `values` stands among the sorted `names`."""
    return names.search_sorted(values).cast(pl.Int64).to_numpy()
