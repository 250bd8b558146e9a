"""Which model is best, and how sure is that?"""

from typing import NamedTuple

import numpy as np
import polars as pl

from .estimates import (
    CLUSTER,
    LEVEL,
    NO_PANEL,
    TIE_DECIMALS,
    Floats,
    Scale,
    clustered_means,
    t_quantile,
    with_intervals,
)
from .intervals import level
from .panel import judge_scores, panel_scores
from .ranks import beats, paired_gaps, rank_ranges


class Board(NamedTuple):
    """`rows` has a row for each model, and `beats` one for each `winner` and clear `loser`."""

    rows: pl.DataFrame
    beats: pl.DataFrame


def leaderboard(frame: pl.DataFrame, models: pl.DataFrame, scale: Scale) -> Board:
    """Each model's mean `score` and rank, the best first. A model without scores has neither.

    `low` and `high` hold for one model. `joint_low` and `joint_high`, and `best_rank` and
    `worst_rank`, hold for all of them at once.
    """
    means = clustered_means(frame, "score", models)
    low, high = joint_limits(means, means["estimate"].count(), scale)
    rank = pl.col("estimate").round(TIE_DECIMALS).rank("min", descending=True)
    ranges, pairs = _compared(frame)
    rows = (
        with_intervals(means, NO_PANEL, scale=scale)
        .with_columns(
            rank=rank,
            joint_low=pl.Series(low, nan_to_null=True),
            joint_high=pl.Series(high, nan_to_null=True),
        )
        .join(ranges, "model", how="left")
        # Pairs are compared on the questions that both have, and with gaps that can disagree with
        # the means. A range that left out the model's own rank would claim too much.
        .with_columns(
            best_rank=pl.min_horizontal("best_rank", "rank"),
            worst_rank=pl.max_horizontal("worst_rank", "rank"),
        )
    )
    return Board(rows.sort("rank", "model", nulls_last=True), pairs)


def joint_limits(means: pl.DataFrame, models: int, scale: Scale) -> Floats:
    """The lows and the highs for `clustered_means`, wide enough to hold for so many at once."""
    estimate, se, questions, ties = (
        means[name].cast(pl.Float64).to_numpy() for name in ("estimate", "se", "questions", "ties")
    )
    critical = t_quantile(1 - LEVEL / 2 / max(models, 1), questions)
    return np.round(level(estimate, se, critical, questions, ties, scale), 12).clip(*scale)


def _compared(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each model's range of ranks, and who beats whom."""
    each = frame.group_by("model", CLUSTER, maintain_order=True).agg(pl.mean("score"))
    names = each["model"].unique().sort()
    values = np.full((each[CLUSTER].n_unique(), len(names)), np.nan)
    rows, columns = (each[key].rank("dense").to_numpy() - 1 for key in (CLUSTER, "model"))
    values[rows, columns] = each["score"]
    beaten = beats(*paired_gaps(values))
    best, worst = rank_ranges(beaten)
    winners, losers = np.nonzero(beaten)
    return (
        pl.DataFrame({"model": names, "best_rank": best, "worst_rank": worst}),
        pl.DataFrame({"winner": names.gather(winners), "loser": names.gather(losers)}),
    )


def bounds(scores: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Each model's mean in each arm, had every unscored call been given the worst or best."""

    def filled(value: float, name: str) -> pl.DataFrame:
        judged = judge_scores(scores.with_columns(pl.col("score").fill_null(value)))
        means = panel_scores(judged, 1).group_by("arm", "model")
        return means.agg(pl.mean("score").round(12).alias(name))

    return filled(scale[0], "bound_low").join(filled(scale[1], "bound_high"), ("arm", "model"))
