"""What the user asks of `init`, checked before any file is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ...transforms.arms import Kind
from ...transforms.criteria import BUILT_IN, OVERALL, Criterion
from ...transforms.errors import InputError, suggestion
from ...transforms.readers.forms import ALIASES, CONTEXT_ALIASES
from ...transforms.tables import plain
from ..study.table import word

T = TypeVar("T")

_OURS = {
    plain(spelling): name
    for name, others in (ALIASES | {"context": CONTEXT_ALIASES}).items()
    for spelling in (name, *others)
}


@dataclass(frozen=True)
class Options:
    judges: Sequence[str]
    criteria: Mapping[str, str | None]
    """Each name, with its question unless it is built in."""
    columns: Mapping[str, str]
    kind: Kind
    base_url: str | None

    @classmethod
    def parse(
        cls,
        judges: Sequence[str],
        criteria: Sequence[str],
        columns: Sequence[str],
        kind: str,
        base_url: str | None,
    ) -> "Options":
        kinds = [known.value for known in Kind]
        if word(kind) not in kinds:
            raise InputError(f"--kind: {kind!r} is not a kind of study. {suggestion(kind, kinds)}")
        return cls(
            judges,
            _once("--criterion", (pair for text in criteria for pair in _criteria(text))),
            _once("--column", map(_column, columns)),
            Kind(word(kind)),
            base_url,
        )

    @property
    def shown(self) -> set[str]:
        """The further columns that the criteria's prompts show."""
        criteria = (Criterion(name, "--criterion", ask) for name, ask in self.criteria.items())
        return {column for criterion in criteria for column in criterion.columns}


def _criteria(text: str) -> Iterable[tuple[str, str | None]]:
    """`NAME=QUESTION`, or built-in names with commas between them."""
    names, equals, question = text.partition("=")
    if equals:
        if not (names.strip() and question.strip()):
            raise InputError("--criterion: write your own as in 'tone=Is the answer polite?'.")
        yield str(word(names)), question.strip()
        return
    for typed in names.split(","):
        if (name := str(word(typed))) not in (known := {*BUILT_IN, OVERALL}):
            raise InputError(
                f"--criterion: {typed!r} is not built in. {suggestion(name, known)} For one of "
                "your own, add its question, as in 'tone=Is the answer polite?'."
            )
        yield name, None


def _column(text: str) -> tuple[str, str]:
    ours, equals, theirs = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--column: write {text!r} as OURS=THEIRS, as in response=pred.")
    if plain(ours) not in _OURS:
        raise InputError(
            f"--column: our name comes first, and {ours!r} is not one. "
            f"{suggestion(ours, set(_OURS.values()))}"
        )
    return _OURS[plain(ours)], theirs


def _once(flag: str, pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    found: dict[str, T] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise InputError(f"{flag}: {name!r} is given twice. Keep one.")
    return found
