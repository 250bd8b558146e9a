"""Tables written as JSON: one object for each row."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import InputError
from ..files import opened, read_bytes
from ..jsonl import as_list, as_object, parse_json, read_jsonl, scalar_text
from .layout import Layout
from .table import POSITION, Table

_BATCH_ROWS = 200  # more live rows than this keep the garbage collector busy
# Either extension is used for either form: pandas and `datasets` call lines .json too.
_ARRAY = re.compile(rb"[^\[{]*\[")
_LINES = re.compile(rb"[^\[{]*\{[^\n]*\}[ \t\r]*\n\s*\{")


def read_json_lines(path: Path, layout: Layout) -> Table:
    with opened(path) as file:
        if _ARRAY.match(file.read(64)):
            return read_json(path, layout)
    return _table(path, "line", read_jsonl(path), layout)


def read_json(path: Path, layout: Layout) -> Table:
    data = read_bytes(path)
    if _LINES.match(data):
        return _table(path, "line", read_jsonl(path), layout)
    items = _items(parse_json(data, path), path)
    rows = ((n, as_object(item, path, "item", n)) for n, item in enumerate(items, 1))
    return _table(path, "item", rows, layout)


def _items(document: Any, path: Path) -> list[Any]:
    """The document's array, which may be wrapped, as in {"data": [...]}."""
    values = document.values() if hasattr(document, "values") else [document]
    arrays = [items for items in map(as_list, values) if items and hasattr(items[0], "values")]
    if len(arrays) != 1:
        raise InputError(
            f"{path}: expected one array, with an object for each row. From pandas, write it "
            'with to_json(orient="records").'
        )
    return arrays[0]


def _table(
    path: Path, unit: str, rows: Iterator[tuple[int, dict[str, Any]]], layout: Layout
) -> Table:
    """Any row may bring a new key, so each key that could be ours is kept until the last row."""
    names: dict[str, str | None] = {}  # each key, and its column if it is kept
    faults: dict[str, str] = {}
    frames = [pl.DataFrame(schema={POSITION: pl.Int64})]
    rows = (pair for pair in rows if pair[1])
    while batch := list(islice(rows, _BATCH_ROWS)):
        positions, objects = zip(*batch, strict=True)
        columns = [pl.Series(POSITION, positions, pl.Int64)]
        for key in dict.fromkeys(chain.from_iterable(objects)):
            if key not in names:
                names[key] = str(len(names)) if layout.candidates([key]) else None
            if names[key] is None:
                continue
            values = [row.get(key) for row in objects]
            if not {list, dict, float}.isdisjoint(map(type, values)):
                for position, value in zip(positions, values, strict=True):
                    if fault := _fault(value):
                        faults.setdefault(key, f"{unit} {position}: {key!r} holds {fault}")
            columns.append(pl.Series(names[key], list(map(scalar_text, values)), pl.String))
        frames.append(pl.DataFrame(columns))
    header = list(names)
    keys = {name: header[position] for name, position in layout.positions(header).items()}
    for name, key in keys.items():
        if key in faults:
            raise InputError(
                f"{path}, {faults[key]}. Write it as a string, or choose another key with "
                f"{layout.remedy.format(name=name)}."
            )
    frame = pl.concat(frames, how="diagonal").rechunk()
    frame = frame.select(POSITION, **{name: names[key] for name, key in keys.items()})
    return Table(str(path), unit, header, layout, frame)


def _fault(value: object) -> str | None:
    if isinstance(value, float) and 2**63 <= abs(value) < math.inf:  # orjson has rounded it
        return "a number too long to keep its digits"
    return "a list or an object" if isinstance(value, list | dict) else None
