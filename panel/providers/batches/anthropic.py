"""Anthropic's message batches."""

from collections.abc import Sequence
from datetime import datetime

import anyio
import orjson

from ..wire import count, table, tables, total
from .api import BatchApi, Ended, Intent, Line, Result, required

_PATH = "v1/messages/batches"
_CLOCK_SKEW_SECONDS = 600
_POLL_SECONDS = 2, 60


class Api(BatchApi):
    max_lines = 100_000

    async def submit(self, name: str, lines: Sequence[Line]) -> str:
        requests = [{"custom_id": id, "params": orjson.Fragment(body)} for id, body in lines]
        body = orjson.dumps({"requests": requests})
        return required(await self._json(self._url(_PATH), body), "id")

    async def find(self, intent: Intent, known: set[str]) -> str | None:
        """These batches carry no name. So one of the right age and size is known by its results."""
        for remote_id in await self._candidates(intent):
            if remote_id in known:
                continue
            wait, longest = _POLL_SECONDS
            while (ended := await self._results(remote_id)) is None:
                await anyio.sleep(wait)
                wait = min(longest, wait * 1.5)
            if ended.keys() == intent.call_ids:
                return remote_id
        return None

    async def poll(self, remote_id: str) -> Ended | None:
        if (results := await self._results(remote_id)) is None:
            return None
        return Ended({call_id: result for call_id, result in results.items() if result})

    async def _candidates(self, intent: Intent) -> list[str]:
        found: list[str] = []
        after: dict[str, str] = {}
        while True:
            page = await self._json(self._url(_PATH, limit=1000, **after))
            for batch in tables(page.get("data")):
                created = datetime.fromisoformat(required(batch, "created_at")).timestamp()
                size = total(0, *map(count, table(batch.get("request_counts")).values()))
                if created > intent.time - _CLOCK_SKEW_SECONDS and size == len(intent.call_ids):
                    found.append(required(batch, "id"))
            if not page.get("has_more"):
                return found
            after = {"after_id": required(page, "last_id")}

    async def _results(self, remote_id: str) -> dict[str, Result | None] | None:
        batch = await self._json(self._url(f"{_PATH}/{remote_id}"))
        if required(batch, "processing_status") != "ended":
            return None
        results: dict[str, Result | None] = {}
        # Not `results_url`: the key goes to no address that a reply names.
        for line in await self._lines(self._url(f"{_PATH}/{remote_id}/results")):
            result = table(line.get("result"))
            body = result.get("message") or result.get("error")
            results[required(line, "custom_id")] = Result.of(200, body) if body else None
        return results
