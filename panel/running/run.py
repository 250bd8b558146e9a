"""One run: check everything, open the log, send what is pending, and say where it stands."""

import itertools
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import anyio
from anyio.to_thread import run_sync

from ...store.errors import LogError
from ...store.log import ALL, Log
from ...store.outcomes import FAILURES
from ...store.reader import Reader
from ...store.rows import Tally
from ...store.writer import Writer
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..planning.record import WHOLE, Record, Shard
from ..study.loading import Source
from ..study.lock import check_log, checked_lock
from ..version import VERSION
from . import shards
from .budget import Budget, money_left
from .connecting import transports
from .health import MOST_FAILURES
from .lane import Shared
from .progress import Progress
from .recorder import Ledger, Recorder, Standing
from .stops import CALLS_MAY_BE_AT_FAULT
from .supervisor import GRACE_SECONDS, Supervisor


@dataclass(frozen=True)
class Options:
    limit: int | None = None
    give_up: bool = False
    shard: Shard = WHOLE

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit is {self.limit}. Give a number of responses, from 1 up.")

    @property
    def responses(self) -> int:
        return min(self.limit or ALL, ALL)


class Run:
    """Making one checks the study and sends nothing. A `with` block holds the log, for `send`."""

    def __init__(self, source: Source, options: Options, progress: Progress) -> None:
        self.path = shards.log_path(source, options.shard)
        self._options, self._progress = options, progress
        self._id = uuid.uuid4().hex[:12]
        self._plan = Plan(source)
        self._record = Record(self._plan)
        self._lock = checked_lock(self._record)
        self._transports = transports(self._plan, 1 / options.shard.of)
        self._supervisor: Supervisor | None = None
        self._interrupts = 0

    def __enter__(self) -> Self:
        plan, options, lock = self._plan, self._options, self._lock
        others = shards.logs_to_draw_on(self._record, lock, options.shard)
        with ExitStack() as stack:
            log = self._log = stack.enter_context(Log(self.path, others))
            check_log(lock, log.settings().get("lock"), log.attempts(), self.path)
            rows = self._record.rows(lock and lock.summary(), options.shard)
            log.adopt(rows)
            for other in others:
                log.absorb(other, planned_only=options.shard != WHOLE)
            log.begin_run(self._id, VERSION, {**rows.settings, **self._operational()})
            if options.give_up:
                log.abandon(FAILURES, MOST_FAILURES, options.responses)
            self._tallies = log.tallies(options.responses)
            log.queue([tally.judge for tally in self._tallies if tally.pending], options.responses)
            since = lock.last_change if lock else 0
            self._served = dict(log.named("first_served", since=since))
            for other in others if options.shard != WHOLE else ():
                with Reader(other) as whole:
                    self._served |= dict(whole.named("first_served", since=since).rows())
            self._batches = log.open_batches()
            self._money = money_left(plan, log, options.shard)
            self._warn()
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    async def send(self) -> Sequence[Tally]:
        """Send until every lane has ended. Raises WriteError if the log takes no more."""
        writer, standings = Writer(self._log), [Standing.of(tally) for tally in self._tallies]
        supervisor = self._supervisor = self._supervise(writer, standings)
        if self._interrupts:
            supervisor.interrupt(at_once=True)
        try:
            async with anyio.create_task_group() as services:
                services.start_soon(writer.serve)
                await services.start(self._progress.watch, standings)
                await supervisor.run(standings)
                services.cancel_scope.cancel()
        except ExceptionGroup as errors:  # In Python 3.11.2, `except*` would wrap it again.
            if ours := errors.subgroup(LogError):
                raise _first(ours) from None
            raise
        finally:
            await writer.flush()
        return await run_sync(self._finish, supervisor)

    def interrupt(self) -> None:
        """The first call lets the attempts in flight finish, for a while. The second ends them."""
        self._interrupts += 1
        if self._supervisor:
            self._supervisor.interrupt(at_once=self._interrupts > 1)
        if self._interrupts == 1:
            note = f"Waiting up to {GRACE_SECONDS} s for calls in flight. Again stops at once."
            self._progress.logger.warning("stopping", note=note)

    def _supervise(self, writer: Writer, standings: Sequence[Standing]) -> Supervisor:
        plan, options, budget = self._plan, self._options, None
        share = 1 / options.shard.of
        if self._money is not None:
            calls = share * plan.calls_a_judge / len(plan.items)
            budget = Budget(self._money, [judge.name for judge in plan.judges], calls)
        shared = Shared(plan, self._log, writer, budget, options.responses, share, options.give_up)
        ledger = Ledger(
            run_id=self._id,
            sequence=itertools.count(1),
            writer=writer,
            parser=plan.parser,
            reasks=plan.settings.design.reasks,
            frozen=self._lock is not None,
            logger=self._progress.logger,
        )
        supervisor, judges = Supervisor(shared, ledger), {j.name: j for j in plan.judges}
        for standing in standings:
            judge = judges[standing.judge]
            recorder = Recorder(judge, standing, self._served.get(judge.name), ledger)
            supervisor.add(judge, recorder, self._transports[judge.name], self._batches)
        return supervisor

    def _finish(self, supervisor: Supervisor) -> Sequence[Tally]:
        reasons = {stop.reason for stop in supervisor.stops.values()}
        if self._options.give_up and reasons.issubset(CALLS_MAY_BE_AT_FAULT):
            self._log.abandon(FAILURES, run_id=self._id)
        self._log.end_run(self._id)
        tallies = self._log.tallies(self._options.responses)
        return [t if t.pending else t._replace(stop_reason=None, stop_detail=None) for t in tallies]

    def _operational(self) -> dict[str, Any]:
        """Without addresses, whose path or query can hold a secret."""
        kept = {"max_connections", "requests_per_minute", "tokens_per_minute", "price", "batch"}
        return {
            "run": self._plan.settings.run.model_dump(),
            "lanes": {j.name: j.settings.model_dump(include=kept) for j in self._plan.judges},
            "limit": self._options.limit,
            "give_up": self._options.give_up,
        }

    def _warn(self) -> None:
        logger, digests = self._progress.logger, {judge.digest for judge in self._plan.judges}
        for note in self._plan.notes:
            logger.warning("input", note=note)
        [(left_out,)] = self._log.named("left_out")
        if left_out:
            note = (
                f"The study no longer holds {left_out:,} scored calls. They stay in `calls`. A "
                "change to a prompt, the scale, or a judge's model or params makes new calls."
            )
            logger.warning("scored calls left out", note=note)
        for batch in self._batches:
            if batch.judge_digest not in digests:
                note = f"Put this judge back, as it was, to collect its {batch.lines:,} calls."
                logger.warning("batch left open", judge=batch.judge, note=note)


def _first(error: BaseException) -> BaseException:
    inner: Sequence[BaseException] = getattr(error, "exceptions", ())
    return _first(inner[0]) if inner else error
