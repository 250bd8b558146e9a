"""Starts each judge's lane, and decides what one lane's end, or a signal, means for the others."""

from collections.abc import Sequence
from functools import partial

import anyio
from anyio.to_thread import run_sync

from ...store.rows import Batch, History
from ..providers.http import Transport
from .attempts import AttemptLog
from .batch_lane import BatchLane
from .counts import Counts
from .job import Job, Judge
from .lane import Lane
from .live_lane import LiveLane
from .stops import CALLS_AT_FAULT, INTERRUPTED, Stop

# Under systemd's 90 s, and long enough for most replies that are already paid for.
GRACE_SECONDS = 30
_GATE_POLL_SECONDS = 0.03


class Scheduler:
    def __init__(self, job: Job) -> None:
        self.stops: dict[str, Stop] = {}
        self.counts: list[Counts] = []
        self._job = job
        self._families: dict[str, str] = {}
        self._lanes: dict[str, list[Lane]] = {}
        self._scope = anyio.CancelScope()
        if job.budget:
            job.budget.on_spent = lambda cause: self.stop(Stop("budget", cause))

    def add(
        self,
        judge: Judge,
        transport: Transport | None,
        counts: Counts,
        history: History,
        served: str | None,
        batches: Sequence[Batch],
    ) -> None:
        """A batch that has been paid for is collected first, whatever the judge is now set to.

        `transport` is for live calls, and `served` is the model that has answered so far.
        """
        job, lanes = self._job, list[Lane]()
        attempts = AttemptLog(judge, job, counts, history, served)
        unfinished = [batch for batch in batches if batch.judge_digest == judge.digest]
        if unfinished or (counts.pending and judge.batch):
            lanes.append(BatchLane(judge, job, attempts, unfinished))
        if counts.pending and transport and not judge.batch:
            lanes.append(LiveLane(judge, job, attempts, transport))
        self._lanes[judge.name] = lanes
        self.counts.append(counts)
        if not judge.retired:
            self._families[judge.name] = judge.family

    async def run(self) -> None:
        with self._scope:
            async with anyio.create_task_group() as judges:
                for counts in self.counts:
                    judges.start_soon(self._see_out, counts)
        self._lanes.clear()
        for counts in self.counts:  # The lanes that were cut short.
            if counts.pending and counts.judge not in self.stops:
                await self._record(counts, INTERRUPTED)

    async def send_first(self, places: int) -> None:
        """Open the gate so far, and wait until all that can be sent is in the log."""
        self._job.gate.move(places)
        while not all(lanes[0].at_the_gate for lanes in self._lanes.values() if lanes):
            await anyio.sleep(_GATE_POLL_SECONDS)
        await self._job.writer.flush()

    def stop(self, stop: Stop) -> None:
        for lanes in self._lanes.values():
            for lane in lanes:
                lane.stop(stop)

    def interrupt(self, *, at_once: bool) -> None:
        self.stop(INTERRUPTED)
        self._scope.deadline = anyio.current_time() + (0 if at_once else GRACE_SECONDS)

    async def _see_out(self, counts: Counts) -> None:
        stop, budget, lanes = None, self._job.budget, self._lanes[counts.judge]
        while lanes and not stop:
            await lanes[0].run()
            stop = lanes.pop(0).stopped
        lanes.clear()
        if stop and counts.pending:
            self.stops[counts.judge] = stop
            if budget:
                self._check_families()
        if budget:
            budget.leave(counts.judge)
        if stop and counts.pending:
            await self._record(counts, stop)

    async def _record(self, counts: Counts, stop: Stop) -> None:
        job, judge = self._job, counts.judge
        self.stops[judge], counts.stop_reason = stop, stop.reason
        event = partial(job.log.record_event, judge=judge, reason=stop.reason, detail=stop.detail)
        with anyio.CancelScope(shield=True):
            await run_sync(event, "lane_stopped", job.run_id)
        if stop.reason not in ("interrupted", "decided"):
            job.logger.info("judge stopped", judge=judge, reason=stop.reason, note=stop.detail)

    def _check_families(self) -> None:
        """Under a budget, nothing is spent on responses that can get no panel score."""
        gone = {name for name, stop in self.stops.items() if stop.reason not in CALLS_AT_FAULT}
        left = {family for name, family in self._families.items() if name not in gone}
        if gone and len(left) < self._job.min_families:
            cause = f"Without {', '.join(sorted(gone))}, the budget would buy no whole panel"
            self.stop(Stop("too_few_families", cause))
