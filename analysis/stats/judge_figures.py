"""Figures for a judge's card: its place in the panel, and its steadiness."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from .estimates import (
    LEVEL,
    NEGLIGIBLE,
    TIE_DECIMALS,
    Estimate,
    Floats,
    clear,
    distinct,
    means_by,
    t_quantile,
)
from .grid import Grid, Ints, mean_of
from .panel import unit
from .soundness import POSITION_LEVEL, Sound, Status, status

IN_STEP = 0.3
"""A judge whose correlation with the others is under this is not following them."""
_NO_CORRELATION = "its scores, or the other judges', hardly vary or cover too few questions"


def correlation(question: Ints, ours: Floats, theirs: Floats) -> Estimate:
    """Pearson's r where both are known. Its interval is a jackknife by question on Fisher's z."""
    both = ~np.isnan(ours + theirs)
    question = np.unique(question[both], return_inverse=True)[1]
    questions = int(question.max(initial=-1)) + 1
    if questions < 4:
        return Estimate(None, None, None, None, questions, _NO_CORRELATION)
    x, y = (values[both] - values[both].mean() for values in (ours, theirs))
    each = np.stack([np.bincount(question, part) for part in (x**0, x, y, x * x, y * y, x * y)])
    whole = each.sum(1, keepdims=True)
    n, x, y, xx, yy, xy = np.hstack([whole, whole - each])
    spreads = np.stack([xx - x**2 / n, yy - y**2 / n])
    if (spreads < NEGLIGIBLE * n).any():
        return Estimate(None, None, None, None, questions, _NO_CORRELATION)
    r = (xy - x * y / n) / np.sqrt(spreads.prod(0))
    z = np.arctanh(r.clip(-1 + 1e-9, 1 - 1e-9))
    half = t_quantile(1 - LEVEL / 2, questions) * np.sqrt((questions - 1) * z[1:].var())
    low, value, high = np.tanh(z[0] + half * np.array([-1, 0, 1])).round(8).tolist()
    return Estimate(value, low, high, None, questions, None)


def follows_the_panel(figure: Estimate, among_others: float | None) -> Status:
    """`figure` is a judge's correlation with the others, and `among_others` theirs with each other.

    Where the answers are all much alike, no judge follows any other, and none is to blame.
    """
    theirs = among_others or 0
    odd = theirs >= IN_STEP and (figure.high or 0) < min(IN_STEP, theirs / 2)
    return Status.of(passed=(figure.low or 0) >= IN_STEP, failed=odd)


def ignores_position(bias: pl.DataFrame) -> pl.DataFrame:
    """The judges' position biases, each with its `status`."""
    found = clear(pl.lit(bias["estimate"].count() * LEVEL / POSITION_LEVEL))
    return bias.with_columns(status=status(pl.lit(Sound.STAYS.value), found, 1))


def repeat_gaps(scores: pl.DataFrame, span: float) -> pl.DataFrame:
    """By `judge`, the mean step from one repeat's score to the next, as a share of `span`."""
    call = (*unit(scores), "arm", "side", "judge")
    gaps = (
        scores.drop_nulls("score")
        .sort("repeat", maintain_order=True)
        .with_columns(gap=pl.col("score").diff().abs().over(call) / span)
        .drop_nulls("gap")
    )
    absent = "it has not scored any answer twice"
    return means_by(gaps, "gap", distinct(scores, "judge"), absent, scale=(0, 1)).with_columns(
        p=None
    )


@dataclass(frozen=True)
class Without:
    """The models' means and ranks if one judge is left out, beside those with it."""

    means: dict[str, float]
    ranks: dict[str, tuple[int, int]]
    """Each model's rank with the judge, and without."""

    @property
    def moved(self) -> dict[str, tuple[int, int]]:
        return {model: ranks for model, ranks in self.ranks.items() if ranks[0] != ranks[1]}

    @property
    def new_leader(self) -> bool:
        return set(self.leaders(left_out=False)).isdisjoint(self.leaders(left_out=True))

    def leaders(self, *, left_out: bool) -> list[str]:
        return [model for model, ranks in self.ranks.items() if ranks[left_out] == 1]


def without(grid: Grid, judge: str, min_families: int, all_play: bool) -> Without | None:
    """None if the other judges do not score every model, or there are no two models to rank.

    The answers are those that have a panel score now, whatever `min_families` would then say.
    """
    panel = mean_of(grid.by_family(), min_families)
    rest = np.where(np.isnan(panel), np.nan, mean_of(grid.by_family([judge])))
    before, after = (_model_means(grid, scores, all_play) for scores in (panel, rest))
    ranked = np.flatnonzero(~np.isnan(before))
    before, after = before[ranked], after[ranked]
    if len(ranked) < 2 or np.isnan(after).any():
        return None
    first, second = (1 + np.searchsorted(np.sort(-means), -means) for means in (before, after))
    order = np.argsort(first, kind="stable")
    return Without(
        means={grid.models[ranked[i]]: float(after[i]) for i in order},
        ranks={grid.models[ranked[i]]: (int(first[i]), int(second[i])) for i in order},
    )


def _model_means(grid: Grid, scores: Floats, all_play: bool) -> Floats:
    model = grid.model
    if all_play and grid.opponent is not None:
        model, scores = np.concatenate([model, grid.opponent]), np.concatenate([scores, 1 - scores])
    known, size = ~np.isnan(scores), len(grid.models)
    counts = np.bincount(model[known], minlength=size)
    totals = np.bincount(model[known], scores[known], size)
    return (totals / np.where(counts, counts, np.nan)).round(TIE_DECIMALS)
