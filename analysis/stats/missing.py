"""Calls without a score: how many, and whether they fall so unevenly that a figure may be bent."""

import polars as pl
from scipy import special

from .estimates import LEVEL
from .panel import BLINDED, UNBLINDED

ASKED = pl.col("reason").ne_missing("retired")
"""A retired judge's unsent calls are missing, but for no reason that lies in the answers."""

# A judge that was asked about a model much less than about another was not asked about them all.
_EVEN_SHARE = 0.9


def failures(scores: pl.DataFrame) -> pl.DataFrame:
    """The calls without a score, by arm, judge and cause, and their share of those planned."""
    return (
        scores.with_columns(planned=pl.len().over("arm", "judge"))
        .filter(pl.col("score").is_null())
        .group_by("arm", "judge", cause=pl.coalesce("reason", "status"))
        .agg(calls=pl.len(), share=pl.len() / pl.col("planned").first())
        .sort("judge", "arm", "cause")
    )


def failures_by_model(scores: pl.DataFrame) -> pl.DataFrame:
    """The models with failed calls, and whether their share is `uneven`: clearly the larger."""
    counted = (
        scores.filter(ASKED, pl.col("status") != "pending")
        .group_by("model")
        .agg(calls=(pl.col("status") == "missing").sum(), asked=pl.len())
    )
    table = counted.select(
        "model", "calls", share=pl.col("calls") / pl.col("asked"), uneven=_excess(counted)
    )
    return table.filter(pl.col("calls") > 0).sort("share", "model", descending=[True, False])


def fail_unevenly_by_arm(scores: pl.DataFrame) -> bool:
    """Whether the panel, or one of its judges, fails clearly more often in one of the two arms."""
    counted = (
        scores.filter(ASKED, pl.col("status") != "pending")
        .filter(pl.col("arm").is_in([UNBLINDED, BLINDED]))
        .group_by("judge", "arm")
        .agg(calls=(pl.col("status") == "missing").sum(), asked=pl.len())
    )
    judges = counted.partition_by("judge")
    whole = counted.group_by("arm").agg(pl.sum("calls", "asked"))
    return _excess(whole).any() or any(_excess(judge, len(judges)).any() for judge in judges)


def _excess(counted: pl.DataFrame, tests: int = 1) -> pl.Series:
    """For each row, whether it holds more of the failures than chance would deal to it."""
    calls, asked = (counted[name].cast(pl.Int64).to_numpy() for name in ("calls", "asked"))
    p = special.bdtrc(calls - 1, calls.sum(), asked / max(asked.sum(), 1))
    return pl.Series(p * len(p) * tests < LEVEL)


def judges_of_all(scores: pl.DataFrame, models: pl.DataFrame) -> list[str]:
    """The judges that were asked about every one of `models`, and about each to a like extent.

    Judges differ in harshness, so models that met different ones cannot be set side by side.
    """
    scores = scores.join(models, "model", how="semi")
    calls = scores.filter(ASKED).group_by("judge", "model").len()
    judges = calls["judge"].unique().sort().to_list()
    alike = calls.select("model", "len").n_unique() == models.height
    if alike and calls.height == len(judges) * models.height:
        return judges  # The usual case, and far quicker to see.
    answer = pl.struct("question_id", "turn").n_unique()
    whole = scores.group_by("model").agg(responses=answer)
    asked = scores.filter(ASKED).group_by("judge", "model").agg(asked=answer).join(whole, "model")
    # A run deals out the models' responses in turn, so a stop leaves them a response or two apart.
    share, generous = ((pl.col("asked") + slack) / pl.col("responses") for slack in (0, 2))
    even = asked.group_by("judge").agg(
        even=(pl.len() == whole.height) & (generous.min() >= _EVEN_SHARE * share.max())
    )
    return even.filter("even")["judge"].sort().to_list()
