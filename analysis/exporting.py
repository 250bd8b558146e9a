"""Writes a log's tables for other tools, a piece at a time, so that memory stays flat."""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import orjson
import polars as pl
from polars.io.plugins import register_io_source

from ..store.reader import VIEWS, Reader, record_look
from ..transforms.errors import InputError, suggestion
from ..transforms.spreadsheet import write_csv
from .output import whole_files, writing
from .settings import Settings

_Row = dict[str, Any]

_CALLS_A_PIECE = 1024
_WINNERS = {1: "model_1", 0.5: "tie", 0: "model_2"}
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"
    FASTCHAT = "fastchat"


def export(log: Path | str, folder: Path | str, format: str = Format.CSV) -> list[Path]:
    """Write every view as `csv` or `parquet`, or the judgments as `fastchat`; list the files.

    A missing score is an empty cell or a null. FastChat's format has neither, so it is left out.
    """
    if format not in list(Format):
        raise InputError(f"{format!r} is not a format to export. {suggestion(format, Format)}")
    folder = Path(folder)
    with Reader(log) as reader:
        settings = Settings.model_validate(reader.settings())
        unfinished = settings.shard or any(tally.pending for tally in reader.tallies())
    if settings.lock and unfinished:
        record_look(reader.path)
    with Reader(log) as reader, writing(folder), whole_files() as draft:
        if format == Format.FASTCHAT:
            return _write_fastchat(reader, settings, folder, draft)
        write = write_csv if format == Format.CSV else _write_parquet
        paths = [folder / f"{view}.{format}" for view in VIEWS]
        for view, path in zip(VIEWS, paths, strict=True):
            write(reader.view(view), draft(path))
        return paths


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    """Polars hides why a source or a file failed, so the cause is kept and raised in its place."""
    causes: list[Exception] = []

    @contextmanager
    def noting() -> Generator[None]:
        try:
            yield
        except Exception as error:
            causes.append(error)
            raise

    def rest(*_: object) -> Iterator[pl.DataFrame]:
        with noting():
            yield from frames

    class Sink(io.BufferedWriter):
        def write(self, data: Any) -> int:
            with noting():
                return super().write(data)

    source = register_io_source(rest, schema=next(frames).schema)
    with Sink(io.FileIO(path, "w")) as file:
        try:
            source.sink_parquet(file, row_group_size=2048)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise next(iter(causes), error) from None


def _write_fastchat(
    reader: Reader, settings: Settings, folder: Path, draft: Callable[[Path], Path]
) -> list[Path]:
    """One file for each arm and judge, since FastChat averages whatever a file holds."""
    files: dict[Path, BinaryIO] = {}
    with ExitStack() as stack:
        for row, kind, fields in _judgments(_scored_calls(reader), settings.design.baseline):
            path = folder / row["arm"] / f"{quote(row['judge'], safe='')}_{kind}.jsonl"
            if path not in files:
                files[path] = stack.enter_context(draft(path).open("wb"))
            question = row["question_id"]
            record = {
                "question_id": int(question) if _INTEGER.fullmatch(question) else question,
                **fields,
                "judge": [row["judge"], settings.benchmark.rubric],
                "turn": row["turn"],
                "tstamp": row["tstamp"],
            }
            files[path].write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return sorted(files)


def _scored_calls(reader: Reader) -> Iterator[_Row]:
    for calls in reader.named("report_judgments").iter_slices(_CALLS_A_PIECE):
        rows = calls["attempt_row"]
        bodies = reader.named("report_bodies", first=rows[0], last=rows[-1])
        yield from calls.join(bodies, "attempt_row", maintain_order="left").iter_rows(named=True)


def _judgments(rows: Iterable[_Row], baseline: str | None) -> Iterator[tuple[_Row, str, _Row]]:
    """A call, its kind and its fields. A pairwise call waits for its other side, sent close by."""
    waiting: dict[tuple[object, ...], _Row] = {}
    for row in rows:
        if row["side"] is None:
            yield (
                row,
                "single",
                {key: row[key] for key in ("model", "user_prompt", "judgment", "score")},
            )
            continue
        key = tuple(row[key] for key in ("judge", "arm", "model", "question_id", "turn", "repeat"))
        if key not in waiting:
            waiting[key] = row
            continue
        fields = {"model_1": row["model"], "model_2": baseline}
        for call in (waiting.pop(key), row):
            game = "g1" if call["side"] == "A" else "g2"
            fields[f"{game}_winner"] = _WINNERS[call["score"]]
            fields |= {f"{game}_{text}": call[text] for text in ("user_prompt", "judgment")}
        yield row, "pair", fields
