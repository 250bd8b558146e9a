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

from ..store.reader import VIEWS, Reader, Target, record_look
from ..store.rows import OVERALL
from ..transforms.errors import InputError, suggestion
from ..transforms.spreadsheet import write_csv
from .output import folder_name, whole_files, writing
from .settings import Settings

_Row = dict[str, Any]

_ATTEMPTS_A_PIECE = 512
_GROUP_BYTES, _MOST_GROUP_ROWS, _STRETCH = 16 * 2**20, 2048, 32
_GAME = ("judge", "arm", "criterion", "model", "opponent", "question_id", "turn", "repeat")
_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"
    FASTCHAT = "fastchat"


def export(log: Target, folder: Path | str, format: str = Format.CSV) -> list[Path]:
    """Write every view as `csv` or `parquet`, or the judgments as `fastchat`; list the files.

    A missing score is an empty cell or a null. FastChat's format has neither, so it is left out.

    Args:
        log: A log, a study file, or anything with a `log` attribute.
        folder: Where to write. Earlier files are replaced only when all the new ones are whole.
        format: `csv`, `parquet` or `fastchat`.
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
        groups = _row_groups(reader) if format == Format.PARQUET else {}
        paths = [folder / f"{view}.{format}" for view in VIEWS]
        for view, path in zip(VIEWS, paths, strict=True):
            if format == Format.CSV:
                write_csv(reader.view(view), draft(path))
            else:
                _write_parquet(reader.view(view), draft(path), groups.get(view, _MOST_GROUP_ROWS))
        return paths


def _row_groups(reader: Reader) -> dict[str, int]:
    """How many rows of each view with long texts fit a row group, which is held in memory whole.

    Polars sizes groups only by rows. Going by the longest stretch of a few rows, and not by the
    longest row, keeps one long prompt from cutting a whole file into slivers.
    """
    return {
        view: min(max(_STRETCH * _GROUP_BYTES // longest, 1), _MOST_GROUP_ROWS)
        for view, longest in reader.rows("export_longest", rows=_STRETCH)
        if longest
    }


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path, group_rows: int) -> None:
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
            source.sink_parquet(file, row_group_size=group_rows)
        except (pl.exceptions.PolarsError, OSError) as error:
            raise next(iter(causes), error) from None


def _write_fastchat(
    reader: Reader, settings: Settings, folder: Path, draft: Callable[[Path], Path]
) -> list[Path]:
    """One file for each arm, criterion and judge, since FastChat averages whatever a file holds."""
    files: dict[Path, BinaryIO] = {}
    with ExitStack() as stack:
        for row, kind, fields in _judgments(_scored_calls(reader)):
            path = folder / _file_of(row, kind)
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


def _file_of(row: _Row, kind: str) -> Path:
    folders = [row["arm"]] + [row["criterion"]] * (row["criterion"] != OVERALL)
    return Path(*map(folder_name, folders), f"{quote(row['judge'], safe='')}_{kind}.jsonl")


def _scored_calls(reader: Reader) -> Iterator[_Row]:
    scored, row = reader.named("export_judgments"), pl.col("attempt_row")
    attempted = scored.filter(row.is_not_null())
    for _, calls in attempted.group_by(row // _ATTEMPTS_A_PIECE, maintain_order=True):
        first, last = calls["attempt_row"].gather([0, -1])
        bodies = reader.named("export_bodies", first=first, last=last)
        yield from calls.join(bodies, "attempt_row", maintain_order="left").iter_rows(named=True)
    imported = scored.filter(row.is_null()).with_columns(user_prompt=None, judgment=None)
    yield from imported.iter_rows(named=True)


def _judgments(rows: Iterable[_Row]) -> Iterator[tuple[_Row, str, _Row]]:
    """A call, its kind and its fields. A game's call waits for its other order, sent close by."""
    waiting: dict[tuple[object, ...], _Row] = {}
    for row in rows:
        key = tuple(row[key] for key in _GAME)
        if row["opponent"] is None:
            fields = {key: row[key] for key in ("model", "user_prompt", "judgment", "score")}
            yield row, "single", fields
        elif key in waiting:
            fields = {"model_1": row["model"], "model_2": row["opponent"]}
            for call in (waiting.pop(key), row):
                game, score = "g1" if call["side"] == "A" else "g2", call["score"]
                winner = "tie" if score == 0.5 else "model_1" if score > 0.5 else "model_2"
                fields[f"{game}_winner"] = winner
                fields |= {f"{game}_{text}": call[text] for text in ("user_prompt", "judgment")}
            yield row, "pair", fields
        elif row["side"]:
            waiting[key] = row
