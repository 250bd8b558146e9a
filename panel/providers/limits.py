"""What a reply says about the provider's limits, and about how long to wait."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"([\d.]{1,30})s"')


class Limits(NamedTuple):
    """Each is an amount a minute, or None if unknown."""

    requests: float | None = None
    tokens: float | None = None
    input_tokens: float | None = None
    output_tokens: float | None = None


class LimitHeader(NamedTuple):
    field: str
    """The field of `Limits` that it states. Of two headers for one field, the lower holds."""
    name: str
    period: str | None = None
    """The header that gives its window in seconds, where that need not be a minute."""


LimitHeaders = tuple[LimitHeader, ...]
OPENAI_HEADERS = (
    LimitHeader("requests", "x-ratelimit-limit-requests"),
    LimitHeader("tokens", "x-ratelimit-limit-tokens"),
    LimitHeader("tokens", "x-ratelimit-limit-project-tokens"),
)
ANTHROPIC_HEADERS = tuple(
    LimitHeader(field, f"anthropic-ratelimit-{field.replace('_', '-')}-limit")
    for field in Limits._fields
)
AZURE_HEADERS = tuple(
    LimitHeader(field, f"x-ratelimit-limit-{field}", f"x-ratelimit-renewalperiod-{field}")
    for field in ("requests", "tokens")
)
MISTRAL_HEADERS = (
    LimitHeader("requests", "x-ratelimit-limit-req-minute"),
    LimitHeader("tokens", "x-ratelimit-limit-tokens-minute"),
)
# Groq's header for requests counts by the day.
GROQ_HEADERS = (LimitHeader("tokens", "x-ratelimit-limit-tokens"),)


def _positive(value: str | None) -> float | None:
    try:
        number = float(value) if value else 0
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


def read_limits(names: LimitHeaders, headers: Mapping[str, str]) -> Limits | None:
    found: dict[str, float] = {}
    for field, name, period in names:
        if name in headers and (limit := _positive(headers[name])):
            seconds = _positive(headers.get(period)) if period else 60
            if seconds:
                found[field] = min(limit * 60 / seconds, found.get(field, math.inf))
    return Limits(**found) if found else None


def read_wait(headers: Mapping[str, str], body: str) -> float:
    """The seconds that the provider asks us to wait, or 0."""
    if milliseconds := _positive(headers.get("retry-after-ms")):
        return milliseconds / 1000
    if after := headers.get("retry-after"):
        try:
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
        except (ValueError, OverflowError):
            return _positive(after) or 0
    delay = _RETRY_DELAY.search(body)
    return _positive(delay[1] if delay else None) or 0
