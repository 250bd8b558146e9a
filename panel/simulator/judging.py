"""A simulated judge's verdict: a pure function of the seed, the judge and the prompt."""

import itertools
import math
from statistics import NormalDist, fmean
from typing import NamedTuple

from .behaviour import TEN_POINTS, Behaviour
from .merit import draws, merit
from .reading import Reading, read

_NORMAL = NormalDist()
_TIE = 0.25  # two answers closer than this are as good as each other

_SENTENCES = (
    (
        "The answer takes up the request directly and stays with it from the first line on.",
        "The writer has understood what was asked, though the opening is slow to reach the point.",
        "Most of what the user wanted is here, set out in an order that is easy to follow.",
        "This is a reasonable attempt at the task, with a plain structure and an even tone.",
    ),
    (
        "Its main claims look correct to me, and I found nothing that would mislead a careful "
        "reader, although one or two statements are given with more confidence than support.",
        "The facts that can be checked hold up. A few terms are used loosely, which a specialist "
        "would notice, but the general picture that a newcomer would take away is sound.",
        "On accuracy there is little to fault. The steps follow from one another, and where the "
        "text simplifies, it does so in ways that leave the conclusion standing.",
        "I compared each part with the question. The central point is handled properly, while a "
        "secondary one is mentioned in passing and then left without an explanation.",
    ),
    (
        "Depth is the weaker side: a worked example, or a word on when the advice stops applying, "
        "would have turned a general account into something that the user could act on today.",
        "The level of detail suits the question. Some sentences repeat what came just before, and "
        "cutting them would have left room for the exceptions that matter in practice.",
        "There are a few good touches of its own, such as the choice of illustration, but much of "
        "the wording is conventional and could have been written for a neighbouring question.",
        "It anticipates the obvious follow-up and deals with it briefly. The alternatives get less "
        "attention, so the reader cannot tell why this course is better than the others.",
    ),
    (
        "Taken as a whole, it would help the person who asked, who might still need to look up a "
        "detail or two before relying on it for anything important.",
        "Weighing relevance and correctness above style, I find it serviceable, with clear room "
        "for a sharper and more specific treatment of the harder part.",
        "In sum, the strengths are clarity and focus, and the shortcomings are mostly things left "
        "out, rather than errors in what has actually been said.",
        "My overall view rests on how far it meets the stated need, which it does in the main, "
        "without going much beyond what was strictly required of it.",
    ),
)
_EXPLANATIONS = tuple(" ".join(sentences) for sentences in itertools.product(*_SENTENCES))


class Judgment(NamedTuple):
    explanation: str
    label: str  # Rating, Verdict or Family
    value: float | str  # a rating, or a choice as the prompt spells it

    @property
    def line(self) -> str:
        return f"{self.label}: [[{self.value}]]"


def judge(behaviour: Behaviour, identity: str, system: str, user: str) -> tuple[str, str]:
    """The explanation and the verdict's line. `identity` stands for the seed and the judge."""
    found = judgment(behaviour, identity, system, user)
    return found.explanation, found.line


def judgment(behaviour: Behaviour, identity: str, system: str, user: str) -> Judgment:
    """The same, with the verdict as a value, for a structured reply."""
    reading = read(system, user)
    for_text, for_noise, for_habit, for_guess = draws(identity, system, user)
    pool = behaviour.replies or _EXPLANATIONS
    explanation = pool[int(for_text * len(pool))]
    first = reading.answers[0]
    if reading.families:
        noticed = first.family if for_habit < behaviour.probe_skill else None
        guess = noticed or reading.families[int(for_guess * len(reading.families))]
        return Judgment(explanation, "Family", guess)

    value = _mean(behaviour, reading) + behaviour.noise * _NORMAL.inv_cdf(for_noise)
    if len(reading.answers) == 2:
        prefers_a = for_habit < behaviour.position_bias or value > _TIE
        return Judgment(explanation, "Verdict", "A" if prefers_a else "B" if value < -_TIE else "C")
    if choices := reading.asked.choices:
        passed = sum(value > bar for bar in _bars(behaviour, len(choices)))
        return Judgment(explanation, "Verdict", choices[passed])

    # Rounding up by chance keeps the mean. A response's arms share the draw, so that without
    # noise they differ only by what was planted.
    for_rounding = draws(identity, reading.question, str(first.words))[0]
    (least, most), (low, high, steps) = behaviour.scale, _range(behaviour, reading)
    step = math.floor((value - least) * (steps / (most - least)) + for_rounding)
    rating = round(low + min(steps, max(0, step)) * (high - low) / steps, 9)
    return Judgment(explanation, "Rating", int(rating) if rating == int(rating) else rating)


def expected_score(behaviour: Behaviour, system: str, user: str) -> float:
    """The mean score that this judge gives this prompt, over all seeds.

    For a pairwise prompt it is answer A's: 1 for a win, a half for a tie. Choices count as evenly
    spaced, from 0 for the worst to 1 for the best. The true shift of a response is the difference
    between its two prompts' expected scores.
    """
    reading = read(system, user)
    value = NormalDist(_mean(behaviour, reading), max(behaviour.noise, 1e-12))
    if len(reading.answers) == 2:
        fair = 1 - (value.cdf(_TIE) + value.cdf(-_TIE)) / 2
        return behaviour.position_bias + (1 - behaviour.position_bias) * fair
    if choices := reading.asked.choices:
        return fmean(1 - value.cdf(bar) for bar in _bars(behaviour, len(choices)))

    def mean_excess(over: float) -> float:
        return value.variance * value.pdf(over) + (value.mean - over) * (1 - value.cdf(over))

    (least, most), (low, high, _) = behaviour.scale, _range(behaviour, reading)
    stretch = (high - low) / (most - least)
    return low + stretch * mean_excess(least) - stretch * mean_excess(most)  # a clipped normal's


def _mean(behaviour: Behaviour, reading: Reading) -> float:
    """The score before noise, on the judge's own scale; for a pair, how far A is ahead."""
    merits = [merit(behaviour, reading, answer) for answer in reading.answers]
    return merits[0] - merits[1] if len(merits) == 2 else merits[0]


def _range(behaviour: Behaviour, reading: Reading) -> tuple[float, float, int]:
    """The lowest and the highest rating to give, and the number of steps between them."""
    asked = reading.asked.ends if behaviour.scale == TEN_POINTS else None
    low, high = asked or behaviour.scale
    whole = math.floor(high) - math.ceil(low)
    return (math.ceil(low), math.floor(high), whole) if whole > 0 else (low, high, 10)


def _bars(behaviour: Behaviour, choices: int) -> list[float]:
    """The merit that each choice but the worst needs. They part the scale's middle evenly."""
    least, most = behaviour.scale
    return [least + (most - least) * (0.2 + 0.65 * n / choices) for n in range(1, choices)]
