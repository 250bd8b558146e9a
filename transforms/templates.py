"""A rubric's text with its slots, filled in one pass so that no answer is read as a template."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .errors import InputError, suggestion
from .responses import Exchange
from .scales import Scale


class Prompt(NamedTuple):
    system: str
    user: str
    scale: Scale | None = None
    """What the prompt asks for. A judge that can be held to a form of answer needs it."""


class Side(NamedTuple):
    """One model's conversation, with its answer to each turn as the arm has left it."""

    exchanges: Sequence[Exchange]
    answers: Sequence[str]
    columns: Mapping[str, str | tuple[str, ...]]

    def history(self) -> str:
        earlier = zip(self.exchanges[:-1], self.answers, strict=False)
        return "\n\n".join(f"User: {one.question}\n\nAssistant: {text}" for one, text in earlier)

    def column(self, name: str) -> str:
        if isinstance(value := self.columns.get(name, ""), str):
            return value
        return "\n\n".join(f"[{number}] {passage}" for number, passage in enumerate(value, 1))


class Shown(NamedTuple):
    """What a judge sees. Only a pair has `b`."""

    a: Side
    b: Side | None = None

    @property
    def second(self) -> Side:
        return self.b or self.a


Slot = Callable[[Shown], str]
Slots = Mapping[str, Slot]


def _of_both(read: Callable[[Side], str]) -> Slot:
    """A slot that a pair's two sides usually share. Where they differ, it shows each its own."""

    def slot(shown: Shown) -> str:
        text = read(shown.a)
        if shown.b is None or (other := read(shown.b)) == text:
            return text
        return f"For A:\n{text or '(none)'}\n\nFor B:\n{other or '(none)'}"

    return slot


def column_slot(name: str) -> Slot:
    return _of_both(lambda side: side.column(name))


_COMMON: Slots = {
    "question": _of_both(lambda side: side.exchanges[-1].question),
    "reference": _of_both(lambda side: side.exchanges[-1].reference or ""),
}
SINGLE_SLOTS: Slots = {
    **_COMMON,
    "answer": lambda shown: shown.a.answers[-1],
    "history": lambda shown: shown.a.history(),
}
PAIR_SLOTS: Slots = {
    **_COMMON,
    "answer_a": lambda shown: shown.a.answers[-1],
    "answer_b": lambda shown: shown.second.answers[-1],
    "history_a": lambda shown: shown.a.history(),
    "history_b": lambda shown: shown.second.history(),
}


def _numbered(index: int) -> Slots:
    turn = index + 1
    return {
        f"question_{turn}": _of_both(lambda side: side.exchanges[index].question),
        f"ref_answer_{turn}": _of_both(lambda side: side.exchanges[index].reference or ""),
        f"answer_{turn}": lambda shown: shown.a.answers[index],
        f"answer_a_{turn}": lambda shown: shown.a.answers[index],
        f"answer_b_{turn}": lambda shown: shown.second.answers[index],
    }


def fastchat_slots(turns: int, *, pairwise: bool) -> Slots:
    slots = dict(PAIR_SLOTS if pairwise else SINGLE_SLOTS)
    for index in range(turns):
        slots |= {k: v for k, v in _numbered(index).items() if pairwise or "answer_b" not in k}
    return slots


# A word in single braces. JSON, `{{doubled}}`, `{x}` and LaTeX's `\text{word}` are text.
_SLOT = re.compile(r"\\[A-Za-z]+(?:\{\w*\})+|(?<![{^_])\{([A-Za-z_]\w{2,})\}")
_DISREGARDS_LENGTH = re.compile(
    r"(?<!not )\b(ignore|disregard|regardless of|irrespective of)( \S{1,20}){0,3} length\b"
    r"|\b(not|never|don.t) (allow|let|consider|be \w{1,12} by)( \S{1,20}){0,3} length\b"
    r"|\blength\b[^.:\n]{0,40}(\birrelevant|(not|n.t) (matter|count|affect|influence))\b",
    re.IGNORECASE,
)

_Parts = tuple[str | Slot, ...]


def slots_in(text: str) -> set[str]:
    return {match[1].lower() for match in _SLOT.finditer(text) if match[1]}


@dataclass(frozen=True, slots=True)
class Template:
    system: _Parts
    user: _Parts
    slots: frozenset[str]
    disregards_length: bool

    @staticmethod
    def parse(system: str, user: str, slots: Slots, place: str, ending: str = "") -> "Template":
        """`ending` follows the user's text just as it is, whatever braces it holds."""

        def split(text: str) -> _Parts:
            parts: list[str | Slot] = []
            start = 0
            for match in _SLOT.finditer(text):
                if (name := match[1]) is None:
                    continue
                if name.lower() not in slots:
                    raise InputError(
                        f"{place}: {match[0]} is not a slot, or a column that judges may see. "
                        f"{suggestion(name, slots)} To keep it as text, write {{ {name} }}."
                    )
                parts += [text[start : match.start()], slots[name.lower()]]
                start = match.end()
            return (*parts, text[start:])

        return Template(
            split(system),
            (*split(user), ending),
            frozenset(slots_in(system) | slots_in(user)),
            bool(_DISREGARDS_LENGTH.search(system + user + ending)),
        )

    def fill(self, shown: Shown) -> tuple[str, str]:
        return (
            "".join([part if isinstance(part, str) else part(shown) for part in self.system]),
            "".join([part if isinstance(part, str) else part(shown) for part in self.user]),
        )
