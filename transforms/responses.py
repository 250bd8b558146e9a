"""What every reader produces."""

from dataclasses import dataclass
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
