"""Lists in cells that can hold only text, as in a CSV."""

import ast
import re
import warnings
from typing import Any, cast

from ..errors import InputError
from ..jsonl import parse_json
from ..text import well_formed

_PYTHON_STRING = re.compile(r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\"""", re.DOTALL)
_LITERAL = re.compile(rf"{_PYTHON_STRING.pattern}|[\w.+-]+|[\[\]{{}}:,]|(\S)", re.DOTALL)


def list_in(cell: object) -> list[Any] | None:
    """The list that a cell is, or spells as JSON or as Python or numpy print it; else None."""
    if isinstance(cell, list):
        return cast("list[Any]", cell)
    if not isinstance(cell, str) or not (text := cell.strip()).startswith("[") or text[-1] != "]":
        return None
    try:
        return parse_json(text.encode(), "")
    except InputError:
        return _printed_list(text)


def _printed_list(text: str) -> list[Any] | None:
    # numpy prints no commas, and Python would read ['a' 'b'] as one text. So they are put back.
    tokens: list[str] = []
    for match in _LITERAL.finditer(text):
        if match[1]:
            return None
        if tokens and tokens[-1][-1] in "'\"}" and match[0][0] in "'\"{":
            tokens.append(",")
        # A spreadsheet may have turned an escaped line break into a real one.
        tokens.append(match[0].replace("\n", "\\n"))
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(" ".join(tokens))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return _well_formed(value) if type(value) is list else None


def _well_formed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_well_formed, cast("list[Any]", value)))
    if isinstance(value, dict):
        return {key: _well_formed(item) for key, item in cast("dict[Any, Any]", value).items()}
    return well_formed(value) if isinstance(value, str) else value
