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
    BLINDED = "blinded"


@dataclass(frozen=True, slots=True)
class Arm:
    """A named set of treatments: the cues that are `removed`, and then those `applied`, in order.

    A check's arm names the arm that it is set `against`.
    """

    name: str
    removed: frozenset[Cue]
    applied: tuple[str, ...] = ()
    against: str | None = None

    @property
    def treatments(self) -> list[str]:
        return [*(cue.value for cue in Cue if cue in self.removed), *self.applied]

    def with_check(self, name: str, treatment: str) -> "Arm":
        # It comes first, so that it leaves alone any line that states the author.
        return Arm(name, self.removed, (treatment, *self.applied), self.name)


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
    """With `disclose`, an identity or provider that an arm does not remove is stated in a line."""
    if kind is Kind.OFFICIAL:
        return (Arm("official", frozenset()),)
    if kind is Kind.BLINDED:
        return (Arm("blinded", frozenset(cues)),)
    if kind is Kind.PAIRED:
        runs = [frozenset[Cue](), frozenset(cues)]
    else:
        # With + for removed, the generator's signs multiply to + where an even number are shown.
        runs = [removed for removed in _subsets() if len(_GENERATOR - removed) % 2 == 0]
    names = {runs[0]: "unblinded", runs[-1]: "blinded"}
    stated = (Cue.PROVIDER, Cue.IDENTITY) if disclose else ()
    return tuple(
        Arm(names.get(run, _word(run)), run, tuple(f"state_{c}" for c in stated if c not in run))
        for run in runs
    )
