"""What every reader produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Exchange:
    """One question and the model's answer to it."""

    question: str
    answer: str
    reference: str | None = None


@dataclass(frozen=True, slots=True)
class Response:
    """One model's answer to one turn of one question.

    `exchanges` is the conversation so far. Its last member is the one that is judged.
    """

    model: str
    question_id: str
    turn: int
    category: str | None
    exchanges: tuple[Exchange, ...]
    columns: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict[str, str], hash=False)
    """The further columns that the study asked for and this row fills. A tuple holds passages."""

    @property
    def question(self) -> str:
        return self.exchanges[-1].question

    @property
    def answer(self) -> str:
        return self.exchanges[-1].answer


@dataclass(frozen=True, slots=True)
class Benchmark:
    """The selected responses, the files that they came from, and what the user should know."""

    responses: tuple[Response, ...]
    files: tuple[Path, ...]
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """The names of all further columns, in lower case, whether or not they were asked for."""
