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


# The header for each field of Limits.
LimitHeaders = tuple[str, ...]
OPENAI_HEADERS = ("x-ratelimit-limit-requests", "x-ratelimit-limit-tokens")
ANTHROPIC_HEADERS = tuple(
    f"anthropic-ratelimit-{name.replace('_', '-')}-limit" for name in Limits._fields
)


def _positive(value: str | None) -> float | None:
    try:
        number = float(value) if value else 0
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


def read_limits(names: LimitHeaders, headers: Mapping[str, str]) -> Limits | None:
    values = [headers.get(name) for name in names]
    return Limits(*map(_positive, values)) if any(values) else None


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
