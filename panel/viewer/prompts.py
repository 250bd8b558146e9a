"""Finds the prompt in a stored request."""

from typing import Any, cast

import orjson

_HOLD_TEXT = ("system", "instructions", "input", "content", "text", "user")


def prompt_in(request: str | None) -> list[str]:
    """Its texts, in whichever shape its provider takes. An imported one is the prompt itself."""
    try:
        return _texts(orjson.loads(request or "null"), "text")
    except orjson.JSONDecodeError:
        return [request or ""]


def _texts(value: Any, key: str) -> list[str]:
    if isinstance(value, list):
        return [text for part in cast("list[Any]", value) for text in _texts(part, key)]
    if isinstance(value, dict):
        parts = list(cast("dict[str, Any]", value).items())
        # The instructions come first, wherever the JSON has them.
        parts.sort(key=lambda part: not part[0].startswith(("system", "instructions")))
        return [text for name, part in parts for text in _texts(part, name)]
    return [value] if isinstance(value, str) and key in _HOLD_TEXT else []
