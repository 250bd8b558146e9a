"""Sends one judge's calls through its provider's batch API, in rounds: submit, then collect.

A batch is in the log before it is submitted, so a run that is killed finds what it paid for.
"""

import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio
import tenacity
from anyio.to_thread import run_sync

from ...store.outcomes import ANSWERED, BLOCKING, Outcome
from ...store.rows import Batch, BatchLine
from ..providers.batches.api import Ended, Intent, Line
from ..providers.http import Http, TransportError
from ..providers.replies import read_reply
from ..providers.wire import Reply
from ..study.judges import Judge
from .calls import Call, Feed
from .health import MOST_FAILURES
from .lane import Lane, Shared
from .recorder import Recorder, Trip
from .stops import Stop

T = TypeVar("T")

_POLL = tenacity.wait_exponential(multiplier=0.5, exp_base=1.4, max=120)
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.5, max=60)
_LINE_BYTES = 150  # what the protocols wrap around a request's body
# Under a budget, a batch waits this long for the other lanes before it goes as it is.
_LINGER_SECONDS = 1
_EXPIRED = Reply(Outcome.EXPIRED, error="the batch ended without a result for this line")
_FINAL = BLOCKING | {Outcome.REJECTED, Outcome.TOO_LONG, Outcome.REFUSED}


class BatchLane(Lane):
    """`unfinished` are the judge's open batches. With `batch = false`, it only collects those."""

    def __init__(
        self, judge: Judge, recorder: Recorder, shared: Shared, http: Http, unfinished: list[Batch]
    ) -> None:
        super().__init__(judge, recorder, shared)
        assert judge.host.batches
        self._http, self._api = http, judge.host.batches(http, judge.model_id)
        self._open = unfinished
        self._failures: dict[str, int] = {}  # in this run, of the calls that have had any
        self._lines_a_round = float("inf")
        self._crowded_since: float | None = None
        self._due_stop: Stop | None = None  # It waits until what is paid for has been collected.
        self._mute: Stop | None = None
        self._one_in_memory = anyio.Lock()
        if shared.budget:
            shared.budget.resume(judge.name, sum(batch.lines for batch in unfinished))

    async def _send(self) -> None:
        async with self._http:
            with self._stoppable():
                while True:
                    await self._collect_all()
                    if self.judge.settings.batch and not self._due_stop:
                        await self._submit_pending()
                    if not self._open:
                        break
        if self._due_stop:
            self.stop(self._due_stop)

    async def _submit_pending(self) -> None:
        feed = Feed(self._shared.plan, self.judge, self._shared.log)
        calls: list[Call] = []
        size = taken = 0
        if self._crowded_since is not None:
            await anyio.sleep(min(300, 1 + anyio.current_time() - self._crowded_since))
        while taken < self._lines_a_round and (group := await feed.take_response()):
            group = [c for c in group if self._failures.get(c.call_id, 0) < MOST_FAILURES]
            more = sum(len(call.body) + _LINE_BYTES for call in group)
            if len(calls) + len(group) > self._api.max_lines or size + more > self._api.max_bytes:
                await self._submit(calls)
                calls, size = [], 0
            if self._due_stop or not await self._reserve(group, patient=not taken):
                break
            calls += group
            size, taken = size + more, taken + len(group)
        await self._submit(calls)

    async def _reserve(self, calls: Sequence[Call], *, patient: bool) -> bool:
        if not (calls and (budget := self._shared.budget)):
            return True
        usd = sum(self._recorder.bound(call, batch=True) or 0 for call in calls)
        with anyio.move_on_after(None if patient else _LINGER_SECONDS) as waiting:
            await budget.reserve(self.judge.name, calls[0].response, usd, len(calls))
        return not waiting.cancelled_caught

    async def _submit(self, calls: Sequence[Call]) -> None:
        if not calls:
            return
        log, judge, name = self._shared.log, self.judge, f"blindpanel-{uuid.uuid4().hex}"
        batch = Batch(name, judge.digest, judge.name, time.time(), None, len(calls))
        lines = [call.line(name, self._recorder.bound(call, batch=True)) for call in calls]
        await run_sync(log.intend_batch, batch, lines)
        unsure = False

        async def create() -> str:
            nonlocal unsure
            if unsure and (found := await self._find(batch, lines)):
                return found
            try:
                return await self._api.submit(name, [Line(c.call_id, c.body) for c in calls])
            except TransportError as error:
                unsure = unsure or error.sent
                raise

        try:
            batch = batch._replace(remote_id=await self._persist(create))
        except TransportError as error:
            self._due_stop = _stop_for(error)
            if not unsure:
                await self._close(batch, lines, 0)
            return
        await run_sync(log.mark_batch, batch, "submitted")
        self._open.append(batch)

    async def _find(self, batch: Batch, lines: Sequence[BatchLine]) -> str | None:
        intent = Intent(batch.batch, batch.intended, frozenset(line.call_id for line in lines))
        return await self._api.find(intent, await run_sync(self._shared.log.remote_ids))

    async def _collect_all(self) -> None:
        log, name, responses = self._shared.log, self.judge.name, self._shared.responses
        if not self._open:
            return
        async with anyio.create_task_group() as batches:
            while self._open:
                batches.start_soon(self._collect, self._open.pop(0))
        await run_sync(log.queue, [name], responses)
        [tally] = [t for t in await run_sync(log.tallies, responses) if t.judge == name]
        self._recorder.standing.scored, self._recorder.standing.missing = (
            tally.scored,
            tally.missing,
        )

    async def _collect(self, batch: Batch) -> None:
        log = self._shared.log
        try:
            if batch.remote_id is None:
                lines = await self._lines(batch)
                if not (found := await self._persist(lambda: self._find(batch, lines))):
                    return await self._close(batch, lines, 0)  # It was never created.
                batch, lines = batch._replace(remote_id=found), []
                await run_sync(log.mark_batch, batch, "submitted")
            polling = tenacity.AsyncRetrying(
                retry=tenacity.retry_if_result(lambda ended: not ended), wait=_POLL
            )
            await polling(self._poll, batch)
        except TransportError as error:
            if error.outcome is not Outcome.NO_MODEL:
                self._due_stop = _stop_for(error)
            elif self._shared.give_up:
                await self._record(batch, Ended(ran_all=True))
            else:
                self._due_stop = Stop("lost_batch", f"Batch {batch.remote_id} is unknown. {error}")

    async def _poll(self, batch: Batch) -> bool:
        async with self._one_in_memory:
            if ended := await self._persist(lambda: self._api.poll(batch.remote_id or "")):
                await self._record(batch, ended)
            return ended is not None

    async def _lines(self, batch: Batch) -> list[BatchLine]:
        """Those with no result yet. One that was sent before the judge had a price gets it now."""
        return [
            line._replace(reserved_usd=self._recorder.bound(Call.of(line, 0), batch=True))
            if line.reserved_usd is None
            else line
            for line in await run_sync(self._shared.log.batch_lines, batch)
        ]

    async def _record(self, batch: Batch, ended: Ended) -> None:
        writer, lines = self._shared.writer, await self._lines(batch)
        latency_ms, charged, lost = (time.time() - batch.intended) * 1000, 0.0, 0
        seen: dict[Outcome | None, Reply] = {}
        for number, line in enumerate(lines, 1):
            call, reply = Call.of(line, self._failures.get(line.call_id, 0)), _EXPIRED
            trip = Trip(batch.intended, line.reserved_usd, latency_ms, batch=batch.batch)
            trip.billable = ended.ran_all
            if result := ended.results.get(line.call_id) or ended.rest:
                reply = read_reply(self.judge.host.wire, *result)
                trip.status, trip.body = result
                trip.billable = not reply.error or reply.outcome is Outcome.BAD_REPLY
            elif ended.ran_all and not self._shared.give_up:
                lost += 1  # It is paid for, and its result may yet appear.
                continue
            reply, charge = self._recorder.record(call, trip, reply)
            seen[reply.outcome], charged = reply, charged + charge
            self._note(call, reply)
            if number % 1000 == 0:
                await writer.flush()
        await writer.flush()
        if lost:
            cause = f"Batch {batch.remote_id} succeeded, but gave no result for {lost:,} calls"
            self._due_stop = Stop("lost_batch", cause)
        else:
            await self._close(batch, lines, charged)
            self._judge_batch(batch, seen)

    def _note(self, call: Call, reply: Reply) -> None:
        if reply.outcome in ANSWERED:
            # Counted before any re-ask: that would double the bill of a judge that scores nothing.
            self._mute = self._health.unscored(call, reply)
        elif call.failures:
            self._failures[call.call_id] = call.failures
            if call.failures == MOST_FAILURES:
                self._set_aside(call, reply)

    def _judge_batch(self, batch: Batch, seen: dict[Outcome | None, Reply]) -> None:
        """`seen` holds one reply of each outcome in the batch."""
        now = anyio.current_time()
        if blocked := [reply for outcome, reply in seen.items() if outcome in BLOCKING]:
            self._due_stop = Stop(str(blocked[0].outcome), blocked[0].error or "")
        elif seen.keys() == {Outcome.REJECTED} and not self._recorder.standing.scored:
            self._due_stop = Stop("rejected", seen[Outcome.REJECTED].error or "")
        elif seen.keys() == {Outcome.RATE_LIMITED}:  # The provider's queue is full.
            self._lines_a_round = batch.lines / 2
            self._crowded_since = self._crowded_since or now
            if now - self._crowded_since > self._shared.plan.settings.run.patience_s:
                self._due_stop = Stop("unavailable", seen[Outcome.RATE_LIMITED].error or "")
        else:
            self._lines_a_round *= 2
            self._crowded_since, self._due_stop = None, self._due_stop or self._mute

    async def _close(self, batch: Batch, lines: Sequence[BatchLine], charged: float) -> None:
        await run_sync(self._shared.log.mark_batch, batch, "closed")
        if budget := self._shared.budget:
            reserved = sum(line.reserved_usd or 0 for line in lines)
            budget.settle(self.judge.name, reserved, charged, batch.lines)

    async def _persist(self, request: Callable[[], Awaitable[T]]) -> T:
        async def once() -> T:
            return await request()

        return await tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(
                lambda error: isinstance(error, TransportError) and error.outcome not in _FINAL
            ),
            stop=tenacity.stop_after_delay(self._shared.plan.settings.run.patience_s),
            wait=_BACKOFF + tenacity.wait_fixed(0.5),
            reraise=True,
        )(once)


def _stop_for(error: TransportError) -> Stop:
    reason = "rejected" if error.outcome in _FINAL else "unavailable"
    return Stop(error.outcome.value if error.outcome in BLOCKING else reason, str(error))
