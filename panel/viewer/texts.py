"""The questions and answers, in memory. They change only with the plan, so they are read once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
import polars as pl

from ...analysis.stats.panel import RESPONSE
from ...store.reader import Reader

_SEARCHED = ("question_id", "question", "answer", "shown")
_OPENING = 400  # characters; more than a line of a list can show


class Turn(NamedTuple):
    """A question with its answer, or its two. Text that the log does not hold is None."""

    number: int
    question: str | None
    answers: tuple[str | None, ...]


class Conversation(NamedTuple):
    """The last turn is the one that is judged. `shown` holds the further columns of its prompt."""

    turns: list[Turn]
    shown: dict[str, Any]
    changes_length: bool


class Texts:
    def __init__(self, reader: Reader, plan: str) -> None:
        self.plan = plan
        self._frame = reader.named("viewer_texts")
        self.searchable = bool(self._frame["answer"].count() + self._frame["question"].count())
        self.holding = lru_cache(maxsize=16)(self._holding)

    def conversation(self, models: Sequence[str], question_id: str, turn: int) -> Conversation:
        rows = self._frame.filter(
            pl.col("model").is_in(models), pl.col("turn") <= turn, question_id=question_id
        )
        held = rows.rows_by_key(["model", "turn"], named=True, unique=True)

        def each(number: int, column: str) -> tuple[Any, ...]:
            return tuple(held.get((model, number), {}).get(column) for model in models)

        def question(number: int) -> str | None:
            asked = _differing(models, each(number, "question"))
            return "\n\n".join(f"To {m}:\n{q}" if m else q for m, q in asked.items()) or None

        turns = [Turn(n, question(n), each(n, "answer")) for n in sorted({*rows["turn"], turn})]
        further: list[dict[str, Any]] = [orjson.loads(text or "{}") for text in each(turn, "shown")]
        shown = {
            f"{name} of {model}" if model else name: value
            for name in dict.fromkeys(name for columns in further for name in columns)
            for model, value in _differing(models, [own.get(name) for own in further]).items()
        }
        return Conversation(turns, shown, any(each(turn, "changes_length")))

    def with_openings(self, rows: pl.DataFrame, search: str | None = None) -> pl.DataFrame:
        """`rows` with the start of each `question` and `answer`, or the part that was found."""
        among = pl.col("question_id").is_in(rows["question_id"].unique().to_list())
        keys = self._frame.with_row_index("place").select("place", *RESPONSE).filter(among)
        rows = rows.join(keys, RESPONSE, how="left", maintain_order="left")
        texts = self._frame.select("question", "answer")[rows["place"]]
        shown = pl.all()
        if words := (search or "").split():
            found = rf"(?is)^.{{20,}}?\s(.{{0,30}}{pl.escape_regex(words[0])})"
            early = shown.str.head(60).str.contains(_pattern(words[0]))
            shown = pl.when(~early).then(shown.str.replace(found, "… $1")).otherwise(shown)
        openings = texts.select(shown.str.head(_OPENING).name.keep())
        return rows.drop("place").hstack(openings)

    def _holding(self, search: str) -> pl.DataFrame:
        """The responses that hold every word of `search`, in any letter case."""
        rows = self._frame
        for word in search.split():
            rows = rows.filter(pl.any_horizontal(pl.col(_SEARCHED).str.contains(_pattern(word))))
        return rows.select(RESPONSE)


def _differing(models: Sequence[str], values: Sequence[Any]) -> dict[str | None, Any]:
    """One value under None if the models share it. Two may have been given different contexts."""
    known = {m: value for m, value in zip(models, values, strict=True) if value is not None}
    some = list(known.values())
    return {None: some[0]} if some and some[0] == some[-1] else {**known}


def _pattern(word: str) -> str:
    return f"(?i){pl.escape_regex(word)}"
