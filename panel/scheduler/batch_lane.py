"""Sends one judge's calls through its provider's batch API, in rounds: submit, then collect.

A batch is paid for once the provider has it, whether or not we ever hear so. So it is in the log,
as an intent, before it is submitted. After a kill or a lost reply, the provider's list of batches
says whether it was created, and only if it was not are its calls sent again.
"""

import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio
import tenacity
from anyio.to_thread import run_sync

from ...store.outcomes import ANSWERED, BLOCKING, Outcome
from ...store.rows import Batch, BatchLine, Task
from ..providers.batches.api import Ended, Intent, Line
from ..providers.http import Http, TransportError
from ..providers.wire import Reply
from .attempts import AttemptLog, Result, RoundTrip
from .calls import Feed, OpenCall
from .health import MOST_FAILURES, MOST_REFUSALS
from .job import Job, Judge
from .lane import Lane
from .stops import Stop
from .verdict_watch import ALL_MISSING

T = TypeVar("T")

# A provider may list a batch some time after it has taken it.
LISTING_SECONDS = 30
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
        self, judge: Judge, job: Job, attempts: AttemptLog, unfinished: list[Batch]
    ) -> None:
        super().__init__(judge, job, attempts)
        http = judge.transport(job.timeout_s)
        assert judge.host.batches and isinstance(http, Http)
        self._http, self._api = http, judge.host.batches(http, judge.model_id)
        self._open, self._began = unfinished, time.time()
        self._failures: dict[str, int] = {}  # in this run, of the calls that have had any
        self._given_up: set[str] = set()
        self._lines_a_round = float("inf")
        self._crowded_since: float | None = None
        self._turned_away = False  # in this round, by a provider whose queue is full
        self._due_stop: Stop | None = None  # It waits until what is paid for has been collected.
        self._has_taken_a_batch = any(batch.remote_id for batch in unfinished)
        self._one_in_memory = anyio.Lock()
        if job.budget:
            job.budget.resume(judge.name, sum(batch.lines for batch in unfinished))

    async def _send(self) -> None:
        async with self._http:
            with self._stoppable():
                while True:
                    await self._collect_all()
                    self._turned_away = False
                    if self.judge.batch and not (self.judge.retired or self._due_stop):
                        await self._submit_pending()
                    if not (self._open or self._turned_away):
                        break
        if self._due_stop:
            self.stop(self._due_stop)

    async def _submit_pending(self) -> None:
        feed, calls, size, taken = Feed(self._job, self.judge), list[OpenCall](), 0, 0
        if self._crowded_since is not None:
            await anyio.sleep(min(300, 1 + anyio.current_time() - self._crowded_since))
        most = self._lines_this_round()
        while taken < most and (group := await feed.take_response()):
            group = [call for call in group if call.call.call_id not in self._given_up]
            more = sum(len(call.body) + _LINE_BYTES for call in group)
            if len(calls) + len(group) > self._api.max_lines or size + more > self._api.max_bytes:
                await self._submit(calls)
                calls, size = [], 0
            if self._due_stop or self._turned_away:
                break
            if not await self._reserve(group, patient=not taken):
                break
            calls += group
            size, taken = size + more, taken + len(group)
        await self._submit(calls)

    def _lines_this_round(self) -> float:
        if self._job.budget and not self._attempts.costs.answers:
            return 1  # One response's calls first show what this judge's replies cost.
        if self._verdicts.on_probation:
            return min(ALL_MISSING, self._lines_a_round)
        return self._lines_a_round

    def _bound(self, request_bytes: int) -> float | None:
        return self._attempts.costs.bound(request_bytes, batch=True)

    async def _reserve(self, calls: Sequence[OpenCall], *, patient: bool) -> bool:
        if not (calls and (budget := self._job.budget)):
            return True
        usd = sum(self._bound(len(call.body)) or 0 for call in calls)
        with anyio.move_on_after(None if patient else _LINGER_SECONDS) as waiting:
            await budget.reserve(self.judge.name, calls[0].place, usd, len(calls))
        return not waiting.cancelled_caught

    async def _submit(self, calls: Sequence[OpenCall]) -> None:
        if not calls:
            return
        log, judge, name = self._job.log, self.judge, f"blindpanel-{uuid.uuid4().hex}"
        batch = Batch(name, judge.digest, judge.name, time.time(), None, len(calls))
        lines = [
            BatchLine(c.call, name, c.attempts, judge.stored(c.body), self._bound(len(c.body)))
            for c in calls
        ]
        await run_sync(log.intend_batch, batch, lines)
        listed_by: float | None = None  # It is set once the batch may exist.

        async def create() -> str | TransportError:
            nonlocal listed_by
            if listed_by and (found := await self._find(batch, lines, listed_by)):
                return found
            try:
                return await self._api.submit(name, [Line(c.call.call_id, c.body) for c in calls])
            except TransportError as error:
                if error.outcome is Outcome.RATE_LIMITED:
                    return error
                if error.sent:  # With a 500 or a 503, the provider itself has had the last word.
                    listed_by = time.time() + (0 if error.status in (500, 503) else LISTING_SECONDS)
                raise

        try:
            created = await self._persist(create)
        except TransportError as error:
            self._due_stop = self._stop_for(error)
            if not listed_by:
                await self._close(batch, lines, 0)
            return
        if isinstance(created, TransportError):
            await self._close(batch, lines, 0)
            self._turned_away = True
            if not self._open:  # Otherwise collecting those will make room.
                self._crowded(batch, str(created))
                await anyio.sleep(min(created.wait, self._job.patience_s))
            return
        batch = batch._replace(remote_id=created)
        await run_sync(log.mark_batch, batch, "submitted")
        self._open.append(batch)
        self._has_taken_a_batch = True

    async def _find(self, batch: Batch, lines: Sequence[BatchLine], listed_by: float) -> str | None:
        """The provider's id for the batch, or None if it is still not listed at that time."""
        intent = Intent(batch.batch, batch.intended, frozenset(line.call.call_id for line in lines))
        while True:
            left = listed_by - time.time()
            found = await self._api.find(intent, await run_sync(self._job.log.remote_ids))
            if found or left <= 0:
                return found
            await anyio.sleep(min(left, 2))

    async def _collect_all(self) -> None:
        job, name, counts = self._job, self.judge.name, self._attempts.counts
        if not self._open:
            return
        async with anyio.create_task_group() as batches:
            while self._open:
                batches.start_soon(self._collect, self._open.pop(0))
        if self._verdicts.collapsed:
            self._due_stop = self._due_stop or self._verdicts.stop()
        await run_sync(job.queue.fill, [name])
        [tally] = [t for t in await run_sync(job.log.tallies, job.queue.places) if t.judge == name]
        counts.scored, counts.missing = tally.scored, tally.missing

    async def _collect(self, batch: Batch) -> None:
        try:
            if batch.remote_id is None and not (batch := await self._confirm(batch)).remote_id:
                return
            polling = tenacity.AsyncRetrying(
                retry=tenacity.retry_if_result(lambda ended: not ended), wait=_POLL
            )
            await polling(self._poll, batch)
        except TransportError as error:
            if error.outcome is not Outcome.NO_MODEL or self._may_pass(error):
                self._due_stop = self._stop_for(error)
            elif self._job.give_up:
                await self._record(batch, Ended(ran_all=True))
            else:
                self._due_stop = Stop("lost_batch", f"Batch {batch.remote_id} is unknown. {error}")

    async def _confirm(self, batch: Batch) -> Batch:
        """Settle an earlier run's intent: the batch gets its id, or is closed as never created."""
        lines = [line for line, _ in await self._lines(batch)]
        # An upload can take minutes, so the batch may have been created just before this run began.
        listed_by = self._began + LISTING_SECONDS
        found = await self._persist(lambda: self._find(batch, lines, listed_by))
        batch = batch._replace(remote_id=found)
        if batch.remote_id:
            await run_sync(self._job.log.mark_batch, batch, "submitted")
        else:
            await self._close(batch, lines, 0)
        return batch

    async def _poll(self, batch: Batch) -> bool:
        async with self._one_in_memory:
            if ended := await self._persist(lambda: self._api.poll(batch.remote_id or "")):
                await self._record(batch, ended)
            return ended is not None

    async def _lines(self, batch: Batch) -> list[tuple[BatchLine, Task | None]]:
        """Those with no result yet. One that was sent before the judge had a price gets it now."""
        return [
            (line._replace(reserved_usd=line.reserved_usd or self._bound(len(line.request))), task)
            for line, task in await run_sync(self._job.log.batch_lines, batch)
        ]

    async def _record(self, batch: Batch, ended: Ended) -> None:
        writer, lines = self._job.writer, await self._lines(batch)
        latency_ms, charged, lost = (time.time() - batch.intended) * 1000, 0.0, 0
        seen: dict[Outcome, Result] = {}
        for number, (line, task) in enumerate(lines, 1):
            call_id, reply = line.call.call_id, _EXPIRED
            call = OpenCall(line.call, task, task.response if task else 0, line.attempts)
            call.body = self.judge.restored(line.request)
            call.failures = self._failures.get(call_id, 0)
            trip = RoundTrip(batch.intended, line.reserved_usd, latency_ms, batch=batch.batch)
            trip.billable = ended.ran_all
            if received := ended.results.get(call_id) or ended.rest:
                reply = self.judge.read(*received)
                trip.status, trip.body = received
                trip.billable = not reply.error or reply.outcome is Outcome.BAD_REPLY
            elif ended.ran_all and not self._job.give_up:
                lost += 1  # It is paid for, and its result may yet appear.
                continue
            result = self._attempts.record(call, trip, reply)
            seen[result.outcome], charged = result, charged + result.charged_usd
            if result.outcome not in ANSWERED:
                self._note_failure(call, result)
            elif task:
                # It counts as settled: a re-ask would double the bill of a judge that is mute.
                self._verdicts.note(call, result, batch.intended, settled=True)
                if self._verdicts.to_reopen:
                    await self._reopen()
            if number % 1000 == 0:
                await writer.flush()
        await writer.flush()
        if lost:
            cause = f"Batch {batch.remote_id} succeeded, but gave no result for {lost:,} calls"
            self._due_stop = Stop("lost_batch", cause)
        else:
            await self._close(batch, [line for line, _ in lines], charged)
            criteria = filter(None, {line.call.criterion for line, _ in lines})
            mute = next(filter(None, map(self._verdicts.never_scored, criteria)), None)
            self._weigh(batch, seen, mute)

    def _note_failure(self, call: OpenCall, result: Result) -> None:
        if call.failures:
            self._failures[call.call.call_id] = call.failures
        most = MOST_REFUSALS if result.refusal else MOST_FAILURES
        if call.failures >= most or result.outcome is Outcome.OVER_LIMIT:
            self._given_up.add(call.call.call_id)
            self._set_aside(call, result)

    def _weigh(self, batch: Batch, seen: dict[Outcome, Result], mute: Stop | None) -> None:
        """Decide on the next round. `seen` holds one result of each outcome in the batch."""
        if blocked := [result for outcome, result in seen.items() if outcome in BLOCKING]:
            self._due_stop = Stop(blocked[0].outcome.value, blocked[0].error or "")
        elif seen.keys() == {Outcome.REJECTED} and not self._attempts.has_answered:
            self._due_stop = Stop("rejected", seen[Outcome.REJECTED].error or "")
        elif seen.keys() == {Outcome.RATE_LIMITED}:
            self._crowded(batch, seen[Outcome.RATE_LIMITED].error or "")
        else:
            self._lines_a_round *= 2
            self._crowded_since, self._due_stop = None, self._due_stop or mute

    def _crowded(self, batch: Batch, error: str) -> None:
        """The provider's queue had no room for the batch, so offer half as much."""
        now = anyio.current_time()
        self._lines_a_round, self._crowded_since = batch.lines / 2, self._crowded_since or now
        if now - self._crowded_since > self._job.patience_s:
            self._due_stop = Stop("unavailable", error)

    async def _close(self, batch: Batch, lines: Sequence[BatchLine], charged: float) -> None:
        await run_sync(self._job.log.mark_batch, batch, "closed")
        if budget := self._job.budget:
            reserved = sum(line.reserved_usd or 0 for line in lines)
            budget.settle(self.judge.name, reserved, charged, batch.lines)

    async def _persist(self, request: Callable[[], Awaitable[T]]) -> T:
        async def once() -> T:
            return await request()

        return await tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(self._may_pass),
            stop=tenacity.stop_after_delay(self._job.patience_s),
            wait=_BACKOFF + tenacity.wait_fixed(0.5),
            reraise=True,
        )(once)

    def _may_pass(self, error: BaseException) -> bool:
        """Once the address has worked, a page that says 403 or 404 is a proxy's passing fault."""
        if not isinstance(error, TransportError):
            return False
        has_worked = self._attempts.has_answered or self._has_taken_a_batch
        from_proxy = has_worked and error.is_page and error.status in (403, 404)
        return from_proxy or error.outcome not in _FINAL

    def _stop_for(self, error: TransportError) -> Stop:
        if self._may_pass(error):
            return Stop("unavailable", str(error))
        return Stop(error.outcome.value if error.outcome in BLOCKING else "rejected", str(error))
