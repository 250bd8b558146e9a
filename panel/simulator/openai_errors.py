"""OpenAI's errors, which are the same for chat completions and for responses."""

from .behaviour import Fault, Json
from .wire import Rejected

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


def _error(kind: str, code: str | None, message: str) -> Json:
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def failure(fault: Fault, model: str, wait: float) -> tuple[int, Json]:
    status, kind, code, message = _ERRORS.get(fault, _ERRORS[Fault.SERVER_ERROR])
    return status, _error(kind, code, message.format(model))


def rejection(why: Rejected) -> Json:
    return _error(_INVALID, None, str(why))
