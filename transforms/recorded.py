"""Judgments that FastChat has recorded, single and pairwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .errors import InputError
from .jsonl import lookup, read_jsonl, required_text, scalar_text
from .readers.reading import MAX_TURNS


@dataclass(frozen=True, slots=True)
class Recorded:
    """One judge's reply about one response. FastChat's own reading of it is left out."""

    judge: str
    rubric: str
    model: str
    question_id: str
    turn: int
    side: Literal["A", "B"] | None
    """Where `model` was shown, in a pairwise judgment."""
    baseline: str | None
    prompt: str | None
    reply: str
    tstamp: float | None


def read_recorded(path: Path) -> Iterator[Recorded]:
    """The file's judgments. A pairwise line gives two, one for each order."""
    for line, row in read_jsonl(path):
        for side in ("A", "B") if "model_1" in row else (None,):
            yield _judgment(row, side, f"{path}, line {line}")


def _judgment(row: dict[str, Any], side: Literal["A", "B"] | None, place: str) -> Recorded:
    def text(key: str) -> str:
        return required_text(row.get(key), key, place)

    judge, rubric = lookup(row, "judge", 0), lookup(row, "judge", 1)
    if not (isinstance(judge, str) and isinstance(rubric, str)):
        raise InputError(
            f"{place}: 'judge' must be [MODEL, RUBRIC]. Give a file from FastChat's "
            "model_judgment folder."
        )
    turn = row.get("turn", 1)
    if type(turn) is not int or not 1 <= turn <= MAX_TURNS:
        raise InputError(f"{place}: 'turn' must be a whole number from 1 to {MAX_TURNS:,}.")
    game = {None: "", "A": "g1_", "B": "g2_"}[side]
    tstamp = row.get("tstamp")
    # The bound, in the year 5138, keeps out NaN and what no date can hold.
    dated = isinstance(tstamp, int | float) and 0 <= tstamp < 1e11
    return Recorded(
        judge=judge,
        rubric=rubric,
        model=text("model_1" if side else "model"),
        question_id=text("question_id"),
        turn=turn,
        side=side,
        baseline=text("model_2") if side else None,
        prompt=scalar_text(row.get(f"{game}user_prompt")),
        # A null is a judge that said nothing, which is a missing verdict and not a broken file.
        reply="" if row.get(f"{game}judgment", "") is None else text(f"{game}judgment"),
        tstamp=tstamp if dated else None,
    )
