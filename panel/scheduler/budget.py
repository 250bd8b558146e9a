"""Keeps spending under the budget, and the lanes close enough for it to buy whole panels.

Before an attempt is sent, the most that it could cost is reserved. When it ends, what it did not
cost is given back. The budget is spent only when the next call does not fit and no attempt is left
that could give anything back.

A response that one judge has scored and the others cannot afford is money wasted. So a lane waits
when it is so far ahead of the slowest that catching up would take much of what is left.
"""

from collections.abc import Callable, Sequence

import anyio

_FOR_CATCHING_UP = 0.25  # of the money that is left


class Budget:
    """`calls` is how many each judge has for one place of the plan."""

    on_spent: Callable[[str], None]

    def __init__(
        self, total_usd: float, left_usd: float, judges: Sequence[str], calls: float
    ) -> None:
        self._total, self._left, self._calls = total_usd, left_usd, calls
        self._holds = dict.fromkeys(judges, 0)
        self._places = dict.fromkeys(judges, 0)
        self._bounds = dict.fromkeys(judges, 0.0)
        self._queue = anyio.Lock(fast_acquire=True)
        self._change: anyio.Event | None = None

    @property
    def passed(self) -> str | None:
        """A sentence, if more has been spent than the budget allows."""
        if self._left > -1e-9:
            return None
        return f"The budget of ${self._total:g} has been passed by ${-self._left:,.4g}"

    def advance(self, judge: str, place: int) -> None:
        if place > self._places[judge]:
            self._places[judge] = place
            self._changed()

    async def reserve(self, judge: str, place: int, usd: float, calls: int = 1) -> None:
        """Hold `usd` for some calls about the response at `place`. Never returns if it is spent."""
        self._bounds[judge] = max(self._bounds[judge], usd / calls)
        self.advance(judge, place)
        while self._too_far_ahead(place):
            await self._next_change()
        async with self._queue:  # In order, or cheap calls would starve dear ones.
            while usd > self._left:
                if not any(self._holds.values()):
                    self.on_spent(
                        self.passed or f"The next call could pass the budget of ${self._total:g}"
                    )
                await self._next_change()
            self._left -= usd
            self._holds[judge] += calls

    def resume(self, judge: str, calls: int) -> None:
        """Count the holds of an earlier run's batch, whose money is already taken off."""
        self._holds[judge] += calls

    def settle(self, judge: str, reserved: float, charged: float, calls: int = 1) -> None:
        self._left += reserved - charged
        self._holds[judge] -= calls
        self._changed()

    def leave(self, judge: str) -> None:
        """Nobody waits for this lane any more. What it still holds counts as spent."""
        del self._places[judge], self._holds[judge]
        self._changed()

    def _too_far_ahead(self, place: int) -> bool:
        lead = place - min(self._places.values(), default=place)
        # A judge that has not begun is taken to be as dear as the dearest.
        dearest = max(self._bounds.values())
        panel = self._calls * sum(self._bounds[judge] or dearest for judge in self._places)
        return lead > 0 and lead * panel > _FOR_CATCHING_UP * self._left

    async def _next_change(self) -> None:
        self._change = self._change or anyio.Event()
        await self._change.wait()

    def _changed(self) -> None:
        if self._change:
            self._change.set()
            self._change = None
