"""One run: check everything, open the log, send what is pending, and say where it stands."""

import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import anyio
from anyio.to_thread import run_sync

from ...store.errors import LogError
from ...store.log import Log, Places
from ...store.queue import Queue
from ...store.reader import Reader
from ...store.rows import History, Tally
from ...store.write_ahead import notes_on_copies
from ...store.writer import Writer
from ...transforms.errors import InputError
from ...transforms.verdicts import PARSER_VERSION
from ..planning.plan import Plan
from ..planning.record import WHOLE, PlanRecord, Shard
from ..scheduler.budget import Budget
from ..scheduler.counts import Counts
from ..scheduler.gate import Gate
from ..scheduler.health import MOST_FAILURES
from ..scheduler.job import Job
from ..scheduler.scheduler import GRACE_SECONDS, Scheduler
from ..scheduler.stops import CALLS_MAY_BE_AT_FAULT, Stop
from ..scheduler.verdict_watch import REPLAYED_ANSWERS
from ..study.freezing import checked_lock
from ..study.loading import Source
from ..study.lock import check_log
from ..version import VERSION
from . import shards
from .money import money_left
from .progress import Progress
from .prompting import Prompting
from .rereading import reread_study, rereading_note
from .transports import transports

_NOTHING_SCORED = Stop("no_verdicts", "No call of the study has a score")


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    give_up: bool = False
    shard: Shard = WHOLE
    retry_missing: bool = False

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit is {self.limit}. Give a number of responses, from 1 up.")


class Steering(Protocol):
    """Decides, as the scores come in, how much of a study is sent."""

    def order(self, plan: Plan, /) -> Sequence[int]:
        """The places of the responses that may be sent, in the order of sending."""
        ...

    async def steer(self, run: "Run", /) -> None:
        """Nothing is sent until this calls `run.send_first`, and the run ends when it returns."""
        ...


class Run:
    """Making one checks the study and sends nothing. A `with` block holds the log, for `send`."""

    def __init__(
        self, source: Source, options: Options, progress: Progress, steering: Steering | None = None
    ) -> None:
        self.path = shards.log_path(source, options.shard)
        self._options, self._progress, self._steering = options, progress, steering
        self._id = uuid.uuid4().hex[:12]
        with source.own_wording():
            plan = self._plan = Plan(source)
            self._record = PlanRecord(plan)
            self._lock = checked_lock(self._record)
            self._places: Places = list(steering.order(plan)) if steering else None
            self._transports = transports(plan, 1 / options.shard.of)
        if options.limit:
            self._places = list((self._places or range(len(plan.items)))[: options.limit])
        self._scheduler: Scheduler | None = None
        self._interrupts = 0

    def __enter__(self) -> Self:
        plan, options, lock = self._plan, self._options, self._lock
        rows = self._record.rows(lock and lock.summary(), options.shard)
        with ExitStack() as stack:
            with shards.starting_alone(plan.source):
                others = shards.logs_to_draw_on(self._record, lock, options.shard)
                log = self._log = stack.enter_context(Log(self.path, others))
            check_log(lock, log.settings().get("lock"), log.attempts(), self.path)
            log.adopt(rows)
            for other in others:
                log.absorb(other, planned_only=options.shard != WHOLE)
            log.begin_run(self._id, VERSION, {**rows.settings, **self._operational()})
            self._warn()
            self._settle_and_reopen()
            self._tallies, self._batches = log.tallies(self._places), log.open_batches()
            self._queue, self._history, self._served = Queue(log, self._places), {}, {}
            pending = [tally.judge for tally in self._tallies if tally.pending]
            if pending or self._batches:
                self._queue.fill(pending)
                self._recall(others)
            self._money = money_left(plan, log, options.shard)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    async def send(self) -> Sequence[Tally]:
        """Send until every lane has ended. Raises WriteError if the log takes no more."""
        job = self._job()
        scheduler = self._scheduler = self._schedule(job)
        if self._interrupts:
            scheduler.interrupt(at_once=True)
        try:
            async with anyio.create_task_group() as services:
                services.start_soon(job.writer.serve)
                await services.start(self._progress.watch, scheduler.counts)
                async with anyio.create_task_group() as beside:
                    beside.start_soon(self._steer, scheduler)
                    await scheduler.run()
                services.cancel_scope.cancel()
        except ExceptionGroup as errors:  # In Python 3.11.2, `except*` would wrap it again.
            if ours := errors.subgroup((LogError, InputError)):
                raise _first(ours) from None
            raise
        finally:
            await job.writer.flush()
        if job.budget and job.budget.passed:
            self._progress.logger.warning("budget passed", note=f"{job.budget.passed}.")
        return await run_sync(self._finish, scheduler)

    async def send_first(self, responses: int) -> None:
        """For steering. Calls stay pending if their judge has stopped, or if they keep failing."""
        assert self._scheduler
        await self._scheduler.send_first(responses)

    def conclude(self, detail: str) -> None:
        """For steering: record that the rest of the study was not needed."""
        assert self._scheduler
        self._log.record_event("comparison_stopped", self._id, detail=detail)
        self._scheduler.stop(Stop("decided", "The comparison needed no more questions"))

    def interrupt(self) -> None:
        """The first call lets the attempts in flight finish, for a while. The second ends them."""
        self._interrupts += 1
        if self._scheduler:
            self._scheduler.interrupt(at_once=self._interrupts > 1)
        if self._interrupts == 1:
            note = f"Waiting up to {GRACE_SECONDS} s for calls in flight. Again stops at once."
            self._progress.logger.warning("stopping", note=note)

    async def _steer(self, scheduler: Scheduler) -> None:
        if self._steering:
            await self._steering.steer(self)
            scheduler.stop(Stop("failing", "Some calls that the comparison needs have no answer"))

    def _settle_and_reopen(self) -> None:
        log, logger = self._log, self._progress.logger
        if changed := reread_study(log, self._plan):
            logger.warning("replies read again", note=rereading_note(changed))
        if self._options.give_up:
            log.abandon(MOST_FAILURES, self._places)
        if self._options.retry_missing:
            count = log.reopen_missing(self._id, self._places)
            logger.info("missing calls", note=f"{count:,} are pending again.")

    def _recall(self, others: Sequence[Path]) -> None:
        """What the judges did in earlier runs."""
        rows = self._log.named("history", recent=REPLAYED_ANSWERS)
        self._history = {row[0]: History._make(row[1:]) for row in rows}
        since = self._lock.last_change if self._lock else 0
        self._served: dict[str, str] = dict(self._log.named("first_served", since=since))
        for other in others if self._options.shard != WHOLE else ():
            with Reader(other) as whole:
                self._served |= dict(whole.rows("first_served", since=since))

    def _job(self) -> Job:
        plan, options, logger = self._plan, self._options, self._progress.logger
        settings, share, prompting = plan.settings, 1 / options.shard.of, Prompting(plan, logger)
        budget = None
        if self._money is not None and settings.run.budget_usd is not None:
            names = [judge.name for judge in plan.judges]
            calls = plan.calls_a_judge / len(plan.items)
            budget = Budget(settings.run.budget_usd, self._money, names, share * calls)
        return Job(
            run_id=self._id,
            log=self._log,
            queue=self._queue,
            writer=Writer(self._log),
            render=prompting.render,
            read=prompting.read,
            parser_version=PARSER_VERSION,
            reasks=settings.design.reasks,
            min_families=settings.analysis.min_families,
            timeout_s=settings.run.timeout_s,
            patience_s=settings.run.patience_s,
            budget=budget,
            share=share,
            give_up=options.give_up,
            one_model=self._lock is not None,
            logger=logger,
            gate=Gate(0) if self._steering else Gate(),
        )

    def _schedule(self, job: Job) -> Scheduler:
        scheduler, judges = Scheduler(job), {judge.name: judge for judge in self._plan.judges}
        for tally in self._tallies:
            scheduler.add(
                judges[tally.judge],
                self._transports.get(tally.judge),
                Counts.of(tally),
                self._history.get(tally.judge, History()),
                self._served.get(tally.judge),
                self._batches,
            )
        return scheduler

    def _finish(self, scheduler: Scheduler) -> Sequence[Tally]:
        reasons = {stop.reason for stop in scheduler.stops.values()}
        if self._options.give_up and reasons.issubset(CALLS_MAY_BE_AT_FAULT):
            self._log.abandon(run_id=self._id)
        self._log.end_run(self._id)
        tallies = [
            tally if tally.pending else tally._replace(stop_reason=None, stop_detail=None)
            for tally in self._log.tallies(self._places)
        ]
        if any(t.missing for t in tallies) and self._log.named("nothing_scored") == [(True,)]:
            why = {"stop_reason": _NOTHING_SCORED.reason, "stop_detail": _NOTHING_SCORED.detail}
            return [t._replace(**why) if t.missing and not t.stop_reason else t for t in tallies]
        return tallies

    def _operational(self) -> dict[str, Any]:
        return {
            "run": self._plan.settings.run.model_dump(),
            "lanes": {judge.name: judge.operations() for judge in self._plan.judges},
            "limit": self._options.limit,
            "give_up": self._options.give_up,
            "retry_missing": self._options.retry_missing,
        }

    def _warn(self) -> None:
        logger, digests = self._progress.logger, {judge.digest for judge in self._plan.judges}
        for note in self._record.notes:
            logger.warning("input", note=note)
        for note in notes_on_copies(self.path):
            logger.warning("log repaired", note=note)
        [(left_out,)] = self._log.named("left_out")
        if left_out:
            note = (
                f"The study no longer holds {left_out:,} scored calls. They stay in `calls`. A "
                "change to a prompt, the scale, or a judge's model or params makes new calls."
            )
            logger.warning("scored calls left out", note=note)
        for batch in self._log.open_batches():
            if batch.judge_digest not in digests:
                note = f"Put this judge back, as it was, to collect its {batch.lines:,} calls."
                logger.warning("batch left open", judge=batch.judge, note=note)


def _first(error: BaseException) -> BaseException:
    inner: Sequence[BaseException] = getattr(error, "exceptions", ())
    return _first(inner[0]) if inner else error
