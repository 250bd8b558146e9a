"""Each model's score as people would give it, from a random sample of their labels.

This is prediction-powered inference with a tuned weight (PPI++). The panel's scores on all answers
give precision, and their error on the labelled ones is measured and taken off. So the result is
unbiased however bad the judges are, and judges who are no use get a weight of nothing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from .estimates import CLUSTER, LEVEL, NEGLIGIBLE, Estimate, Floats
from .intervals import gap, level, tie_share

LEAST_QUESTIONS = 10
_TOO_FEW = f"it needs people's labels on at least {LEAST_QUESTIONS} questions drawn at random"


@dataclass(frozen=True)
class Forecast:
    """What `labels` more labels, which bring the sample to `questions`, would do to an interval.

    The half-widths are those of the median model.
    """

    questions: int
    labels: int
    half_width_now: float
    half_width: float


@dataclass(frozen=True)
class _Model:
    """One model's estimate. The arrays have a place for every question of the study."""

    estimate: float
    pulls: Floats
    """How far each question moves the estimate."""
    residual_pulls: Floats
    """The part of that which more labels would shrink."""
    people: Floats
    """The people's mean, or NaN."""
    ties: float
    asked: int
    unlabelled: int
    """The answers to questions that have no label."""

    @property
    def labelled(self) -> int:
        return int(np.isfinite(self.people).sum())


@dataclass(frozen=True)
class Correction:
    models: dict[str, _Model]
    weight: float
    """How much of the panel's score is used, from 0 to 1."""
    scale: tuple[float, float]

    @classmethod
    def of(cls, answers: pl.DataFrame, scale: tuple[float, float]) -> Self:
        """`answers` has a row for every answer: `model`, `question_id`, `panel` and `people`.

        `people` is null outside the random sample. Any prediction is allowed, so where `panel` is
        null the model's mean stands in for it, and the answer's label is not lost.
        """
        names, model = np.unique(answers["model"].to_numpy(), return_inverse=True)
        question = answers[CLUSTER].rank("dense").to_numpy().astype(np.int64) - 1
        size = int(question.max(initial=-1)) + 1
        panel, people = (answers[name].cast(pl.Float64).to_numpy() for name in ("panel", "people"))
        parts = np.split(np.argsort(model, kind="stable"), np.bincount(model).cumsum()[:-1])
        sums = [_Sums.of(question[rows], panel[rows], people[rows], size) for rows in parts]
        spread = sum(one.panel @ one.panel for one in sums)
        shared = sum(one.panel @ one.people for one in sums)
        weight = float(np.clip(shared / spread, 0, 1)) if spread > NEGLIGIBLE else 0.0
        fitted = (one.fit(weight) for one in sums)
        return cls(dict(zip(names.tolist(), fitted, strict=False)), weight, scale)

    def score(self, model: str) -> Estimate:
        own = self.models[model]
        if own.labelled < LEAST_QUESTIONS:
            return Estimate(None, None, None, None, own.labelled, _TOO_FEW)
        low, high = self._limits(own, own.labelled)
        return Estimate(
            float(np.clip(own.estimate, *self.scale)), low, high, None, own.labelled, None
        )

    def difference(self, base: str, new: str, tests: int = 1) -> Estimate:
        """`new` less `base`. With `tests`, the interval is one of so many that hold together."""
        a, b = self.models[base], self.models[new]
        labelled = min(a.labelled, b.labelled)
        if labelled < LEAST_QUESTIONS:
            return Estimate(None, None, None, None, labelled, _TOO_FEW)
        shared = (b.people - a.people)[np.isfinite(b.people - a.people)]
        ties = tie_share(shared) if len(shared) >= LEAST_QUESTIONS else min(a.ties, b.ties)
        se = np.sqrt(_variance(b.pulls - a.pulls, labelled))
        span = self.scale[1] - self.scale[0]
        # With the plain share of ties, simulated intervals on a few bunched labels were too wide
        # ever to miss. Its square still guards fully where every label ties.
        half = float(gap(se, _critical(labelled, tests), labelled, ties**2, span))
        estimate = float(np.clip(b.estimate - a.estimate, -span, span))
        low, high = max(estimate - half, -span), min(estimate + half, span)
        return Estimate(estimate, low, high, None, labelled, None)

    def forecasts(self) -> list[Forecast]:
        """For twice the labelled questions, and for all of them."""
        models = [own for own in self.models.values() if own.labelled >= LEAST_QUESTIONS]
        if not any(own.labelled < own.asked for own in models):
            return []
        labelled, asked = max(m.labelled for m in models), max(m.asked for m in models)

        def half_width(questions: int) -> float:
            limits = [self._limits(m, max(m.labelled, min(questions, m.asked))) for m in models]
            return float(np.median(np.diff(limits)) / 2)

        def labels(questions: int) -> int:
            return round(
                sum(
                    m.unlabelled * (min(questions, m.asked) - m.labelled) / (m.asked - m.labelled)
                    for m in models
                    if m.labelled < m.asked
                )
            )

        steps = sorted({min(2 * labelled, asked), asked})
        return [Forecast(n, labels(n), half_width(0), half_width(n)) for n in steps]

    def _limits(self, own: _Model, labelled: int) -> tuple[float, float]:
        """The interval as it is, or as it would be with more labelled questions."""
        residual = _variance(own.residual_pulls, own.labelled)
        variance = _variance(own.pulls, own.labelled) - residual * (1 - own.labelled / labelled)
        se = np.sqrt(max(variance, 0))
        low, high = level(own.estimate, se, _critical(labelled), labelled, own.ties, self.scale)
        return max(float(low), self.scale[0]), min(float(high), self.scale[1])


@dataclass(frozen=True)
class _Sums:
    """One model's answers, summed by question."""

    everywhere: Floats
    """The panel's scores, centred on all answers."""
    panel: Floats
    """The panel's scores of the labelled answers, centred on those."""
    people: Floats
    answers: Floats
    labelled: Floats
    panel_shift: float
    """The panel's mean on all answers, less that on the labelled ones."""
    labels: Floats

    @classmethod
    def of(cls, question: NDArray[np.int64], f: Floats, y: Floats, size: int) -> Self:
        def total(values: Floats) -> Floats:
            return np.bincount(question, values, size).astype(np.float64)

        has = np.isfinite(y)
        f = np.nan_to_num(f - _mean(f))
        return cls(
            everywhere=total(f),
            panel=total(np.where(has, f - _mean(f[has]), 0)),
            people=total(np.where(has, y - _mean(y), 0)),
            answers=total(np.ones(len(f))),
            labelled=total(has.astype(np.float64)),
            panel_shift=-_mean(f[has]),
            labels=y[has],
        )

    def fit(self, weight: float) -> _Model:
        has, mean = self.labelled > 0, _mean(self.labels)
        residual = (self.people - weight * self.panel) / max(len(self.labels), 1)
        by_question = np.where(has, mean + self.people / np.maximum(self.labelled, 1), np.nan)
        whole_questions = np.array_equal(self.labelled[has], self.answers[has])
        return _Model(
            estimate=mean + weight * self.panel_shift,
            pulls=weight * self.everywhere / max(self.answers.sum(), 1) + residual,
            residual_pulls=residual,
            people=by_question,
            ties=tie_share(by_question[has] if whole_questions else self.labels)
            if has.any()
            else 1,
            asked=int((self.answers > 0).sum()),
            unlabelled=int(self.answers[~has].sum()),
        )


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else 0.0


# The mean and the weight each take a degree of freedom.
def _variance(pulls: Floats, labelled: int) -> float:
    return float(pulls @ pulls) * labelled / (labelled - 2)


def _critical(labelled: int, tests: int = 1) -> float:
    return float(special.stdtrit(labelled - 2, 1 - LEVEL / 2 / tests))
