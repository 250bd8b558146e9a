"""What a batch API must do. Results are always matched by our own ids, never by position."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import aiohttp
import orjson
from yarl import URL

from ....store.outcomes import Outcome
from ..http import Http, TransportError
from ..limits import read_wait
from ..replies import parse, read_error
from ..wire import Json

# A batch is held in memory as it is sent and collected, so it stays under what providers allow.
MAX_BYTES = 64 * 10**6
_MAX_RESULT_BYTES = 2**30


class Line(NamedTuple):
    call_id: str
    body: bytes


class Result(NamedTuple):
    """One line's reply, as a live call would have had it."""

    status: int
    body: str

    @staticmethod
    def of(status: int, payload: object) -> "Result":
        return Result(status, orjson.dumps(payload).decode())


@dataclass(frozen=True)
class Ended:
    """A line with no result gets `rest`, or else has expired. With `ran_all`, it has been lost."""

    results: Mapping[str, Result] = field(default_factory=dict[str, Result])
    rest: Result | None = None
    ran_all: bool = False


class Intent(NamedTuple):
    """What is known of a batch whose creation was never confirmed."""

    name: str
    time: float
    call_ids: frozenset[str]


class BatchApi(ABC):
    """Its methods raise TransportError, with the outcome that a live call would have had."""

    max_lines: ClassVar[int]
    max_bytes: ClassVar[int] = MAX_BYTES

    def __init__(self, http: Http, model: str) -> None:
        self._http, self._model = http, model

    @abstractmethod
    async def submit(self, name: str, lines: Sequence[Line]) -> str:
        """Create a batch, and give the provider's id for it."""

    @abstractmethod
    async def find(self, intent: Intent, known: set[str]) -> str | None:
        """The id of the batch made for `intent`, if one was. It is not among `known`."""

    @abstractmethod
    async def poll(self, remote_id: str) -> Ended | None:
        """The results, once the batch has ended."""

    def _url(self, path: str, **query: str | int) -> URL:
        return self._http.endpoint.url(path).update_query(query)

    async def _text(self, url: URL, body: bytes | aiohttp.FormData | None = None) -> str:
        method = "GET" if body is None else "POST"
        status, headers, text = await self._http.request(method, url, body, _MAX_RESULT_BYTES)
        if status >= 300:
            payload = parse(text)
            reply = read_error(status, payload.get("error", payload), text)
            raise TransportError(
                reply.outcome or Outcome.SERVER_ERROR,
                reply.error or "",
                sent=status >= 500 or status == 408,
                status=status,
                wait=read_wait(headers, text),
                is_page=not payload,
            )
        return text

    async def _json(self, url: URL, body: bytes | aiohttp.FormData | None = None) -> Json:
        text = await self._text(url, body)
        payload = parse(text)
        if not payload and text.strip() != "{}":
            raise TransportError(Outcome.BAD_REPLY, "the batch API's reply is not JSON")
        return payload

    async def _lines(self, url: URL) -> list[Json]:
        rows = [parse(line) for line in (await self._text(url)).split("\n") if line.strip()]
        if not all(rows):
            raise TransportError(Outcome.BAD_REPLY, "a line of the batch's results is not JSON")
        return rows


def required(payload: Json, key: str) -> str:
    if isinstance(value := payload.get(key), str) and value:
        return value
    raise TransportError(Outcome.BAD_REPLY, f"the batch API's reply has no {key}")
