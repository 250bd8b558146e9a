"""The commands that read a log: status and sql."""

import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
from typer import Argument, Option

from ...transforms.text import printable, printable_json
from ..summaries import blocks_of
from .streams import output_was_lost
from .target import Target, existing_log, study_file
from .terminal import print_blocks, say_json, suggest, table, warn

if TYPE_CHECKING:
    import polars as pl

_TABLE_ROWS, _CELL_CHARACTERS = 1000, 2000


def status(
    target: Target, json: Annotated[bool, Option("--json", help="Print JSON.")] = False
) -> None:
    """Show where each judge stands, with no scores. It works during a run."""
    from .. import api

    existing_log(target)
    found = api.status(target)
    if json:
        say_json(found.to_dict())
        return
    print_blocks(blocks_of(found))
    if found.running:
        suggest("view", target, why="to watch it")
    elif found.complete:
        suggest("report", target)
    else:
        suggest("run", study_file(target))


def sql(
    target: Target,
    query: Annotated[str, Argument(help="One SELECT, over views such as calls and scores.")],
    format: Annotated[Literal["table", "csv", "json"], Option(help="How to print.")] = "table",
) -> None:
    """Query the log. It works during a run, and can change nothing."""
    from ...store.reader import Reader

    with Reader(existing_log(target)) as reader:
        frames = takewhile(lambda _: not output_was_lost(), reader.frames(query))
        {"table": _as_table, "csv": _as_csv, "json": _as_json}[format](frames)
    output_was_lost()
    suggest("export", target, why="to save whole tables", aside=True)


def _as_table(frames: "Iterator[pl.DataFrame]") -> None:
    def cell(value: object) -> str:
        text = "NULL" if value is None else f"{value:.10g}" if type(value) is float else str(value)
        return text if len(text) <= _CELL_CHARACTERS else f"{text[:_CELL_CHARACTERS]}…"

    schema, rows = next(frames).schema, list[list[str]]()
    for frame in frames:
        rows += [[*map(cell, row)] for row in frame.head(_TABLE_ROWS + 1).rows()]
        if len(rows) > _TABLE_ROWS:
            break
    numbers = [place for place, kind in enumerate(schema.dtypes()) if kind.is_numeric()]
    table(schema.names(), rows[:_TABLE_ROWS], numbers)
    if len(rows) > _TABLE_ROWS:
        warn(f"These are the first {_TABLE_ROWS:,} rows. --format csv and json print them all.")


def _as_csv(frames: "Iterator[pl.DataFrame]") -> None:
    from ...transforms.spreadsheet import csv_text

    for place, frame in enumerate(frames):
        text = csv_text(frame, header=not place)
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)


def _as_json(frames: "Iterator[pl.DataFrame]") -> None:
    from decimal import Decimal

    def plain(value: object) -> object:
        return float(value) if isinstance(value, Decimal) else str(value)

    opening = "["
    for frame in frames:
        for row in frame.iter_rows(named=True):
            text = orjson.dumps(row, plain, orjson.OPT_NAIVE_UTC | orjson.OPT_NON_STR_KEYS).decode()
            sys.stdout.write(f"{opening}\n{printable_json(text)}")
            opening = ","
    print("[]" if opening == "[" else "\n]")
