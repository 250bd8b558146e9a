"""H2: is a change of order claimed only when there is one, and `unchanged` only when it is so?"""

from dataclasses import replace
from functools import partial

import numpy as np
from shapes import PANEL, PASS_FAIL, by_question
from world import World

from blindpanel.analysis.stats.ranking import reversed_pairs
from blindpanel.analysis.stats.tau import SMALL_ROSTER, Totals, bootstrap_bound, lower_bound

RARE, FOUND = (0, 0.05), (0.9, 1)
RESAMPLES = 299
STEPS = np.arange(10)


def rounded(world, rng):
    unblinded, blinded = world.scores(rng).mean((2, 3)).T
    return Totals(unblinded, blinded, np.ones(blinded.shape))


def shaped(shape, before, after, questions, rng):
    """`before` and `after` are the models' qualities. Both arms have the same answers."""
    hidden = shape.hidden(rng, np.zeros(len(before)), questions)
    unblinded, blinded = (
        by_question(shape.score(rng, hidden + np.reshape(quality, (-1, 1, 1, 1, 1))))
        for quality in (before, after)
    )
    return Totals(unblinded, blinded, np.ones(blinded.shape))


def spread(shape, models, questions=80, apart=0.0):
    steps = np.arange(models) - (models - 1) / 2
    return partial(shaped, shape, apart * steps, (apart + 0.6) * steps, questions)


def displaced(draw, target, rng):
    yield "H2 says `displaced`", target, bool(reversed_pairs(draw(rng)))


def close_pairs_swap(models, questions, rng):
    """The hardest case: the fewest and smallest swaps that bring tau to 0.8, and no call noise."""
    swapped = 2 * (1 + (models > 5))
    places = np.arange(models, dtype=float)
    places[:swapped] //= 2
    step = np.where(np.arange(models) < swapped, 0.01 * (-1) ** np.arange(models), 0)
    answers = places + rng.normal(0, 0.6, (questions, models))
    totals = Totals(answers + step, answers - step, np.ones(answers.shape))
    target = RARE if models <= SMALL_ROSTER else None
    yield "H2 says `unchanged` at 0.8", target, lower_bound(totals, rng, RESAMPLES) > 0.8 + 1e-9
    yield "the bootstrap alone would", None, bootstrap_bound(totals, rng, RESAMPLES) > 0.8 + 1e-9


TRADE = World(means=(4.0, 5.0, 5.5, 6.5, 7.5), shift=(0, 0.5, -0.5, 0, 0))
CLOSE = World(means=tuple(6 + 0.01 * STEPS), shift=tuple(0.2 * STEPS))
CASES = [
    ("No effect; models 0.1 apart", partial(rounded, World()), RARE),
    ("No effect; all models equal", partial(rounded, World(means=(6.0,) * 10)), RARE),
    ("Blinding doubles every gap", partial(rounded, World(shift=tuple(0.1 * STEPS))), RARE),
    ("Gaps of 0.01 widen to 0.21", partial(rounded, CLOSE), RARE),
    ("Panel; 10 close models spread out", spread(PANEL, 10, apart=0.01), RARE),
    ("Panel; 5 tied models spread out", spread(PANEL, 5), RARE),
    ("Panel; 3 tied models spread out", spread(PANEL, 3), RARE),
    ("Panel; 5 tied models spread out; 20 questions", spread(PANEL, 5, 20), RARE),
    ("Pass/fail; 5 tied models spread out; 30 questions", spread(PASS_FAIL, 5, 30), RARE),
    ("Of five models, two that are 0.5 apart trade places", partial(rounded, TRADE), FOUND),
    ("The same, with 30 questions", partial(rounded, replace(TRADE, questions=30)), None),
    ("Blinding drops the leader by 1", partial(rounded, World(shift=(0,) * 9 + (-1,))), FOUND),
]


def rows(bench):
    for title, draw, target in CASES:
        yield from bench.rates(title, 2000, partial(displaced, draw, target))
    for models in 2, 3, 5, 6:
        title = (
            f"{models} models; {1 + (models > 5)} of their pairs, 0.02 apart, swap; 20 questions"
        )
        yield from bench.rates(title, 1000, partial(close_pairs_swap, models, 20))
