"""Keeps spending under the budget, and the lanes close enough for it to buy whole panels."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import anyio

from ...store.log import Log
from ...store.reader import Reader
from ..planning.plan import Plan
from ..planning.record import WHOLE, Shard

# A lane may be so far ahead that this share of the money left lets the others catch up.
_FOR_CATCHING_UP = 0.25


class _Spent(NamedTuple):
    """`run_id` is None for open batches."""

    run_id: str | None
    shard: str | None
    usd: float


def money_left(plan: Plan, log: Log, shard: Shard) -> float | None:
    """What this run may spend. A shard cannot see what the others have not yet merged."""
    if (budget := plan.settings.run.budget_usd) is None:
        return None
    merged: list[_Spent] = []
    if shard != WHOLE and plan.source.log.exists():
        with Reader(plan.source.log) as reader:
            merged = list(_priced(plan, reader.named("spent").rows()))
    runs = {spent.run_id for spent in merged}
    unmerged = sum(s.usd for s in _priced(plan, log.named("spent")) if s.run_id not in runs)
    outside = sum(s.usd for s in merged if not (s.shard or "").endswith(f"/{shard.of}"))
    own = sum(s.usd for s in merged if s.shard == str(shard))
    its_part = (budget - outside) / shard.of - own
    part_of_the_rest = (budget - sum(s.usd for s in merged)) / shard.of
    return min(its_part, part_of_the_rest) - unmerged


def _priced(plan: Plan, rows: Sequence[Any]) -> Iterator[_Spent]:
    judges = {judge.name: judge for judge in plan.judges}
    dearest = max(plan.judges, key=lambda judge: judge.cost(1, 1, batch=False) or 0)
    for run_id, shard, name, usd, inputs, outputs, caps in rows:
        judge = judges.get(name, dearest)
        late = judge.cost(inputs, outputs + caps * (judge.output_cap or 0), batch=run_id is None)
        yield _Spent(run_id, shard, usd + (late or 0))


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
