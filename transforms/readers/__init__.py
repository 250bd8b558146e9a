"""From the user's files to responses.

A format is a module with `recognises` and `read`. To add one, list it in `_formats`.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ..editions import NEWEST
from ..errors import InputError
from ..responses import Benchmark
from . import fastchat, inspect_log, lm_eval
from .reading import Reading, Request, to_benchmark

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Columns", "read_benchmark", "read_columns", "read_frame"]

# Files that lie beside answers and hold none: hidden ones, Excel's locks, notes, rubrics, and the
# summaries of lm-evaluation-harness and Inspect.
_BYSTANDER = re.compile(
    r"[.~].*|.*\.txt|judge_prompts\.jsonl|(results_\d{4}-.*|logs|listing|eval-set|.*\.lock)\.json"
)


class _Format(Protocol):
    def recognises(self, path: Path, /) -> bool: ...
    def read(self, path: Path, request: Request, reading: Reading, /) -> None: ...


@dataclass(frozen=True, slots=True)
class Columns:
    """A table's column names, and which of ours they were taken for."""

    names: tuple[str, ...]
    recognised: Mapping[str, str]
    """Our name to the file's. A name that two columns could have is left out."""
    missing: tuple[str, ...]
    """Our names that must be mapped before the table can be read."""


def read_benchmark(
    path: Path,
    *,
    models: Sequence[str] | None = None,
    questions: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    edition: int = NEWEST,
    reasoning: str = "keep",
    wanted: Collection[str] = (),
) -> Benchmark:
    """The responses in a file or folder. `columns` maps our column names to a table's."""
    request, reading = Request(models, columns or {}), Reading()
    fastchat.refuse_part(path)
    if format_ := _format_of(path):
        format_.read(path, request, reading)
    elif path.is_dir():
        # lm-evaluation-harness gives each model a subfolder.
        for file in sorted([*path.iterdir(), *path.glob("[!.]*/samples_*.jsonl")]):
            if file.is_file() and not _BYSTANDER.fullmatch(file.name) and (f := _format_of(file)):
                f.read(file, replace(request, several_files=True), reading)
    else:
        raise InputError(
            f"{path}: not a known kind of file. Give CSV, TSV, JSON, JSON Lines, Parquet, Excel "
            "or an Inspect log, with its usual extension."
        )
    return to_benchmark(reading, path, models, questions)


def read_frame(
    frame: "pl.DataFrame",
    *,
    name: str,
    models: Sequence[str] | None = None,
    questions: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    edition: int = NEWEST,
    reasoning: str = "keep",
    wanted: Collection[str] = (),
) -> Benchmark:
    """The responses in a frame. `name` stands for it in errors, and is the default model."""
    from . import table

    reading = Reading()
    table.read_frame(frame, name, Request(models, columns or {}), reading)
    return to_benchmark(reading, name, models, questions)


def read_columns(path: Path) -> Columns | None:
    """A table's columns, or None for a folder or another tool's log."""
    from . import table

    if _format_of(path) is not table:
        return None
    loaded = table.load(path, {})
    due = {*loaded.layout.required, *loaded.layout.candidates(loaded.header)}
    missing = [name for name in loaded.layout.aliases if name in due - loaded.recognised.keys()]
    return Columns(tuple(filter(None, loaded.header)), loaded.recognised, tuple(missing))


def _formats() -> Iterator[_Format]:
    yield fastchat
    yield inspect_log
    yield lm_eval
    from . import table  # last, so that the others start without polars

    yield table


def _format_of(path: Path) -> _Format | None:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    return next((format_ for format_ in _formats() if format_.recognises(path)), None)
