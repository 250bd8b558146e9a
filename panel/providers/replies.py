"""From a status and a body to what they mean. The body decides first, since statuses mislead."""

import json
import re
from typing import Any

import orjson

from ...store.outcomes import Outcome
from ...transforms.text import well_formed
from .wire import Json, Reply, Wire, count, first, table, text

# Searched in order, in the whole error object, since each host keeps its codes in another field.
_SIGNS = [
    (outcome, re.compile(pattern, re.IGNORECASE))
    for outcome, pattern in [
        (Outcome.RATE_LIMITED, "in_flight_budget_exhausted"),
        (Outcome.TOO_LONG, r'weight_exceeds_budget|"request too large'),
        (
            Outcome.NO_CREDIT,
            "insufficient_quota|credit_balance_exhausted|_spend_limit_(exceeded|reached)"
            "|organization_usage_limit_exceeded|credit balance is too low|billing_error"
            "|you have reached your specified|prepayment credits are depleted|failed_precondition"
            '|used all available credits|billing_hard_limit|"limit_source".{0,400}"resets_at"',
        ),
        (
            Outcome.BAD_KEY,
            "api_key_invalid|incorrect api key|invalid_api_key|authentication_error"
            "|organization_on_hold|inference_geo_required",
        ),
        (Outcome.NO_MODEL, "model_not_found|deploymentnotfound"),
        (Outcome.DAILY_QUOTA, r'"quotaId":"[^"]{0,200}PerDay|per day \((RPD|TPD)\)'),
        (
            Outcome.TOO_LONG,
            "context_length_exceeded|maximum context length|prompt is too long|exceed context limit"
            "|exceeds the maximum number of tokens allowed|exceeds the available context size"
            "|exceed_context_size_error|max_new_tokens|longer than the context length",
        ),
        (
            Outcome.REFUSED,
            'content_filter|content_policy_violation|"invalid prompt.{0,200}usage polic|"reasons":'
            '|"error_type":"refusal"',
        ),
    ]
]
_STATUSES = {
    401: Outcome.BAD_KEY,
    402: Outcome.NO_CREDIT,
    404: Outcome.NO_MODEL,
    407: Outcome.BAD_KEY,
    408: Outcome.SERVER_ERROR,
    409: Outcome.SERVER_ERROR,
    413: Outcome.TOO_LONG,
    429: Outcome.RATE_LIMITED,
}
# For an error that comes with no status of its own: inside a 200, or on a batch's line.
_TYPES = {
    "invalid_request_error": 400,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "INVALID_ARGUMENT": 400,
    "RESOURCE_EXHAUSTED": 429,
}
_SEARCHED = 20_000
_QUOTED = 500


def parse(body: str | bytes) -> Json:
    """The JSON object in `body`, or an empty one."""
    try:
        return table(orjson.loads(body))
    except orjson.JSONDecodeError:
        pass
    # orjson refuses half a surrogate pair, which a paid reply can hold.
    try:
        return table(orjson.loads(well_formed(json.dumps(json.loads(body), ensure_ascii=False))))
    except (ValueError, RecursionError):
        return {}


def read_reply(wire: Wire, status: int, body: str) -> Reply:
    payload = parse(body)
    error = payload.get("error") or first(payload.get("choices")).get("error")
    if status != 200 or error or payload.get("object") == "error":
        return read_error(status, error if isinstance(error, dict) else payload, body)
    reply = wire.read(payload)
    if reply.outcome is Outcome.BAD_REPLY:
        return reply._replace(error=f"no answer in the body: {body[:_QUOTED].strip()!r}")
    return reply


def may_be_billed(status: int) -> bool:
    """A provider charges for no error of its own. A gateway's may hide a call that finished."""
    return status in (200, 408, 502, 504, 520, 524)


def read_error(status: int, error: Any, body: str) -> Reply:
    fields = table(error)
    message = text(fields.get("message")) or text(fields.get("error")) or body
    said = f"HTTP {status}: {' '.join(message[:_QUOTED].split())}"
    if status == 200:
        code = count(fields.get("code")) or 0
        named = (_TYPES.get(str(fields.get(key))) for key in ("type", "code", "status"))
        status = code if 400 <= code < 600 else next(filter(None, named), 500)
    signs = json.dumps(fields, separators=(",", ":"))[:_SEARCHED]
    outcome = next((outcome for outcome, sign in _SIGNS if sign.search(signs)), None)
    if status == 403 and fields:  # One in HTML may be a firewall that dislikes this prompt alone.
        status = 401
    default = Outcome.SERVER_ERROR if status >= 500 else Outcome.REJECTED
    return Reply(outcome or _STATUSES.get(status, default), error=said)
