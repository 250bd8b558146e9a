"""One thing for a person to label, and the name by which a page or a sheet knows it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import orjson

from ...store.rows import OVERALL, Label
from ...transforms.errors import InputError
from ...transforms.judgments import allowed, read_score
from ...transforms.scales import Choices, Range, Scale

# What a person says of two answers, and the score of the one that is shown first.
PREFERENCES = Choices({"A": 1.0, "B": 0.0, "tie": 0.5})
_MOST_NAME_CHARACTERS = 100


class Unit(NamedTuple):
    """What a label is about: a response or a game, on one criterion."""

    model: str
    question_id: str
    turn: int
    criterion: str
    opponent: str | None

    @property
    def id(self) -> str:
        """It names no model, and its letter keeps a spreadsheet from reading it as a number."""
        return f"r{hashlib.sha256(orjson.dumps(tuple(self))).hexdigest()[:12]}"

    @property
    def swapped(self) -> bool:
        """Whether the opponent is shown first. A sheet must outlive a new seed, so none is used."""
        return self.opponent is not None and int(self.id[-1], 16) % 2 == 1

    def flipped(self, score: float) -> float:
        """The model's score from that of the answer shown first, or the other way round."""
        return 1 - score if self.swapped else score


class Criterion(NamedTuple):
    name: str
    scale: Scale
    wording: str | None = None


def criteria_of(settings: Mapping[str, Any]) -> dict[str, Criterion]:
    """Those of a log's settings. A log of the first format has one, and does not list it."""
    listed: list[Any] = settings.get("criteria") or [{"name": OVERALL, "scale": settings["scale"]}]
    return {
        one["name"]: Criterion(
            one["name"],
            Choices(one["choices"]) if one.get("choices") else Range(*one["scale"]),
            one.get("wording"),
        )
        for one in listed
    }


class Turn(NamedTuple):
    """A question with its answer, or in a pair with answers A and B."""

    number: int
    question: str
    answers: tuple[str, ...]


@dataclass(frozen=True)
class Item:
    """What a person sees. Show all of it but `unit`, which names the model.

    `turns` holds the conversation as far as the log has it, blinded, and its last member is the one
    to judge. `shown` holds the further columns that judges see, such as a context.
    """

    unit: Unit
    wording: str
    scale: Scale
    turns: tuple[Turn, ...]
    shown: Mapping[str, Any]
    digests: tuple[str | None, str | None]
    """Of the model's answer and the opponent's, as the log has them."""

    @property
    def id(self) -> str:
        return self.unit.id

    @property
    def criterion(self) -> str:
        return self.unit.criterion

    @property
    def options(self) -> list[str]:
        """The verdicts to offer. A range also takes any number between them."""
        return list(self.scale.choices()) or self.scale.options()

    def label(self, rater: str, verdict: str | None, note: str | None = None) -> Label:
        """The label to store for one of `options`. With no verdict, it undoes an earlier one."""
        score, choice = (None, None) if verdict is None else read_score(verdict, self.scale)
        if verdict is not None and score is None:
            raise InputError(f"{verdict[:40]!r} is not a verdict here. Give {allowed(self.scale)}.")
        if score is not None and self.unit.opponent is not None:
            score, choice = self.unit.flipped(score), None
        note = (note or "").strip() or None
        return Label(*self.unit, rater_name(rater), score, choice, note, True, *self.digests)


class Given(NamedTuple):
    """A label as its rater gave it. `verdict` is spelt as in the item's options."""

    verdict: str
    note: str | None

    @classmethod
    def of(cls, unit: Unit, score: float, choice: str | None, note: str | None) -> Self:
        if unit.opponent is not None:
            first = unit.flipped(score)
            return cls("tie" if first == 0.5 else "A" if first > 0.5 else "B", note)
        return cls(choice or f"{score:g}", note)


def rater_name(name: str) -> str:
    name = name.strip()
    if not (name and name.isprintable() and len(name) <= _MOST_NAME_CHARACTERS):
        raise InputError(
            f"{name[:40]!r} cannot name a rater. Give one line of up to {_MOST_NAME_CHARACTERS} "
            "characters, such as a first name."
        )
    return name
