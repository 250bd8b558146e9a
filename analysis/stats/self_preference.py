"""Whether a judge favours the answers of its own kin, beyond what their quality earns.

Quality is what others say of the same answers: people, or else the judges of other families. The
judge's figure is its gap between own and other answers, less the others' gap turned into the
judge's points. The slope that turns one into the other is the hard part. A plain regression on the
others' scores is flattened by their noise, and would make any good model look favoured. So the
slope is a ratio of covariances with a third measure, whose noise is independent of both.

A judge's scale is also curved: most are flat near the top. The slope among the other answers alone
is then wrong for the way up to a model that is clearly better. So it is taken at both ends of
that way, within its own answers and within the others', and the two are averaged. Pairs that are
set against people have no third measure for the first, and use the second alone.

Every figure is a function of sums, which are kept by question, and its interval comes from
leaving out one question at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .estimates import LEVEL, NEGLIGIBLE, Estimate, Floats, t_quantile
from .soundness import two_sided_p

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_NO_CONTRAST = "it needs scores of its kin's answers, and of unrelated ones apart, on two questions"
_NO_SLOPE = "the other raters agree too little about the answers to measure their quality"
# What curves leave over, in simulation, is about this share of the gap that quality explains.
_SLACK = 0.04


class LeftOut(NamedTuple):
    """A figure over all the questions, and then over all but each one.

    `answers` counts those behind each value, and `run` its slope's denominator. `used` says which
    questions enter at all. A figure up to `slack` may come from the method alone.
    """

    values: Floats
    answers: Floats
    run: Floats
    used: Flags
    slack: float = 0.0

    def beyond_slack(self) -> Estimate:
        return self._replace(values=self.values - self.slack).estimate()

    def estimate(self) -> Estimate:
        questions = int(self.used.sum())
        if (few := self.answers.min() < 1) or self.run.min() < NEGLIGIBLE:
            return Estimate(None, None, None, None, questions, _NO_CONTRAST if few else _NO_SLOPE)
        value = round(float(self.values[0]), 12) + 0.0
        se = np.sqrt((questions - 1) * self.values[1:][self.used].var())
        half = float(t_quantile(1 - LEVEL / 2, questions) * se)
        p = float(two_sided_p(np.asarray(value), se, np.asarray(float(questions))))
        return Estimate(value, value - half, value + half, p, questions, None)


@dataclass(frozen=True)
class Ratings:
    """Sums by question and model: answers, the judge's scores, quality, and the slope's parts."""

    sums: Floats
    kin: Flags

    @cached_property
    def _unrelated(self) -> Floats:
        return ~self.kin @ self.sums

    def preference(self, models: Sequence[int], without: Sequence[int] = ()) -> Estimate:
        """The judge's liking for `models`, against those that are neither its kin nor `without`."""
        return self.left_out(models, without).estimate()

    def left_out(self, models: Sequence[int], without: Sequence[int] = ()) -> LeftOut:
        apart = [model for model in {*models, *without} if not self.kin[model]]
        sums = self.sums[:, models].sum(1), self._unrelated - self.sums[:, apart].sum(1)
        own, rest = map(_all_and_each, sums)
        with np.errstate(invalid="ignore", divide="ignore"):
            ours, theirs = own[1:] / own[0], rest[1:] / rest[0]
            (gap, quality), (rise, run) = (ours - theirs)[:2], (ours + theirs)[2:]
            explained = rise / run * quality
        used = sums[0][:, 0] + sums[1][:, 0] > 0
        answers = np.minimum(own[0], rest[0])
        return LeftOut(gap - explained, answers, run, used, _SLACK * abs(float(explained[0])))


@dataclass(frozen=True)
class Games:
    """Comparisons, with the judge's and the others' scores for `first`, less a half."""

    question: Ints
    first: Ints
    second: Ints
    score: Floats
    quality: Floats
    slope: Floats
    """Its rise and its run, and the same within each pair of models."""
    kin: Flags
    questions: int

    def preference(self, models: Sequence[int], without: Sequence[int] = ()) -> Estimate:
        return self.left_out(models, without).estimate()

    def left_out(self, models: Sequence[int], without: Sequence[int] = ()) -> LeftOut:
        """The judge's own model is measured on all its games, also those against its siblings."""
        own, named = np.zeros((2, len(self.kin)), bool)
        own[list(models)], named[[*models, *without]] = True, True
        rivals = ~named & (~self.kin | self.kin[own].all())
        # Only the named models' games are read, so that a figure for each of many models is quick.
        games = np.flatnonzero(named[self.first] | named[self.second])
        first, second = self.first[games], self.second[games]
        sign = 1.0 * (own[first] & rivals[second]) - (own[second] & rivals[first])
        within = np.abs(sign) * self.slope[2:, games]
        parts = np.abs(sign), sign * self.score[games], sign * self.quality[games], *within
        sums = np.hstack([self._sums(games, *parts), self._whole_slope - self._slope(games)])
        totals, used = _all_and_each(sums), sums[:, 0] + sums[:, -1] > 0
        with np.errstate(invalid="ignore", divide="ignore"):
            ours, theirs = totals[1:5] / totals[0], totals[5:7] / totals[7]
            (score, quality), (rise, run) = ours[:2], ours[2:] + theirs
            explained = rise / run * quality
        answers = np.minimum(totals[0], totals[7])
        return LeftOut(score - explained, answers, run, used, _SLACK * abs(float(explained[0])))

    @cached_property
    def _whole_slope(self) -> Floats:
        return self._slope(np.arange(len(self.question)))

    def _slope(self, games: Ints) -> Floats:
        """The slope's two parts, and the count of games behind them: those with no kin."""
        apart = np.where(self.kin[self.first[games]] | self.kin[self.second[games]], 0.0, 1.0)
        return self._sums(games, *self.slope[:2, games] * apart, apart)

    def _sums(self, games: Ints, *parts: Floats) -> Floats:
        question = self.question[games]
        sums = [np.bincount(question, part, self.questions) for part in parts]
        return np.stack(sums, axis=1, dtype=np.float64)


def rated(
    question: Ints,
    model: Ints,
    kin: Flags,
    score: Floats,
    others: Floats,
    people: Floats | None = None,
) -> Ratings:
    """Each answer has a `question`, a `model`, the judge's `score` and perhaps `people`'s.

    `others` has a column for each other family, and `kin` a flag for each model. Absent is NaN.
    """
    known = ~np.isnan(others)
    if people is None:
        kept = known.sum(1) >= 2
    else:
        kept = ~np.isnan(people) & (known.any(1) | (not others.shape[1]))
    kept &= ~np.isnan(score)
    sums = np.zeros((question.max(initial=0) + 1, len(kin), 5))
    if not kept.any():
        return Ratings(sums, kin)
    question, model, score, known = question[kept], model[kept], score[kept], known[kept]

    def within_model(values: Floats) -> Floats:
        return _centred(values, model)

    standard, centred, even = (np.zeros(known.shape) for _ in range(3))
    for family, values in enumerate(others[kept].T):
        even[:, family] = within_model(_normal_scores(values))
        values = _centred(values, np.zeros_like(model))
        spread = np.sqrt((values**2).sum() / max(known[:, family].sum(), 1))
        standard[:, family] = values / max(spread, NEGLIGIBLE)
        centred[:, family] = within_model(np.where(known[:, family], standard[:, family], np.nan))
    families = np.maximum(known.sum(1), 1)
    third = even.sum(1) / families
    if people is None:
        quality = standard.sum(1) / families
        # The mean product of one family's score and another's rank, which holds neither's noise.
        run = (centred.sum(1) * even.sum(1) - (centred * even).sum(1)) / (families * (families - 1))
    else:
        quality = people[kept]
        if not others.shape[1]:  # With no other judge, the question's other answers have to serve.
            third = _mean_of_others(within_model(quality), question, model)
        run = within_model(quality) * third
    parts = np.ones(len(score)), score, quality, within_model(score) * third, run
    cell = question * len(kin) + model
    for place, part in enumerate(parts):
        sums[..., place] = np.bincount(cell, part, sums[..., 0].size).reshape(-1, len(kin))
    return Ratings(sums, kin)


def played(
    question: Ints, first: Ints, second: Ints, kin: Flags, score: Floats, others: Floats
) -> Games:
    """Each comparison has the judge's `score` for `first`, and the `others`', with NaN for absent.

    `others` has a column for each other family, or one for the people's mean.
    """
    raters, questions = (~np.isnan(others)).sum(1), int(question.max(initial=0)) + 1
    kept = ~np.isnan(score) & (raters >= min(2, others.shape[1]))
    question, first, second = question[kept], first[kept], second[kept]
    sign = np.where(first < second, 1.0, -1.0)
    first, second = np.minimum(first, second), np.maximum(first, second)
    leads, raters = sign[:, None] * (others[kept] - 0.5), raters[kept]
    score, quality = sign * (score[kept] - 0.5), np.nansum(leads, 1) / raters
    pair = first * len(kin) + second

    def parts(ours: Floats, theirs: Floats) -> list[Floats]:
        products = theirs.sum(1) ** 2 - (theirs**2).sum(1)
        return [ours * theirs.sum(1) / raters, products / (raters * (raters - 1))]

    if others.shape[1] > 1:
        within = np.stack([_centred(family, pair) for family in leads.T], axis=1)
        slope = parts(score, np.nan_to_num(leads)) + parts(_centred(score, pair), within)
    else:  # The third measure is how this pair of models does on the other questions.
        usual = _mean_of_others(quality, pair, question)
        slope = [score * usual, quality * usual, *np.zeros((2, len(score)))]
    return Games(question, first, second, score, quality, np.stack(slope), kin, questions)


def _centred(values: Floats, group: Ints) -> Floats:
    """Each value less its group's mean, and zero for NaN."""
    known = ~np.isnan(values)
    means = np.bincount(group, np.nan_to_num(values)) / np.maximum(np.bincount(group, known), 1)
    return np.where(known, values - means[group], 0.0)


def _normal_scores(values: Floats) -> Floats:
    """Each value's rank, on a normal curve. A few very low scores then do not set the slope."""
    known, scores = ~np.isnan(values), np.full(len(values), np.nan)
    _, place, counts = np.unique(values[known].round(9), return_inverse=True, return_counts=True)
    scores[known] = special.ndtri((counts.cumsum() - counts / 2) / counts.sum())[place]
    return scores


def _mean_of_others(values: Floats, group: Ints, part: Ints) -> Floats:
    """The mean of each value's `group`, leaving out the value's own `part` of it."""
    cell = np.unique(group * (part.max(initial=0) + 1) + part, return_inverse=True)[1]
    total = np.bincount(group, values)[group] - np.bincount(cell, values)[cell]
    return total / np.maximum(np.bincount(group)[group] - np.bincount(cell)[cell], 1)


def _all_and_each(sums: Floats) -> Floats:
    """Each column's total over all the questions, and then over all but each one."""
    return np.vstack([sums.sum(0), sums.sum(0) - sums]).T
