"""Reads a reply that is one JSON object. Its keys say which value is the verdict."""

import re
from typing import Any, cast

import orjson

from .labels import Scope, is_named, scope_of
from .own_words import is_reported
from .values import AMBIGUOUS, NO_VERDICT, OUT_OF_RANGE, Values, Verdict

Json = dict[str, Any]
_WORD_START = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_TOP_MARK = re.compile(r"(?i)max(?:imum)?_?(?:score|rating)|out_?of")
_ALSO_VERDICTS = ("result", "label", "better")


def json_object(text: str) -> Json | None:
    text = text.strip().removeprefix("```json").strip("`\n\r ")
    if not (text.startswith("{") and text.endswith("}")):
        return None
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def appended_object(text: str) -> Json | None:
    """The object in a code block that ends the reply, or that only a few words introduce."""
    before, _, rest = text.rpartition("```json")
    block, _, after = rest.partition("```")
    is_own = not (after.strip() and len(before) > 60) and not is_reported(before[-240:])
    return json_object(block) if before and is_own else None


def read_object(reply: Json, values: Values) -> Verdict | None:
    """None if no key is for a verdict. Then one of the object's texts may still hold it."""
    if verdict := _read_value(reply.get("verdict"), values):
        return verdict
    if any(not values.fits(str(top)) for key, top in reply.items() if _is_top_mark(key, top)):
        return OUT_OF_RANGE
    found: dict[Scope, set[Verdict]] = {scope: set() for scope in Scope}
    for key, value in reply.items():
        scope = scope_of_key(key)
        if isinstance(value, dict):  # As in {"clarity": {"score": 8}, "overall": {"score": 6}}.
            inner = cast(Json, value).items()
            flat = {name: v for name, v in inner if not isinstance(v, dict)}
            verdict = read_object(flat, values)
        else:
            verdict = _read_value(value, values)
        if verdict and (scope is not Scope.PART or is_named(key) or verdict != OUT_OF_RANGE):
            found[scope].add(verdict)
    if verdicts := found[Scope.FINAL] or found[Scope.WHOLE]:
        return verdicts.pop() if len(verdicts) == 1 else AMBIGUOUS
    if "verdict" in reply:
        return OUT_OF_RANGE if reply["verdict"] else NO_VERDICT
    parts = [key for key in reply if scope_of_key(key) is Scope.PART and is_named(key)]
    if len(found[Scope.PART]) == len(parts) == 1:
        return _read_value(reply[parts[0]], values)
    return AMBIGUOUS if len(found[Scope.PART]) > 1 else None


def scope_of_key(key: str) -> Scope:
    words = _WORD_START.sub(" ", key[:100])
    return Scope.WHOLE if words.lower() in _ALSO_VERDICTS else scope_of(words)


def _is_top_mark(key: str, value: object) -> bool:
    return type(value) in (int, float) and bool(_TOP_MARK.fullmatch(key))


def _read_value(value: object, values: Values) -> Verdict | None:
    if isinstance(value, float):
        value = f"{value:.9f}".rstrip("0").rstrip(".")  # Never with an exponent.
    if not isinstance(value, str | int):
        return None
    return values.read(str(value)) or values.read(str(value).strip("[] \n."))
