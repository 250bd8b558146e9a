"""Kendall's tau-b between two leaderboards, and its resampling by whole questions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .estimates import LEVEL, NEGLIGIBLE, TIE_DECIMALS, Floats
from .ranks import beyond, paired_gaps

RESAMPLES = 9999
SMALL_ROSTER = 5
_CELLS_A_BLOCK = 100_000
# Tau over many models hardly varies between resamples, so a tenth as many will do.
_LARGE_ROSTER = 64
# From here on, sorting one leaderboard at a time is quicker than comparing every pair.
_SORTED_ROSTER = 400


@dataclass(frozen=True)
class Totals:
    """Each arm's summed scores, and how many were summed: a row a question, a column a model."""

    unblinded: Floats
    blinded: Floats
    counts: Floats

    def means(self) -> tuple[Floats, Floats]:
        counts = self.counts.sum(0)
        return self.unblinded.sum(0) / counts, self.blinded.sum(0) / counts

    def gaps(self) -> list[tuple[Floats, Floats, Floats]]:
        """Each arm's `paired_gaps`."""
        with np.errstate(invalid="ignore"):
            return [paired_gaps(arm / self.counts) for arm in (self.unblinded, self.blinded)]

    @property
    def resamples(self) -> int:
        return RESAMPLES if self.counts.shape[1] <= _LARGE_ROSTER else RESAMPLES // 10


def tau_b(first: Floats, second: Floats) -> Floats:
    """Along the last axis, for many leaderboards at once; NaN where one of them is all ties."""
    if first.shape[-1] >= _SORTED_ROSTER:
        from scipy import stats  # Slow to import, and seldom needed.

        pair = np.round([first, second], TIE_DECIMALS)
        return np.asarray(stats.kendalltau(pair[0], pair[1], axis=-1, nan_policy="omit").statistic)
    # With the models first, each comparison runs along contiguous memory.
    rounded = np.ascontiguousarray(np.moveaxis(np.round([first, second], TIE_DECIMALS), -1, 0))
    agreement, untied = np.zeros(first.shape[:-1]), np.zeros(rounded.shape[1:])
    for place, model in enumerate(rounded[:-1]):
        later = rounded[place + 1 :]
        # A pair with a NaN gets 0, like a tie, and so drops out.
        orders = (model > later).astype(np.int8) - (model < later)
        agreement += (orders[:, 0] * orders[:, 1]).sum(0, dtype=np.int32)
        untied += np.abs(orders).sum(0, dtype=np.int32)
    with np.errstate(invalid="ignore"):
        return agreement / np.sqrt(untied.prod(0))


def swap_test(totals: Totals, rng: np.random.Generator) -> float:
    """How often tau is as low when each question's arm labels are swapped at the toss of a coin."""
    unblinded, blinded = totals.means()
    observed = tau_b(unblinded, blinded)
    change = (totals.blinded - totals.unblinded) / totals.counts.sum(0)
    as_low = 0
    for size in _blocks(totals, totals.resamples):
        moved = rng.integers(2, size=(size, len(change)), dtype=bool).astype(float) @ change
        taus = _or_lowest(tau_b(unblinded + moved, blinded - moved))
        as_low += int((taus <= observed + NEGLIGIBLE).sum())
    return (1 + as_low) / (totals.resamples + 1)


def lower_bound(totals: Totals, rng: np.random.Generator, resamples: int = RESAMPLES) -> float:
    """A one-sided 95% limit for tau.

    On a small roster, one close pair that the bootstrap takes for settled is enough to put it above
    a usual bound. There it may be no higher than what the pairs that are proven alike guarantee.
    """
    bound = bootstrap_bound(totals, rng, min(resamples, totals.resamples))
    return min(bound, proven_bound(totals)) if totals.counts.shape[1] <= SMALL_ROSTER else bound


def proven_bound(totals: Totals) -> float:
    """Tau if every pair were reversed, except those that are clearly in one order in both arms."""
    models = totals.counts.shape[1]
    pairs = models * (models - 1) / 2
    before, after = (beyond(*arm, LEVEL / 2 / pairs) for arm in totals.gaps())
    return float(2 * (before & after).sum() / pairs - 1)


def bootstrap_bound(totals: Totals, rng: np.random.Generator, resamples: int) -> float:
    """The 5th percentile of tau in a paired bootstrap over questions."""
    questions = len(totals.counts)
    taus: list[Floats] = []
    for size in _blocks(totals, resamples):
        # One bincount serves the block, since each resample has its own range of bins.
        drawn = rng.integers(questions, size=(size, questions))
        bins = (drawn + questions * np.arange(size)[:, None]).ravel()
        weights = np.bincount(bins, minlength=bins.size).reshape(drawn.shape).astype(float)
        counts = weights @ totals.counts
        with np.errstate(invalid="ignore"):  # A resample may miss all of a model's questions.
            means = weights @ totals.unblinded / counts, weights @ totals.blinded / counts
        taus.append(_or_lowest(tau_b(*means)))
    return float(np.quantile(np.concatenate(taus), LEVEL))


def _or_lowest(taus: Floats) -> Floats:
    """A resample without a tau must support neither `displaced` nor `unchanged`."""
    return np.nan_to_num(taus, nan=-1.0)


def _blocks(totals: Totals, resamples: int) -> Iterator[int]:
    """How many resamples to take at a time, so that memory stays flat."""
    size = max(1, _CELLS_A_BLOCK // max(totals.counts.shape))
    return (min(size, resamples - done) for done in range(0, resamples, size))
