"""Rate limits as providers enforce and announce them. The caller supplies the time, in seconds."""

import math
from abc import ABC, abstractmethod
from collections import deque
from datetime import UTC, datetime

from .behaviour import Protocol, WindowKind

_ROUNDING = 1e-9  # a client that keeps the pace exactly must not lose to floating point


class Window(ABC):
    """An allowance of `limit` a minute. A cost above its capacity passes when it is unused."""

    def __init__(self, limit: float, span_s: float) -> None:
        self.limit = limit
        self._span_s = span_s
        self._capacity = limit * span_s / 60
        self._used = 0.0

    def admit(self, now: float, cost: float = 1) -> bool:
        """Charge the cost if it fits. A refusal is free."""
        fits = not self.retry_after(now, cost)
        if fits:
            self._charge(now, cost)
        return fits

    def remaining(self, now: float) -> int:
        """How much would be admitted at once."""
        self._advance(now)
        return max(0, math.floor(self._capacity - self._used + _ROUNDING))

    def retry_after(self, now: float, cost: float = 1) -> float:
        """Seconds until the cost fits: zero if it does now."""
        self._advance(now)
        excess = self._used + min(cost, self._capacity) - self._capacity
        return self._time_to_free(now, excess) if excess > _ROUNDING else 0.0

    def reset(self, now: float) -> float:
        """Seconds until the whole allowance is back."""
        return self.retry_after(now, self._capacity)

    def _charge(self, now: float, cost: float) -> None:
        self._used += cost

    @abstractmethod
    def _advance(self, now: float) -> None: ...

    @abstractmethod
    def _time_to_free(self, now: float, amount: float) -> float: ...


class Bucket(Window):
    """Refills continuously, and holds `span_s` seconds' allowance."""

    _then = -math.inf

    def _advance(self, now: float) -> None:
        self._used = max(0.0, self._used - (now - self._then) * self.limit / 60)
        self._then = now

    def _time_to_free(self, now: float, amount: float) -> float:
        return amount * 60 / self.limit


class FixedWindow(Window):
    """Starts afresh at each multiple of `span_s`."""

    _end = -math.inf

    def _advance(self, now: float) -> None:
        if now >= self._end:
            self._used = 0.0
            self._end = (math.floor(now / self._span_s + _ROUNDING) + 1) * self._span_s

    def _time_to_free(self, now: float, amount: float) -> float:
        return self._end - now


class SlidingWindow(Window):
    """Counts what was admitted in the last `span_s` seconds."""

    def __init__(self, limit: float, span_s: float) -> None:
        super().__init__(limit, span_s)
        self._charges: deque[tuple[float, float]] = deque()  # when each lapses, and its cost

    def _charge(self, now: float, cost: float) -> None:
        super()._charge(now, cost)
        self._charges.append((now + self._span_s, cost))

    def _advance(self, now: float) -> None:
        while self._charges and self._charges[0][0] <= now + _ROUNDING:
            self._used -= self._charges.popleft()[1]

    def _time_to_free(self, now: float, amount: float) -> float:
        if amount < self._used - _ROUNDING:  # every reply asks for the reset: spare it the walk
            for lapses, cost in self._charges:
                amount -= cost
                if amount <= _ROUNDING:
                    return lapses - now
        return self._charges[-1][0] - now


def make_window(
    kind: WindowKind, per_minute: float, burst_s: float = 1.0, window_s: float = 60.0
) -> Window:
    if kind == "bucket":
        return Bucket(per_minute, burst_s)
    return {"fixed": FixedWindow, "sliding": SlidingWindow}[kind](per_minute, window_s)


def limit_headers(
    protocol: Protocol,
    now: float,
    requests: Window | None = None,
    tokens: Window | None = None,
    retry_after: float = 0.0,
    epoch: float = 0.0,
) -> dict[str, str]:
    """The headers that announce these limits. `epoch` is the Unix time at which `now` was zero."""
    if protocol in ("gemini", "bedrock"):  # they have none; Gemini names the wait in the body
        return {}
    headers = {"retry-after": str(math.ceil(retry_after))} if retry_after else {}
    if protocol != "anthropic" and retry_after:
        headers["retry-after-ms"] = str(math.ceil(retry_after * 1000))
    for unit, window in (("requests", requests), ("tokens", tokens)):
        if window is None:
            continue
        remaining, reset = window.remaining(now), window.reset(now)
        if protocol != "anthropic":
            name, when = f"x-ratelimit-{{}}-{unit}", _duration(reset)
        else:
            name, when = f"anthropic-ratelimit-{unit}-{{}}", instant(epoch + now + reset)
            remaining = round(remaining, -3) if unit == "tokens" else remaining
        headers[name.format("limit")] = str(round(window.limit))
        headers[name.format("remaining")] = str(remaining)
        headers[name.format("reset")] = when
    return headers


def instant(unix_time: float) -> str:
    """RFC 3339, in UTC."""
    return datetime.fromtimestamp(unix_time, UTC).isoformat().replace("+00:00", "Z")


def _duration(seconds: float) -> str:
    """As Go prints one: 17ms, 7.66s, 6m0s."""
    minutes, ms = divmod(math.ceil(seconds * 1000), 60_000)
    if minutes:
        return f"{minutes}m{ms / 1000:g}s"
    return f"{ms}ms" if 0 < ms < 1000 else f"{ms / 1000:g}s"
