"""Gemini's generateContent, also at Vertex's address, and its files and batches."""

from collections.abc import Mapping

import orjson
from aiohttp import web

from .batches import Batch, Batches, Line, Result
from .behaviour import Fault, Json, Raw
from .limits import instant
from .service import Service
from .wire import VERTEX, Completion, Rejected, Route, Wire, dig, json_reply, lines_reply, text_of

_ROOT = "/v1(?:beta)?"  # Google's SDK uses v1 unless told otherwise
_MOST_INLINE_BYTES = 20_000_000
_FINISH_REASONS = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}
_EXHAUSTED = "RESOURCE_EXHAUSTED"
_OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."
_ERRORS = {
    Fault.SERVER_ERROR: (500, "INTERNAL", "An internal error has occurred."),
    Fault.OVERLOAD: (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    Fault.RATE_LIMIT: (429, _EXHAUSTED, _OVER_QUOTA),
    Fault.BAD_KEY: (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    Fault.NO_CREDIT: (402, _EXHAUSTED, "Your prepayment credits are depleted."),
    Fault.UNKNOWN_MODEL: (404, "NOT_FOUND", "models/{} is not found for API version v1beta."),
    Fault.DAILY_QUOTA: (429, _EXHAUSTED, _OVER_QUOTA),
    Fault.TOO_LONG: (
        400,
        "INVALID_ARGUMENT",
        "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
    ),
}


def _detail(kind: str, **fields: object) -> Json:
    return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}


def _violation(period: str) -> Json:
    quota = f"GenerateRequestsPer{period}PerProjectPerModel"
    return _detail("QuotaFailure", violations=[{"quotaId": quota}])


_DETAILS = {
    Fault.RATE_LIMIT: [_violation("Minute")],
    Fault.DAILY_QUOTA: [_violation("Day"), _detail("RetryInfo", retryDelay="7s")],
    Fault.BAD_KEY: [_detail("ErrorInfo", reason="API_KEY_INVALID", domain="googleapis.com")],
}


def _read(body: Json, headers: Mapping[str, str]) -> tuple[str, str, int | None]:
    system = text_of(body["systemInstruction"]["parts"]) if "systemInstruction" in body else ""
    cap = body.get("generationConfig", {}).get("maxOutputTokens")
    return system, text_of(body["contents"][-1]["parts"]), cap


def _success(completion: Completion) -> Json:
    parts: list[Json] = []
    if completion.reasoning:
        parts.append({"text": completion.reasoning, "thought": True})
    if completion.text and completion.finish != "refusal":
        parts.append({"text": completion.text})
    content = {"role": "model", "parts": parts} if parts else {"role": "model"}
    return {
        "candidates": [
            {"content": content, "finishReason": _FINISH_REASONS[completion.finish], "index": 0}
        ],
        "usageMetadata": {
            "promptTokenCount": completion.input_tokens,
            "candidatesTokenCount": completion.output_tokens - completion.reasoning_tokens,
            "thoughtsTokenCount": completion.reasoning_tokens,
            "totalTokenCount": completion.input_tokens + completion.output_tokens,
        },
        "modelVersion": completion.model,
        "responseId": f"response-{completion.number}",
    }


def _failure(fault: Fault, model: str, wait: float) -> tuple[int, Json]:
    status, name, message = _ERRORS.get(fault, _ERRORS[Fault.SERVER_ERROR])
    error: Json = {"code": status, "message": message.format(model), "status": name}
    if fault in _DETAILS:
        hints = [_detail("RetryInfo", retryDelay=f"{wait:.9f}s")] if wait else []
        error["details"] = _DETAILS[fault] + hints
    return status, {"error": error}


def _rejection(why: Rejected) -> Json:
    name = "NOT_FOUND" if why.status == 404 else "INVALID_ARGUMENT"
    return {"error": {"code": why.status, "message": str(why), "status": name}}


def _schema(body: Json) -> Json | None:
    schema = dig(body, "generationConfig", "responseJsonSchema")
    if schema and body["generationConfig"].get("responseMimeType") != "application/json":
        raise Rejected("A response schema needs the responseMimeType application/json.")
    return schema


class Gemini:
    wire = Wire("gemini", _read, _success, _failure, _rejection, _schema)

    def __init__(self, service: Service) -> None:
        self._service = service
        self._batches = Batches(service, self.wire, "batch", most_lines=None)
        self._files: dict[str, bytes] = {}
        self.routes: list[Route] = [
            ("POST", f"{_ROOT}/models/(.+):generateContent", self._call),
            ("POST", f"{VERTEX}/google/models/([^/]+):generateContent", self._call),
            ("POST", f"{_ROOT}/models/(.+):batchGenerateContent", self._create),
            ("POST", f"/upload{_ROOT}/files", self._start_upload),
            ("POST", rf"/upload{_ROOT}/files/(\d+)", self._upload),
            ("GET", f"{_ROOT}/batches", self._list),
            ("GET", f"{_ROOT}/batches/([^/]+)", self._poll),
            ("GET", f"(?:/download)?{_ROOT}/files/([^/]+):download", self._download),
        ]

    async def _call(self, request: web.BaseRequest, model: str) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, model, body)

    async def _start_upload(self, request: web.BaseRequest) -> Raw:
        if request.headers["x-goog-upload-command"] != "start":
            raise Rejected("An upload begins with the command 'start'.")
        number = next(self._service.numbers)
        self._files[f"files/{number}"] = b""
        url = str(request.url / str(number))
        return Raw(200, b"", {"x-goog-upload-url": url, "x-goog-upload-status": "active"})

    async def _upload(self, request: web.BaseRequest, number: str) -> Raw:
        name, chunk = f"files/{number}", await request.read()
        if int(request.headers["x-goog-upload-offset"]) != len(self._files[name]):
            raise Rejected("The offset is not where the upload stands.")
        self._files[name] += chunk
        if "finalize" not in request.headers["x-goog-upload-command"]:
            return Raw(200, b"", {"x-goog-upload-status": "active"})
        file = {"name": name, "sizeBytes": str(len(self._files[name])), "state": "ACTIVE"}
        return json_reply({"file": file}, headers={"x-goog-upload-status": "final"})

    async def _create(self, request: web.BaseRequest, model: str) -> Raw:
        content = await request.read()
        if len(content) > _MOST_INLINE_BYTES:
            raise Rejected(f"Request payload size exceeds the limit: {_MOST_INLINE_BYTES} bytes.")
        details = orjson.loads(content)["batch"]
        source = details.pop("inputConfig")
        if "fileName" in source:
            rows = [orjson.loads(row) for row in self._files[source["fileName"]].splitlines()]
            lines = [Line(row["key"], model, row["request"]) for row in rows]
            details["inputConfig"] = source
        else:
            rows = source["requests"]["requests"]
            lines = [Line(row["metadata"]["key"], model, row["request"]) for row in rows]
        return await self._batches.create(request, lines, details, _describe)

    async def _poll(self, request: web.BaseRequest, batch_id: str) -> Raw:
        return json_reply(_describe(self._batches.get(batch_id)))

    async def _list(self, request: web.BaseRequest) -> Raw:
        query = request.query
        batches, more = self._batches.page(query.get("pageToken"), int(query.get("pageSize", 50)))
        page: Json = {"operations": [_describe(batch) for batch in batches]} if batches else {}
        return json_reply({**page, "nextPageToken": batches[-1].id} if more else page)

    async def _download(self, request: web.BaseRequest, batch_id: str) -> Raw:
        batch = self._batches.get(batch_id)
        if not batch.ended or batch.expired:
            raise Rejected(f"There is no file {batch_id}.", 404)
        return lines_reply({"key": result.key, **_outcome(result)} for result in batch.finished)


# A failed line holds a google.rpc.Status, whose code is gRPC's and not HTTP's.
_GRPC_CODES = {400: 3, 402: 8, 404: 5, 429: 8, 503: 14}


def _outcome(result: Result) -> Json:
    if result.status == 200:
        return {"response": result.body}
    error = {name: value for name, value in result.body["error"].items() if name != "status"}
    return {"error": {**error, "code": _GRPC_CODES.get(result.status, 13)}}


def _describe(batch: Batch) -> Json:
    state = "RUNNING" if not batch.ended else "EXPIRED" if batch.expired else "SUCCEEDED"
    name = f"batches/{batch.id}"
    stats = {"requestCount": str(len(batch.results))}
    metadata: Json = {
        "@type": "type.googleapis.com/google.ai.generativelanguage.v1main.GenerateContentBatch",
        **batch.details,
        "name": name,
        "model": f"models/{batch.model}",
        "state": f"BATCH_STATE_{state}",
        "createTime": instant(batch.created),
        "updateTime": instant(batch.ended or batch.created),
        "batchStats": stats,
    }
    if state == "SUCCEEDED":  # an expired batch keeps nothing, however far it got
        stats["successfulRequestCount"] = str(batch.succeeded)
        stats["failedRequestCount"] = str(batch.failed)
        if "inputConfig" in batch.details:
            metadata["output"] = {"responsesFile": f"files/{batch.id}"}
        else:
            lines = [{"metadata": {"key": r.key}, **_outcome(r)} for r in batch.finished]
            metadata["output"] = {"inlinedResponses": {"inlinedResponses": lines}}
    return {"name": name, "metadata": metadata, "done": bool(batch.ended)}
