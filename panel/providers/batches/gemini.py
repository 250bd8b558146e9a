"""Gemini's batches, sent inline."""

from collections.abc import Sequence

import orjson

from ..gemini import model_path
from ..wire import table, tables, text
from .api import BatchApi, Ended, Intent, Line, Result, required

_ENDED = ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED")


class Api(BatchApi):
    max_lines = 100_000
    max_bytes = 19 * 10**6  # An inline batch must be under 20 MB.

    async def submit(self, name: str, lines: Sequence[Line]) -> str:
        requests = [
            {"request": orjson.Fragment(body), "metadata": {"key": call_id}}
            for call_id, body in lines
        ]
        batch = {"displayName": name, "inputConfig": {"requests": {"requests": requests}}}
        url = self._url(f"{model_path(self._model)}:batchGenerateContent")
        return required(await self._json(url, orjson.dumps({"batch": batch})), "name")

    async def find(self, intent: Intent, known: set[str]) -> str | None:
        after: dict[str, str] = {}
        while True:
            page = await self._json(self._url("v1beta/batches", pageSize=100, **after))
            for batch in tables(page.get("operations")):
                if table(batch.get("metadata")).get("displayName") == intent.name:
                    return required(batch, "name")
            if not (token := text(page.get("nextPageToken"))):
                return None
            after = {"pageToken": token}

    async def poll(self, remote_id: str) -> Ended | None:
        batch = await self._json(self._url(f"v1beta/{remote_id}"))
        metadata = table(batch.get("metadata"))
        state = required(metadata, "state").rpartition("_")[2]
        if state not in _ENDED:
            return None
        output = table(metadata.get("output"))
        lines = tables(table(output.get("inlinedResponses")).get("inlinedResponses"))
        if file := text(output.get("responsesFile")):
            lines += await self._lines(self._url(f"v1beta/{file}:download", alt="media"))
        results = {
            required(table(line.get("metadata")) or line, "key"): Result.of(
                200, line.get("response") or {"error": line.get("error") or line.get("status")}
            )
            for line in lines
        }
        failure = Result.of(200, {"error": batch.get("error") or "the batch failed"})
        return Ended(results, failure if state == "FAILED" else None, state == "SUCCEEDED")
