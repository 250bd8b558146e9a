"""Estimates with intervals. The question is the cluster, here and in every other statistic."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

CLUSTER = "question_id"
LEVEL = 0.05
# Scores are small numbers, so anything below this is rounding error.
NEGLIGIBLE = 1e-10
NO_PANEL = "no response has valid scores from enough families"
ONE_QUESTION = "there is only one question, so there is no interval and no test"
_NO_SPREAD = (
    "every question gives the same value, so the interval has no width and there is no test"
)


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

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        return cls(*(row[field.name] for field in fields(cls)))


def t_quantile(probability: float | Floats, questions: float | Floats) -> Floats:
    return np.asarray(special.stdtrit(questions - 1, probability), dtype=np.float64)


def with_intervals(frame: pl.DataFrame, absent: str) -> pl.DataFrame:
    """Turn `estimate`, `se` and `questions` into a table of estimates.

    `absent` is the cause given where the estimate itself is null or NaN.
    """
    questions = frame["questions"].fill_null(0)
    clusters = questions.cast(pl.Float64).to_numpy()
    # Adding zero turns -0.0 into 0.0.
    estimate = frame["estimate"].cast(pl.Float64).to_numpy().round(12) + 0.0
    se = np.where(clusters > 1, frame["se"].cast(pl.Float64).to_numpy(), np.nan)
    se[se < NEGLIGIBLE] = 0
    margin = t_quantile(1 - LEVEL / 2, clusters) * se
    p = 2 * special.stdtr(clusters - 1, -np.abs(estimate) / np.where(se > 0, se, np.nan))
    causes = {
        absent: np.isnan(estimate),
        ONE_QUESTION: clusters < 2,
        "it rests on a single question, so there is no interval and no test": np.isnan(se),
        _NO_SPREAD: se == 0,
    }
    figures = {"estimate": estimate, "low": estimate - margin, "high": estimate + margin, "p": p}
    return frame.drop("se").with_columns(
        *(pl.Series(name, values, nan_to_null=True) for name, values in figures.items()),
        questions,
        cause=pl.Series(np.select(list(causes.values()), list(causes), "")).replace("", None),
    )


def means_by(
    frame: pl.DataFrame, value: str, groups: pl.DataFrame, absent: str = NO_PANEL
) -> pl.DataFrame:
    """The mean of `value` for each row of `groups`, with a CR1 standard error."""
    keys = groups.columns
    total, count, clusters = pl.col("total"), pl.col("count"), pl.len()
    mean = total.sum() / count.sum()
    scatter = ((total - count * mean) ** 2).sum() * clusters / (clusters - 1)
    means = (
        frame.group_by(*keys, CLUSTER, maintain_order=True)
        .agg(total=pl.col(value).sum(), count=pl.len())
        .group_by(keys)
        .agg(estimate=mean, se=scatter.sqrt() / count.sum(), questions=clusters)
    )
    return with_intervals(groups.join(means, keys, how="left", maintain_order="left"), absent)


def mean(frame: pl.DataFrame, value: str) -> Estimate:
    whole = pl.DataFrame({"whole": [True]})
    return Estimate.of(means_by(frame.with_columns(whole=True), value, whole).row(0, named=True))


def clipped(table: pl.DataFrame, least: float | None, most: float) -> pl.DataFrame:
    """Cut the intervals off where the figure itself cannot go. That costs no coverage."""
    return table.with_columns(pl.col("low", "high").clip(least, most))


def distinct(frame: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """The groups for `means_by`."""
    return frame.select(keys).drop_nulls().unique().sort(keys)
