"""Who beats whom, and the ranks that each model may hold, all with 95% confidence at once."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from .estimates import LEVEL, NEGLIGIBLE, Floats


def beats(gaps: Floats, se: Floats, questions: Floats | float) -> NDArray[np.bool_]:
    """Whether the row's model is above the column's, by one-sided t tests with Holm's correction.

    Each argument has a row and a column for each model: the row's lead over the column, its
    standard error, and the number of questions behind it.
    """
    questions = np.broadcast_to(np.asarray(questions, dtype=np.float64), gaps.shape)
    ahead = (gaps > NEGLIGIBLE) & (questions > 1) & ~np.isnan(se)
    gap, error, count = gaps[ahead], se[ahead], questions[ahead]
    p = special.stdtr(count - 1, -gap / np.maximum(error, NEGLIGIBLE))
    # A lead that never varies has no t, but a sign test still applies.
    p = np.where(error < NEGLIGIBLE, 0.5**count, p)
    # The pairs that are not ahead count as tests too, but their p is too large ever to be reached.
    ordered = np.sort(p)
    passed = ordered <= LEVEL / (len(gaps) * (len(gaps) - 1) - np.arange(len(p)))
    rejected = len(p) if passed.all() else int(passed.argmin())
    found = np.zeros(gaps.shape, dtype=bool)
    found[ahead] = p <= ordered[rejected - 1] if rejected else False
    return found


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
