"""OpenAI's Responses API, also at Azure's address."""

import time
from collections.abc import Mapping

import orjson
from aiohttp import web

from .behaviour import Json, Raw
from .openai_errors import failure, rejection
from .service import Service
from .wire import Completion, Rejected, Route, Wire, dig, text_of

RESPONSES = "/v1/responses"
_ONLY_IN_CHAT = ("messages", "max_tokens", "max_completion_tokens", "reasoning_effort", "seed")


def _read(body: Json, headers: Mapping[str, str]) -> tuple[str, str, int | None]:
    for name in _ONLY_IN_CHAT:
        if name in body:
            raise Rejected(f"Unknown parameter: '{name}'.")
    asked = body["input"]
    user = asked if isinstance(asked, str) else text_of(asked[-1]["content"])
    return body.get("instructions", ""), user, body.get("max_output_tokens")


def _success(completion: Completion) -> Json:
    number, cut = completion.number, completion.finish == "length"
    status = "incomplete" if cut else "completed"
    output: list[Json] = []
    if completion.reasoning:
        summary = [{"type": "summary_text", "text": completion.reasoning}]
        output.append({"type": "reasoning", "id": f"rs_{number}", "summary": summary})
    if completion.text:
        part: Json = {"type": "output_text", "text": completion.text, "annotations": []}
        if completion.finish == "refusal":
            part = {"type": "refusal", "refusal": completion.text}
        message = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        output.append(message | {"status": status, "content": [part]})
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": int(time.time()),
        "model": completion.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": completion.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": completion.output_tokens,
            "output_tokens_details": {"reasoning_tokens": completion.reasoning_tokens},
            "total_tokens": completion.input_tokens + completion.output_tokens,
        },
    }


def _schema(body: Json) -> Json | None:
    return dig(body, "text", "format", "schema")


class Responses:
    wire = Wire("responses", _read, _success, failure, rejection, _schema)

    def __init__(self, service: Service) -> None:
        self._service = service
        self.routes: list[Route] = [("POST", f"(?:/openai)?{RESPONSES}", self._call)]

    async def _call(self, request: web.BaseRequest) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, body["model"], body)
