"""Is a new model worse than the one that it is to replace? The test behind `compare`.

On each criterion the evidence is one difference for each question, new less base. The gate passes
only if it can rule out a drop as large as the margin on every criterion. Needing all of them is why
that one-sided test has no correction for their number, while `better` and `worse` have one.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from math import inf, nan, sqrt
from typing import Self

from .estimates import LEVEL, Floats, t_quantile
from .intervals import gap, tie_share

FIRST_LOOK, LOOK_EVERY = 20, 10
_MOST_QUESTIONS = 10**9


class Verdict(StrEnum):
    BETTER = "better"
    EQUIVALENT = "equivalent"
    NOT_WORSE = "not_worse"
    WORSE = "worse"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Differences:
    """One criterion's differences, on a scale of length `span`.

    `cap` is set while a run looks at a growing sample: it is the most questions that it may reach.
    """

    mean: float
    sd: float
    ties: float
    questions: int
    span: float
    cap: int | None = None

    @classmethod
    def of(cls, values: Floats, span: float, cap: int | None = None) -> Self:
        count = len(values)
        mean = round(float(values.mean()), 12) + 0.0 if count else nan
        if count < 2:
            return cls(mean, nan, 1, count, span, cap)
        return cls(mean, float(values.std(ddof=1)), tie_share(values), count, span, cap)

    def near(self) -> float:
        """How far the truth may lie to one given side of the mean.

        Its floor says that so few questions cannot exclude a rare collapse, even if none was seen.
        """
        if self.questions < 2:
            return inf
        critical = self._critical(LEVEL)
        return max(self._gap(critical), self.span * critical**2 / (self.questions + critical**2))

    def far(self, criteria: int = 1) -> float:
        """The half-width of a two-sided interval, such that those of all `criteria` hold."""
        return inf if self.questions < 2 else self._gap(self._critical(LEVEL / 2 / criteria))

    def _gap(self, critical: float) -> float:
        se = self.sd / sqrt(self.questions)
        return float(gap(se, critical, self.questions, self.ties, self.span))

    def _critical(self, tail: float) -> float:
        if self.cap is None:
            return _t(tail, self.questions)
        # O'Brien and Fleming's boundary. A random walk passes a level at some time twice as often
        # as it ends beyond it, so half the tail pays for any number of looks.
        return _t(tail / 2, self.questions) * sqrt(self.cap / self.questions)


@dataclass(frozen=True)
class CriterionTest:
    """`worst` is `seen` with every missing score filled in against the new model."""

    seen: Differences
    worst: Differences
    margin: float | None

    def holds(self) -> bool:
        """Whether a drop as large as the margin is ruled out, whatever the missing scores were."""
        return all(self.rules_out_drop(sample) for sample in (self.seen, self.worst))

    def rules_out_drop(self, sample: Differences) -> bool:
        return self.margin is not None and sample.mean - sample.near() > -self.margin

    def rules_out_gain(self) -> bool:
        return self.margin is not None and self.seen.mean + self.seen.near() < self.margin

    def is_above(self, criteria: int) -> bool:
        """Whether the new model is clearly higher, and by more than missing scores could undo."""
        return self.seen.mean - self.seen.far(criteria) > 0 and self.worst.mean > 0

    def is_below(self, criteria: int) -> bool:
        return self.seen.mean + self.seen.far(criteria) < 0


def decide(tests: Sequence[CriterionTest]) -> Verdict:
    """Every test has a margin, or none has. Without margins there is no pass, only a direction."""
    above = any(test.is_above(len(tests)) for test in tests)
    if all(test.holds() for test in tests):
        if above:
            return Verdict.BETTER
        close = all(test.rules_out_gain() for test in tests)
        return Verdict.EQUIVALENT if close else Verdict.NOT_WORSE
    if any(test.is_below(len(tests)) for test in tests):
        return Verdict.WORSE
    return Verdict.BETTER if above and tests[0].margin is None else Verdict.UNDECIDED


def looks(cap: int) -> range:
    """The numbers of questions at which a run may stop. At `cap` the ordinary test takes over."""
    return range(FIRST_LOOK, cap, LOOK_EVERY)


def questions_to_decide(seen: Differences, margin: float, criteria: int) -> int | None:
    """The size at which differences with this spread give a verdict whatever their mean."""
    if seen.questions < 2:
        return None

    def enough(questions: int) -> bool:
        larger = replace(seen, questions=questions, cap=None)
        return larger.near() + larger.far(criteria) <= margin

    return _least(enough)


def questions_to_pass(span: float, margin: float) -> int | None:
    """The fewest questions with which the gate can pass a model that scores just as the base."""
    return _least(lambda questions: Differences(0, 0, 1, questions, span).near() < margin)


@lru_cache(maxsize=1024)
def _t(tail: float, questions: int) -> float:
    return float(t_quantile(1 - tail, questions))


def _least(enough: Callable[[int], bool]) -> int | None:
    found = bisect_left(range(_MOST_QUESTIONS), True, lo=2, key=enough)
    return found if found < _MOST_QUESTIONS else None
