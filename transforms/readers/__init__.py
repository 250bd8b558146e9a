"""From the user's files to responses.

A format is a module with `recognises` and `read`. To add one, list it in `_FORMATS`.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ..editions import NEWEST
from ..errors import InputError
from ..responses import Benchmark
from ..tables import Rows
from . import fastchat, inspect_log, lm_eval, table
from .forms import Columns, describe, find_form
from .reading import Reading, Request, to_benchmark
from .table import NoModelColumnError
from .unusable import kind_error, naming_the_kind

__all__ = [
    "Columns",
    "NoModelColumnError",
    "is_table",
    "read_benchmark",
    "read_columns",
    "read_frame",
]

# Files that lie beside answers and hold none: hidden ones, Excel's locks, notes, rubrics, and the
# summaries of lm-evaluation-harness and Inspect.
_BYSTANDER = re.compile(
    r"[.~].*|.*\.txt|judge_prompts\.jsonl|(results_\d{4}-.*|logs|listing|eval-set|.*\.lock)\.json"
)


class _Format(Protocol):
    def recognises(self, path: Path, /) -> bool: ...
    def read(self, path: Path, request: Request, reading: Reading, /) -> None: ...


_FORMATS: tuple[_Format, ...] = (fastchat, inspect_log, lm_eval, table)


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
    """The responses in a file or folder.

    `columns` maps our column names to a table's, and `wanted` names the further columns to keep.
    """
    request, reading = Request(models, columns or {}, edition, reasoning, wanted), Reading()
    fastchat.refuse_part(path)
    if format_ := _format_of(path):
        with naming_the_kind(path):
            format_.read(path, request, reading)
    elif path.is_dir():
        # lm-evaluation-harness gives each model a subfolder.
        for file in sorted([*path.iterdir(), *path.glob("[!.]*/samples_*.jsonl")]):
            if file.is_file() and not _BYSTANDER.fullmatch(file.name) and (f := _format_of(file)):
                with naming_the_kind(file):
                    f.read(file, replace(request, several_files=True), reading)
    else:
        raise kind_error(path) or InputError(
            f"{path}: not a known kind of file. Give CSV, TSV, JSON, JSON Lines, Parquet, Excel "
            "or an Inspect log, with its usual extension."
        )
    return to_benchmark(reading, path, request, questions)


def read_frame(
    frame: Rows,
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
    request, reading = Request(models, columns or {}, edition, reasoning, wanted), Reading()
    table.add(table.load_frame(frame, name, request), name, request, reading)
    return to_benchmark(reading, name, request, questions)


def read_columns(path: Path, columns: Mapping[str, str] | None = None) -> Columns | None:
    """A table's columns, or None for a folder or another tool's log."""
    if not is_table(path):
        return None
    with naming_the_kind(path):
        cells = table.load(path, Request(None, columns or {}, NEWEST, "keep", ()), whole=True)
    found = describe(cells, find_form(cells, NEWEST))
    if found.missing and (error := kind_error(path)):
        raise error
    return found


def is_table(path: Path) -> bool:
    return _format_of(path) is table


def _format_of(path: Path) -> _Format | None:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    return next((format_ for format_ in _FORMATS if format_.recognises(path)), None)
