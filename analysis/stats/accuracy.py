"""How well a judge agrees with people, beside how well they agree with each other.

A judge is always set against one person at a time. The people's mean is less noisy than any of
them, so against it a judge who is only as good as a person would seem better than one.

Every figure is a function of sums over pairs of verdicts. The sums are kept for each question, and
the interval comes from leaving out one question at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .estimates import LEVEL, NEGLIGIBLE, ONE_QUESTION, Estimate, Floats, t_quantile
from .intervals import gap, level, tie_share

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
_Figure = Callable[[Floats], Floats]

NOTHING_SHARED = "no answer has both a verdict and a label"
NO_SECOND_PERSON = "no answer was labelled by two people"
_CONSTANT = "one side gave the same verdict throughout"
_LEAST_OWN_LABELS = 30
_LEAST_QUESTIONS = 10


@dataclass(frozen=True)
class Labels:
    """People's labels, one in each place of the first three arrays. Everything is counted from 0.

    With `kinds`, a value is the number of a category, and a judge's verdicts are a matrix with a
    row for each answer: a 1 for its category, halves if it is split between two, or all zeros.
    Without, values are scores, and a judge's verdicts are one score an answer, or NaN.
    """

    answer: Ints
    person: Ints
    value: Floats
    question_of: Ints
    """The question of each answer."""
    kinds: int = 0

    def only(self, kept: Flags) -> "Labels":
        rows = self.answer[kept], self.person[kept], self.value[kept]
        return Labels(*rows, self.question_of, self.kinds)

    def judged(self, verdicts: Floats) -> "Labels":
        """Those of answers that the judge has a verdict on."""
        known = verdicts.sum(1) > 0 if self.kinds else np.isfinite(verdicts)
        return self.only(known[self.answer])

    def shared(self) -> "Labels":
        """Those of answers that someone else labelled too."""
        return self.only(self.others > 0)

    @cached_property
    def others(self) -> Floats:
        return self.of_others(np.ones(len(self.value)))

    @cached_property
    def category(self) -> Ints:
        return self.value.astype(np.int64)

    @cached_property
    def counts(self) -> Floats:
        """How many people put each answer in each category."""
        cells = len(self.question_of) * self.kinds
        counted = np.bincount(self.answer * self.kinds + self.category, minlength=cells)
        return counted.reshape(-1, self.kinds).astype(np.float64)

    def of_others(self, values: Floats) -> Floats:
        """For each label, the sum of `values` over the other labels of its answer."""
        return np.bincount(self.answer, values)[self.answer] - values

    def by_question(self, *columns: Floats) -> Floats:
        """The sums of each column, with a row for each question that has a label."""
        _, question = np.unique(self.question_of[self.answer], return_inverse=True)
        sums = [np.bincount(question, column) for column in columns]
        return np.stack(sums, axis=-1).astype(np.float64)


def agreement(labels: Labels, verdicts: Floats) -> Estimate:
    """Pearson's r on scores, or the share of equal verdicts, over every label."""
    labels = labels.judged(verdicts)
    return _agreement(labels, _with_judge(labels, verdicts), NOTHING_SHARED)


def among_people(labels: Labels) -> Estimate:
    """The same figure, over every two labels of one answer."""
    labels = labels.shared()
    return _agreement(labels, _with_others(labels), NO_SECOND_PERSON)


def against_people(labels: Labels, verdicts: Floats) -> Estimate:
    """The judge's agreement less the people's, both on the answers that two people labelled."""
    labels = labels.judged(verdicts).shared()
    sums = np.hstack([_with_judge(labels, verdicts), _with_others(labels)])
    figure, half = _share if labels.kinds else _correlation, sums.shape[1] // 2

    def difference(sums: Floats) -> Floats:
        return figure(sums[..., :half]) - figure(sums[..., half:])

    return _estimate(sums, difference, NO_SECOND_PERSON, (-2, 2), bunched=bool(labels.kinds))


def caught(labels: Labels, verdicts: Floats, category: int) -> Estimate:
    """Of the labels in `category`, the share where the judge says the same."""
    labels = labels.only(labels.category == category).judged(verdicts)
    return _agreement(labels, _with_judge(labels, verdicts), "people gave no such label")


def kappa(labels: Labels, verdicts: Floats) -> Estimate:
    """Cohen's kappa: agreement beyond what the two sides' habits alone would give."""
    labels = labels.judged(verdicts)
    said, meant = verdicts[labels.answer], np.eye(labels.kinds)[labels.category]
    sums = np.hstack([_with_judge(labels, verdicts), labels.by_question(*said.T, *meant.T)])

    def figure(sums: Floats) -> Floats:
        judge, people = np.split(sums[..., 2:] / sums[..., :1], 2, axis=-1)
        room = 1 - (judge * people).sum(-1)
        return 1 - (1 - _share(sums)) / np.where(room > NEGLIGIBLE, room, np.nan)

    return _estimate(sums, figure, NOTHING_SHARED, (-1, 1), bunched=True)


def effective_judges(labels: Labels, judges: Floats, panel: Floats) -> float | None:
    """How many independent judges the panel is worth. `judges` has a column for each.

    The product of a score's distances from two people has the judge's squared error as its mean,
    because the two people's own errors cancel. Judges' correlations with each other cannot give
    this, since an error that they all share looks like quality.
    """
    labels = labels.judged(judges.sum(1) + panel).shared()
    if judges.shape[1] < 2 or len(labels.by_question(labels.value)) < _LEAST_QUESTIONS:
        return None
    # A person's severity is taken off only where there are enough labels to know it.
    given = np.bincount(labels.person)[labels.person]
    own_mean = np.bincount(labels.person, labels.value)[labels.person] / given
    people = labels.value - np.where(given >= _LEAST_OWN_LABELS, own_mean, labels.value.mean())

    def error(scores: Floats) -> float:
        distance: Floats = scores[labels.answer] - scores[labels.answer].mean() - people
        return float(np.mean(distance * labels.of_others(distance) / labels.others))

    single, together = np.mean([error(scores) for scores in judges.T]), error(panel)
    if single <= NEGLIGIBLE:
        return None
    return float(np.clip(single / max(together, NEGLIGIBLE), 1, judges.shape[1]))


def _with_judge(labels: Labels, verdicts: Floats) -> Floats:
    if labels.kinds:
        # A split verdict weighs less than 1 where one of its categories has been left out.
        weight = verdicts[labels.answer].sum(1)
        return labels.by_question(weight, verdicts[labels.answer, labels.category])
    one, x, y = np.ones(len(labels.value)), verdicts[labels.answer], labels.value
    return labels.by_question(one, x, y, x * x, y * y, x * y)


def _with_others(labels: Labels) -> Floats:
    n, x = labels.others, labels.value
    if labels.kinds:
        return labels.by_question(n, labels.counts[labels.answer, labels.category] - 1)
    return labels.by_question(n, n * x, n * x, n * x * x, n * x * x, x * labels.of_others(x))


def _share(sums: Floats) -> Floats:
    return sums[..., 1] / sums[..., 0]


def _correlation(sums: Floats) -> Floats:
    x, y, xx, yy, xy = np.moveaxis(sums[..., 1:] / sums[..., :1], -1, 0)
    varies = (xx - x * x > NEGLIGIBLE * xx) & (yy - y * y > NEGLIGIBLE * yy)
    spread = np.where(varies, (xx - x * x) * (yy - y * y), np.nan)
    return np.clip((xy - x * y) / np.sqrt(spread), -1, 1)


def _agreement(labels: Labels, sums: Floats, absent: str) -> Estimate:
    value, left_out, cause = _jackknife(sums, _share if labels.kinds else _correlation, absent)
    questions = len(sums)
    if value is None or left_out is None:
        return Estimate(value, None, None, None, questions, cause)
    if labels.kinds:
        critical, ties = t_quantile(1 - LEVEL / 2, questions), tie_share(_share(sums))
        low, high = level(value, _se(left_out), critical, questions, ties, (0, 1))
    else:
        # Fisher's transformation keeps the limits of a high correlation below 1.
        z = np.arctanh(np.clip([value, *left_out], -1 + NEGLIGIBLE, 1 - NEGLIGIBLE))
        low, high = np.tanh(z[0] + np.array([-1, 1]) * _critical(z[1:]) * _se(z[1:]))
    return Estimate(value, min(float(low), value), max(float(high), value), None, questions, None)


def _estimate(
    sums: Floats, figure: _Figure, absent: str, ends: tuple[float, float], *, bunched: bool
) -> Estimate:
    """With `bunched`, verdicts that never differ still leave an interval of some width."""
    value, left_out, cause = _jackknife(sums, figure, absent)
    questions = len(sums)
    if value is None or left_out is None:
        return Estimate(value, None, None, None, questions, cause)
    if bunched:
        critical, ties = t_quantile(1 - LEVEL / 2, questions), tie_share(_share(sums))
        half = float(gap(_se(left_out), critical, questions, ties, 1))
    else:
        half = _critical(left_out) * _se(left_out)
    low, high = max(value - half, ends[0]), min(value + half, ends[1])
    return Estimate(value, low, high, None, questions, None)


def _jackknife(
    sums: Floats, figure: _Figure, absent: str
) -> tuple[float | None, Floats | None, str | None]:
    """The figure, its value without each question in turn, and the cause if either is None."""
    if not len(sums):
        return None, None, absent
    with np.errstate(invalid="ignore", divide="ignore"):
        value, left_out = float(figure(sums.sum(0))), figure(sums.sum(0) - sums)
    if np.isnan(value):
        return None, None, _CONSTANT
    if len(sums) < 2:
        return value, None, ONE_QUESTION
    if np.isnan(left_out).any():
        return value, None, "it rests on a single question, so there is no interval"
    return value, left_out, None


def _se(left_out: Floats) -> float:
    return float(np.sqrt((len(left_out) - 1) * left_out.var()))


def _critical(left_out: Floats) -> float:
    """Student's t, on as many degrees of freedom as the variance really has (Satterthwaite's).

    Where most scores are the top one, a correlation rests on the few questions that have another.
    """
    squares, questions = (left_out - left_out.mean()) ** 2, len(left_out)
    freedom = questions - 1.0
    if squares.var() > 0:
        freedom = min(freedom, 2 * questions * squares.mean() ** 2 / squares.var())
    return float(special.stdtrit(freedom, 1 - LEVEL / 2))
