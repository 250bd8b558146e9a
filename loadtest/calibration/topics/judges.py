"""The checks, self-preference, and telling the author from the text."""

from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl
from shapes import CEILING, JUDGE, PANEL, PASS_FAIL, QUESTION, calls

from blindpanel.analysis.stats.authorship import accuracy
from blindpanel.analysis.stats.checks import SOUND, check_effects
from blindpanel.analysis.stats.favouritism import Kin, preferences
from blindpanel.analysis.stats.judge_checks import position
from blindpanel.analysis.stats.judge_figures import correlation, follows_the_panel, ignores_position
from blindpanel.analysis.stats.self_preference import played, rated
from blindpanel.analysis.stats.soundness import FAVOUR_LEVEL, Sound

CHECKS = pl.DataFrame({"arm": list(SOUND)}).with_columns(against=pl.lit("blinded"))
RARE, SIZE = (0, 0.05), (0.03, 0.09)
# The judge's own model is the first, and clearly the best.
QUALITY = np.array([0.8, 0.2, 0, -0.1, -0.3, -0.6])
OWN = np.arange(len(QUALITY)) == 0
# Each of the four judges has one of the six models as its own.
KIN = {f"j{n}": Kin([f"m{n:03}"]) for n in range(PANEL.judges)}
# The panel's first judge has a narrow scale, its second a wide one, and its third a usual one.
SCALES = {"narrow": 0, "wide": 1, "usual": 2}


def rows(bench):
    for shape in (PANEL, CEILING, PASS_FAIL):
        for questions in (20, 80):
            case = f"Checks, sound judges, {shape.name}, {questions} questions"
            yield from bench.rates(case, 150, partial(sound_checks, shape, questions))
    yield from bench.rates("Checks, one biased judge, 80 questions", 150, biased_checks)
    for questions in (20, 80):
        for name, judge in SCALES.items():
            case = f"Self-preference, none, {name} scale, {questions} questions"
            yield from bench.rates(case, 1000, partial(fair_ratings, judge, questions))
        for name, steep in (("less decided", 0.5), ("like the others", 1), ("more decided", 2)):
            case = f"Self-preference in pairs, none, {name}, {questions} questions"
            yield from bench.rates(case, 400, partial(pairs, steep, 0, questions))
    for questions in (20, 80, 500):
        case = f"Cards of four sound judges, {questions} questions"
        yield from bench.rates(case, 400, partial(cards, questions))
    case = "Self-preference, one of four judges adds a point, 80 questions"
    yield from bench.rates(case, 300, favouring)
    case = "Self-preference in pairs, planted, 80 questions"
    yield from bench.rates(case, 200, partial(pairs, 1, 0.7, 80))
    for questions in (20, 80):
        case = f"Authorship, shuffled authors, {questions} questions"
        yield from bench.rates(case, 300, partial(shuffled_authors, questions))


def checked(shape, questions, rng, planted=None):
    """A sound judge's hidden value falls by one SD where it should, and otherwise stays."""
    hidden = shape.hidden(rng, [0.3, 0, -0.3], questions)
    arms = [calls(shape.score(rng, hidden))]
    for check, sound in SOUND.items():
        moved = hidden - (sound is Sound.FALLS)
        scores = shape.score(rng, moved)
        if planted:
            bias = planted[check]
            scores[:, :, :, 0] = shape.score(rng, hidden)[:, :, :, 0] + bias
        arms.append(calls(scores, check))
    judged = pl.concat(arms)
    responses = arms[0].filter(judge="j0")
    drawn = [f"j{judge}" for judge in rng.integers(shape.judges, size=responses.height)]
    credited = responses.select("model", "question_id", "turn", credited=pl.Series(drawn))
    judges = judged.select("judge").unique()
    return check_effects(judged, CHECKS, judges, shape.scale, 1, credited)


def sound_checks(shape, questions, rng):
    table = checked(shape, questions, rng)
    yield "anything fails", RARE, (table["status"] == "failed").any()
    still = table.filter(pl.col("sound") != Sound.FALLS.value)
    yield "an interval covers", (0.93, 1), ((still["low"] <= 0) & (still["high"] >= 0)).mean()
    yield "a test is passed", None, (table["status"] == "passed").mean()


def biased_checks(rng):
    planted = {check: 0 if sound is Sound.FALLS else 0.3 for check, sound in SOUND.items()}
    table = checked(PANEL, 80, rng, planted | {"plain": -0.3}).filter(own_family=False)
    for row in table.filter(judge="j0").to_dicts():
        yield f"it fails {row['check']}", (0.95, 1), row["status"] == "failed"
    others = table.filter(pl.col("judge") != "j0")
    yield "another judge fails", RARE, (others["status"] == "failed").any()


def fair_ratings(judge, questions, rng):
    # A fifth rater with a usual scale stands for the people.
    shape = replace(PANEL, shares=(*PANEL.shares, PANEL.shares[2]))
    scores = shape.draw(rng, QUALITY, questions)
    model, question, _ = np.indices(scores.shape[:JUDGE]).reshape(3, -1)
    *judges, people = scores.reshape(-1, shape.judges).T
    score = judges.pop(judge)
    for name, labels in (("other families", None), ("people", people)):
        figure = rated(question, model, OWN, score, np.stack(judges, 1), labels).preference([0])
        yield f"p < 0.05, against {name}", SIZE, figure.p is not None and figure.p < 0.05


def pairs(steep, planted, questions, rng):
    """Every two models meet on every question. A third of the spread is the rater's own."""
    first, second = np.array(list(combinations(range(len(QUALITY)), 2))).T
    merit = QUALITY + rng.normal(0, 0.6, (questions, len(QUALITY)))
    lead = merit[:, first] - merit[:, second]

    def votes(lead, raters):
        seen = lead + rng.normal(0, 0.5, lead.shape) + rng.normal(0, 0.6, (raters, *lead.shape))
        return (0.5 + 0.5 * np.sign(seen) * (np.abs(seen) > 0.3)).mean(0).ravel()

    score, people = votes(steep * lead + planted * (first == 0), 2), votes(lead, 2)
    question, pair = np.indices(lead.shape).reshape(2, -1)
    families = np.stack([votes(lead, 2) for _ in range(2)], axis=1)
    for name, others in (("other families", families), ("people", people[:, None])):
        fit = played(question, first[pair], second[pair], OWN, score, others).left_out([0])
        figure, sure = fit.estimate(), fit.beyond_slack()
        found = sure.p is not None and sure.p < FAVOUR_LEVEL and sure.estimate > 0
        yield f"a finding, against {name}", None if planted else RARE, found
        yield f"p < 0.05, against {name}", None, figure.p is not None and figure.p < 0.05


def favouring(rng):
    scores = PANEL.draw(rng, QUALITY, 80)
    scores[2, :, :, 2] += 1
    found = preferences(calls(scores), None, KIN, PANEL.span)
    biased = found.pop("j2")
    yield "it is said to favour its own", (0.95, 1), biased.status == "failed"
    yield "its interval covers", (0.9, 0.985), biased.kin.low <= 1 <= biased.kin.high
    yield "a sound judge is said to favour its own", RARE, any(j.favoured for j in found.values())


def cards(questions, rng):
    """Every test of a card that chance can fail, as if one study had ratings and pairs too."""
    scores = PANEL.draw(rng, QUALITY, questions)
    favours = any(j.favoured for j in preferences(calls(scores), None, KIN, PANEL.span).values())
    question = np.indices(scores.shape[:JUDGE])[QUESTION].ravel()
    columns, odd = scores.reshape(-1, PANEL.judges), False
    for judge, column in enumerate(columns.T):
        others = np.delete(columns, judge, 1)
        theirs = np.corrcoef(others.T)[np.triu_indices(PANEL.judges - 1, 1)].mean()
        odd |= follows_the_panel(correlation(question, column, others.mean(1)), theirs) == "failed"
    lead = rng.normal(size=scores.shape)
    orders = (
        calls(0.5 + np.sign(lead + rng.normal(0, 0.6, lead.shape)) / 2).with_columns(side=pl.lit(s))
        for s in "AB"
    )
    placed = "failed" in ignores_position(position(pl.concat(orders)).bias)["status"]
    moved = "failed" in checked(PANEL, questions, rng)["status"]
    yield "one is said to favour its own", RARE, favours
    yield "one fails anything", RARE, favours or odd or placed or moved


def shuffled_authors(questions, rng):
    """Four writers with habits of their own, whose names are then dealt anew on each question."""
    words = np.array([f"w{n}" for n in range(2000)])
    question, writer = np.indices((questions, 4)).reshape(2, -1)
    common = rng.zipf(1.3, (len(question), 20)) % 500
    topical = 600 + (question[:, None] * 17 + rng.integers(15, size=(len(question), 8))) % 1400
    habits = 500 + writer[:, None] * 10 + rng.integers(10, size=(len(question), 4))
    texts = pl.Series([" ".join(row) for row in words[np.hstack([common, topical, habits])]])
    dealt = rng.permuted(writer.reshape(-1, 4), axis=1).ravel()
    figure = accuracy(texts, dealt, question)
    yield "the interval holds chance", (0.93, 0.995), figure.low <= 0.25 <= figure.high
    yield "it is said to beat chance", (0, 0.035), figure.low > 0.25
