"""Sends one judge's calls over its own connections, so that no judge holds up another."""

import asyncio
import math
import random
import time

import anyio
import tenacity

from ...store.outcomes import BLOCKING, Outcome
from ..providers.http import Transport, TransportError
from ..providers.limits import read_limits, read_wait
from ..providers.replies import may_be_billed
from ..providers.wire import Reply
from .attempts import AttemptLog, Result, RoundTrip
from .calls import Feed, OpenCall
from .deadlines import Deadlines
from .health import MOST_FAILURES, MOST_REFUSALS, Health
from .job import Job, Judge
from .lane import Lane
from .pacing import Pacer

# Connections grow e-fold in this time: a dead key costs a few calls, and 20,000 take 2 s.
_RAMP_SECONDS = 0.2
# Very long prompts go over fewer connections, so that memory does not grow with their length.
_MOST_BYTES, _BYTES_A_CONNECTION = 8 * 2**20, 64 * 2**10
_WARNING_SECONDS = 600
_FIRST_JITTER = 0.2
_JITTER = tenacity.wait_random_exponential(multiplier=2 * _FIRST_JITTER, max=8)
_INTERRUPTED = Reply(Outcome.INTERRUPTED, error="the run ended before the reply came")


class LiveLane(Lane):
    def __init__(self, judge: Judge, job: Job, attempts: AttemptLog, transport: Transport) -> None:
        super().__init__(judge, job, attempts)
        self._transport, self._feed = transport, Feed(job, judge)
        self._health = Health(job.patience_s, has_answered=attempts.has_answered)
        self._pacer = Pacer(judge.limits, job.share, asyncio.get_running_loop().time)
        self._deadlines = Deadlines(job.timeout_s)
        self._turn = anyio.Lock(fast_acquire=True)
        self._bytes_in_hand = self._in_flight = 0
        self._most_bytes = max(_MOST_BYTES, judge.connections * _BYTES_A_CONNECTION)
        self._room = anyio.Lock()
        self._landed: anyio.Event | None = None
        self._next_warning = 0.0

    @property
    def at_the_gate(self) -> bool:
        return self._feed.at_the_gate and not self._bytes_in_hand

    async def _send(self) -> None:
        async with self._transport, anyio.create_task_group() as timer:
            if not self.judge.host.in_process:  # A model in this process cannot be broken off.
                timer.start_soon(self._deadlines.enforce)
            async with anyio.create_task_group() as workers:
                start = anyio.current_time()
                for count in range(1, math.ceil(self.judge.connections * self._job.share) + 1):
                    due = start + _RAMP_SECONDS * math.log(count)
                    if due > anyio.current_time():
                        await anyio.sleep_until(due)
                    if self.stopped or self._feed.empty:
                        break
                    workers.start_soon(self._work)
            timer.cancel_scope.cancel()

    async def _work(self) -> None:
        job, feed = self._job, self._feed
        with self._stoppable() as scope:
            while not self.stopped:
                if self._bytes_in_hand > self._most_bytes:
                    await self._wait_for_room()
                if call := await feed.take():
                    self._bytes_in_hand += (size := len(call.body))
                    # Most calls need one attempt, and should not pay for the machinery of retrying.
                    if (wait := await self._attempt(call, scope)) is not None:
                        await anyio.sleep(wait + random.uniform(0, _FIRST_JITTER))
                        await _retrying()(self._attempt, call, scope)
                    self._bytes_in_hand -= size
                elif feed.empty:
                    break
                else:
                    if job.budget:
                        job.budget.advance(self.judge.name, int(job.gate.open_to))
                    await job.gate.moved()

    async def _wait_for_room(self) -> None:
        async with self._room:  # One worker looks, and the others queue behind it.
            while self._bytes_in_hand > self._most_bytes:
                await anyio.sleep(0.01)

    async def _attempt(self, call: OpenCall, scope: anyio.CancelScope) -> float | None:
        """Send the call once. Gives the least wait before another try, or None if there is none."""
        job, health, verdicts = self._job, self._health, self._verdicts
        if (
            job.budget
            or health.down
            or verdicts.collapsed
            or self._pacer.pacing
            or job.writer.behind
        ):
            reserved = await self._wait_turn(call)
        else:
            reserved = self._attempts.costs.bound(len(call.body))
        if self.stopped:
            return None

        trip = RoundTrip(time.time(), reserved, in_outage=health.down)
        reply, wait = _INTERRUPTED, 0.0
        self._waiting.discard(scope)
        self._in_flight += 1
        try:
            reply, wait = await self._post(call, trip)
            trip.in_outage |= health.down  # An outage's first wave leaves before it is known.
        finally:
            self._in_flight -= 1
            self._waiting.add(scope)
            result = self._attempts.record(call, trip, reply)
            if job.budget:
                job.budget.settle(self.judge.name, reserved or 0, result.charged_usd)
                if self._landed:
                    self._landed.set()
        unwell = health.note(call, result, wait, self._in_flight)
        if stop := verdicts.note(call, result, trip.started, settled=call.settled) or unwell:
            self.stop(stop)
        elif (health.down or verdicts.collapsed) and time.monotonic() > self._next_warning:
            self._next_warning = time.monotonic() + _WARNING_SECONDS
            cause = result.error if health.down else verdicts.stop().cause
            self._attempts.advice.warn("judge failing", f"It will be tried again. {cause}")
        if verdicts.to_reopen:
            self._feed.put_back(await self._reopen())
        if call.settled or self.stopped:
            return None
        return wait if self._goes_again(call, trip, result) else None

    def _goes_again(self, call: OpenCall, trip: RoundTrip, result: Result) -> bool:
        """Whether to try at once. If not, the call goes to the back, or is set aside."""
        if result.refusal:
            call.refusals += not (trip.in_outage and result.is_page)
            later = call.refusals < MOST_REFUSALS and result.outcome is not Outcome.OVER_LIMIT
        elif call.failures < MOST_FAILURES:
            return True
        elif later := self._health.down:  # The fault may not be the call's.
            call.failures = 0
        if later:
            self._feed.put_back([call])
        else:
            self._set_aside(call, result)
        return False

    async def _wait_turn(self, call: OpenCall) -> float | None:
        """Gives what has been reserved for the call."""
        budget, costs = self._job.budget, self._attempts.costs
        async with self._turn:
            await self._health.trials.turn()
            await self._verdicts.trials.turn()
            # A reply may be billed far beyond its cap. So under a budget, no more calls are in
            # flight than have been answered, which doubles their number at each round trip.
            while budget and self._in_flight >= max(1, costs.answers):
                self._landed = anyio.Event()
                await self._landed.wait()
                self._landed = None
            reserved = costs.bound(len(call.body))
            if budget:
                await budget.reserve(self.judge.name, call.place, reserved or 0)
            await self._job.writer.caught_up()
            await self._pacer.wait(len(call.body))
            return reserved

    async def _post(self, call: OpenCall, trip: RoundTrip) -> tuple[Reply, float]:
        judge, pacer, task = self.judge, self._pacer, self._deadlines.watch()
        ticket, began = pacer.send(), time.perf_counter()
        try:
            status, headers, body = await self._transport.post(call.body, call.prompt)
        except TransportError as error:
            trip.billable = error.sent
            return Reply(error.outcome, error=str(error)), 0
        except asyncio.CancelledError:
            if not self._deadlines.excuse(task):
                raise
            return Reply(Outcome.TIMEOUT, error=f"no whole reply in {self._job.timeout_s:g} s"), 0
        finally:
            trip.latency_ms = (time.perf_counter() - began) * 1000
            self._deadlines.forget(task)
        trip.status, trip.body, trip.billable = status, body, may_be_billed(status)
        reply = judge.read(status, body, headers)
        if limits := read_limits(judge.host.limit_headers, headers):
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
