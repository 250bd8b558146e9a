"""From a status and a body to what they mean. The body decides first, since statuses mislead."""

import json
import re
from collections.abc import Mapping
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
        (Outcome.OVER_LIMIT, r'"request too large[^"]{0,300}per min'),
        (Outcome.TOO_LONG, r'weight_exceeds_budget|"request too large'),
        (
            Outcome.NO_CREDIT,
            "insufficient_quota|credit_balance_exhausted|_spend_limit_(exceeded|reached)"
            "|organization_usage_limit_exceeded|credit balance is too low|billing_error"
            "|you have reached your specified|prepayment credits are depleted|spending cap"
            '|used all available credits|billing_hard_limit|"limit_source".{0,400}"resets_at"'
            "|billing.{0,600}failed_precondition|failed_precondition.{0,600}billing"
            "|billing_disabled|invalid_payment_instrument",
        ),
        (
            Outcome.NO_ACCESS,
            "failed_precondition|unsupported_country_region|anthropic-workspace-id is required"
            "|organization_on_hold|inference_geo_required|service_disabled",
        ),
        (Outcome.BAD_KEY, "api_key_invalid|incorrect api key|invalid_api_key|authentication_error"),
        (
            Outcome.NO_MODEL,
            'model_not_found|deploymentnotfound|model_decommissioned|"invalid_model"'
            "|model identifier is invalid",
        ),
        (
            Outcome.DAILY_QUOTA,
            r'"quotaId":"[^"]{0,200}PerDay|per day \((RPD|TPD)\)|models-per-day'
            "|too many tokens per day",
        ),
        (Outcome.TRUNCATED, "could not finish the message because max_tokens"),
        (
            Outcome.TOO_LONG,
            "context_length_exceeded|maximum (context|prompt) length|(prompt|input) is too long"
            "|exceeds the maximum number of tokens allowed|exceeds the available context size"
            r"|exceed_context_size_error|exceed context limit|tokens \+ `max_new_tokens` must be"
            "|(longer|greater) than the (model's )?context length"
            "|reduce the length of the messages",
        ),
        (
            Outcome.REFUSED,
            'content[_ ]filter|content_policy_violation|"invalid prompt.{0,200}usage polic'
            '|"reasons":|"error_type":"refusal"|safety_check_type|content violates usage guidelines'
            '|"(invalid_prompt|cyber_policy|bio_policy|misalignment_policy_violation)"'
            "|content exists risk|data_?inspection_?failed",
        ),
    ]
]
# Hosts and chat templates say it in many ways. A template's complaint may come as a 500.
_NO_SYSTEM_MESSAGE = re.compile(
    r"system (role|message|prompt|instruction)s?.{0,20}(not |un)(supported|allowed|enabled)"
    r"|(not|n.t) support.{0,20}\bsystem\b|developer instruction is not enabled"
    r"|roles must alternate|only user and assistant roles",
    re.IGNORECASE,
)
_STATUSES = {
    401: Outcome.BAD_KEY,
    402: Outcome.NO_CREDIT,
    404: Outcome.NO_MODEL,
    407: Outcome.BAD_KEY,
    408: Outcome.SERVER_ERROR,
    409: Outcome.SERVER_ERROR,
    413: Outcome.TOO_LONG,
    424: Outcome.SERVER_ERROR,  # Bedrock: the model failed.
    429: Outcome.RATE_LIMITED,
    499: Outcome.SERVER_ERROR,  # Google: the server gave up.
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
# A line of a Gemini batch fails with gRPC's number in place of a status.
_GRPC = {1: 499, 3: 400, 4: 504, 5: 404, 7: 403, 8: 429, 9: 400, 13: 500, 14: 503, 16: 401}
_SEARCHED = 20_000
_QUOTED = 500


def parse(body: str | bytes) -> Json:
    """The JSON object in `body`, or an empty one."""
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        # orjson refuses half a surrogate pair, which a paid reply can hold.
        try:
            value = orjson.loads(well_formed(json.dumps(json.loads(body), ensure_ascii=False)))
        except (ValueError, RecursionError):
            return {}
    # Some of Google's addresses wrap an error in a list.
    return table(value) or (first(value) if "error" in first(value) else {})


def read_reply(
    wire: Wire, status: int, body: str, headers: Mapping[str, str] | None = None
) -> Reply:
    try:
        strict = table(orjson.loads(body))
    except orjson.JSONDecodeError:
        strict = {}
    payload = strict or parse(body)
    error = payload.get("error") or first(payload.get("choices")).get("error")
    if status != 200 or error or payload.get("object") == "error":
        return read_error(status, error if isinstance(error, dict) else payload, body, headers)
    reply = wire.read(payload)
    if reply.outcome is Outcome.BAD_REPLY:
        return reply._replace(error=f"no answer in the body: {body[:_QUOTED].strip()!r}")
    # The log could not follow a path into a body that is not strict JSON.
    return reply if strict else reply._replace(text_path=None)


def may_be_billed(status: int) -> bool:
    """A provider charges for no error of its own. A gateway's may hide a call that finished."""
    return status in (200, 408, 502, 504, 520, 524)


def read_error(
    status: int, error: Any, body: str, headers: Mapping[str, str] | None = None
) -> Reply:
    fields, headers = table(error), headers or {}
    message = text(fields.get("message")) or text(fields.get("error")) or body
    # Bedrock's body is only a message, and the kind of its error is in a header.
    kind = headers.get("x-amzn-errortype", "").partition(":")[0][:100]
    said = f"HTTP {status}{kind and f' {kind}'}: {' '.join(message[:_QUOTED].split())}"
    if status == 200:
        code = count(fields.get("code")) or 0
        named = (_TYPES.get(str(fields.get(key))) for key in ("type", "code", "status"))
        status = code if 400 <= code < 600 else _GRPC.get(code) or next(filter(None, named), 500)
    signs = json.dumps(fields, separators=(",", ":"))[:_SEARCHED]
    outcome = next((outcome for outcome, sign in _SIGNS if sign.search(signs)), None)
    if status == 429 and headers.get("x-ratelimit-limit-req-minute") == "0":
        outcome = Outcome.NO_ACCESS
        said += " (the limit is 0 requests a minute: the account's plan lacks this model)"
    elif status == 429 and outcome is Outcome.TOO_LONG:
        # The account's limit is at fault and can be raised, so the call must not be settled.
        outcome = Outcome.OVER_LIMIT
    elif outcome is None and _NO_SYSTEM_MESSAGE.search(signs):
        outcome = Outcome.REJECTED
        said += " (if this judge takes no system message, add to it: fold_system = true)"
    elif outcome is Outcome.NO_ACCESS and "anthropic-workspace-id" in signs:
        said += " (set ANTHROPIC_WORKSPACE_ID, or name the header's variable in headers_env)"
    if status == 403 and fields:  # One in HTML may be a firewall that dislikes this prompt alone.
        status = 401
    default = Outcome.SERVER_ERROR if status >= 500 else Outcome.REJECTED
    return Reply(outcome or _STATUSES.get(status, default), error=said, by_status=not outcome)
