"""The forecasts of what twice the questions, judges or repeats would buy, against the truth."""

from dataclasses import replace
from functools import cache

import numpy as np
from rows import SEED, Row
from shapes import CEILING, PANEL, by_question, calls

from blindpanel.analysis.stats.noise import cells_of, components, gap_error

QUALITY, REPEATS = np.linspace(-0.2, 0.2, 4), 2
PURCHASES = ("questions", "families", "repeats")
THREE_AT_THE_CEILING = replace(CEILING, name="ceiling", shares=CEILING.shares * 3)


@cache
def true_sd(shape, purchase):
    """Of one question's gap between two of the models, had the study been so much larger."""
    if purchase == "families":
        shape = replace(shape, shares=shape.shares * 2)
    repeats = REPEATS * (2 if purchase == "repeats" else 1)
    means = by_question(shape.draw(np.random.default_rng(SEED), QUALITY, 40_000, repeats))
    gaps = (means[:, :, None] - means[:, None]).var(0)
    return np.sqrt(gaps[np.triu_indices(len(QUALITY), 1)].mean() / (1 + (purchase == "questions")))


def ratios(rng, shape, questions, missing):
    scores = shape.draw(rng, QUALITY, questions, REPEATS)
    scores[rng.random(scores.shape) < missing] = np.nan
    parts, size = components(cells_of(calls(scores)))
    return [
        gap_error(parts, replace(size, **{name: 2 * getattr(size, name)}))
        / (true_sd(shape, name) / np.sqrt(questions))
        for name in PURCHASES
    ]


def rows(bench):
    for shape, missing in [(PANEL, 0), (PANEL, 0.1), (THREE_AT_THE_CEILING, 0)]:
        for questions, usual in [(20, 300), (80, 200), (500, 50)]:
            case = (
                f"{shape.name.capitalize()}{', 10% missing' * bool(missing)}; {questions} questions"
            )
            if bench.only not in case:
                continue
            rng, studies = bench.rng(case), bench.studies(usual)
            found = np.array([ratios(rng, shape, questions, missing) for _ in range(studies)])
            for name, median in zip(
                ("questions", "judges", "repeats"), np.median(found, 0), strict=True
            ):
                event = f"Median forecast ÷ truth, twice the {name}"
                yield Row(case, event, studies, float(median), (0.93, 1.05), ".2f")
