"""Two intervals that still hold when scores are bunched, as at a ceiling or on pass/fail.

A plain t interval has no width when every question gives the same value, and is too narrow when
nearly all do. Both of these widen with `ties`, the share of questions whose value is the commonest.
Their two constants, a quarter and the fourth power, were chosen by simulation.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = float | Floats


def tie_share(values: Floats) -> float:
    """The share of `values`, one for each question, that equal the commonest one."""
    return float(np.unique(values.round(9), return_counts=True)[1].max() / len(values))


def level(
    estimate: Numbers,
    se: Numbers,
    critical: Numbers,
    questions: Numbers,
    ties: Numbers,
    scale: tuple[float, float],
) -> tuple[Floats, Floats]:
    """The limits of a mean score: Wilson's interval, scaled by the observed dispersion."""
    low, span = scale[0], scale[1] - scale[0]
    p, prior = np.clip((np.asarray(estimate) - low) / span, 0, 1), ties / 4
    observed = questions * (questions - 1) * (se / span) ** 2 + prior
    dispersion = np.minimum(1, observed / ((questions - 1) * p * (1 - p) + prior))
    k = dispersion * critical**2 / questions
    centre, margin = p + k / 2, np.sqrt(k * p * (1 - p) + k**2 / 4)
    return low + span * (centre - margin) / (1 + k), low + span * (centre + margin) / (1 + k)


def gap(se: Numbers, critical: Numbers, questions: Numbers, ties: Numbers, span: float) -> Floats:
    """The half-width for a paired difference on a scale of length `span`.

    It is `critical * se` when nothing ties, and Wilson's limit for no events when everything does.
    """
    floor = np.asarray(ties**4 * span * critical**2 / (2 * (questions + critical**2)))
    return floor + np.sqrt(floor**2 + (critical * se) ** 2)
