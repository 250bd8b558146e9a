"""What a log records when `compare --run` stops before its last question."""

from dataclasses import asdict, dataclass
from typing import Self

import orjson

from ...store.reader import Reader
from .margins import Margins


@dataclass(frozen=True)
class Stop:
    """The run decided on `question_ids`, the first `questions` of at most `cap`."""

    base: str
    new: str
    margins: Margins
    cap: int
    questions: int
    question_ids: list[str]

    def to_json(self) -> str:
        return orjson.dumps(asdict(self)).decode()

    @classmethod
    def read(cls, reader: Reader) -> list[Self]:
        """The latest first."""
        return [cls(**orjson.loads(detail)) for detail in reader.named("compare_stops")["detail"]]
