"""Anthropic's messages, also at Vertex's address, and its message batches."""

import re
from collections.abc import Mapping
from functools import partial

import orjson
from aiohttp import web

from .batches import Batch, Batches, Line, Result
from .behaviour import Fault, Json, Raw
from .limits import instant
from .service import Service
from .wire import VERTEX, Completion, Rejected, Route, Wire, dig, json_reply, lines_reply, text_of

_BATCHES = "/v1/messages/batches"
_CUSTOM_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_NO_SAMPLING_SINCE = "2026-10-21"
_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}
_INVALID = "invalid_request_error"
_ERRORS: dict[Fault, tuple[int, str, str | None, str]] = {  # status, type, code, message
    Fault.SERVER_ERROR: (500, "api_error", None, "Internal server error"),
    Fault.OVERLOAD: (529, "overloaded_error", None, "Overloaded"),
    Fault.RATE_LIMIT: (429, "rate_limit_error", None, "This would exceed the rate limit for {}."),
    Fault.BAD_KEY: (401, "authentication_error", None, "invalid x-api-key"),
    Fault.NO_CREDIT: (400, _INVALID, None, "Your credit balance is too low to access the API."),
    Fault.UNKNOWN_MODEL: (404, "not_found_error", None, "model: {}"),
    # Anthropic has no daily quota. A spending cap is its 429 that waiting does not cure.
    Fault.DAILY_QUOTA: (
        429,
        "rate_limit_error",
        "enforced_spend_limit_reached",
        "Your organization has reached its spend limit.",
    ),
    Fault.TOO_LONG: (400, _INVALID, None, "prompt is too long: 201000 tokens > 200000 maximum"),
}


def _read(body: Json, headers: Mapping[str, str]) -> tuple[str, str, int | None]:
    version = body.get("anthropic_version") or headers["anthropic-version"]
    if version.removeprefix("vertex-") >= _NO_SAMPLING_SINCE:
        for name in ("temperature", "top_p", "top_k"):
            if name in body:
                raise Rejected(f"{name}: Extra inputs are not permitted")
    texts = {message["role"]: text_of(message["content"]) for message in body["messages"]}
    if "system" in texts:
        raise Rejected("messages: use the top-level `system` parameter for a system prompt")
    return text_of(body.get("system", "")), texts["user"], body["max_tokens"]


def _success(completion: Completion) -> Json:
    refused = completion.finish == "refusal"
    content: list[Json] = []
    if completion.reasoning:
        content.append({"type": "thinking", "thinking": completion.reasoning, "signature": "c2ln"})
    if completion.text and not refused:
        content.append({"type": "text", "text": completion.text})
    return {
        "id": f"msg_{completion.number}",
        "type": "message",
        "role": "assistant",
        "model": completion.model,
        "content": content,
        "stop_reason": _STOP_REASONS[completion.finish],
        "stop_sequence": None,
        "stop_details": {"type": "refusal", "category": None} if refused else None,
        "usage": {
            "input_tokens": completion.input_tokens,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "output_tokens": completion.output_tokens,
            "output_tokens_details": {"thinking_tokens": completion.reasoning_tokens},
        },
    }


def _error(kind: str, code: str | None, message: str) -> Json:
    error = {"type": kind, "message": message, "details": {"error_code": code} if code else None}
    return {"type": "error", "error": error, "request_id": "req_simulated"}


def _failure(fault: Fault, model: str, wait: float) -> tuple[int, Json]:
    status, kind, code, message = _ERRORS.get(fault, _ERRORS[Fault.SERVER_ERROR])
    return status, _error(kind, code, message.format(model))


def _rejection(why: Rejected) -> Json:
    return _error("not_found_error" if why.status == 404 else _INVALID, None, str(why))


def _schema(body: Json) -> Json | None:
    return dig(body, "output_config", "format", "schema")


class Anthropic:
    wire = Wire("anthropic", _read, _success, _failure, _rejection, _schema)

    def __init__(self, service: Service) -> None:
        self._service = service
        self._batches = Batches(service, self.wire, "msgbatch_", most_lines=100_000)
        self.routes: list[Route] = [
            ("POST", "/v1/messages", self._call),
            ("POST", f"{VERTEX}/anthropic/models/([^/]+):rawPredict", self._call_on_vertex),
            ("POST", _BATCHES, self._create),
            ("GET", _BATCHES, self._list),
            ("GET", f"{_BATCHES}/([^/]+)", self._poll),
            ("GET", f"{_BATCHES}/([^/]+)/results", self._results),
        ]

    async def _call(self, request: web.BaseRequest) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, body["model"], body)

    async def _call_on_vertex(self, request: web.BaseRequest, model: str) -> Raw:
        body = orjson.loads(await request.read())
        if "model" in body or "anthropic_version" not in body:
            raise Rejected("The body must have anthropic_version, and no model.")
        return await self._service.call(self.wire, request, model, body)

    async def _create(self, request: web.BaseRequest) -> Raw:
        rows = orjson.loads(await request.read())["requests"]
        lines = [Line(row["custom_id"], row["params"]["model"], row["params"]) for row in rows]
        if not all(_CUSTOM_ID.fullmatch(line.key) for line in lines):
            raise Rejected(f"custom_id: String should match pattern {_CUSTOM_ID.pattern}")
        return await self._batches.create(request, lines, {}, partial(_describe, request))

    async def _poll(self, request: web.BaseRequest, batch_id: str) -> Raw:
        return json_reply(_describe(request, self._batches.get(batch_id)))

    async def _list(self, request: web.BaseRequest) -> Raw:
        query = request.query
        batches, more = self._batches.page(query.get("after_id"), int(query.get("limit", 20)))
        return json_reply(
            {
                "data": [_describe(request, batch) for batch in batches],
                "first_id": batches[0].id if batches else None,
                "last_id": batches[-1].id if batches else None,
                "has_more": more,
            }
        )

    async def _results(self, request: web.BaseRequest, batch_id: str) -> Raw:
        batch = self._batches.get(batch_id)
        if not batch.ended:
            raise Rejected(f"The batch {batch_id} has no results yet.", 404)
        outcomes = [(result.key, _outcome(result)) for result in batch.finished]
        outcomes += [(result.key, {"type": "expired"}) for result in batch.expired]
        return lines_reply({"custom_id": key, "result": outcome} for key, outcome in outcomes)


def _outcome(result: Result) -> Json:
    if result.status == 200:
        return {"type": "succeeded", "message": result.body}
    return {"type": "errored", "error": result.body}


def _describe(request: web.BaseRequest, batch: Batch) -> Json:
    results_url = f"{request.url.origin()}{_BATCHES}/{batch.id}/results"
    return {
        "id": batch.id,
        "type": "message_batch",
        "processing_status": "ended" if batch.ended else "in_progress",
        "request_counts": {
            "processing": 0 if batch.ended else len(batch.results),
            "succeeded": batch.succeeded,
            "errored": batch.failed,
            "canceled": 0,
            "expired": len(batch.expired),
        },
        "created_at": instant(batch.created),
        "expires_at": instant(batch.created + 86_400),
        "ended_at": instant(batch.ended) if batch.ended else None,
        "archived_at": None,
        "cancel_initiated_at": None,
        "results_url": results_url if batch.ended else None,
    }
