"""Who beats whom, and the ranks that each model may hold, all with 95% confidence at once."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .estimates import LEVEL, NEGLIGIBLE, Floats, t_quantile


def beats(gaps: Floats, se: Floats, questions: Floats | float) -> NDArray[np.bool_]:
    """Whether the row's model is above the column's, by one-sided t tests with Holm's correction.

    Each argument has a row and a column for each model: the row's lead over the column, its
    standard error, and the number of questions behind it.
    """
    questions = np.broadcast_to(np.asarray(questions, dtype=np.float64), gaps.shape)
    found = np.zeros(gaps.shape, dtype=bool)
    ahead = (gaps > NEGLIGIBLE) & (questions > 1) & ~np.isnan(se)
    if not ahead.any():
        return found
    gap, error, count = gaps[ahead], se[ahead], questions[ahead]
    # The pairs that are not ahead count as tests too, but their p is too large ever to be reached.
    tests = len(gaps) * (len(gaps) - 1)
    # At most half of the tests can be rejected, so Holm's level stays between Bonferroni's and
    # twice that. Only the few pairs in between need their p, which spares a large roster its cost.
    sure = beyond(gap, error, count, LEVEL / tests)
    near = ~sure & beyond(gap, error, count, 2 * LEVEL / tests)
    p = _one_sided_p(gap[near], error[near], count[near])
    ordered = np.sort(p)
    failed = ordered[ordered > LEVEL / (tests - sure.sum() - np.arange(len(p)))]
    sure[near] = p < failed.min(initial=1)
    found[ahead] = sure
    return found


def beyond(gaps: Floats, se: Floats, questions: Floats, level: float) -> NDArray[np.bool_]:
    """Whether each gap is above zero by a one-sided test at `level`.

    A gap that never varies has no t, but a sign test still applies.
    """
    counts = questions.astype(np.int64)
    critical = -t_quantile(level, np.arange(int(counts.max(initial=0)) + 1, dtype=np.float64))
    unanimous = (gaps > NEGLIGIBLE) & (questions >= -np.log2(level))
    return np.where(se < NEGLIGIBLE, unanimous, gaps >= critical[counts] * se)


def _one_sided_p(gaps: Floats, se: Floats, questions: Floats) -> Floats:
    by_t = special.stdtr(questions - 1, -gaps / np.maximum(se, NEGLIGIBLE))
    return np.where(se < NEGLIGIBLE, 0.5**questions, by_t)


def rank_ranges(beaten: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each model's best and worst possible rank, from what `beats` gives."""
    return 1 + beaten.sum(0), len(beaten) - beaten.sum(1)


def paired_gaps(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The arguments of `beats`, from a row for each question and a column for each model.

    An absent value is NaN, and each pair is compared on the questions that both have.
    """
    present = (~np.isnan(values)).astype(np.float64)
    # Taking out each question's mean changes no gap, and keeps the squares precise.
    known = np.nan_to_num(values)
    centred = (known - (known.sum(1) / np.maximum(present.sum(1), 1))[:, None]) * present
    questions = present.T @ present
    sums, squares = centred.T @ present, (centred**2).T @ present
    with np.errstate(invalid="ignore", divide="ignore"):
        gaps = (sums - sums.T) / questions
        total = squares + squares.T
        scatter = total - 2 * centred.T @ centred - questions * gaps**2
        scatter[scatter < 1e-12 * total] = 0  # What is left is the subtraction's rounding error.
        return gaps, np.sqrt(scatter / (questions * (questions - 1))), questions
