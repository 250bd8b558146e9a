"""OpenAI's chat completions, also at Azure's addresses, and its files and batches."""

import time
from collections.abc import Mapping

import orjson
from aiohttp import web

from .batches import Batch, Batches, Line
from .behaviour import Json, Raw
from .openai_errors import failure, rejection
from .responses import RESPONSES, Responses
from .service import Service
from .wire import Completion, Rejected, Route, Wire, dig, json_reply, lines_reply, text_of

_CHAT = "/v1/chat/completions"


def _read(body: Json, headers: Mapping[str, str]) -> tuple[str, str, int | None]:
    texts = {message["role"]: text_of(message["content"]) for message in body["messages"]}
    system = texts.get("system") or texts.get("developer", "")
    return system, texts["user"], body.get("max_completion_tokens", body.get("max_tokens"))


def _success(completion: Completion) -> Json:
    refused = completion.finish == "refusal"
    message = {
        "role": "assistant",
        "content": None if refused else completion.text,
        "refusal": completion.text if refused else None,
    }
    if completion.reasoning:  # as compatible servers send it; OpenAI's own only counts it
        message["reasoning_content"] = completion.reasoning
    finish = "stop" if refused else completion.finish
    return {
        "id": f"chatcmpl-{completion.number}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": completion.model,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": completion.input_tokens,
            "completion_tokens": completion.output_tokens,
            "total_tokens": completion.input_tokens + completion.output_tokens,
            "completion_tokens_details": {"reasoning_tokens": completion.reasoning_tokens},
        },
    }


def _schema(body: Json) -> Json | None:
    asked = dig(body, "response_format", "type") == "json_schema"
    return body["response_format"]["json_schema"]["schema"] if asked else None


class OpenAI:
    wire = Wire("openai", _read, _success, failure, rejection, _schema)

    def __init__(self, service: Service) -> None:
        self._service = service
        self._batches = Batches(service, self.wire, "batch_", most_lines=50_000)
        self._wires = {_CHAT: self.wire, RESPONSES: Responses.wire}
        self._files: dict[str, bytes] = {}
        self.routes: list[Route] = [
            ("POST", f"(?:/openai)?{_CHAT}", self._call),
            ("POST", "/openai/deployments/([^/]+)/chat/completions", self._call_deployment),
            ("POST", "/v1/files", self._upload),
            ("GET", r"/v1/files/file-(batch_\d+)-(output|error)/content", self._download),
            ("POST", "/v1/batches", self._create),
            ("GET", "/v1/batches", self._list),
            ("GET", "/v1/batches/([^/]+)", self._poll),
        ]

    async def _call(self, request: web.BaseRequest) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, body["model"], body)

    async def _call_deployment(self, request: web.BaseRequest, deployment: str) -> Raw:
        if "api-version" not in request.query:
            raise Rejected("Resource not found", 404)
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, deployment, body)

    async def _upload(self, request: web.BaseRequest) -> Raw:
        form = await request.post()
        file = form["file"]
        if form["purpose"] != "batch" or not isinstance(file, web.FileField):
            raise Rejected("Expected a named file, with the purpose 'batch'.")
        file_id = f"file-{next(self._service.numbers)}"
        with file.file:
            self._files[file_id] = file.file.read()
        return json_reply(
            {
                "id": file_id,
                "object": "file",
                "bytes": len(self._files[file_id]),
                "created_at": int(time.time()),
                "filename": file.filename,
                "purpose": "batch",
                "status": "processed",
            }
        )

    async def _create(self, request: web.BaseRequest) -> Raw:
        details = orjson.loads(await request.read())
        rows = [orjson.loads(row) for row in self._files[details["input_file_id"]].splitlines()]
        endpoint = details["endpoint"]
        if details["completion_window"] != "24h" or any(
            (row["method"], row["url"]) != ("POST", endpoint) for row in rows
        ):
            raise Rejected(f"A batch's lines must POST to {endpoint}, within 24h.")
        lines = [Line(row["custom_id"], row["body"]["model"], row["body"]) for row in rows]
        return await self._batches.create(request, lines, details, _describe, self._wires[endpoint])

    async def _poll(self, request: web.BaseRequest, batch_id: str) -> Raw:
        return json_reply(_describe(self._batches.get(batch_id)))

    async def _list(self, request: web.BaseRequest) -> Raw:
        query = request.query
        batches, more = self._batches.page(query.get("after"), int(query.get("limit", 20)))
        return json_reply(
            {
                "object": "list",
                "data": [_describe(batch) for batch in batches],
                "first_id": batches[0].id if batches else None,
                "last_id": batches[-1].id if batches else None,
                "has_more": more,
            }
        )

    async def _download(self, request: web.BaseRequest, batch_id: str, which: str) -> Raw:
        batch, good = self._batches.get(batch_id), which == "output"
        lines = [
            _line(result.key, {"status_code": result.status, "request_id": "", "body": result.body})
            for result in batch.finished
            if (result.status == 200) == good
        ]
        return lines_reply(lines if good else lines + [_line(r.key, None) for r in batch.expired])


def _line(key: str, response: Json | None) -> Json:
    expired = {"code": "batch_expired", "message": "The completion window expired first."}
    error = None if response else expired
    return {"id": f"batch_req_{key}", "custom_id": key, "response": response, "error": error}


def _describe(batch: Batch) -> Json:
    status = "in_progress" if not batch.ended else "expired" if batch.expired else "completed"
    failed = batch.failed + len(batch.expired)
    return {
        "metadata": None,
        **batch.details,
        "id": batch.id,
        "object": "batch",
        "status": status,
        "errors": None,
        "created_at": int(batch.created),
        "expires_at": int(batch.created) + 86_400,
        f"{status}_at": int(batch.ended or batch.created),
        "output_file_id": f"file-{batch.id}-output" if batch.succeeded else None,
        "error_file_id": f"file-{batch.id}-error" if failed else None,
        "request_counts": {
            "total": len(batch.results),
            "completed": batch.succeeded,
            "failed": failed,
        },
    }
