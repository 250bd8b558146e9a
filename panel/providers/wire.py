"""What each wire protocol supplies: pure functions that build a request and read a reply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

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


@dataclass(frozen=True)
class Wire:
    path: Callable[[str], str]
    headers: Callable[[str | None, Mapping[str, Any]], dict[str, str]]
    # From the model and the user's params to the fields that every request of a judge carries.
    fields: Callable[[str, Mapping[str, Any]], Json]
    body: Callable[[Json, Prompt], Json]
    output_cap: Callable[[Json], int | None]
    read: Callable[[Json], Reply]


# Any field of a reply may be absent, null or of another type. These read such a field as empty.


def table(value: object) -> Json:
    return cast(Json, value) if isinstance(value, dict) else {}


def tables(value: object) -> list[Json]:
    return [table(item) for item in cast(list[object], value)] if isinstance(value, list) else []


def first(value: object) -> Json:
    return table(cast(object, value[0])) if isinstance(value, list) and value else {}


def text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def count(value: object, *more: object) -> int | None:
    """`value` plus those of `more` that are counts, or None if `value` is not a count."""
    if type(value) is not int or not 0 <= value < 2**40:
        return None
    return value + sum([count(other) or 0 for other in more]) if more else value
