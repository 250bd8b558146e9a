"""Spaces one judge's calls evenly, under the tightest limit that is set, announced or learnt."""

from collections.abc import Callable

import anyio
from aiolimiter import AsyncLimiter

from ..providers.limits import Limits
from .ceiling import Ceiling, Ticket

# A limit that the user sets must never be met, so it leaves room for calls that arrive bunched.
_OF_CONFIGURED, _OF_ANNOUNCED = 0.97, 0.995
# A limit by the minute may be enforced by the second. This much makes up for late timers.
_BURST_SECONDS = 0.025
_TRIAL_SECONDS = 0.1
_KEPT = 0.98  # of the token counts so far, at each new one


class Pacer:
    """`share` is this process's part of each limit. `clock` must be the event loop's."""

    def __init__(self, configured: Limits, share: float, clock: Callable[[], float]) -> None:
        self._configured, self._share, self._clock = configured, share, clock
        self._announced = self._limits = Limits()
        self._combine()
        self._ceiling = Ceiling()
        self._paused_until = self._trial_until = 0.0
        self._bucket: AsyncLimiter | None = None
        # Weighted sums over recent replies. They start from a light guess.
        self._bytes, self._input, self._output, self._replies = 4.0, 1.0, 3.0, 0.01

    @property
    def pacing(self) -> bool:
        """False while nothing is known of a limit, so that such calls cost no waiting at all."""
        return bool(self._limited or self._ceiling.rate or self._paused_until or self._trial_until)

    async def wait(self, size: int) -> None:
        """Until a request of `size` bytes may go. One task calls this at a time."""
        paused = await self._sit_out()
        if gap := max(self._gap(size), self._ceiling.gap(self._clock())):
            await self._space(gap)
            paused |= await self._sit_out()
        # After a pause one call goes ahead, so that the rest are not all refused with it.
        self._trial_until = self._clock() + _TRIAL_SECONDS if paused else 0

    def send(self) -> Ticket:
        return self._ceiling.send(self._clock())

    def refused(self, ticket: Ticket, wait: float) -> None:
        now = self._clock()
        self._paused_until = max(self._paused_until, now + self._ceiling.refuse(ticket, now, wait))

    def announce(self, limits: Limits) -> None:
        if limits != self._announced:
            self._announced = limits
            self._combine()

    def count(self, size: int, input_tokens: int, output_tokens: int) -> None:
        self._bytes = self._bytes * _KEPT + size
        self._input = self._input * _KEPT + input_tokens
        self._output = self._output * _KEPT + output_tokens
        self._replies = self._replies * _KEPT + 1

    def _combine(self) -> None:
        def tightest(configured: float | None, announced: float | None) -> float | None:
            both = [(configured or 0) * _OF_CONFIGURED, (announced or 0) * _OF_ANNOUNCED]
            return min(filter(None, both), default=0) * self._share or None

        self._limits = Limits(*map(tightest, self._configured, self._announced))
        self._limited = any(self._limits)

    def _gap(self, size: int) -> float:
        prompt, output = size * self._input / self._bytes, self._output / self._replies
        costs = 1, prompt + output, prompt, output
        gaps = [60 * cost / limit for cost, limit in zip(costs, self._limits, strict=True) if limit]
        return max(gaps, default=0)

    async def _space(self, gap: float) -> None:
        """The bucket holds seconds, so that one serves for every limit at any pace."""
        room, first = gap + _BURST_SECONDS, self._bucket is None
        if not (self._bucket and room <= self._bucket.max_rate <= 2 * room):
            self._bucket = AsyncLimiter(room, room)
            await self._bucket.acquire(room)
        if not first:
            await self._bucket.acquire(gap)

    async def _sit_out(self) -> bool:
        while (left := max(self._paused_until, self._trial_until) - self._clock()) > 0:
            await anyio.sleep(left)
        paused, self._paused_until = self._paused_until > 0, 0
        return paused
