"""What a judge's lane has, whether it sends live calls or batches."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import contextmanager

import anyio
from anyio.to_thread import run_sync

from ...store.outcomes import BLOCKING, Outcome
from ...store.rows import Queued
from .attempts import AttemptLog, Result
from .calls import OpenCall
from .health import MOST_FAILURES
from .job import Job, Judge
from .stops import Stop
from .verdict_watch import VerdictWatch


class Lane(ABC):
    def __init__(self, judge: Judge, job: Job, attempts: AttemptLog) -> None:
        self.judge = judge
        self.stopped: Stop | None = None
        self._job, self._attempts = job, attempts
        self._pending_before = attempts.counts.pending
        self._verdicts = VerdictWatch(attempts.history, job.patience_s)
        self._waiting: set[anyio.CancelScope] = set()
        self._last_failure: Result | None = None
        self._hopeless = True

    @property
    def at_the_gate(self) -> bool:
        """Whether it has done all that the gate allows."""
        return False

    async def run(self) -> None:
        try:
            await self._send()
        finally:
            if self._verdicts.collapsed:
                self.stop(self._verdicts.stop())
                self._verdicts.end_collapse()
            if self._verdicts.to_reopen:
                await self._reopen()
        if (failure := self._last_failure) and (pending := self._attempts.counts.pending):
            reason = "stuck" if self._hopeless and pending == self._pending_before else "failing"
            if failure.outcome in BLOCKING or failure.outcome is Outcome.OVER_LIMIT:
                reason = failure.outcome.value
            calls = "1 call keeps" if pending == 1 else f"{pending:,} calls keep"
            self.stop(Stop(reason, f"{calls} failing. Last: {failure.error}"))

    def stop(self, stop: Stop) -> None:
        """Send nothing new. Whatever is in flight goes on until the lane is cancelled."""
        self.stopped = self.stopped or stop
        for scope in self._waiting:
            scope.cancel()

    @abstractmethod
    async def _send(self) -> None:
        """Return when each call is settled or set aside, or after `stop`."""

    @contextmanager
    def _stoppable(self) -> Generator[anyio.CancelScope]:
        """A scope that `stop` cancels, unless it has been taken out of `_waiting` meanwhile."""
        with anyio.CancelScope() as scope:
            self._waiting.add(scope)
            if self.stopped:
                scope.cancel()
            try:
                yield scope
            finally:
                self._waiting.discard(scope)

    def _set_aside(self, call: OpenCall, result: Result) -> None:
        """Leave the call pending, for a later run."""
        if not self._last_failure or result.outcome is not Outcome.OVER_LIMIT:
            self._last_failure = result
        failed_before = call.attempts >= call.failures + MOST_FAILURES
        self._hopeless &= failed_before or (result.refusal and not result.is_page)

    async def _reopen(self) -> list[OpenCall]:
        """Make pending again the calls that a collapse has left missing."""
        suspects, self._verdicts.to_reopen = self._verdicts.to_reopen, []
        queued: list[Queued] = []
        with anyio.CancelScope(shield=True):
            await self._job.writer.flush()
            queued = await run_sync(
                self._job.queue.reopen_after_collapse, self.judge.name, suspects
            )
        self._attempts.counts.missing -= len(queued)
        return list(map(OpenCall.of, queued))
