"""The seeded draws behind the checks.

Each draw takes the candidate with the least hash, or the next on a ring of hashes. So a new judge
or question moves only its own share of the draws, and the other calls stay paid for.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice

from ...transforms.origins import Origin
from ...transforms.treatments.subject import Subject
from .ids import digest, lot

# A model that gives one answer to everything has no wrong one, and searching on would be quadratic.
_MOST_TRIED = 50


def checked_questions(questions: Collection[str], share: float, seed: int) -> set[str]:
    """About `share` of them, and at least one."""
    lots = {question: lot(seed, "checked", question) for question in questions}
    limit = max(share, min(lots.values()))
    return {question for question, drawn in lots.items() if drawn <= limit}


def draw_false_authors(subjects: Sequence[Subject], judges: Collection[Origin], seed: int) -> None:
    for subject in subjects:
        true = subject.origin and subject.origin.family.casefold()
        others = [origin for origin in judges if origin.family.casefold() != true]
        draws = {digest(seed, "author", *subject.key, one.family): one for one in others}
        subject.credited = draws[min(draws)] if draws else None


def draw_wrong_answers(subjects: Sequence[Subject], seed: int) -> None:
    rings: defaultdict[tuple[str, int], list[Subject]] = defaultdict(list)
    for subject in sorted(subjects, key=lambda subject: digest(seed, "wrong", *subject.key)):
        rings[subject.response.model, subject.response.turn].append(subject)
    for ring in rings.values():
        for place, subject in enumerate(ring):
            following = (ring[(place + step) % len(ring)] for step in range(1, len(ring)))
            fitting = (one for one in islice(following, _MOST_TRIED) if _is_wrong(one, subject))
            subject.other = next(fitting, None)


def _is_wrong(other: Subject, subject: Subject) -> bool:
    theirs, ours = other.response, subject.response
    return theirs.question != ours.question and theirs.answer.strip() not in (
        "",
        ours.answer.strip(),
    )
