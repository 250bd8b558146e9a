"""OpenAI's batches: upload a file of lines, then name it."""

import io
from collections.abc import Sequence

import aiohttp
import orjson

from ..wire import count, first, table, tables, text
from .api import BatchApi, Ended, Intent, Line, Result, required

_ENDED = ("completed", "failed", "expired", "cancelled")


class Api(BatchApi):
    max_lines = 50_000
    endpoint = "/v1/chat/completions"

    async def submit(self, name: str, lines: Sequence[Line]) -> str:
        file = io.BytesIO()
        for call_id, body in lines:
            line = {"custom_id": call_id, "method": "POST", "url": self.endpoint}
            file.write(orjson.dumps(line | {"body": orjson.Fragment(body)}) + b"\n")
        file.seek(0)
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", file, filename=f"{name}.jsonl", content_type="application/jsonl")
        request = {
            "input_file_id": required(await self._json(self._url("files"), form), "id"),
            "endpoint": self.endpoint,
            "completion_window": "24h",
            "metadata": {"blindpanel": name},
        }
        return required(await self._json(self._url("batches"), orjson.dumps(request)), "id")

    async def find(self, intent: Intent, known: set[str]) -> str | None:
        after: dict[str, str] = {}
        while True:
            page = await self._json(self._url("batches", limit=100, **after))
            batches = tables(page.get("data"))
            for batch in batches:
                if table(batch.get("metadata")).get("blindpanel") == intent.name:
                    return required(batch, "id")
            if not (batches and page.get("has_more")):
                return None
            after = {"after": required(batches[-1], "id")}

    async def poll(self, remote_id: str) -> Ended | None:
        batch = await self._json(self._url(f"batches/{remote_id}"))
        if required(batch, "status") not in _ENDED:
            return None
        results: dict[str, Result] = {}
        for file in filter(None, (batch.get("error_file_id"), batch.get("output_file_id"))):
            for line in await self._lines(self._url(f"files/{file}/content")):
                response, error = table(line.get("response")), table(line.get("error"))
                if status := count(response.get("status_code")):
                    results[required(line, "custom_id")] = Result.of(status, response.get("body"))
                elif error.get("code") not in ("batch_expired", "batch_cancelled"):
                    results[required(line, "custom_id")] = Result.of(200, {"error": error})
        if error := first(table(batch.get("errors")).get("data")):
            queue_full = text(error.get("code")) == "token_limit_exceeded"
            if batch["status"] == "failed":
                return Ended(results, Result.of(429 if queue_full else 400, {"error": error}))
        return Ended(results, ran_all=batch["status"] == "completed")


class ResponsesApi(Api):
    endpoint = "/v1/responses"
