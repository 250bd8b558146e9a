"""From calls to a judge's score, and from judges to the panel's. A missing score has no row."""

from collections.abc import Sequence

import polars as pl

RESPONSE = ("model", "question_id", "turn")
UNBLINDED, BLINDED = "unblinded", "blinded"


def unit(frame: pl.DataFrame) -> tuple[str, ...]:
    """The columns that say what was judged: a response, and in a game its opponent too."""
    games = "opponent" in frame.columns and not frame["opponent"].null_count()
    return (*RESPONSE, "opponent") if games else RESPONSE


def both_ends(frame: pl.DataFrame, *values: str) -> pl.DataFrame:
    """Each game twice: as stored, and as its opponent saw it. `values` are the win rates."""
    other = frame.with_columns(model=pl.col("opponent"), opponent=pl.col("model")).with_columns(
        (1 - pl.col(value)).alias(value) for value in values or ("score",)
    )
    if "side" in frame.columns:
        other = other.with_columns(pl.col("side").replace({"A": "B", "B": "A"}))
    return pl.concat([frame, other])


def judge_scores(scores: pl.DataFrame) -> pl.DataFrame:
    """Each judge's mean over repeats. A game asked in two orders counts only if both are valid."""
    keys = (*unit(scores), "arm", "family", "judge")
    valid = scores.drop_nulls("score")
    if scores["side"].count():
        valid = (
            valid.group_by(*keys, "repeat", maintain_order=True)
            .agg(pl.col("score").mean(), sides=pl.count("side"))
            .filter(pl.col("sides") != 1)
        )
    return _means(valid, keys, ["score"], single=scores["repeat"].n_unique() == 1)


def across_judges(
    frame: pl.DataFrame, values: Sequence[str], min_families: int, by: Sequence[str] = ()
) -> pl.DataFrame:
    """Average within each family and then across them, so that siblings share one vote."""
    by = by or unit(frame)
    no_siblings = frame["judge"].n_unique() == frame["family"].n_unique()
    return (
        _means(frame, (*by, "family"), values, single=no_siblings)
        .group_by(by, maintain_order=True)
        .agg(pl.col(values).mean(), families=pl.len())
        .filter(pl.col("families") >= min_families)
    )


def _means(
    frame: pl.DataFrame, keys: Sequence[str], values: Sequence[str], *, single: bool
) -> pl.DataFrame:
    """Where each group is known to be a `single` row, as in most studies, grouping is spared."""
    if single:
        return frame.select(*keys, pl.col(values).cast(pl.Float64))
    return frame.group_by(keys, maintain_order=True).agg(pl.col(values).mean())


def panel_scores(judged: pl.DataFrame, min_families: int) -> pl.DataFrame:
    return across_judges(judged, ["score"], min_families, (*unit(judged), "arm"))


def side_by_side(frame: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The `keys` that have a score in both arms, with `unblinded`, `blinded` and `delta`."""
    before, after = (
        frame.filter(arm=arm).select(*keys, pl.col("score").alias(arm))
        for arm in (UNBLINDED, BLINDED)
    )
    both = before.join(after, keys, maintain_order="left")
    return both.with_columns(delta=pl.col(BLINDED) - pl.col(UNBLINDED))


def judge_deltas(judged: pl.DataFrame) -> pl.DataFrame:
    return side_by_side(judged, (*unit(judged), "family", "judge"))


def matched_scores(judged: pl.DataFrame, min_families: int) -> pl.DataFrame:
    """Each response's panel scores from the judges valid in both arms.

    Otherwise a harsh judge who fails in one arm would look like an effect of that arm.
    """
    return panel_deltas(judge_deltas(judged), min_families)


def panel_deltas(deltas: pl.DataFrame, min_families: int) -> pl.DataFrame:
    """`matched_scores`, for a caller that has the `judge_deltas` already."""
    return across_judges(deltas, [UNBLINDED, BLINDED, "delta"], min_families)
