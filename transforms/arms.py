"""The arms of each kind of study, and the half fraction behind the factorial."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from .cues import Cue

LETTERS = dict(zip(Cue, "ABCD", strict=True))
# Of the two halves of the 2^4 design, only this one holds both `unblinded` and `blinded`.
_GENERATOR = frozenset(Cue)


class Kind(StrEnum):
    OFFICIAL = "official"
    PAIRED = "paired"
    FACTORIAL = "factorial"


@dataclass(frozen=True, slots=True)
class Arm:
    """`disclose` says whether an identity or provider that is not removed is stated in a line."""

    name: str
    removed: frozenset[Cue]
    disclose: bool

    def states(self, cue: Cue) -> bool:
        return self.disclose and cue not in self.removed


def _word(cues: Collection[Cue]) -> str:
    return "".join(letter for cue, letter in LETTERS.items() if cue in cues)


def _subsets() -> list[frozenset[Cue]]:
    return [frozenset(some) for size in range(len(Cue) + 1) for some in combinations(Cue, size)]


RELATION = f"I = {_word(_GENERATOR)}"


def aliases() -> list[str]:
    """Each effect beside its product with the generator, from which it cannot be told apart."""
    pairs = [(_word(effect), _word(effect ^ _GENERATOR)) for effect in _subsets() if effect]
    return [f"{a} = {b}" for a, b in pairs if (len(a), a) < (len(b), b)]


def arms_of(kind: Kind, cues: Collection[Cue], *, disclose: bool) -> tuple[Arm, ...]:
    if kind is Kind.OFFICIAL:
        return (Arm("official", frozenset(), disclose=False),)
    if kind is Kind.PAIRED:
        runs = [frozenset[Cue](), frozenset(cues)]
    else:
        # With + for removed, the generator's signs multiply to + where an even number are shown.
        runs = [removed for removed in _subsets() if len(_GENERATOR - removed) % 2 == 0]
    names = {runs[0]: "unblinded", runs[-1]: "blinded"}
    return tuple(Arm(names.get(run, _word(run)), run, disclose) for run in runs)
