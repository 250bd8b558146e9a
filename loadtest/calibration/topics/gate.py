"""`compare`: how often the gate errs, on all the questions and when a run may stop early."""

from functools import partial

import numpy as np
from shapes import PANEL, PASS_FAIL, by_question

from blindpanel.analysis.stats.gate import (
    CriterionTest,
    Differences,
    Verdict,
    decide,
    looks,
    questions_to_decide,
)

PASSES = {Verdict.BETTER, Verdict.EQUIVALENT, Verdict.NOT_WORSE}
MARGINS = {PANEL: 0.3, PASS_FAIL: 0.05}
FALSE_PASS, FALSE_WORSE = (0, 0.07), (0, 0.035)


def lower_by(shape, drop):
    """Draws each question's difference, for a new model whose true mean is lower by `drop`."""
    quality = [0, shape.quality_for(shape.mean(0) - drop)]
    return lambda rng, questions: np.diff(by_question(shape.draw(rng, quality, questions))).ravel()


def only_loses(rng, questions):
    return -1.0 * (rng.random(questions) < 0.05)


def collapses(rng, questions):
    """The same answers scored again, except that one in twenty drops by 6 points."""
    hidden = PANEL.hidden(rng, [0], questions)
    before, after = (by_question(PANEL.score(rng, hidden)).ravel() for _ in range(2))
    return after - before - 6 * (rng.random(questions) < 0.05)


def verdict_of(criteria, span, margin, cap=None):
    samples = [Differences.of(values, span, cap) for values in criteria]
    return decide([CriterionTest(sample, sample, margin) for sample in samples])


def worse_by_the_margin(rng, draw, shape, questions, target):
    verdict = verdict_of([draw(rng, questions)], shape.span, MARGINS[shape])
    yield "Passes", target, verdict in PASSES


def equal(rng, draw, shape, questions, criteria):
    values = [draw(rng, questions) for _ in range(criteria)]
    verdict = verdict_of(values, shape.span, MARGINS[shape])
    yield "`worse`", FALSE_WORSE, verdict is Verdict.WORSE
    yield "`better`", FALSE_WORSE, verdict is Verdict.BETTER
    yield "Passes", None, verdict in PASSES


def topped_up(rng, draw):
    first = draw(rng, 40)
    if verdict_of([first], PANEL.span, 0.3) is Verdict.UNDECIDED:
        needed = questions_to_decide(Differences.of(first, PANEL.span), 0.3, 1)
        verdict = verdict_of([draw(rng, needed)], PANEL.span, 0.3)
        yield "`questions_needed` fresh ones decide", (0.9, 1), verdict is not Verdict.UNDECIDED


def early(rng, draw, shape, cap, margin, targets):
    """As `compare --run`: the boundary at every look, and the ordinary test if none decides."""
    values = draw(rng, cap)
    for stop in [*looks(cap), cap]:
        verdict = verdict_of([values[:stop]], shape.span, margin, cap if stop < cap else None)
        if verdict is not Verdict.UNDECIDED:
            break
    events = {
        "Passes": verdict in PASSES,
        "`worse`": verdict is Verdict.WORSE,
        "Questions saved": 1 - stop / cap,
    }
    for event, target in targets.items():
        yield event, target, events[event]


def rows(bench):
    yield from _on_all_questions(bench)
    yield from _stopping_early(bench)


def _on_all_questions(bench):
    for questions in (20, 80, 500):
        for title, draw, shape, target in [
            ("Panel, lower by the margin of 0.3", lower_by(PANEL, 0.3), PANEL, FALSE_PASS),
            (
                "Pass/fail, lower by the margin of 0.05",
                lower_by(PASS_FAIL, 0.05),
                PASS_FAIL,
                FALSE_PASS,
            ),
            ("Pass/fail, only ever loses, on 5%", only_loses, PASS_FAIL, FALSE_PASS),
            ("Panel, 5% of answers drop by 6", collapses, PANEL, (0, 0.085)),
        ]:
            trial = partial(
                worse_by_the_margin, draw=draw, shape=shape, questions=questions, target=target
            )
            yield from bench.rates(f"{title}; {questions} questions", 4000, trial)
        for shape, criteria in [(PANEL, 1), (PASS_FAIL, 1), (PANEL, 5)]:
            case = f"{shape.name.capitalize()}, equal{', five criteria' * (criteria > 1)}"
            trial = partial(
                equal, draw=lower_by(shape, 0), shape=shape, questions=questions, criteria=criteria
            )
            yield from bench.rates(
                f"{case}; {questions} questions", 4000 // min(criteria, 4), trial
            )
    trial = partial(topped_up, draw=lower_by(PANEL, 0.15))
    yield from bench.rates("Panel, lower by half the margin, undecided at 40", 1000, trial)


def _stopping_early(bench):
    false_pass, saved = {"Passes": (0, 0.055)}, "Questions saved"
    for cap in (80, 500):
        for shape, margin in MARGINS.items():
            judged = shape is PANEL and cap == 500
            equals = {"`worse`": (0, 0.03), "Passes": None, saved: (0.4, 1) if judged else None}
            for title, drop, studies, targets in [
                ("lower by the margin", margin, 3000, false_pass),
                ("equal", 0, 2000, equals),
                ("lower by three margins", 3 * margin, 500, {saved: (0.7, 1) if judged else None}),
            ]:
                trial = partial(
                    early,
                    draw=lower_by(shape, drop),
                    shape=shape,
                    cap=cap,
                    margin=margin,
                    targets=targets,
                )
                yield from bench.rates(
                    f"Stopping early: {shape.name}, {title}; up to {cap}", studies, trial
                )
    # With a narrow margin `worse` seldom comes first, and the ordinary test follows the last look.
    # That is where looking costs most, so it is held to the ordinary test's limit.
    narrow = {"draw": lower_by(PANEL, 0.15), "shape": PANEL, "cap": 500, "margin": 0.15}
    trial = partial(early, **narrow, targets={"Passes": FALSE_PASS})
    case = "Stopping early: panel, lower by a margin of 0.15; up to 500"
    yield from bench.rates(case, 3000, trial)
