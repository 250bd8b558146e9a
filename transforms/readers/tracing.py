"""Reads responses, and says which of the user's rows each came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..responses import Benchmark
from ..tables import Cells, Rows, to_polars
from ..tables.binary import read_parquet
from . import table
from .further import slot_name
from .reading import Reading, Request, to_benchmark

if TYPE_CHECKING:
    import polars as pl

Key = tuple[str, str, int]
"""A response's model, question id and turn."""


class Traced(NamedTuple):
    benchmark: Benchmark
    names: Sequence[str]
    height: int
    sources: list[tuple[int, str, Key]]
    """A row's index, which of its two answers it is ("" if it has one), and the response."""


def trace_frame(rows: Rows, name: str, request: Request) -> Traced:
    return _trace(table.load_frame(rows, name, request), name, request)


def trace_file(path: Path, request: Request) -> tuple["pl.DataFrame", Traced]:
    """A table's rows as a frame, and their responses."""
    cells = table.load(path, request, whole=True)
    traced = _trace(cells, path.stem, request)
    if path.suffix.lower() == ".parquet":
        return read_parquet(path), traced
    names = {cells.header[index]: values for index, values in cells.columns.items()}
    rows = (dict(zip(names, row, strict=True)) for row in zip(*names.values(), strict=True))
    return to_polars(rows), traced


def trace_benchmark(benchmark: Benchmark) -> tuple["pl.DataFrame", Traced]:
    """A row for each response, for a folder or a log, which has no rows of its own."""
    names: Sequence[str] = ["model", "question_id", "turn", "category", "prompt", "response"]
    rows = [
        (r.model, r.question_id, r.turn, r.category, r.question, r.answer)
        for r in benchmark.responses
    ]
    frame = to_polars(dict(zip(names, row, strict=True)) for row in rows)
    sources = [(index, "", row[:3]) for index, row in enumerate(rows)]
    return frame, Traced(benchmark, names, len(rows), sources)


def _trace(cells: Cells, default_model: str, request: Request) -> Traced:
    reading = Reading()
    answers = table.add(cells, default_model, request, reading)
    sides = {answer.side: slot_name(cells.header[answer.side.answer]) for answer in answers}
    sources = [
        (a.row, sides[a.side] if len(sides) > 1 else "", (a.model, a.question_id, a.turn))
        for a in answers
        if a.judged
    ]
    benchmark = to_benchmark(reading, cells.source, request, None)
    return Traced(benchmark, cells.header, len(cells.positions), sources)
