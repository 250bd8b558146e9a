"""Two checks on the judges: can they name the author, and does an answer's position sway them?"""

from dataclasses import dataclass

import polars as pl

from .estimates import clear, clipped, distinct, means_by
from .panel import unit


@dataclass(frozen=True)
class Position:
    """For each judge, over the repeats that it answered in both orders.

    `bias` is 1 if it always prefers the first answer, and -1 if always the second.
    `consistency` is the share in which both orders give the same result.
    """

    bias: pl.DataFrame
    consistency: pl.DataFrame


def position(scores: pl.DataFrame) -> Position:
    keys = (*unit(scores), "arm", "judge", "repeat")
    first, second = (
        scores.filter(side=side).select(*keys, pl.col("score").alias(side)).drop_nulls(side)
        for side in "AB"
    )
    both = first.join(second, keys, maintain_order="left").with_columns(
        bias=pl.col("A") - pl.col("B"), same=(pl.col("A") == pl.col("B")).cast(pl.Float64)
    )
    judges, absent = distinct(scores, "judge"), "the judge has no valid verdict in both orders"
    return Position(
        bias=means_by(both, "bias", judges, absent, span=1),
        consistency=means_by(both, "same", judges, absent, scale=(0, 1)),
    )


def swayed(found: Position) -> pl.DataFrame:
    """The rows of `bias` that are more than chance, allowing for the number of judges."""
    return found.bias.filter(clear(found.bias["estimate"].count()))


def beat_chance(accuracy: pl.DataFrame) -> list[str]:
    """The judges that do so clearly in one arm's `probe_accuracy`, allowing for their number."""
    chance = pl.col("chance")
    able = clear(accuracy["estimate"].count(), chance) & (pl.col("estimate") > chance)
    return accuracy.filter(able)["judge"].to_list()


def probe_accuracy(probes: pl.DataFrame) -> pl.DataFrame:
    """Balanced accuracy for each arm and judge: the mean, over true families, of their recall.

    `chance` is the most that a judge can expect without reading: one over the number of families.
    `p` tests the accuracy against it.
    """
    group = ("arm", "judge")
    family = (*group, "truth")
    hit, families = pl.col("hit"), pl.col("truth").n_unique().over(group)
    guesses = (
        probes.drop_nulls(["guess", "truth"])
        .with_columns(pl.col("guess", "truth").str.to_lowercase())
        .with_columns(hit=(pl.col("guess") == pl.col("truth")).cast(pl.Float64))
        .with_columns(
            chance=1 / families,
            recall=hit.mean().over(family),
            weight=pl.len().over(group) / families / pl.len().over(family),
        )
    )
    # These pseudo-values average to the balanced accuracy, and their scatter is its own.
    weight, recall = pl.col("weight"), pl.col("recall")
    linear = guesses.with_columns(
        value=(weight * recall).mean().over(group) + weight * (hit - recall)
    )
    groups, absent = distinct(probes, *group), "the judge made no valid guess"
    table = means_by(linear, "value", groups, absent)
    gains = linear.with_columns(pl.col("value") - pl.col("chance"))
    counted = guesses.group_by(group).agg(pl.first("chance"), guesses=pl.len())
    joined = clipped(table.drop("p"), 0, 1).join(counted, group, how="left", maintain_order="left")
    return joined.with_columns(
        pl.col("guesses").fill_null(0), p=means_by(gains, "value", groups, absent)["p"]
    )
