"""A judgment as JSON that keeps to the schema in a request."""

from typing import Any

import orjson

from .behaviour import Json
from .judging import Judgment
from .wire import Rejected


def check_schema(schema: Json) -> None:
    """Only what every provider takes will pass: OpenAI's strict rules, and Anthropic's."""
    properties = schema["properties"]
    if schema.get("additionalProperties") is not False or set(schema["required"]) != set(
        properties
    ):
        raise Rejected("A schema must require every property, and allow no others.")
    if any(field.keys() & {"minimum", "maximum"} for field in properties.values()):
        raise Rejected("A schema cannot use minimum or maximum.")


def fill(schema: Json, found: Judgment) -> str:
    """Free text gets the explanation, and any other property the verdict."""
    fields: dict[str, Json] = schema["properties"]
    return orjson.dumps({name: _value(field, found) for name, field in fields.items()}).decode()


def _value(field: Json, found: Judgment) -> Any:
    allowed, value = field.get("enum"), found.value
    if not allowed:
        return found.explanation if field["type"] == "string" else value
    if isinstance(value, str) or field["type"] == "string":
        return next((w for w in allowed if str(w).lower() == str(value).lower()), allowed[0])
    return min(allowed, key=lambda point: abs(point - value))
