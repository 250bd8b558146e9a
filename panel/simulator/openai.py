"""OpenAI's chat completions, files and batches."""

import time
from collections.abc import Mapping

import orjson
from aiohttp import web

from .batches import Batch, Batches, Line
from .behaviour import Fault, Json, Raw
from .service import Service
from .wire import Completion, Rejected, Route, Wire, json_reply, lines_reply, text_of

_CHAT = "/v1/chat/completions"
_INVALID = "invalid_request_error"
_ERRORS: dict[Fault, tuple[int, str, str | None, str]] = {  # status, type, code, message
    Fault.SERVER_ERROR: (500, "server_error", None, "The server had an error."),
    Fault.OVERLOAD: (503, "server_error", "server_is_overloaded", "The server is overloaded."),
    Fault.RATE_LIMIT: (429, "requests", "rate_limit_exceeded", "Rate limit reached for {}."),
    Fault.BAD_KEY: (401, _INVALID, "invalid_api_key", "Incorrect API key provided."),
    Fault.NO_CREDIT: (
        429,
        "insufficient_quota",
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    Fault.UNKNOWN_MODEL: (404, _INVALID, "model_not_found", "The model `{}` does not exist."),
    Fault.DAILY_QUOTA: (
        429,
        "requests",
        "rate_limit_exceeded",
        "Rate limit reached for {} on requests per day (RPD): Limit 200, Used 200, Requested 1.",
    ),
    Fault.TOO_LONG: (
        400,
        _INVALID,
        "context_length_exceeded",
        "This model's maximum context length is 8192 tokens.",
    ),
}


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


def _error(kind: str, code: str | None, message: str) -> Json:
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _failure(fault: Fault, model: str, wait: float) -> tuple[int, Json]:
    status, kind, code, message = _ERRORS.get(fault, _ERRORS[Fault.SERVER_ERROR])
    return status, _error(kind, code, message.format(model))


class OpenAI:
    wire = Wire("openai", _read, _success, _failure, lambda why: _error(_INVALID, None, str(why)))

    def __init__(self, service: Service) -> None:
        self._service = service
        self._batches = Batches(service, self.wire, "batch_", most_lines=50_000)
        self._files: dict[str, bytes] = {}
        self.routes: list[Route] = [
            ("POST", _CHAT, self._call),
            ("POST", "/v1/files", self._upload),
            ("GET", r"/v1/files/file-(batch_\d+)-(output|error)/content", self._download),
            ("POST", "/v1/batches", self._create),
            ("GET", "/v1/batches", self._list),
            ("GET", "/v1/batches/([^/]+)", self._poll),
        ]

    async def _call(self, request: web.BaseRequest) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, body["model"], body)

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
        if (details["endpoint"], details["completion_window"]) != (_CHAT, "24h") or any(
            (row["method"], row["url"]) != ("POST", _CHAT) for row in rows
        ):
            raise Rejected(f"A batch and its lines must POST to {_CHAT}, within 24h.")
        lines = [Line(row["custom_id"], row["body"]["model"], row["body"]) for row in rows]
        return await self._batches.create(request, lines, details, _describe)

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
