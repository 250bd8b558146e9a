"""Do the intervals of a mean and of a shift cover, whatever shape the scores have?"""

from functools import partial

import numpy as np
import pairs
from rows import Row
from shapes import PANEL, PASS_FAIL, SHAPES, by_question, stacked

from blindpanel.analysis.stats.estimates import LEVEL, distinct, means_by

SIZES = (10, 20, 80, 500)
LEVELS, GAPS, TIGHT, SIZE = (0.93, 0.99), (0.93, 1), (0.93, 0.975), (0, 0.07)
SHIFT = 0.15


def scored(shape, questions, rng):
    """Two arms of one model's answers, and their true means."""
    hidden = shape.hidden(rng, [0.0], questions)
    arms = [by_question(shape.score(rng, hidden + step))[:, 0] for step in (0, SHIFT, 0)]
    return arms, shape.mean(np.array([0, SHIFT]))


def played(rate, questions, rng):
    lead = pairs.lead_for(rate)
    hidden = pairs.hidden(rng, questions)
    arms = [pairs.play(rng, hidden + lead + step).mean((1, 2)) for step in (0, SHIFT, 0)]
    return arms, pairs.win_rate(np.array([lead, lead + SHIFT]))


def case(bench, title, draw, scale, targets):
    if bench.only not in title:
        return
    rng, studies = bench.rng(title), bench.studies(3000)
    drawn = [draw(rng) for _ in range(studies)]
    (before, after, again), truth = np.stack([arms for arms, _ in drawn], 1), drawn[0][1]
    span = scale[1] - scale[0]

    def figures(values, **guard):
        frame = stacked(values)
        return means_by(frame, "score", distinct(frame, "study"), **guard)

    def covers(table, value):
        return ((table["low"] <= value) & (table["high"] >= value)).mean()

    level, shift = figures(before, scale=scale), figures(after - before, span=span)
    rejected = (figures(again - before, span=span)["p"] < LEVEL).fill_null(False).mean()
    yield Row(title, "a mean's interval covers", studies, covers(level, truth[0]), targets[0])
    yield Row(title, "a shift's covers", studies, covers(shift, truth[1] - truth[0]), targets[1])
    yield Row(title, "H1 rejects a true null", studies, rejected, SIZE)


def rows(bench):
    for shape in SHAPES:
        for questions in SIZES:
            title = f"{shape.name.capitalize()}; {questions} questions"
            draw, gaps = partial(scored, shape, questions), TIGHT if shape is PANEL else GAPS
            yield from case(bench, title, draw, shape.scale, (LEVELS, gaps))
    for rate in 0.5, 0.05:
        for questions in SIZES[:-1]:
            title, draw = (
                f"Pairs, win rate {rate}; {questions} questions",
                partial(played, rate, questions),
            )
            yield from case(bench, title, draw, PASS_FAIL.scale, (LEVELS, GAPS))
