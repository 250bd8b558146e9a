"""The one handle that writes to a log. Its methods block, and any thread may call them."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self

import filelock
import orjson
import tenacity

from . import live
from .database import attach, connect, cursor, explaining, shed_cache, transaction
from .errors import BusyError, LogError, out_of_memory
from .formats import Connection, migrate, sql, stored_version
from .rows import (
    ArmRow,
    Attempt,
    Batch,
    BatchLine,
    Call,
    ChoiceRow,
    EditRow,
    JudgeRow,
    Label,
    PlannedCall,
    PlanRows,
    ResponseRow,
    StoredReply,
    Tally,
    Task,
    TreatedRow,
    VerdictRow,
)

# The responses that a run is about, by their places in the plan. None is all of them.
Places = list[int] | None

_ROWS_AN_APPEND = 2048
_CHARACTERS_AN_APPEND = 4_000_000
_CHARACTERS_BETWEEN_SHEDS = 40_000_000
_ATTEMPT_COLUMNS = (*Call._fields, *Attempt._fields[1:])
_EVENT_COLUMNS = ("run_id", "happened", "kind", "judge", "reason", "detail")
# Their rows have no identity but their values.
_ABSORBED_WHOLE = ("log_events", "log_abandoned", "log_reopened", "log_verdicts")
_held: set[Path] = set()


class SecondWriterError(LogError):
    """Another blindpanel is writing to the log."""


def held_here(path: Path) -> bool:
    return path.resolve() in _held


# A `status` or `sql` from another terminal holds the file for a moment.
_patiently = tenacity.retry(
    retry=tenacity.retry_if_exception_type(BusyError),
    stop=tenacity.stop_after_delay(3),
    wait=tenacity.wait_fixed(0.1),
    reraise=True,
)


@contextmanager
def _sole_writer(
    path: Path, prepare: Callable[[Connection, Path], object], others: Sequence[Path] = ()
) -> Generator[Connection]:
    with ExitStack() as stack:
        # DuckDB's own lock does not keep out a second run in the same process.
        lock = filelock.FileLock(f"{path}.lock", timeout=0.5, thread_local=False)
        with explaining(path):
            try:
                stack.enter_context(lock)
            except filelock.Timeout:
                holder = live.Holder.of(path) or "another blindpanel"
                raise SecondWriterError(
                    f"{path} is held by {holder}. Wait for it to finish, or stop it."
                ) from None
        _held.add(path)
        stack.callback(_held.discard, path)
        # It spills beside the log, since a temporary folder can be cleaned during a long run.
        spill = Path(f"{path}.tmp")
        connection = _patiently(connect)(path, spill, prepare, write=True, others=others)
        yield stack.enter_context(closing(connection))


def _in_pieces(rows: Iterable[Sequence[Any]], bulky: bool) -> Iterator[list[Sequence[Any]]]:
    """So many rows at a time, or fewer if they hold much text."""
    if not bulky:
        remaining = iter(rows)
        yield from iter(lambda: list(islice(remaining, _ROWS_AN_APPEND)), [])
        return
    piece, characters = list[Sequence[Any]](), 0
    for row in rows:
        piece.append(row)
        characters += sum([len(value) for value in row if type(value) is str])
        if len(piece) == _ROWS_AN_APPEND or characters > _CHARACTERS_AN_APPEND:
            yield piece
            piece, characters = [], 0
    yield piece


def append_look(path: Path) -> None:
    """Record a look without migrating: an older release may still be running the study."""
    with _sole_writer(path.resolve(), stored_version) as connection, explaining(path):
        look = "INSERT INTO log_events (happened, kind) VALUES (?, 'partial_look')"
        connection.execute(look, [time.time()])


class Log:
    """Holds the file, and answers other processes' queries, for the length of a `with` block.

    It migrates an older log. `others` are the logs that `absorb` may be given.
    """

    def __init__(self, path: Path, others: Sequence[Path] = ()) -> None:
        self.path = path.resolve()
        self._others = [other.resolve() for other in others]
        self._mutex = threading.RLock()
        self._unshed = 0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._connection = stack.enter_context(_sole_writer(self.path, migrate, self._others))
            self._connection.execute(sql("queue_create"))
            attempts = self._connection.appender("log_attempts", columns=list(_ATTEMPT_COLUMNS))
            self._attempts = stack.enter_context(attempts)
            with explaining(self.path):
                self._server = live.Server(self.path, cursor(self._connection), self)
            stack.callback(self._server.close)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def adopt(self, plan: PlanRows) -> None:
        """Make `plan` the current one, storing its rows unless the log has them already."""
        settings = orjson.dumps(plan.settings).decode()
        if self.execute("SELECT digest, settings FROM log_current") == [(plan.digest, settings)]:
            return
        with self.writing():
            [(position, known)] = self.execute(
                "SELECT count(*) + 1, max(plan) FILTER (digest = $digest) FROM log_plans",
                digest=plan.digest,
            )
            number = known or position
            if not known:
                for table, columns, rows in [
                    ("log_arms", ArmRow._fields, plan.arms),
                    ("log_judges", JudgeRow._fields, plan.judges),
                    ("log_choices", ChoiceRow._fields, plan.choices),
                    ("log_responses", ResponseRow._fields, plan.responses),
                    ("log_edits", EditRow._fields, plan.edits),
                    ("log_treated", TreatedRow._fields, plan.treated),
                    ("log_planned", PlannedCall._fields, plan.calls),
                ]:
                    self._append(table, ("plan", *columns), ((number, *row) for row in rows))
            self._append(
                "log_plans",
                ("position", "plan", "digest", "reasks", "min_families", "settings"),
                [(position, number, plan.digest, plan.reasks, plan.min_families, settings)],
            )

    def begin_run(self, run_id: str, version: str, settings: Mapping[str, Any]) -> None:
        row = (run_id, time.time(), version, orjson.dumps(settings).decode())
        self._commit("log_runs", ("run_id", "started", "version", "settings"), [row])

    def end_run(self, run_id: str) -> None:
        self.record_event("run_ended", run_id)

    def record_event(
        self,
        kind: str,
        run_id: str | None = None,
        *,
        judge: str | None = None,
        reason: str | None = None,
        detail: str | None = None,
    ) -> None:
        row = (run_id, time.time(), kind, judge, reason, detail)
        self._commit("log_events", _EVENT_COLUMNS, [row])

    def append(self, attempts: Sequence[Attempt], characters: int = 0) -> None:
        """`characters` is how many their bodies hold."""
        rows = [one[0] + one[1:] for one in attempts]

        def write() -> None:
            """A flush is a transaction. A new appender for each would cost a sixth more."""
            try:
                self._attempts.append_rows(rows)
                self._attempts.flush()
            finally:
                self._attempts.clear()

        with self._mutex:
            self._persist(write)
        self._unshed += characters
        if self._unshed >= _CHARACTERS_BETWEEN_SHEDS and not self._server.answering:
            self._unshed = 0
            with self._mutex:
                self._persist(lambda: shed_cache(self._connection))

    def append_verdicts(self, verdicts: Iterable[VerdictRow]) -> None:
        self._commit_stamped("log_verdicts", VerdictRow._fields, verdicts)

    def append_labels(self, labels: Iterable[Label]) -> None:
        self._commit_stamped("log_labels", Label._fields, labels)

    def abandon(self, times: int = 1, places: Places = None, run_id: str = "%") -> None:
        """Settle as missing the pending calls that have failed so many times."""
        self.named("abandon", times=times, places=places, run_id=run_id)

    def reopen_missing(self, run_id: str, places: Places) -> int:
        """Make the missing calls pending again, and count them."""
        [(count,)] = self.named("reopen_missing", places=places)
        if count:
            self.record_event("retry_missing", run_id, detail=str(count))
        return count

    def absorb(self, other: Path, *, planned_only: bool = False) -> int:
        """Copy what `other`, of any format, has and this log lacks, and count the attempts."""
        with self._mutex:
            before = self.attempts()
            with explaining(other):
                attach(self._connection, other.resolve(), "other", write=False)
            self.execute("SET VARIABLE planned_only = $only", only=planned_only)
            tables = {name for (name,) in self.execute("SHOW TABLES FROM other.main")}
            with self.writing():
                self._connection.execute(sql("absorb"))
                for table in tables.intersection(_ABSORBED_WHOLE):
                    both = f"FROM {table} UNION BY NAME FROM other.{table}"
                    self._connection.execute(f"INSERT INTO {table} ({both}) EXCEPT FROM {table}")
                if "log_labels" in tables:
                    self._connection.execute(sql("absorb_labels"))
            self.execute("DETACH other")
            return self.attempts() - before

    def older_replies(self, parser_version: int) -> Iterator[list[StoredReply]]:
        """The plan's replies that an older parser has read, a page at a time.

        Once the last page has been taken, they count as read by this one.
        """
        [(older,)] = self.named("reading_is_old", version=parser_version)
        if not older:
            return
        self.named("rereading_create", version=parser_version)
        starts = f"attempt_row // {_ROWS_AN_APPEND} * {_ROWS_AN_APPEND}"
        for (first,) in self.execute(f"SELECT DISTINCT {starts} FROM memory.rereading ORDER BY 1"):
            page = self.named("rereading_page", first=first, end=first + _ROWS_AN_APPEND)
            yield list(map(StoredReply._make, page))
        self.execute("DROP TABLE memory.rereading")
        [(plan,)] = self.execute("SELECT plan FROM log_current")
        row = (plan, parser_version, older)
        self._commit_stamped("log_rereadings", ("plan", "parser_version", "attempts"), [row])

    def attempts(self) -> int:
        return self.execute("SELECT count(*) FROM log_attempts")[0][0]

    def tallies(self, places: Places = None) -> list[Tally]:
        return list(map(Tally._make, self.named("tallies", places=places)))

    def settings(self) -> dict[str, Any]:
        """Those of the current plan, if there is one."""
        rows = self.execute("SELECT settings FROM log_current")
        return orjson.loads(rows[0][0]) if rows else {}

    def intend_batch(self, batch: Batch, lines: Sequence[BatchLine]) -> None:
        with self.writing():
            self._append_batch(batch, batch.intended, "intended")
            columns = (*Call._fields, *BatchLine._fields[1:])
            self._append("log_batch_lines", columns, (line[0] + line[1:] for line in lines))

    def mark_batch(self, batch: Batch, state: str) -> None:
        with self.writing():
            self._append_batch(batch, time.time(), state)

    def open_batches(self) -> list[Batch]:
        return list(map(Batch._make, self.named("open_batches")))

    def batch_lines(self, batch: Batch) -> list[tuple[BatchLine, Task | None]]:
        """The lines with no result yet. One that has left the plan meanwhile has no task."""
        lines: list[tuple[BatchLine, Task | None]] = []
        for *row, response, arm in self.named("batch_lines", batch=batch.batch):
            call = Call._make(row[: len(Call._fields)])
            task = Task(response, call.kind, call.criterion, arm, call.opponent, call.side)
            lines.append((BatchLine(call, *row[len(call) :]), None if arm is None else task))
        return lines

    def remote_ids(self) -> set[str]:
        return {row[0] for row in self.execute("SELECT DISTINCT remote_id FROM log_batches")}

    def named(self, name: str, **parameters: Any) -> list[Any]:
        """The rows of `sql/NAME.sql`."""
        return self.execute(sql(name), **parameters)

    def execute(self, query: str, **parameters: Any) -> list[Any]:
        with self._mutex:
            return self._persist(lambda: self._connection.execute(query, parameters).fetchall())

    @contextmanager
    def writing(self) -> Generator[None]:
        """One transaction."""
        with explaining(self.path), self._mutex, transaction(self._connection):
            yield

    def _append_batch(self, batch: Batch, happened: float, state: str) -> None:
        columns = ("batch", "judge_digest", "judge", "remote_id", "happened", "state")
        row = (batch.batch, batch.judge_digest, batch.judge, batch.remote_id, happened, state)
        self._append("log_batches", columns, [row])

    def _append(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with self._connection.appender(table, columns=list(columns)) as appender:
            for some in _in_pieces(rows, bulky="answer" in columns):
                appender.append_rows(some)
                appender.flush()

    def _commit_stamped(
        self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
    ) -> None:
        now = time.time()
        self._commit(table, (*columns, "happened"), [(*row, now) for row in rows])

    def _commit(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        def write() -> None:
            with transaction(self._connection):
                self._append(table, columns, rows)

        with self._mutex:
            self._persist(write)

    def _persist(self, work: Callable[[], Any]) -> Any:
        """A greedy query shares our memory limit. The run comes first, so end it and try again."""
        with explaining(self.path):
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception(out_of_memory),
                before_sleep=lambda _: self._server.interrupt(),
                stop=tenacity.stop_after_delay(5),
                wait=tenacity.wait_fixed(0.1),
                reraise=True,
            )(work)
