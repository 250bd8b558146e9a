"""Which model is best, and how sure is that?"""

from itertools import pairwise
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
from .intervals import Numbers, level
from .panel import across_judges, unit
from .ranks import beats, paired_gaps, rank_ranges


class Board(NamedTuple):
    """`rows` has a row for each model, and `beats` one for each `winner` and clear `loser`."""

    rows: pl.DataFrame
    beats: pl.DataFrame


def leaderboard(frame: pl.DataFrame, models: pl.DataFrame, scale: Scale) -> Board:
    """Each model's mean `score` and rank, the best first. A model without scores has neither.

    `low` and `high` hold for one model. `joint_low` and `joint_high`, and `best_rank` and
    `worst_rank`, hold for all of them at once. Any columns of `models` before `model` name
    separate leaderboards, which are far quicker to make together than one by one.
    """
    keys = models.columns[:-1]
    board = pl.struct(keys) if keys else pl.lit(0)
    means = clustered_means(frame, "score", models)
    ranked = means.select(pl.count("estimate").over(board))
    low, high = joint_limits(means, ranked.to_series().to_numpy(), scale)
    rank = pl.col("estimate").round(TIE_DECIMALS).rank("min", descending=True).over(board)
    ranges, pairs = _compared(frame, keys)
    rows = (
        with_intervals(means, NO_PANEL, scale=scale)
        .with_columns(
            rank=rank,
            joint_low=pl.Series(low, nan_to_null=True),
            joint_high=pl.Series(high, nan_to_null=True),
        )
        .join(ranges, models.columns, how="left", maintain_order="left")
        # Pairs are compared on the questions that both have, and with gaps that can disagree with
        # the means. A range that left out the model's own rank would claim too much.
        .with_columns(
            best_rank=pl.min_horizontal("best_rank", "rank"),
            worst_rank=pl.max_horizontal("worst_rank", "rank"),
        )
    )
    place = pl.int_range(pl.len()).alias("place")
    rows = rows.with_columns(place).sort(
        pl.min("place").over(board), "rank", "model", nulls_last=True
    )
    return Board(rows.drop("place"), pairs)


def joint_limits(means: pl.DataFrame, models: Numbers, scale: Scale) -> Floats:
    """The lows and the highs for `clustered_means`, wide enough to hold for so many at once."""
    estimate, se, questions, ties = (
        means[name].cast(pl.Float64).to_numpy() for name in ("estimate", "se", "questions", "ties")
    )
    critical = t_quantile(1 - LEVEL / 2 / np.maximum(models, 1), questions)
    return np.round(level(estimate, se, critical, questions, ties, scale), 12).clip(*scale)


def _compared(frame: pl.DataFrame, keys: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each model's range of ranks, and who beats whom."""
    board = pl.struct(keys) if keys else pl.lit(0)
    each = (
        frame.group_by(*keys, "model", CLUSTER, maintain_order=True)
        .agg(pl.mean("score"))
        .sort(*keys, "model", maintain_order=True)
    )
    # `each` and `names` are in one order, so a board is a run of rows in both.
    names = each.select(*keys, "model").unique(maintain_order=True)
    places = each.select(pl.col(CLUSTER, "model").rank("dense").over(board) - 1).to_numpy()
    scores, starts = each["score"].to_numpy(), each.select(board.is_first_distinct()).to_series()
    edges = [*np.flatnonzero(starts.to_numpy()[: each.height]), each.height]
    ranges, pairs, seen = [np.empty((0, 2), np.int64)], [np.empty((0, 2), np.int64)], 0
    for start, end in pairwise(edges):
        rows, columns = places[start:end].T
        values = np.full((rows.max() + 1, columns.max() + 1), np.nan)
        values[rows, columns] = scores[start:end]
        beaten = beats(*paired_gaps(values))
        ranges.append(np.column_stack(rank_ranges(beaten)))
        pairs.append(np.argwhere(beaten) + seen)
        seen += len(beaten)
    (best, worst), (winners, losers) = np.concatenate(ranges).T, np.concatenate(pairs).T
    return (
        names.with_columns(best_rank=pl.Series(best), worst_rank=pl.Series(worst)),
        names[winners]
        .rename({"model": "winner"})
        .with_columns(loser=names["model"].gather(losers)),
    )


def bounds(scores: pl.DataFrame, scale: Scale) -> pl.DataFrame:
    """Each model's mean in each arm, had every unscored call been given the worst or best."""
    ends = dict(zip(("bound_low", "bound_high"), scale, strict=True))
    keys = (*unit(scores), "arm")
    judged = scores.group_by(*keys, "family", "judge", maintain_order=True).agg(
        **{name: pl.col("score").fill_null(end).mean() for name, end in ends.items()}
    )
    panel = across_judges(judged, list(ends), 1, keys)
    return panel.group_by("arm", "model").agg(pl.col(*ends).mean().round(12))
