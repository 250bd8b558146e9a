"""What each wire protocol supplies: pure functions that build a request and read a reply."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt

Json = dict[str, Any]


class Reply(NamedTuple):
    """What came of an attempt. Without an `outcome`, the verdict in `text` decides."""

    outcome: Outcome | None
    text: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    error: str | None = None
    # The JSON path at which the body holds exactly `text`. The log then need not store it twice.
    text_path: str | None = None
    # The parts of `input_tokens` that have prices of their own. The last is a part of the second.
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cache_write_1h_tokens: int | None = None
    # The error's words are not known, so its outcome rests on the HTTP status alone.
    by_status: bool = False


@dataclass(frozen=True)
class Wire:
    path: Callable[[str], str]
    headers: Callable[[str | None, Mapping[str, Any]], dict[str, str]]
    # From the model and the user's params to the fields that every request of a judge carries.
    fields: Callable[[str, Mapping[str, Any]], Json]
    body: Callable[[Json, Prompt], Json]
    output_cap: Callable[[Json], int | None]
    read: Callable[[Json], Reply]
    # From a JSON schema to the further fields that hold a reply to it.
    schema_fields: Callable[[Json], Json]
    # The fields that carry the prompt, beyond those that no protocol lets params set.
    prompt_fields: tuple[str, ...] = ()


def bearer(key: str | None, _params: Mapping[str, Any]) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def merged(fields: Json, more: Json) -> Json:
    """Both, with the tables that they share merged in turn. Elsewhere `more` wins."""
    return fields | {
        key: merged(table(fields.get(key)), table(value)) if isinstance(value, dict) else value
        for key, value in more.items()
    }


# Any field of a reply may be absent, null or of another type. These read such a field as empty.
# They run a dozen times a call, which is why they compare types and make no call to `cast`.


def table(value: Any) -> Json:
    return value if value.__class__ is dict else {}


def tables(value: Any) -> list[Json]:
    return [table(item) for item in value] if value.__class__ is list else []


def first(value: Any) -> Json:
    return table(value[0]) if value.__class__ is list and value else {}


def text(value: Any) -> str | None:
    return value if value.__class__ is str and value else None


def count(value: Any) -> int | None:
    return value if value.__class__ is int and 0 <= value < 2**40 else None


def total(value: int | None, *more: int | None) -> int | None:
    """The sum of the counts, which is unknown only if the first is."""
    return value if value is None else sum(filter(None, more), value)


def joined(texts: dict[int, str], path: str) -> tuple[str, str | None]:
    """The texts of a list's parts, by their places, as one; and its path, if it is one part's."""
    if len(texts) == 1:
        place, only = texts.popitem()
        return only, path % place
    return "".join(texts.values()), None
