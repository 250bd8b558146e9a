"""What the protocols have in common."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from .behaviour import Fault, Json, Protocol, Raw

# A route's method, the pattern of its path, and a handler of the request and the pattern's groups.
Route = tuple[str, str, Callable[..., Awaitable[Raw]]]

JSON_TYPE = {"content-type": "application/json"}
# Vertex's paths, as far as a model's publisher. With an API key they name no project.
VERTEX = "/v1(?:beta1)?(?:/projects/[^/]+/locations/[^/]+)?/publishers"


class Rejected(Exception):
    """A request that the provider would turn down as malformed, or as naming nothing."""

    def __init__(self, message: str, status: Literal[400, 404] = 400) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class Completion:
    number: int  # unique to the server, for ids
    model: str
    text: str
    reasoning: str
    finish: Literal["stop", "length", "refusal"]
    input_tokens: int
    output_tokens: int  # with the reasoning
    reasoning_tokens: int


@dataclass(frozen=True, slots=True)
class Wire:
    """One protocol, from the server's side."""

    protocol: Protocol
    # A request's body and headers give its system text, user text and output cap.
    read: Callable[[Json, Mapping[str, str]], tuple[str, str, int | None]]
    success: Callable[[Completion], Json]
    # A fault, the model, and the seconds to wait (zero if untold) give the status and the body.
    failure: Callable[[Fault, str, float], tuple[int, Json]]
    rejection: Callable[[Rejected], Json]
    # The JSON schema that a request's body asks its reply to keep to.
    schema: Callable[[Json], Json | None]
    # An error's status gives the headers that go with it.
    error_headers: Callable[[int], Mapping[str, str]] = lambda _: {}


def json_reply(body: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Raw:
    return Raw(status, orjson.dumps(body), {**JSON_TYPE, **headers} if headers else JSON_TYPE)


def lines_reply(lines: Iterable[Json]) -> Raw:
    body = b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines)
    return Raw(200, body, {"content-type": "application/octet-stream"})


def dig(body: Json, *keys: str) -> Any:
    """The value under these keys, one inside the other, or None."""
    value: Any = body
    for key in keys:
        if (value := value.get(key)) is None:
            break
    return value


def text_of(content: Any) -> str:
    """Every protocol's text is a string or a list of parts."""
    return content if isinstance(content, str) else "".join([part["text"] for part in content])
