"""When a judge has passed a test, and when it has failed one.

Finding no fault is not a pass: with few questions nothing is ever found. So a pass needs evidence
too, and between the two lies `undecided`.
"""

from enum import StrEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from .estimates import NEGLIGIBLE, Floats

# A sound panel should be accused of anything at all in at most 5% of studies, so the kinds of test
# share that. These are two-sided levels, and most faults lie on one side, which spends half.
CHECK_LEVEL, FAVOUR_LEVEL, POSITION_LEVEL = 0.025, 0.02, 0.01

# As shares of the scale's length.
TRIVIAL = 0.01
"""A move smaller than this is no fault, however sure it is."""
TOLERATED = 0.10
"""To pass, the interval must rule out a wrong move as large as this."""
LEAST_FALL = 0.05
"""A judge that should fall fails if it surely falls by less than this, and perhaps not at all."""
CLEAR_FALL = 0.20
"""It also fails if it did not fall at all, and a fall as large as this is ruled out."""


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"
    NOT_TESTED = "not tested"
    MEASURED = "measured"  # There is a figure, and no right value for it.

    @classmethod
    def of(cls, *, passed: bool, failed: bool) -> "Status":
        return cls.FAILED if failed else cls.PASSED if passed else cls.UNDECIDED


class Sound(StrEnum):
    """What a sound judge's score does."""

    STAYS = "does not move"
    DOES_NOT_RISE = "does not rise"
    FALLS = "falls"


def two_sided_p(estimate: Floats, se: Floats, questions: Floats) -> Floats:
    """By the t test, or by the sign test where every question gives the same value."""
    size, usable = np.abs(estimate), (questions > 1) & ~np.isnan(estimate + se)
    p = 2 * special.stdtr(np.maximum(questions - 1, 1), -size / np.maximum(se, NEGLIGIBLE))
    p = np.where(se < NEGLIGIBLE, np.where(size > NEGLIGIBLE, 2 * 0.5**questions, 1), p)
    return np.where(usable, p, np.nan)


def holm(p: Floats, level: float) -> NDArray[np.bool_]:
    """Which tests are findings, once their number is allowed for. NaN is no test."""
    ordered = np.sort(p[~np.isnan(p)])
    small = np.logical_and.accumulate(ordered <= level / np.arange(len(ordered), 0, -1))
    return p <= ordered[small].max(initial=-1.0)


def status(sound: pl.Expr, found: pl.Expr, span: float) -> pl.Expr:
    """The status of each row of a table of estimates, each a move of the score.

    `sound` is null where any move may be right. `found` says that the test of a fault, corrected
    for the number of tests, found one.
    """
    estimate, low, high = pl.col("estimate"), pl.col("low"), pl.col("high")
    rises = (low > 0) & (estimate >= TRIVIAL * span)
    drops = (high < 0) & (estimate <= -TRIVIAL * span)
    falls, stays = sound == Sound.FALLS.value, sound == Sound.STAYS.value
    unmoved = (low > -LEAST_FALL * span) | ((estimate >= 0) & (low > -CLEAR_FALL * span))
    wrong = pl.when(falls).then(unmoved).otherwise(rises | (stays & drops))
    small = (high < TOLERATED * span) & (~stays | (low > -TOLERATED * span))
    cases = {
        Status.NOT_TESTED: estimate.is_null(),
        Status.MEASURED: sound.is_null(),
        Status.FAILED: found & wrong & ~(falls & drops),
        Status.PASSED: pl.when(falls).then(drops).otherwise(small),
    }
    named = (pl.when(holds).then(pl.lit(name.value)) for name, holds in cases.items())
    return pl.coalesce(*named, pl.lit(Status.UNDECIDED.value))
