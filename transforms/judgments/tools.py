"""AlpacaEval's annotations and Arena-Hard's judgments, each as a table of verdicts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import InputError
from ..files import opened, read_bytes
from ..jsonl import (
    MAX_LINE_BYTES,
    as_list,
    as_object,
    lookup,
    parse_json,
    read_jsonl,
    required_text,
    scalar_text,
)
from ..tables import POSITION, Table
from .table import LAYOUT

_Row = dict[str, Any]
UNNAMED_BASELINE = "baseline"
_HEAD_BYTES = 2**20
_ALPACA_EVAL_KEYS = (b"preference", b"output_2", b"instruction")
# The winner, however strong the preference.
_ARENA_VERDICTS = {"A>B": "A", "B<A": "A", "B>A": "B", "A<B": "B", "A=B": "tie", "B=A": "tie"}
_OTHER_TOOLS = {
    "promptfoo": rb'\A\W*\{.*"results"\s*:\s*\{\s*"version"',
    "deepeval": rb'\A\W*\{.*"(testRunData|testCases)"\s*:',
    "Inspect": rb'\A\W*\{.*"eval"\s*:\s*\{.*"task(_id)?"\s*:',
}


def first_line(path: Path) -> _Row | None:
    """The object on the file's first line, if it starts as JSON Lines do."""
    with opened(path) as file:
        lines = iter(lambda: file.readline(MAX_LINE_BYTES), b"")
        line = next((line for line in lines if line.strip(b"\xef\xbb\xbf \t\r\n")), b"")
    try:
        return as_object(parse_json(line, path), path, "line", 1)
    except InputError:
        return None


def read(path: Path) -> tuple[Table, str | None] | None:
    """The table and its baseline, or None if the file is no other tool's."""
    if path.suffix.lower() == ".eval":
        raise _flatten(path, "Inspect")
    if path.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return None
    if isinstance((first_line(path) or {}).get("games"), list):
        return _table(path, "line", _arena_hard(path))
    with opened(path) as file:
        head = file.read(_HEAD_BYTES)
    if re.match(rb"\W*\[", head) and all(b'"%b"' % key in head for key in _ALPACA_EVAL_KEYS):
        return _table(path, "item", _alpaca_eval(path))
    for tool, pattern in _OTHER_TOOLS.items():
        if path.suffix.lower() == ".json" and re.match(pattern, head[:20_000], re.DOTALL):
            raise _flatten(path, tool)
    return None


def _flatten(path: Path, tool: str) -> InputError:
    return InputError(
        f"{path}: these are {tool}'s results, whose layout changes too often to be read directly. "
        "docs/importing.md has the few lines that flatten them into a table of verdicts."
    )


def _table(path: Path, unit: str, rows: Iterable[_Row]) -> tuple[Table, str | None]:
    frame = pl.DataFrame(list(rows), infer_schema_length=None)
    frame = frame.select(column for column in frame if column.count() or column.name == "score")
    frame = frame.with_columns(pl.exclude(POSITION).cast(pl.String))
    baselines = frame["opponent"].unique()
    table = Table(str(path), unit, frame.columns[1:], LAYOUT, frame)
    return table, baselines.item() if len(baselines) == 1 else None


def _alpaca_eval(path: Path) -> Iterator[_Row]:
    """`preference` runs from 1, for the baseline's answer, to 2, for the model's."""
    for position, item in enumerate(as_list(parse_json(read_bytes(path), path)), 1):
        row, place = as_object(item, path, "item", position), f"{path}, item {position}"
        preference = row.get("preference")
        if scalar_text(preference) is None or preference == -1:
            score = None
        elif isinstance(preference, int | float) and (preference == 0 or 1 <= preference <= 2):
            score = preference - 1 if preference else 0.5  # Its first version wrote a draw as 0.
        else:
            raise InputError(
                f"{place}: 'preference' is {str(preference)[:40]!r}. It must lie from 1 to 2."
            )
        yield {
            POSITION: position,
            # Without its name, the model is that of the folder, as in AlpacaEval's own results.
            "model": scalar_text(row.get("generator_2")) or path.resolve().parent.name,
            "opponent": scalar_text(row.get("generator_1")) or UNNAMED_BASELINE,
            "rater": scalar_text(row.get("annotator")),
            "category": scalar_text(row.get("dataset")),
            "prompt": required_text(row.get("instruction"), "instruction", place),
            "response": scalar_text(row.get("output_2")),
            "opponent_response": scalar_text(row.get("output_1")),
            "score": None if score is None else float(score),
        }


def _arena_hard(path: Path) -> Iterator[_Row]:
    """The baseline is answer A in the first game, and B in the second."""
    for line, row in read_jsonl(path):
        place, games = f"{path}, line {line}", as_list(row.get("games"))
        if not 1 <= len(games) <= 2:
            raise InputError(f"{place}: 'games' must hold one game or two. Remove the line.")
        for game, side in zip(games, "BA", strict=False):
            verdict = re.sub(r"([<>])\1", r"\1", scalar_text(lookup(game, "score")) or "")
            winner = _ARENA_VERDICTS.get(verdict)
            yield {
                POSITION: line,
                "question_id": required_text(row.get("uid", row.get("question_id")), "uid", place),
                "model": required_text(row.get("model"), "model", place),
                "opponent": scalar_text(row.get("baseline")) or UNNAMED_BASELINE,
                "rater": scalar_text(row.get("judge")),
                "category": scalar_text(row.get("category")),
                "shown_first": ("model" if side == "A" else "opponent") if games[1:] else None,
                "score": winner and (0.5 if winner == "tie" else float(winner == side)),
            }
