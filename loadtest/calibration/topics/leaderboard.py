"""Do the joint intervals, and the ranges of ranks, hold for all the models at once?"""

import numpy as np
from rows import Row
from shapes import CEILING, PANEL, PASS_FAIL, by_question, stacked

from blindpanel.analysis.stats.estimates import clustered_means, distinct
from blindpanel.analysis.stats.leaderboard import joint_limits
from blindpanel.analysis.stats.ranks import beats, paired_gaps, rank_ranges

MEANS, RANKS = (0.92, 0.99), (0.935, 1)


def tied(bench, shape, models, questions):
    """With every model equal, any order is true, so a range is wrong unless it holds every rank."""
    title = f"{shape.name.capitalize()}; {models} tied models; {questions} questions"
    if bench.only not in title:
        return
    rng, studies = bench.rng(title), bench.studies(2000 if models * questions < 2000 else 500)
    means, ranks, truth = [], [], shape.mean(0.0)
    for some in np.array_split(np.arange(studies), -(-studies // 100)):
        drawn = [by_question(shape.draw(rng, np.zeros(models), questions)) for _ in some]
        ranks += [not beats(*paired_gaps(values)).any() for values in drawn]
        frame = stacked(np.hstack(drawn).T)
        found = clustered_means(frame, "score", distinct(frame, "study"))
        low, high = joint_limits(found, models, shape.scale)
        means += list(((low <= truth) & (truth <= high)).reshape(-1, models).all(1))
    yield Row(title, "every mean is covered", studies, np.mean(means), MEANS)
    yield Row(title, "every rank is covered", studies, np.mean(ranks), RANKS)


def evenly_spread(rng):
    values = by_question(PANEL.draw(rng, np.linspace(0.6, -0.6, 20), 80))
    best, worst = rank_ranges(beats(*paired_gaps(values)))
    truth = np.arange(1, 21)
    yield "every rank is covered", RANKS, ((best <= truth) & (truth <= worst)).all()
    yield "the share of all ranks that a range holds", None, (worst - best + 1) / 20


def rows(bench):
    for shape, models in (PANEL, 5), (PANEL, 50), (CEILING, 50), (PASS_FAIL, 5):
        for questions in 20, 80, 500:
            yield from tied(bench, shape, models, questions)
    yield from bench.rates("Panel; 20 models evenly spread; 80 questions", 500, evenly_spread)
