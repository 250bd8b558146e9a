"""Sends one judge's calls over its own connections, so that no judge holds up another."""

import asyncio
import math
import random
import time

import anyio
import tenacity

from ...store.outcomes import BLOCKING, Outcome
from ..providers.http import Transport, TransportError
from ..providers.limits import Limits, read_limits, read_wait
from ..providers.replies import may_be_billed, read_reply
from ..providers.wire import Reply
from ..study.judges import Judge
from .calls import Call, Feed
from .health import MOST_FAILURES
from .lane import Lane, Shared
from .pacing import Pacer
from .recorder import Recorder, Trip

# Connections grow e-fold in this time: a dead key costs a few calls, and 20,000 take 2 s.
_RAMP_SECONDS = 0.2
_WARNING_SECONDS = 600
_FIRST_JITTER = 0.2
_JITTER = tenacity.wait_random_exponential(multiplier=2 * _FIRST_JITTER, max=8)
_INTERRUPTED = Reply(Outcome.INTERRUPTED, error="the run ended before the reply came")


class LiveLane(Lane):
    def __init__(
        self, judge: Judge, recorder: Recorder, shared: Shared, transport: Transport
    ) -> None:
        super().__init__(judge, recorder, shared)
        self._transport, self._feed = transport, Feed(shared.plan, judge, shared.log)
        limits = Limits(judge.settings.requests_per_minute, judge.settings.tokens_per_minute)
        self._pacer = Pacer(limits, shared.share, asyncio.get_running_loop().time)
        self._turn = anyio.Lock(fast_acquire=True)
        self._in_flight, self._next_warning = 0, 0.0

    async def _send(self) -> None:
        async with self._transport, anyio.create_task_group() as workers:
            start = anyio.current_time()
            for count in range(1, math.ceil(self.judge.connections * self._shared.share) + 1):
                due = start + _RAMP_SECONDS * math.log(count)
                if due > anyio.current_time():
                    await anyio.sleep_until(due)
                if self.stopped or self._feed.empty:
                    break
                workers.start_soon(self._work)

    async def _work(self) -> None:
        with self._stoppable() as scope:
            while not self.stopped and (call := await self._feed.take()):
                # Most calls need one attempt, and should not pay for the machinery of retrying.
                if (wait := await self._attempt(call, scope)) is not None:
                    await anyio.sleep(wait + random.uniform(0, _FIRST_JITTER))
                    await _retrying()(self._attempt, call, scope)

    async def _attempt(self, call: Call, scope: anyio.CancelScope) -> float | None:
        """Send the call once. Gives the least wait before another try, or None if there is none."""
        shared, health = self._shared, self._health
        reserved = self._recorder.bound(call)
        if shared.budget or health.down or self._pacer.pacing or shared.writer.behind:
            await self._wait_turn(call, reserved or 0)
        if self.stopped:
            return None

        trip, reply, wait = Trip(time.time(), reserved), _INTERRUPTED, 0.0
        self._waiting.discard(scope)
        self._in_flight += 1
        try:
            reply, wait = await self._post(call, trip)
        finally:
            self._in_flight -= 1
            self._waiting.add(scope)
            reply, charged = self._recorder.record(call, trip, reply)
            if shared.budget:
                shared.budget.settle(self.judge.name, reserved or 0, charged)
        if stop := health.note(call, reply, wait, self._in_flight):
            self.stop(stop)
        elif health.down and time.monotonic() > self._next_warning:
            self._next_warning = time.monotonic() + _WARNING_SECONDS
            self._recorder.warn("judge failing", f"It will be tried again. {reply.error}")
        if call.settled or self.stopped:
            return None
        if call.failures < MOST_FAILURES:
            return wait
        if health.down:  # The fault may not be the call's.
            call.failures = 0
            self._feed.put_back(call)
        else:
            self._set_aside(call, reply)
        return None

    async def _wait_turn(self, call: Call, reserved: float) -> None:
        budget = self._shared.budget
        async with self._turn:
            await self._health.wait()
            if budget:
                await budget.reserve(self.judge.name, call.response, reserved)
            await self._shared.writer.caught_up()
            await self._pacer.wait(len(call.body))

    async def _post(self, call: Call, trip: Trip) -> tuple[Reply, float]:
        host, pacer = self.judge.host, self._pacer
        ticket, began = pacer.send(), time.perf_counter()
        try:
            status, headers, body = await self._transport.post(call.body, call.prompt)
        except TransportError as error:
            trip.billable = error.sent
            return Reply(error.outcome, error=str(error)), 0
        finally:
            trip.latency_ms = (time.perf_counter() - began) * 1000
        trip.status, trip.body, trip.billable = status, body, may_be_billed(status)
        reply = read_reply(host.wire, status, body)
        if limits := read_limits(host.limit_headers, headers):
            pacer.announce(limits)
        if reply.input_tokens and reply.output_tokens is not None:
            pacer.count(len(call.body), reply.input_tokens, reply.output_tokens)
        wait = read_wait(headers, body) if reply.error and reply.outcome not in BLOCKING else 0
        if reply.outcome is Outcome.RATE_LIMITED:
            pacer.refused(ticket, wait)
        return reply, wait


def _retrying() -> tenacity.AsyncRetrying:
    """Each call needs its own: one that is shared between tasks mixes up their counts."""
    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_result(lambda wait: wait is not None),
        wait=lambda state: (state.outcome.result() if state.outcome else 0) + _JITTER(state),
        sleep=anyio.sleep,
    )
