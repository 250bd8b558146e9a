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


class Shown(NamedTuple):
    """What a judge sees. `a` and `b` hold an answer for each turn; only a pair has `b`."""

    exchanges: Sequence[Exchange]
    a: Sequence[str]
    b: Sequence[str] = ()

    def history(self, answers: Sequence[str]) -> str:
        earlier = zip(self.exchanges[:-1], answers, strict=False)
        return "\n\n".join(f"User: {one.question}\n\nAssistant: {text}" for one, text in earlier)


Slots = Mapping[str, Callable[[Shown], str]]

_COMMON: Slots = {
    "question": lambda shown: shown.exchanges[-1].question,
    "reference": lambda shown: shown.exchanges[-1].reference or "",
}
SINGLE_SLOTS: Slots = {
    **_COMMON,
    "answer": lambda shown: shown.a[-1],
    "history": lambda shown: shown.history(shown.a),
}
PAIR_SLOTS: Slots = {
    **_COMMON,
    "answer_a": lambda shown: shown.a[-1],
    "answer_b": lambda shown: shown.b[-1],
    "history_a": lambda shown: shown.history(shown.a),
    "history_b": lambda shown: shown.history(shown.b),
}


def _numbered(index: int) -> Slots:
    turn = index + 1
    return {
        f"question_{turn}": lambda shown: shown.exchanges[index].question,
        f"ref_answer_{turn}": lambda shown: shown.exchanges[index].reference or "",
        f"answer_{turn}": lambda shown: shown.a[index],
        f"answer_a_{turn}": lambda shown: shown.a[index],
        f"answer_b_{turn}": lambda shown: shown.b[index],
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

_Parts = tuple[str | Callable[[Shown], str], ...]


@dataclass(frozen=True, slots=True)
class Template:
    system: _Parts
    user: _Parts
    slots: frozenset[str]
    disregards_length: bool

    @staticmethod
    def parse(system: str, user: str, slots: Slots, place: str) -> "Template":
        used: set[str] = set()

        def split(text: str) -> _Parts:
            parts: list[str | Callable[[Shown], str]] = []
            start = 0
            for match in _SLOT.finditer(text):
                if (name := match[1]) is None:
                    continue
                if name.lower() not in slots:
                    raise InputError(
                        f"{place}: {match[0]} is not a slot. {suggestion(name, slots)} "
                        f"To keep it as text, write {{ {name} }}."
                    )
                used.add(name.lower())
                parts += [text[start : match.start()], slots[name.lower()]]
                start = match.end()
            return (*parts, text[start:])

        parsed = split(system), split(user)
        return Template(*parsed, frozenset(used), bool(_DISREGARDS_LENGTH.search(system + user)))

    def fill(self, shown: Shown) -> Prompt:
        return Prompt(
            "".join([part if isinstance(part, str) else part(shown) for part in self.system]),
            "".join([part if isinstance(part, str) else part(shown) for part in self.user]),
        )
