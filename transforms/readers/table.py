"""Tables with one answer a row. AlpacaEval's outputs are one."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..errors import InputError
from ..responses import Exchange, Response
from ..tables import POSITION, READERS, Layout, Table, from_frame, plain, read_table
from .reading import MAX_TURNS, Reading, Request, repeated

_ALIASES = {
    "prompt": ("question", "instruction", "input", "query", "user_input"),
    "response": (
        *("answer", "output", "completion", "generation", "prediction", "reply"),
        *("model_answer", "model_output", "model_response", "actual_output"),
        *("generated_text", "generated_answer"),
    ),
    "model": ("generator", "model_name", "model_id", "checkpoint", "llm"),
    "question_id": ("id", "qid", "uid", "prompt_id", "sample_id", "item_id"),
    "turn": (),
    "category": ("dataset", "topic"),
    "reference": (
        *("reference_answer", "ground_truth", "gold", "gold_answer", "target", "ideal"),
        *("expected", "expected_answer", "expected_output"),
    ),
}
# Columns that hold more of what the model was given.
_CONTEXT = ("context", "contexts", "input", "passage", "system", "systemprompt")


@dataclass(frozen=True, slots=True)
class _Row:
    place: str
    category: str | None
    exchange: Exchange | None


def recognises(path: Path) -> bool:
    return path.suffix.lower() in READERS


def load(path: Path, columns: Mapping[str, str]) -> Table:
    return read_table(path, _layout(columns))


def read(path: Path, request: Request, reading: Reading) -> None:
    reading.files.append(path)
    _add(load(path, request.columns), path.stem, reading)


def read_frame(frame: pl.DataFrame, name: str, request: Request, reading: Reading) -> None:
    _add(from_frame(frame, name, _layout(request.columns)), name, reading)


def _layout(columns: Mapping[str, str]) -> Layout:
    remedy = '{name} = "COLUMN" under [benchmark.columns]'
    return Layout(_ALIASES, ("prompt", "response"), remedy, "Each row is one answer.", columns)


def _add(table: Table, default_model: str, reading: Reading) -> None:
    table.check()
    frame = table.frame
    if _ids_number_the_rows(table):
        frame = frame.drop("question_id")
        reading.notes.append(
            f"{table.source}: 'id' differs on every row, so questions are matched by their prompts."
        )
    for name in table.header:
        if plain(name) in _CONTEXT and name not in table.recognised.values():
            reading.notes.append(
                f"{table.source}: judges do not see {name!r}. If they should, add it to the prompt."
            )
    conversations: dict[tuple[str, str], dict[int, _Row]] = defaultdict(dict)
    for model, question_id, turn, row in _rows(table, frame, default_model):
        turns = conversations[model, question_id]
        if turn in turns:
            error = repeated(row.place, turns[turn].place, model, question_id, turn)
            if "model" in frame.columns:
                raise error
            raise InputError(
                f"{error} With no column called 'model', every row counts as {model!r}. If one "
                f"of {table.listing} names the model, rename it."
            )
        turns[turn] = row
        reading.expect(model, question_id, turn)
    for (model, question_id), turns in conversations.items():
        exchanges: tuple[Exchange, ...] = ()
        category = None
        for turn, row in sorted(turns.items()):
            if row.exchange is None:
                continue
            if turn != len(exchanges) + 1:
                raise InputError(
                    f"{row.place}: turn {turn} of question {question_id!r} needs the answer of "
                    f"{model!r} to turn {len(exchanges) + 1}. Give every turn of a conversation "
                    "the same question_id, or remove this row."
                )
            exchanges += (row.exchange,)
            category = row.category or category
            reading.add(row.place, Response(model, question_id, turn, category, exchanges))


def _ids_number_the_rows(table: Table) -> bool:
    """A bare `id` often numbers the rows, and would give each model questions of its own."""
    frame = table.frame
    return (
        plain(table.recognised.get("question_id", "")) == "id"
        and "question_id" not in table.layout.named
        and "model" in frame.columns
        and frame["question_id"].is_unique().all()
        and frame.select("model", "prompt").n_unique() > frame["prompt"].n_unique()
    )


def _rows(
    table: Table, frame: pl.DataFrame, default_model: str
) -> Iterator[tuple[str, str, int, _Row]]:
    """Each row's model, question id, turn and content."""
    for cells in frame.iter_rows(named=True):
        place = table.place(cells[POSITION])
        for name in ("prompt", "model", "question_id", "turn"):
            if name in cells and not (cells[name] or "").strip():
                raise InputError(
                    f"{place}: {table.recognised[name]!r} is blank. Fill it in, or remove the row."
                )
        prompt, answer, reference = cells["prompt"], cells["response"], cells.get("reference") or ""
        exchange = Exchange(prompt, answer, reference if reference.strip() else None)
        category = _label(cells.get("category") or "") or None
        yield (
            _label(cells.get("model", default_model)),
            _label(cells.get("question_id") or _prompt_id(prompt)),
            _turn(cells.get("turn", "1"), place),
            _Row(place, category, None if answer is None else exchange),
        )


def _label(text: str) -> str:
    """Text that is compared, not judged. macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", text.strip())


def _prompt_id(prompt: str) -> str:
    """The same in every file and row order, which a row number would not be."""
    return hashlib.sha256(_label(prompt).encode()).hexdigest()[:12]


def _turn(text: str, place: str) -> int:
    digits = text.strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= MAX_TURNS):
        raise InputError(
            f"{place}: the turn is {text[:40]!r}. Number the turns from 1, up to {MAX_TURNS:,}."
        )
    return int(digits)
