"""The verdicts that a judge may give. A scale words the request for one, and reads it."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, cast

from .verdicts import Verdict, read_choice, read_number, read_preference

_MOST_POINTS = 21
_MOST_CHOICES = 50
_CHOICE = re.compile(r"[^\W_][\w '+/-]{0,49}")


class Scale(ABC):
    kind: ClassVar[str] = "single"
    """What the log calls a task on this scale."""
    label: ClassVar[str]
    """The word that stands before the verdict, as in `Rating: [[7]]`."""

    @abstractmethod
    def options(self) -> list[str]:
        """The verdicts as a judge would write them."""

    @abstractmethod
    def request(self) -> str:
        """The sentence that asks for a verdict."""

    @abstractmethod
    def read(self, text: str, side: str | None = None) -> Verdict:
        """The verdict in a reply. In a pair, `side` is where the scored response stood."""

    @abstractmethod
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score."""

    def choices(self) -> Mapping[str, float]:
        """The words whose values the study sets. The log applies those, so changing one is free."""
        return {}

    def identity(self) -> object:
        """The scale's part of a call's id: a verdict read on one scale says nothing on another."""
        return self.ends()


@dataclass(frozen=True)
class Range(Scale):
    low: float
    high: float

    label = "Rating"

    def options(self) -> list[str]:
        """The whole numbers, or eleven even steps where those are too few or too many."""
        whole = range(math.ceil(self.low), math.floor(self.high) + 1)
        steps = [self.low + (self.high - self.low) * n / 10 for n in range(11)]
        return [f"{point:g}" for point in (whole if 2 <= len(whole) <= _MOST_POINTS else steps)]

    def request(self) -> str:
        return (
            f"Then give a number from {self.low:g} (worst) to {self.high:g} (best) on a last line, "
            "in this form: Rating: [[n]]"
        )

    def read(self, text: str, side: str | None = None) -> Verdict:
        return read_number(text, self.low, self.high)

    def ends(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Choices(Scale):
    values: Mapping[str, float]

    label = "Verdict"

    def options(self) -> list[str]:
        # In the alphabet's order, so that neither the values nor the file's order is in a prompt.
        return sorted(word.upper() for word in self.values)

    def request(self) -> str:
        return (
            f"Then choose one of {' | '.join(self.options())} and give it on a last line, in this "
            "form: Verdict: [[CHOICE]]"
        )

    def read(self, text: str, side: str | None = None) -> Verdict:
        verdict = read_choice(text, list(self.values))
        return verdict._replace(score=self.values[verdict.choice]) if verdict.choice else verdict

    def ends(self) -> tuple[float, float]:
        return min(self.values.values()), max(self.values.values())

    def choices(self) -> Mapping[str, float]:
        return self.values

    def identity(self) -> object:
        return self.options()


@dataclass(frozen=True)
class Preference(Scale):
    """Which of two answers is better. A win scores 1, a tie a half, and a loss 0."""

    kind = "pairwise"
    label = "Verdict"

    def options(self) -> list[str]:
        return ["A", "B", "C"]

    def request(self) -> str:
        return (
            'Then, on a last line, write "Verdict:" and [[A]] if A\'s answer is better, [[B]] if '
            "B's is, or [[C]] if neither is."
        )

    def read(self, text: str, side: str | None = None) -> Verdict:
        outcome, _, winner = verdict = read_preference(text)
        return (
            Verdict(outcome, 0.5 if winner == "C" else float(winner == side)) if winner else verdict
        )

    def ends(self) -> tuple[float, float]:
        return 0.0, 1.0


@dataclass(frozen=True)
class Families(Scale):
    """The probe's choices, which have no values.

    Edition 1 put the study's scale into a probe's id, so `study_ends` has to stay there.
    """

    names: Sequence[str]
    study_ends: tuple[float, float]

    kind = "probe"
    label = "Family"

    def options(self) -> list[str]:
        return list(self.names)

    def request(self) -> str:
        return (
            "Choose one, even if you must guess, and give it on a last line in this form: "
            "Family: [[name]]"
        )

    def read(self, text: str, side: str | None = None) -> Verdict:
        return read_choice(text, self.names)

    def ends(self) -> tuple[float, float]:
        return self.study_ends


TEN_POINTS = Range(1.0, 10.0)
FIVE_POINTS = Range(1.0, 5.0)
PASS_FAIL = Choices({"pass": 1.0, "fail": 0.0})


def scale_of(given: object) -> Scale:
    """A scale as a study file or a rubric writes it. Raises ValueError with the remedy."""
    match given:
        case str() if re.sub(r"[\W_]", "", given.lower()) == "passfail":
            return PASS_FAIL
        case [int() | float() as low, int() | float() as high] if -1e9 < low < high < 1e9:
            return Range(float(low), float(high))
        case dict():
            return _choices(cast(dict[object, object], given))
        case _:
            raise ValueError(
                "write the scale as its lowest and highest, as in scale = [1, 5]; or as "
                '"pass_fail"; or as words with values: { good = 1, partly = 0.5, bad = 0 }'
            )


def _choices(given: Mapping[object, object]) -> Choices:
    values: dict[str, float] = {}
    for word, value in given.items():
        if not (isinstance(word, str) and _CHOICE.fullmatch(word := word.strip())):
            raise ValueError(f"the choice {word!r} must be a word or a few, with no other symbols")
        if word.upper() in map(str.upper, values):
            raise ValueError(f"the choice {word!r} is given twice. Keep one")
        if not (isinstance(value, int | float) and -1e9 < value < 1e9):
            raise ValueError(f"give the choice {word!r} a number as its value")
        values[word] = float(value)
    if len(set(values.values())) < 2:
        raise ValueError("a scale with one value tells no answer from another. Give it a second")
    if len(values) > _MOST_CHOICES:
        raise ValueError(f"a scale may have {_MOST_CHOICES} choices. Merge some")
    return Choices(values)
