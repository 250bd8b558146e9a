"""Tables written as JSON: one object for each row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..jsonl import as_list, as_object, parse_json, read_bytes, read_jsonl, scalar_text
from .layout import Layout
from .table import Table, collect

# An object that fills the first line, then another: pandas and `datasets` call this .json too.
_LINES = re.compile(rb"[^\[{]*\{[^\n]*\}[ \t\r]*\n\s*\{")


def read_json_lines(path: Path, layout: Layout) -> Table:
    return _table(path, "line", lambda: read_jsonl(path), layout)


def read_json(path: Path, layout: Layout) -> Table:
    data = read_bytes(path)
    if _LINES.match(data):
        return read_json_lines(path, layout)
    items = _items(parse_json(data, path), path)
    rows = [(n, as_object(item, path, "item", n)) for n, item in enumerate(items, 1)]
    return _table(path, "item", lambda: rows, layout)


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
    path: Path, unit: str, rows: Callable[[], Iterable[tuple[int, dict[str, Any]]]], layout: Layout
) -> Table:
    # Any row may bring a new key, so the header costs a pass of its own.
    header = list(dict.fromkeys(chain.from_iterable(row for _, row in rows())))
    keys = {name: header[position] for name, position in layout.positions(header).items()}

    def cells() -> Iterator[Sequence[int | str | None]]:
        for position, row in rows():
            texts: list[int | str | None] = [position]
            for name, key in keys.items():
                value = row.get(key)
                text = scalar_text(value)
                if text is None and isinstance(value, list | dict):
                    raise InputError(
                        f"{path}, {unit} {position}: {key!r} holds a list or an object, not text. "
                        f"Convert it, or choose another key with {layout.remedy.format(name=name)}."
                    )
                texts.append(text)
            if row:
                yield texts

    return Table(str(path), unit, header, layout, collect(keys, cells()))
