"""Amazon Bedrock's Converse API."""

from collections.abc import Mapping

import orjson
from aiohttp import web

from .behaviour import Fault, Json, Raw
from .service import Service
from .wire import Completion, Rejected, Route, Wire, dig, text_of

_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "refusal": "content_filtered"}
_ERRORS = {
    Fault.SERVER_ERROR: (500, "The server had an error."),
    Fault.OVERLOAD: (503, "Bedrock is unable to process your request."),
    Fault.RATE_LIMIT: (429, "Too many tokens, please wait before trying again."),
    Fault.BAD_KEY: (403, "The security token included in the request is expired"),
    # AWS bills afterwards, so there is no credit to run out of. This is the nearest fault.
    Fault.NO_CREDIT: (403, "Model access is denied due to INVALID_PAYMENT_INSTRUMENT."),
    Fault.UNKNOWN_MODEL: (404, "Could not resolve the foundation model from {}."),
    Fault.DAILY_QUOTA: (429, "Too many tokens per day, please wait before trying again."),
    Fault.TOO_LONG: (400, "Input is too long for requested model."),
}
_KINDS = {
    400: "Validation",
    403: "AccessDenied",
    404: "ResourceNotFound",
    429: "Throttling",
    500: "InternalServer",
    503: "ServiceUnavailable",
}


def _read(body: Json, headers: Mapping[str, str]) -> tuple[str, str, int | None]:
    system = text_of(body.get("system", ""))
    if "system" in body and not system:
        raise Rejected("The system field cannot be blank.")
    user = text_of(body["messages"][-1]["content"])
    return system, user, dig(body, "inferenceConfig", "maxTokens")


def _success(completion: Completion) -> Json:
    content: list[Json] = []
    if completion.reasoning:
        content.append({"reasoningContent": {"reasoningText": {"text": completion.reasoning}}})
    if completion.text and completion.finish != "refusal":
        content.append({"text": completion.text})
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": _STOP_REASONS[completion.finish],
        "usage": {
            "inputTokens": completion.input_tokens,
            "outputTokens": completion.output_tokens,
            "totalTokens": completion.input_tokens + completion.output_tokens,
        },
        "metrics": {"latencyMs": 0},
    }


def _failure(fault: Fault, model: str, wait: float) -> tuple[int, Json]:
    status, message = _ERRORS.get(fault, _ERRORS[Fault.SERVER_ERROR])
    return status, {"message": message.format(model)}


def _rejection(why: Rejected) -> Json:
    return {"message": str(why)}


def _schema(body: Json) -> Json | None:
    text = dig(body, "outputConfig", "textFormat", "structure", "jsonSchema", "schema")
    return text and orjson.loads(text)


def _error_headers(status: int) -> Mapping[str, str]:
    return {"x-amzn-ErrorType": f"{_KINDS[status]}Exception:simulated"}


class Bedrock:
    wire = Wire("bedrock", _read, _success, _failure, _rejection, _schema, _error_headers)

    def __init__(self, service: Service) -> None:
        self._service = service
        self.routes: list[Route] = [("POST", "/model/(.+)/converse", self._call)]

    async def _call(self, request: web.BaseRequest, model: str) -> Raw:
        body = orjson.loads(await request.read())
        return await self._service.call(self.wire, request, model, body)
