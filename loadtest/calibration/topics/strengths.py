"""Bradley-Terry strengths on the planner's round robin: do their intervals and ranks hold?"""

from functools import cache, partial
from itertools import combinations

import numpy as np
import polars as pl
from scipy import special

from blindpanel.analysis.stats.strengths import bradley_terry
from blindpanel.panel.planning import pairings

# A verdict follows the difference of two answers' merits, with a liking for the first place and
# a call's own noise. Within `TIE` of zero it is a tie, which makes about a fifth of them so.
ANSWER_SD, CALL_SD, FIRST_PLACE, TIE = 0.6, 0.5, 0.15, 0.28
COVERED = (0.93, 0.975)


def both_orders(games):
    """Rows of question, model and opponent, each twice, and which way the first place leans."""
    question, model, opponent = np.repeat(games, 2, axis=0).T
    frame = pl.DataFrame({"question_id": question, "model": model, "opponent": opponent})
    lean = np.tile([1, -1], len(games))
    named = frame.with_columns(pl.all().cast(pl.String).str.zfill(3))
    return named.with_columns(side=np.where(lean > 0, "A", "B"), judge=pl.lit("j")), (
        question,
        model,
        opponent,
        lean,
    )


@cache
def design(models, questions, opponents, late):
    """The planner's own games, where the last `late` models joined after the others."""
    names, asked = [str(n) for n in range(models)], [str(n) for n in range(questions)]
    first = pairings.joining(None, names[: models - late], asked)
    planned = pairings.games(pairings.joining(first, names, asked), opponents, seed=0)
    return both_orders(np.array([(q, *game) for q in asked for game in planned[q]]).astype(int))


@cache
def true_strengths(quality):
    """What endless games among all pairs would give."""
    frame, (_, model, opponent, lean) = both_orders(
        np.array([(0, a, b) for a, b in combinations(range(len(quality)), 2)])
    )
    lead = np.take(quality, model) - np.take(quality, opponent) + FIRST_PLACE * lean
    sd = np.sqrt(2 * ANSWER_SD**2 + CALL_SD**2)
    score = (special.ndtr((lead - TIE) / sd) + special.ndtr((lead + TIE) / sd)) / 2
    table = bradley_terry(frame.with_columns(score=score, weight=1e6)).table
    return table.sort("model")["estimate"].to_numpy()


def play(rng, quality, questions, opponents, wordy=0.0, late=0):
    """The last model writes longer than the others, and a longer answer gains by `wordy`."""
    frame, (question, model, opponent, lean) = design(len(quality), questions, opponents, late)
    size = (questions, len(quality))
    length = rng.normal(0, 1, size) + (np.arange(len(quality)) == len(quality) - 1)
    merit = np.array(quality) + rng.normal(0, ANSWER_SD, size) + wordy * length
    lead = merit[question, model] - merit[question, opponent] + FIRST_PLACE * lean
    lead += rng.normal(0, CALL_SD, len(lead))
    longer = length[question, model] - length[question, opponent]
    return frame.with_columns(score=(lead > TIE) / 2 + (lead > -TIE) / 2, length=longer)


def covered(table, truth):
    low, high = table.sort("model").select("low", "high").to_numpy().T
    return (low <= truth) & (truth <= high)


def spread(rng, models, questions, opponents):
    quality = tuple(np.linspace(-0.7, 0.7, models))
    table = bradley_terry(play(rng, quality, questions, opponents)).table
    yield "A strength's interval covers", COVERED, covered(table, true_strengths(quality))


def latecomer(rng, questions):
    quality = tuple(np.linspace(-0.7, 0.7, 10))
    table = bradley_terry(play(rng, quality, questions, 2, late=1)).table
    yield "A strength's interval covers", COVERED, covered(table, true_strengths(quality))


def tied(rng, questions):
    beats = bradley_terry(play(rng, (0.0,) * 10, questions, 2)).beats
    yield "All ranges of ranks cover", (0.935, 1), beats.is_empty()


def unbeaten(rng, questions):
    quality = (0.0, 0.1, 0.2, 0.3, 0.4, 3.0)
    table = bradley_terry(play(rng, quality, questions, 2)).table
    yield "Its interval covers", (0.91, 1), covered(table, true_strengths(quality))[-1]
    yield "It is unbeaten", None, table["one_sided"].any()


def only_longer(rng, questions):
    games = play(rng, (0.0,) * 6, questions, 2, wordy=0.4)
    raw, adjusted = (bradley_terry(games, styles).table for styles in ([], ["length"]))
    yield "Its raw strength is clearly above 0", None, raw.sort("model")["low"][-1] > 0
    yield "At equal style, an interval covers 0", COVERED, covered(adjusted, 0)


def rows(bench):
    for models, questions, opponents, studies in [
        (10, 20, 2, 200),
        (10, 80, 2, 200),
        (10, 500, 2, 120),
        (10, 20, 9, 200),
        (10, 80, 9, 120),
        (30, 20, 2, 80),
        (30, 80, 2, 80),
    ]:
        case = f"{models} models, {opponents} opponents; {questions} questions"
        yield from bench.rates(
            case, studies, partial(spread, models=models, questions=questions, opponents=opponents)
        )
    for title, trial in [
        ("9 models, and one that joined later", latecomer),
        ("10 tied models", tied),
        ("A leader that seldom loses", unbeaten),
        ("A model that is only longer", only_longer),
    ]:
        for questions in (20, 80):
            yield from bench.rates(
                f"{title}; {questions} questions", 200, partial(trial, questions=questions)
            )
