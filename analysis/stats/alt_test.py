"""The alternative annotator test: could this judge stand in for one of the people?

It is Calderon, Reichart and Dror's test (2025), with the question as the unit. Each person is left
out in turn, and competes with the judge at matching the others.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import special

from .accuracy import Flags, Labels
from .estimates import LEVEL, NEGLIGIBLE, Floats

EPSILON = 0.15
"""The handicap that a judge is given, unless the user sets another."""
LEAST_ANSWERS = 30


class AltVerdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNINFORMATIVE = "uninformative"


@dataclass(frozen=True)
class AltTest:
    winning_rate: float
    """The share of the people whom the judge is shown to match, within the allowance."""
    advantage: float
    """The share of answers on which the judge is at least as near to the others as a person is."""
    verdict: AltVerdict
    people: int


def alt_test(labels: Labels, verdicts: Floats, epsilon: float = EPSILON) -> AltTest | None:
    """None if nobody has labelled enough answers that someone else labelled too."""
    labels = labels.judged(verdicts).shared()
    p, advantages = contests(labels, verdicts, epsilon)
    if not len(p):
        return None
    rate, verdict = _winning_rate(p), AltVerdict.FAILED
    if rate >= 0.5:
        # Where people are noisy or nearly always agree, reading nothing is enough to pass.
        idle, _ = contests(labels, _constant(labels), epsilon)
        never_varies = not np.ptp(verdicts[labels.answer], axis=0).any()
        uninformative = never_varies or _winning_rate(idle) >= 0.5
        verdict = AltVerdict.UNINFORMATIVE if uninformative else AltVerdict.PASSED
    return AltTest(rate, float(advantages.mean()), verdict, len(p))


def contests(labels: Labels, verdicts: Floats, epsilon: float) -> tuple[Floats, Floats]:
    """For each person, the p-value for "leads the judge by under `epsilon`", and its advantage."""
    lead = _persons_lead(labels, verdicts)
    p, advantages = list[float](), list[float]()
    for person in np.flatnonzero(np.bincount(labels.person) >= LEAST_ANSWERS):
        own: Flags = labels.person == person
        leads: Floats = lead[own]
        totals, counts = labels.only(own).by_question(leads, np.ones(len(leads))).T
        if len(totals) < 2:
            continue
        means: Floats = totals / counts
        se = max(means.std(ddof=1) / np.sqrt(len(means)), NEGLIGIBLE)
        t = (float(means.mean()) - epsilon) / float(se)
        p.append(float(special.stdtr(len(means) - 1, t)))
        advantages.append(float(np.mean(leads <= 0)))
    return np.array(p), np.array(advantages)


def _persons_lead(labels: Labels, verdicts: Floats) -> Floats:
    """For each label, 1 if it is nearer to the other people's than the judge is, -1, or 0."""
    if labels.kinds:
        rest = labels.counts[labels.answer] - np.eye(labels.kinds)[labels.category]
        own = labels.counts[labels.answer, labels.category] - 1
        lead = own - (rest * verdicts[labels.answer]).sum(1)
    else:
        rest = labels.of_others(labels.value) / labels.others
        lead = np.abs(verdicts[labels.answer] - rest) - np.abs(labels.value - rest)
    return np.sign(lead.round(9))


def _constant(labels: Labels) -> Floats:
    """A judge who always gives the people's median, or their commonest category."""
    answers = len(labels.question_of)
    if labels.kinds:
        return np.eye(labels.kinds)[np.full(answers, labels.counts.sum(0).argmax())]
    return np.full(answers, np.median(labels.value))


def _winning_rate(p: Floats) -> float:
    """The share that Benjamini and Yekutieli's procedure rejects. The people's tests are linked."""
    ranks = np.arange(1, len(p) + 1)
    met = np.sort(p) <= LEVEL * ranks / (len(p) * (1 / ranks).sum())
    return float(ranks[met].max(initial=0) / len(p))
