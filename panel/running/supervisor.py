"""Starts each judge's lane, and decides what one lane's end, or a signal, means for the others."""

from collections.abc import Sequence

import anyio
from anyio.to_thread import run_sync

from ...store.rows import Batch
from ..providers.http import Http, Transport
from ..study.judges import Judge
from .batch_lane import BatchLane
from .lane import Lane, Shared
from .live_lane import LiveLane
from .recorder import Ledger, Recorder, Standing
from .stops import CALLS_AT_FAULT, INTERRUPTED, Stop

# Under systemd's 90 s, and long enough for most replies that are already paid for.
GRACE_SECONDS = 30


class Supervisor:
    def __init__(self, shared: Shared, ledger: Ledger) -> None:
        self.stops: dict[str, Stop] = {}
        self._shared, self._ledger = shared, ledger
        self._lanes: dict[str, list[Lane]] = {}
        self._scope = anyio.CancelScope()
        if shared.budget:
            shared.budget.on_spent = self._out_of_money

    def add(
        self, judge: Judge, recorder: Recorder, transport: Transport, batches: Sequence[Batch]
    ) -> None:
        """A batch that has been paid for is collected first, whatever the judge is now set to."""
        lanes = self._lanes[judge.name] = []
        unfinished = [batch for batch in batches if batch.judge_digest == judge.digest]
        if unfinished or (recorder.standing.pending and judge.settings.batch):
            assert isinstance(transport, Http)
            lanes.append(BatchLane(judge, recorder, self._shared, transport, unfinished))
        if recorder.standing.pending and not judge.settings.batch:
            lanes.append(LiveLane(judge, recorder, self._shared, transport))

    async def run(self, standings: Sequence[Standing]) -> None:
        with self._scope:
            async with anyio.create_task_group() as judges:
                for standing in standings:
                    judges.start_soon(self._see_out, standing)
        for standing in standings:  # The lanes that were cut short.
            if standing.pending and standing.judge not in self.stops:
                await self._record(standing, INTERRUPTED)

    def interrupt(self, *, at_once: bool) -> None:
        self._stop_all(INTERRUPTED)
        self._scope.deadline = anyio.current_time() + (0 if at_once else GRACE_SECONDS)

    async def _see_out(self, standing: Standing) -> None:
        stop, budget = None, self._shared.budget
        for lane in self._lanes[standing.judge]:
            await lane.run()
            if stop := lane.stopped:
                break
        if stop and standing.pending:
            self.stops[standing.judge] = stop
            if budget:
                self._check_families()
        if budget:
            budget.leave(standing.judge)
        if stop and standing.pending:
            await self._record(standing, stop)

    async def _record(self, standing: Standing, stop: Stop) -> None:
        judge, ledger = standing.judge, self._ledger
        self.stops[judge], standing.stop_reason = stop, stop.reason
        with anyio.CancelScope(shield=True):
            await run_sync(
                self._shared.log.record_stop, ledger.run_id, judge, stop.reason, stop.detail
            )
        if stop is not INTERRUPTED:
            ledger.logger.info("judge stopped", judge=judge, reason=stop.reason, note=stop.detail)

    def _check_families(self) -> None:
        """Under a budget, nothing is spent on responses that can get no panel score."""
        plan = self._shared.plan
        gone = {name for name, stop in self.stops.items() if stop.reason not in CALLS_AT_FAULT}
        families = {judge.family for judge in plan.judges if judge.name not in gone}
        if len(families) < plan.settings.analysis.min_families:
            cause = f"Without {', '.join(sorted(gone))}, the budget would buy no whole panel"
            self._stop_all(Stop("too_few_families", cause))

    def _out_of_money(self) -> None:
        budget = self._shared.plan.settings.run.budget_usd
        self._stop_all(Stop("budget", f"The next call could pass the budget of ${budget:g}"))

    def _stop_all(self, stop: Stop) -> None:
        for lanes in self._lanes.values():
            for lane in lanes:
                lane.stop(stop)
