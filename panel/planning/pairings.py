"""Who plays whom on which question, when all the models play each other.

The first roster plays a round robin, a few rounds a question, so that every two models meet about
equally often. A model that joins later plays those before it in rotation, and later questions go
on where the last left off. Since the log and the lock keep the order of arrival, no game ever
moves.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import TypedDict

from .ids import digest


class Joined(TypedDict):
    """The models and the questions, in the groups in which they arrived."""

    models: list[list[str]]
    questions: list[list[str]]


def joining(earlier: Joined | None, models: Collection[str], questions: Collection[str]) -> Joined:
    """Whatever has left keeps its place, so that the others keep their games."""

    def extended(groups: list[list[str]], present: Collection[str]) -> list[list[str]]:
        new = sorted(set(present).difference(*groups))
        return [*groups, new] if new else groups

    earlier = earlier or Joined(models=[], questions=[])
    return Joined(
        models=extended(earlier["models"], models),
        questions=extended(earlier["questions"], questions),
    )


def games(joined: Joined, opponents: int | None, seed: int) -> dict[str, list[tuple[str, str]]]:
    """Each question's games, each with its models in sorted order. With no number, all meet."""

    def shuffled(groups: list[list[str]]) -> list[str]:
        return [name for group in groups for name in sorted(group, key=lambda n: digest(seed, n))]

    models, first = shuffled(joined["models"]), len(joined["models"][0])
    rounds = _round_robin(models[:first])

    def on(question: int) -> Iterator[tuple[str, str]]:
        for turn in _rotation(len(rounds), opponents, question):
            yield from rounds[turn]
        for late in range(first, len(models)):
            yield from ((models[late], models[n]) for n in _rotation(late, opponents, question))

    return {
        question: [(min(game), max(game)) for game in on(number)]
        for number, question in enumerate(shuffled(joined["questions"]))
    }


def _rotation(length: int, some: int | None, question: int) -> list[int]:
    some = min(some or length, length)
    return [(some * question + step) % length for step in range(some)]


def _round_robin(models: Sequence[str]) -> list[list[tuple[str, str]]]:
    """The circle method: one seat stays, and the others turn. With an odd number, it is empty."""
    turning = len(models) - 1 + len(models) % 2
    return [
        [(fixed, models[turn]) for fixed in models[turning:]]
        + [
            (models[(turn + step) % turning], models[(turn - step) % turning])
            for step in range(1, (turning + 1) // 2)
        ]
        for turn in range(turning)
    ]
