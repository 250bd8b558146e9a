"""Estimates with intervals. The question is the cluster, here and in every other statistic."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import polars as pl
from scipy import special

from .intervals import Floats, gap, level

Scale = tuple[float, float]

CLUSTER = "question_id"
LEVEL = 0.05
# Scores are small numbers, so anything below this is rounding error.
NEGLIGIBLE = 1e-10
TIE_DECIMALS = 9
NO_PANEL = "no response has valid scores from enough families"
ONE_QUESTION = "there is only one question, so there is no interval and no test"
_NO_SPREAD = (
    "every question gives the same value, so the interval has no width and there is no test"
)
_NO_TEST = "every question gives the same value, so there is no test"


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval and its test against zero. `cause` explains any None.

    A table of estimates is a frame with these columns.
    """

    estimate: float | None
    low: float | None
    high: float | None
    p: float | None
    questions: int
    cause: str | None

    @property
    def clear(self) -> bool:
        """Whether it differs from zero by more than chance, as the function `clear` decides."""
        if self.p is not None:
            return self.p < LEVEL
        return abs(self.estimate or 0) > NEGLIGIBLE and 2 * 0.5**self.questions < LEVEL

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        return cls(*(row[field.name] for field in fields(cls)))


def t_quantile(probability: float | Floats, questions: float | Floats) -> Floats:
    return np.asarray(special.stdtrit(questions - 1, probability), dtype=np.float64)


def with_intervals(
    frame: pl.DataFrame, absent: str, *, scale: Scale | None = None, span: float | None = None
) -> pl.DataFrame:
    """Turn `estimate`, `se` and `questions` into a table of estimates.

    `absent` is the cause given where the estimate itself is null or NaN. The intervals are plain t
    intervals, unless the figures are mean scores on a `scale`, or differences between scores on a
    scale of length `span`. Those two guard against bunched scores, and need the column `ties`.
    A mean score has no test against zero.
    """
    questions = frame["questions"].fill_null(0)
    clusters = questions.cast(pl.Float64).to_numpy()
    # Adding zero turns -0.0 into 0.0.
    estimate = frame["estimate"].cast(pl.Float64).to_numpy().round(12) + 0.0
    se = np.where(clusters > 1, frame["se"].cast(pl.Float64).to_numpy(), np.nan)
    se[se < NEGLIGIBLE] = 0
    critical = t_quantile(1 - LEVEL / 2, clusters)
    p = 2 * special.stdtr(clusters - 1, -np.abs(estimate) / np.where(se > 0, se, np.nan))
    causes = {
        absent: np.isnan(estimate),
        ONE_QUESTION: clusters < 2,
        "it rests on a single question, so there is no interval and no test": np.isnan(se),
    }
    if scale:
        low, high = level(estimate, se, critical, clusters, frame["ties"].to_numpy(), scale)
        figures = {"low": low.round(12).clip(*scale), "high": high.round(12).clip(*scale)}
    elif span:
        margin = gap(se, critical, clusters, frame["ties"].to_numpy(), span)
        low, high = np.clip([estimate - margin, estimate + margin], -span, span)
        figures = {"low": low, "high": high, "p": p}
        causes[_NO_TEST] = se == 0
    else:
        figures = {"low": estimate - critical * se, "high": estimate + critical * se, "p": p}
        causes[_NO_SPREAD] = se == 0
    figures = {"estimate": estimate} | figures
    return frame.drop("se", "ties", strict=False).with_columns(
        *(pl.Series(name, values, nan_to_null=True) for name, values in figures.items()),
        questions,
        cause=pl.Series(np.select(list(causes.values()), list(causes), "")).replace("", None),
    )


def clustered_means(frame: pl.DataFrame, value: str, groups: pl.DataFrame) -> pl.DataFrame:
    """For each row of `groups`: the mean of `value`, its CR1 `se`, its `questions` and `ties`."""
    keys = groups.columns
    total, count, clusters = pl.col("total"), pl.col("count"), pl.len()
    mean = total.sum() / count.sum()
    # One question has no scatter to measure, and its rounding error would be divided by zero.
    inflation = pl.when(clusters > 1).then(clusters / (clusters - 1))
    scatter = ((total - count * mean) ** 2).sum() * inflation
    ties = ((total / count).round(TIE_DECIMALS) + 0.0).unique_counts().max() / clusters
    means = (
        frame.group_by(*keys, CLUSTER, maintain_order=True)
        .agg(total=pl.col(value).sum(), count=pl.len())
        .group_by(keys)
        .agg(estimate=mean, se=scatter.sqrt() / count.sum(), questions=clusters, ties=ties)
    )
    return groups.join(means, keys, how="left", maintain_order="left")


def means_by(
    frame: pl.DataFrame,
    value: str,
    groups: pl.DataFrame,
    absent: str = NO_PANEL,
    *,
    scale: Scale | None = None,
    span: float | None = None,
) -> pl.DataFrame:
    """The mean of `value` for each row of `groups`, as a table of estimates."""
    return with_intervals(clustered_means(frame, value, groups), absent, scale=scale, span=span)


def mean(frame: pl.DataFrame, value: str, span: float | None = None) -> Estimate:
    whole = pl.DataFrame({"whole": [True]})
    table = means_by(frame.with_columns(whole=True), value, whole, span=span)
    return Estimate.of(table.row(0, named=True))


def clear(tests: int | pl.Expr, null: float | pl.Expr = 0) -> pl.Expr:
    """Whether a row differs from `null`, when the 5% is shared among so many tests.

    Where every question gives the same value there is no t test, and a sign test stands in.
    """
    unanimous = (pl.col("estimate") - null).abs() > NEGLIGIBLE
    sign_test = pl.when(unanimous).then(2 * 0.5 ** pl.col("questions").cast(pl.Float64))
    return (pl.coalesce("p", sign_test) * tests < LEVEL).fill_null(False)


def withheld(table: pl.DataFrame, cause: str) -> pl.DataFrame:
    """The same rows with no figures, where the design gives them no meaning."""
    nothing = pl.lit(None, pl.Float64)
    figures = [name for name in ("estimate", "low", "high", "p", "p_holm") if name in table]
    return table.with_columns(*(nothing.alias(name) for name in figures), cause=pl.lit(cause))


def clipped(table: pl.DataFrame, least: float, most: float) -> pl.DataFrame:
    """Cut the intervals off where the figure itself cannot go. That costs no coverage."""
    return table.with_columns(pl.col("low", "high").clip(least, most))


def distinct(frame: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """The groups for `means_by`."""
    return frame.select(keys).drop_nulls().unique().sort(keys)
