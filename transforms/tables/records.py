"""Tables written as JSON: one object for each row."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import opened, read_bytes
from ..jsonl import as_list, as_object, parse_json, read_jsonl

# Either extension is used for either form: pandas and `datasets` call lines .json too.
_ARRAY = re.compile(rb"[^\[{]*\[")
_LINES = re.compile(rb"[^\[{]*\{[^\n]*\}[ \t\r]*\n\s*\{")


def read_objects(path: Path) -> tuple[str, Iterator[tuple[int, dict[str, Any]]]]:
    """What a position counts, and each object that is not empty, with its position."""
    with opened(path) as file:
        lines = path.suffix.lower() != ".json" and not _ARRAY.match(file.read(64))
    data = b"" if lines else read_bytes(path)
    if lines or _LINES.match(data):
        unit, rows = "line", read_jsonl(path)
    else:
        items = _items(parse_json(data, path), path)
        unit = "item"
        rows = ((n, as_object(item, path, "item", n)) for n, item in enumerate(items, 1))
    return unit, (pair for pair in rows if pair[1])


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


def fault_of(value: object) -> str | None:
    """Why a value cannot be read as text, if it cannot."""
    if isinstance(value, float) and 2**63 <= abs(value) < math.inf:  # orjson has rounded it
        return "a number too long to keep its digits"
    if value is None or isinstance(value, str | int | float):
        return None
    return "a list or an object"
