"""What a judge's lane has, whether it sends live calls or batches."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

import anyio

from ...store.log import Log
from ...store.outcomes import Outcome
from ...store.writer import Writer
from ..planning.plan import Plan
from ..providers.wire import Reply
from ..study.judges import Judge
from .budget import Budget
from .calls import Call
from .health import MOST_FAILURES, Health
from .recorder import Recorder
from .stops import Stop


@dataclass(frozen=True)
class Shared:
    """What the lanes of one run have in common. `responses` is how many of the plan's to send."""

    plan: Plan
    log: Log
    writer: Writer
    budget: Budget | None
    responses: int
    share: float
    give_up: bool


class Lane(ABC):
    def __init__(self, judge: Judge, recorder: Recorder, shared: Shared) -> None:
        self.judge = judge
        self.stopped: Stop | None = None
        self._recorder, self._shared = recorder, shared
        standing = recorder.standing
        self._pending_before = standing.pending
        patience_s = shared.plan.settings.run.patience_s
        self._health = Health(patience_s, has_scored=standing.scored > 0, missing=standing.missing)
        self._waiting: set[anyio.CancelScope] = set()
        self._last_failure: Reply | None = None
        self._all_failed_before = True

    async def run(self) -> None:
        await self._send()
        standing, failure = self._recorder.standing, self._last_failure
        if failure and standing.pending:
            hopeless = self._all_failed_before or failure.outcome is Outcome.REJECTED
            reason = "stuck" if hopeless and standing.pending == self._pending_before else "failing"
            calls = "1 call keeps" if standing.pending == 1 else f"{standing.pending:,} calls keep"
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

    def _set_aside(self, call: Call, reply: Reply) -> None:
        self._last_failure = reply
        self._all_failed_before &= call.attempts >= call.failures + MOST_FAILURES
