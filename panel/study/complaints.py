"""Turns pydantic's errors into sentences that name a study file's line."""

import re
from collections.abc import Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from .python_wording import in_python

_MOST = 10
_HEADER = re.compile(r"\s*(\[\[?)([\w. -]+)\]")
_WORDING = {
    "missing": "is missing. Add it.",
    "model_type": "must be a table of keys. See the study file's manual page for its form.",
}


def complaints(error: ValidationError, source: str, text: str) -> str:
    """`text` is the file's, or empty. No value is repeated, since it could be a key."""
    lines = [_complaint(details, source, text) for details in error.errors()[:_MOST]]
    return "\n".join(lines)


def python_complaints(error: ValidationError) -> str:
    """The same for `Study.build`, whose places are spelt as in judges[0]["model"]."""
    lines: list[str] = []
    for details in error.errors()[:_MOST]:
        first, *rest = _place(details) or ["its arguments"]
        name = str(first) + "".join(f"[{p}]" if isinstance(p, int) else f'["{p}"]' for p in rest)
        if details["type"] in ("model_type", "dict_type"):
            said = f"{name} must be a dict. help(Study.build) gives its form."
        else:
            said = _said(details, name)
        lines.append(f"Study.build: {in_python(said)}")
    return "\n".join(lines)


def _complaint(details: ErrorDetails, source: str, text: str) -> str:
    place = _place(details)
    name = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    if place == ["judges"] and details["type"] not in ("key", *_WORDING):
        said = "judges: give each judge as a [[judges]] table, in double brackets, with a model."
    elif place == ["criteria"] and details["type"] == "list_type":
        said = "criteria: give each as a [[criteria]] table, in double brackets, with a name."
    else:
        said = _said(details, name)
    line = _line_of(place, text)
    return f"{source}, line {line}: {said}" if line else f"{source}: {said}"


def _place(details: ErrorDetails) -> list[str | int]:
    unknown = [details.get("ctx", {})["key"]] if details["type"] == "key" else []
    return [*details["loc"], *unknown]


def _said(details: ErrorDetails, name: str) -> str:
    kind, message = details["type"], details["msg"].removeprefix("Value error, ")
    if kind == "key" or kind in _WORDING:
        return f"{name} {_WORDING.get(kind, message)}"
    message = re.sub(r"^(Input|List|String|Value) should", "this should", message)
    return f"{name}{': ' if name else ''}{message}{'' if message[-1] in '.?' else '.'}"


def _line_of(place: Sequence[str | int], text: str) -> int | None:
    """The line that spells most of `place`. tomllib keeps no positions."""
    wanted = [str(part).lower() for part in place]
    table: list[str] = []
    seen: dict[str, int] = {}
    best, found = 0, None
    for number, line in enumerate(text.lower().split("\n"), 1):
        if header := _HEADER.match(line):
            table = [part.strip() for part in header[2].split(".")]
            if header[1] == "[[":
                seen[table[0]] = seen.get(table[0], -1) + 1
            if table[0] in seen:
                table.insert(1, str(seen[table[0]]))
            here = table
        else:
            here = [*table, line.partition("=")[0].strip(" \t\"'")]
        if best < len(here) and here == wanted[: len(here)]:
            best, found = len(here), number
    return found
