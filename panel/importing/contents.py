"""What a log holds before an import. It is read without writing, so bad input changes nothing."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import polars as pl

from ...store.errors import NoLogError
from ...store.reader import Reader
from ..labelling.items import Criterion, Unit, criteria_of

ANSWER = ("model", "question_id", "turn")
UNIT = Unit._fields
CELL = ("judge", *UNIT, "arm", "side")
"""Verdicts that share these are repeats of one another."""
LABEL = (*UNIT, "rater", "score", "choice", "note", "sampled")
DETAILS = ("category", "question", "answer", "model_family", "shown")
RECORDED = ("call_id", "judge", *ANSWER, "opponent", "side", "repeat")

_TABLED = ("call_id", *CELL, "repeat", "score", "choice")
_TYPES = {"turn": pl.Int32, "repeat": pl.Int32, "score": pl.Float64, "sampled": pl.Boolean}


def frame_of(columns: tuple[str, ...], rows: Any = ()) -> pl.DataFrame:
    schema = {name: _TYPES.get(name, pl.String) for name in columns}
    return pl.DataFrame(list(rows), schema, orient="row")


@dataclass(frozen=True)
class Contents:
    """Of a study's log, which takes only labels, the calls and the text are left unread."""

    settings: dict[str, Any] = field(default_factory=dict[str, Any])
    labels: pl.DataFrame = field(default_factory=lambda: frame_of(LABEL))
    digests: pl.DataFrame = field(default_factory=lambda: frame_of((*ANSWER, "digest")))
    responses: pl.DataFrame = field(default_factory=lambda: frame_of((*ANSWER, *DETAILS)))
    recorded: pl.DataFrame = field(default_factory=lambda: frame_of(RECORDED))
    """The calls that came from FastChat, each with its reply."""
    tabled: pl.DataFrame = field(default_factory=lambda: frame_of(_TABLED))
    """The calls that came from tables."""

    @classmethod
    def read(cls, path: Path) -> Self:
        found: dict[str, Any] = {}
        if not path.exists():
            return cls()
        with suppress(NoLogError), Reader(path) as reader:
            # An import that was cut short may have stored attempts, and no plan yet.
            with suppress(NoLogError):
                found["settings"] = reader.settings()
            names = {"labels": "label_rows", "digests": "label_digests"}
            if not cls(**found).is_study:
                names |= {
                    "responses": "imported_responses",
                    "recorded": "imported_attempts",
                    "tabled": "imported_calls",
                }
            found |= {key: reader.named(name) for key, name in names.items()}
        return cls(**found)

    @property
    def is_study(self) -> bool:
        return bool(self.settings) and not self.settings["imported"]

    @property
    def criteria(self) -> dict[str, Criterion]:
        return criteria_of(self.settings) if self.settings else {}

    @property
    def baseline(self) -> str | None:
        return self.settings["design"]["baseline"] if self.settings else None

    @property
    def pairwise(self) -> bool | None:
        """None for a log that holds nothing yet."""
        if not self.settings:
            return None
        games = self.tabled["opponent"].count() + self.labels["opponent"].count()
        return bool(games or self.baseline or self.settings["design"].get("opponents"))

    @property
    def families(self) -> dict[str, str]:
        return {judge["name"]: judge["family"] for judge in self.settings.get("judges", ())}
