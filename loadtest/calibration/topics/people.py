"""Corrected scores, agreement with people, the alternative annotator test and effective judges.

A simulated person sees what the judges share of an answer's hidden value, adds noise of their own,
and cuts the result at the shares of the shape's third judge, or its only one.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from rows import Row
from shapes import CEILING, PANEL, PASS_FAIL

from blindpanel.analysis.stats.accuracy import (
    Labels,
    against_people,
    agreement,
    caught,
    effective_judges,
    kappa,
)
from blindpanel.analysis.stats.alt_test import AltVerdict, alt_test, contests
from blindpanel.analysis.stats.corrected import Correction
from blindpanel.analysis.stats.estimates import LEVEL

QUALITIES = np.array([0.0, 0.2, -0.2])
FAVOUR = np.array([0.25, 0, 0])  # What the judges add to each model, and people do not.
SHARED = {(1,): 0.27, (0, 1): 0.22, (0, 1, 2): 0.15}
OWN_SD = np.sqrt(1 - sum(SHARED.values()))
CORRECTED, AGREEMENT, SIZE = (0.94, 0.995), (0.91, 0.97), (0.03, 0.075)


def person_of(shape):
    return replace(shape, shares=(shape.shares[min(2, shape.judges - 1)],))


def worth(rng, shape, questions, qualities=QUALITIES):
    """What all raters see alike, by model, question and turn."""
    sizes = (len(qualities), questions, shape.turns)
    values = np.reshape(qualities, (-1, 1, 1))
    for axes, variance in SHARED.items():
        size = [n if axis in axes else 1 for axis, n in enumerate(sizes)]
        values = values + rng.normal(0, np.sqrt(variance), size)
    return values


def rate(rng, shape, values, rater=0, sd=OWN_SD):
    noisy = values + rng.normal(0, sd, values.shape)
    return shape.scale[0] + np.searchsorted(shape.cuts[rater], noisy).astype(float)


def labels_of(people, kinds=0):
    """`people` is by person, model, question and turn."""
    answers = people[0].size
    person, answer = np.divmod(np.arange(people.size), answers)
    return Labels(answer, person, people.ravel(), np.indices(people.shape[1:])[1].ravel(), kinds)


def covers(figure, truth):
    return figure.low <= truth <= figure.high


def sampled_study(rng, shape, questions):
    values = worth(rng, shape, questions)
    seen = values + FAVOUR[:, None, None]
    panel = np.mean([rate(rng, shape, seen, judge) for judge in range(shape.judges)], axis=0)
    model, question, _ = np.indices(values.shape).reshape(3, -1)
    people = rate(rng, person_of(shape), values).ravel()
    columns = {"model": model, "question_id": question, "panel": panel.ravel(), "people": people}
    return pl.DataFrame(columns)


def corrected_from(study, shape, labelled):
    people = pl.when(pl.col("question_id") < labelled).then("people")
    return Correction.of(study.with_columns(people), shape.scale)


def corrected(shape, labelled, questions, rng):
    truths = person_of(shape).mean(QUALITIES)
    correction = corrected_from(sampled_study(rng, shape, questions), shape, labelled)
    target = CORRECTED if labelled >= 20 else None
    yield "the favoured model's interval covers", target, covers(correction.score(0), truths[0])
    gap = correction.difference(0, 1)
    yield "a difference's interval covers", target, covers(gap, truths[1] - truths[0])


def rare_loss(share, labelled, rng):
    """One model passes everything, and the other fails `share` of the time. The judge is blind."""
    people = np.concatenate([np.ones(80), rng.random(80) >= share])
    model, question = np.indices((2, 80)).reshape(2, -1)
    study = pl.DataFrame({"model": model, "question_id": question, "people": people})
    correction = corrected_from(study.with_columns(panel=1.0), PASS_FAIL, labelled)
    yield "a difference's interval covers", (0.94, 1), covers(correction.difference(0, 1), -share)


def forecast(bench, shape):
    case = f"More labels, {shape.name}: from 20 to 40 of 80 questions"
    if bench.only not in case:
        return
    rng, ratios = bench.rng(case), []
    for _ in range(bench.studies(150)):
        study = sampled_study(rng, shape, 80)
        promised, got = (corrected_from(study, shape, n).forecasts()[0] for n in (20, 40))
        ratios.append(promised.half_width / got.half_width_now)
    yield Row(case, "forecast ÷ width, median", len(ratios), np.median(ratios), (0.9, 1.1), ".2f")


def equals(rng, shape, questions):
    """Three people, and a judge who is a fourth."""
    values, person = worth(rng, shape, questions), person_of(shape)
    *people, judge = (rate(rng, person, values) for _ in range(4))
    return labels_of(np.array(people)), judge.ravel()


def as_good(shape, questions, truth, rng):
    labels, judge = equals(rng, shape, questions)
    target = AGREEMENT if questions >= 80 else None
    gap, own = against_people(labels, judge), agreement(labels, judge)
    if gap.low is not None:
        yield "the gap to people's interval covers", target, covers(gap, 0)
        yield "the correlation's interval covers", target, covers(own, truth)
    constant = np.full(len(judge), np.median(labels.value))
    for event, verdicts, required in [("it", judge, None), ("a constant judge", constant, (0, 0))]:
        verdict = alt_test(labels, verdicts).verdict
        yield f"{event} is reported as passing", required, verdict is AltVerdict.PASSED


def noisier(rng, questions):
    values, person = worth(rng, PANEL, questions), person_of(PANEL)
    labels = labels_of(np.array([rate(rng, person, values) for _ in range(3)]))
    return labels, rate(rng, person, values, sd=1.5 * OWN_SD).ravel()


def at_the_boundary(questions, lead, rng):
    p, _ = contests(*noisier(rng, questions), epsilon=lead)
    yield "one person's test rejects", SIZE, p < LEVEL


def true_lead(rng):
    """By how much a person leads the judge, in a very large study."""
    labels, judge = noisier(rng, 200_000)
    rest = labels.of_others(labels.value) / 2
    return np.sign(abs(judge[labels.answer] - rest) - abs(labels.value - rest)).mean()


def pass_fail(rng, questions):
    values = worth(rng, PASS_FAIL, questions)
    person, judge = (rate(rng, PASS_FAIL, values) for _ in range(2))
    labels, verdicts = labels_of(person[None], 2), np.eye(2)[judge.ravel().astype(int)]
    return {
        "agreement": agreement(labels, verdicts),
        "failures caught": caught(labels, verdicts, 0),
        "kappa": kappa(labels, verdicts),
    }


def catches(questions, truths, rng):
    for name, figure in pass_fail(rng, questions).items():
        if figure.low is not None:
            yield f"the interval of {name} covers", (0.91, 0.995), covers(figure, truths[name])


def effective(bench, common):
    """Four judges, of whose error's variance the share `common` is the same for all."""
    truth = 1 / (common + (1 - common) / 4)
    case = f"Four judges worth {truth:.1f} independent ones, 80 questions"
    if bench.only not in case:
        return
    rng, found = bench.rng(case), []
    for _ in range(bench.studies(300)):
        values = worth(rng, PANEL, 80)
        people = values + rng.normal(0, OWN_SD, (2, *values.shape))
        shared = values.ravel() + rng.normal(0, OWN_SD * np.sqrt(common), values.size)
        judges = shared[:, None] + rng.normal(0, OWN_SD * np.sqrt(1 - common), (values.size, 4))
        found.append(effective_judges(labels_of(people), judges, judges.mean(1)) / truth)
    yield Row(case, "estimate ÷ truth, median", len(found), np.median(found), (0.9, 1.1), ".2f")


def rows(bench):
    for shape in (PANEL, CEILING, PASS_FAIL):
        for labelled, questions in [(10, 20), (20, 80), (50, 500)]:
            case = f"Corrected scores, {shape.name}: {labelled} of {questions} questions labelled"
            yield from bench.rates(case, 2000, partial(corrected, shape, labelled, questions))
        yield from forecast(bench, shape)
    for share in (0.05, 0.15, 0.3):
        case = f"Corrected scores, {share:.0%} failures that no judge sees: 20 of 80 labelled"
        yield from bench.rates(case, 1000, partial(rare_loss, share, 20))
    for shape in (PANEL, CEILING):
        truth = agreement(*equals(bench.rng(shape.name), shape, 200_000)).estimate
        for questions in (20, 80, 500):
            case = f"A judge as good as each of three people, {shape.name}, {questions} questions"
            yield from bench.rates(case, 1000, partial(as_good, shape, questions, truth))
    lead = true_lead(bench.rng("lead"))
    for questions in (20, 80, 500):
        case = f"A judge behind people by just the allowance, {questions} questions"
        yield from bench.rates(case, 1000, partial(at_the_boundary, questions, lead))
    truths = {name: f.estimate for name, f in pass_fail(bench.rng("catch"), 400_000).items()}
    case = "Pass/fail against one person, 80 questions"
    yield from bench.rates(case, 1000, partial(catches, 80, truths))
    for common in (0, 0.2, 0.4):
        yield from effective(bench, common)
