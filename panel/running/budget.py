"""Keeps spending under the budget, and the lanes close enough for it to buy whole panels."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import anyio

from ...store.log import Log
from ...store.reader import Reader
from ..design.plan import Plan
from ..design.record import WHOLE, Shard

# A lane may be so far ahead that this share of the money left lets the others catch up.
_FOR_CATCHING_UP = 0.25


def money_left(plan: Plan, log: Log, shard: Shard) -> float | None:
    """A shard has its part of what the study's own log leaves, less what it has not yet merged."""
    budget = plan.settings.run.budget_usd
    if budget is None:
        return None
    judges = {judge.name: judge for judge in plan.judges}
    dearest = max(plan.judges, key=lambda judge: judge.cost(1, 1, batch=False) or 0)

    def by_run(rows: Sequence[tuple[str | None, str, float, int, int]]) -> dict[str | None, float]:
        spent = defaultdict[str | None, float](float)
        for run_id, judge, usd, *unpriced in rows:
            spent[run_id] += usd + (judges.get(judge, dearest).cost(*unpriced, batch=False) or 0)
        return spent

    merged: dict[str | None, float] = {}
    if shard != WHOLE and plan.source.log.exists():
        with Reader(plan.source.log) as reader:
            merged = by_run(reader.named("spent").rows())
    own = sum(usd for run, usd in by_run(log.named("spent")).items() if run not in merged)
    return (budget - sum(merged.values())) / shard.of - own


class Budget:
    """`calls` is how many each judge has for one place of the plan."""

    on_spent: Callable[[], None]

    def __init__(self, left_usd: float, judges: Sequence[str], calls: float) -> None:
        self._left, self._calls = left_usd, calls
        self._holds = dict.fromkeys(judges, 0)
        self._places = dict.fromkeys(judges, 0)
        self._bounds = dict.fromkeys(judges, 0.0)
        self._queue = anyio.Lock(fast_acquire=True)
        self._change: anyio.Event | None = None

    async def reserve(self, judge: str, place: int, usd: float, calls: int = 1) -> None:
        """Hold `usd` for some calls about the response at `place`. Never returns if it is spent."""
        self._bounds[judge] = max(self._bounds[judge], usd / calls)
        if place > self._places[judge]:
            self._places[judge] = place
            self._changed()
        while self._too_far_ahead(place):
            await self._next_change()
        async with self._queue:  # In order, or cheap calls would starve dear ones.
            while usd > self._left:
                if not any(self._holds.values()):
                    self.on_spent()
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
