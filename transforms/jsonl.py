"""JSON and JSON Lines, with errors that name the line."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import orjson

from .errors import InputError
from .files import decode, opened
from .text import well_formed

MAX_LINE_BYTES = 64 * 2**20


def parse_json(data: bytes, source: Path | str, first_line: int = 1) -> Any:
    """One JSON value, which starts on `first_line` of `source`."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # Python programs write NaN and half surrogate pairs, and orjson refuses both.
        text = decode(data, source, first_line).rstrip()
    try:
        return json.loads(well_formed(json.dumps(json.loads(text), ensure_ascii=False)))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {first_line + error.lineno - 1}: not valid JSON "
            f"({error.msg}: column {error.colno}). Mend the line, or write the file again."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{source}, line {first_line}: the JSON is nested over 1,000 deep, or holds a number "
            "of thousands of digits. Remove that value."
        ) from None


def read_jsonl(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and its object. Blank lines are skipped."""
    with opened(path) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            if len(line) > MAX_LINE_BYTES:
                raise InputError(
                    f"{path}, line {number}: the line is over the limit of "
                    f"{MAX_LINE_BYTES // 2**20} MB. Put one JSON object on each line."
                )
            if line[:1] == b"{" or line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, as_object(parse_json(line, path, number), path, "line", number)


def as_object(value: Any, path: Path, unit: str, position: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(
            f'{path}, {unit} {position}: expected a JSON object, as in {{"name": "value"}}.'
        )
    return value  # pyright: ignore[reportUnknownVariableType]


def as_list(value: Any) -> list[Any]:
    """The value if it is a list, and else an empty one."""
    return cast("list[Any]", value) if isinstance(value, list) else []


def lookup(value: Any, *keys: str | int) -> Any:
    """What lies at the end of a path of keys and indexes, or None."""
    try:
        for key in keys:
            if isinstance(value, str):
                return None
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def scalar_text(value: object) -> str | None:
    """A string, number or boolean as text, and anything else as None. 81.0 is "81"."""
    if type(value) is str or type(value) is int:
        return str(value)
    if type(value) is float and value == value:  # NaN is how pandas writes an absent value
        return str(value).removesuffix(".0")
    return str(value).lower() if type(value) is bool else None


def required_text(value: object, name: str, place: str) -> str:
    text = scalar_text(value)
    if text is None:
        raise InputError(f"{place}: {name!r} is absent or is not text. Add it, or remove the row.")
    return text
