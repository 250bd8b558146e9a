"""What a study of a given size can detect."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import polars as pl

from .estimates import CLUSTER, LEVEL, Floats, t_quantile
from .tau import Totals, lower_bound

POWER = 0.8
MOST_QUESTIONS = 10**9
MOST_SIMULATED_MODELS = 100
_STUDIES, _RESAMPLES, _SIMULATED_QUESTIONS = 200, 499, 200
# A study costs the square of its models, and the more it has, the less its bound varies.
_FEWEST_STUDIES, _PAIRS_IN_ALL = 20, 20_000


@dataclass(frozen=True)
class Variance:
    """The part that a question's responses share, and the part that is each one's own."""

    question: float
    residual: float

    def times(self, factor: float) -> "Variance":
        return Variance(self.question * factor, self.residual * factor)


def split_variance(frame: pl.DataFrame, value: str) -> Variance:
    """One-way ANOVA by question, after centring each model. It needs two questions."""
    centred = pl.col(value) - pl.col(value).mean().over("model")
    groups = (
        frame.with_columns(centred)
        .group_by(CLUSTER, maintain_order=True)
        .agg(size=pl.len(), mean=pl.mean(value), variance=pl.col(value).var(ddof=0))
    )
    sizes, means, variances = groups.drop(CLUSTER).to_numpy().T
    total, questions = sizes.sum(), len(sizes)
    between = sizes @ means**2 / (questions - 1)  # Centring has made the grand mean zero.
    # With one response a question the parts cannot be told apart, and all counts as the question's.
    free = total - questions - (frame["model"].n_unique() - 1)  # Centring spent the last of these.
    within = sizes @ variances / max(free, 1)
    typical_size = (total - sizes @ sizes / total) / (questions - 1)
    return Variance(float(max(between - within, 0) / typical_size), float(within))


def detectable_shift(variance: Variance, responses: int, questions: int) -> float:
    """The shift that H1 finds 80% of the time, with that many `responses` to each question."""
    margin = t_quantile(1 - LEVEL / 2, questions) + t_quantile(POWER, questions)
    return float(margin * np.sqrt((variance.question + variance.residual / responses) / questions))


def questions_needed(variance: Variance, responses: int, shift: float) -> int | None:
    """None if even `MOST_QUESTIONS` are too few."""

    def enough(questions: int) -> bool:
        return detectable_shift(variance, responses, questions) <= shift

    found = bisect_left(range(MOST_QUESTIONS), True, lo=2, key=enough)
    return found if found < MOST_QUESTIONS else None


def roster(means: Floats, models: int) -> Floats:
    """The means of so many models, spread over the same range as `means` and in the same way."""
    return np.quantile(means, np.linspace(0, 1, min(models, MOST_SIMULATED_MODELS)))


def null_lower_bounds(means: Floats, shared: float, noise: float, questions: int) -> Floats:
    """H2's `lower_bound` in simulated studies of models with these `means` and no effect.

    A model's score on a question has variance `shared` between the arms, and `noise` in each.
    """
    rng = np.random.default_rng(0)
    # Fewer questions with less variance give the same means, at a bounded cost.
    shape = (min(questions, _SIMULATED_QUESTIONS), len(means))
    shared_sd, noise_sd = np.sqrt(np.array([shared, noise]) * shape[0] / questions)
    bounds: list[float] = []
    for _ in range(min(_STUDIES, max(_FEWEST_STUDIES, 2 * _PAIRS_IN_ALL // len(means) ** 2))):
        quality = means + rng.normal(0, shared_sd, shape)
        unblinded, blinded = quality + rng.normal(0, noise_sd, (2, *shape))
        bounds.append(lower_bound(Totals(unblinded, blinded, np.ones(shape)), rng, _RESAMPLES))
    return np.array(bounds)
