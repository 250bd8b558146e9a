"""The one handle that writes to a log. Its methods block, and any thread may call them."""

import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self

import duckdb
import filelock
import orjson
import tenacity

from . import live
from .database import Connection, HeldError, attach, connect, cursor, shed_cache, sql, transaction
from .errors import LogError, WriteError
from .rows import Attempt, Batch, BatchLine, Pending, PlanRows, Tally

ALL = 2**31 - 1
_ROWS_AN_APPEND = 2048
_ROWS_BETWEEN_SHEDS = 10_000
_held: set[Path] = set()


def held_here(path: Path) -> bool:
    return path.resolve() in _held


class Log:
    """Holds the file, and answers other processes' queries, for the length of a `with` block.

    `others` are the logs that `absorb` may be given.
    """

    def __init__(self, path: Path, others: Sequence[Path] = ()) -> None:
        self.path = path.resolve()
        self._others = [other.resolve() for other in others]
        self._mutex = threading.RLock()
        self._unshed = 0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                # DuckDB's own lock does not keep out a second run in the same process.
                lock = filelock.FileLock(f"{self.path}.lock", timeout=0.5, thread_local=False)
                stack.enter_context(lock)
                _held.add(self.path)
                stack.callback(_held.discard, self.path)
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bp-")))
                self._connection = stack.enter_context(closing(self._connect(scratch)))
                self._connection.execute(sql("queue_create"))
                readers = cursor(self._connection)
                self._server = live.Server(self.path, scratch, readers, self.record_look)
            except filelock.Timeout:
                holder = live.Holder.of(self.path) or "another blindpanel"
                raise HeldError(
                    f"{self.path} is held by {holder}. Wait for it to finish, or stop it."
                ) from None
            except (OSError, duckdb.IOException, duckdb.TransactionException) as error:
                raise self._write_error(error) from None
            stack.callback(self._server.close)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    # A `status` or `sql` from another terminal holds the file for a moment.
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(HeldError),
        stop=tenacity.stop_after_delay(2),
        wait=tenacity.wait_fixed(0.1),
        reraise=True,
    )
    def _connect(self, scratch: Path) -> Connection:
        return connect(self.path, scratch, write=True, others=self._others)

    def adopt(self, plan: PlanRows) -> None:
        """Make `plan` the current one, storing its rows unless the log has them already."""
        settings = orjson.dumps(plan.settings).decode()
        if self._rows("SELECT digest, settings FROM log_current") == [(plan.digest, settings)]:
            return
        with self._writing():
            [(position, known)] = self._rows(
                "SELECT count(*) + 1, max(plan) FILTER (digest = $digest) FROM log_plans",
                digest=plan.digest,
            )
            number = known or position
            if not known:
                for table, rows in [
                    ("log_arms", plan.arms),
                    ("log_judges", plan.judges),
                    ("log_responses", plan.responses),
                    ("log_edits", plan.edits),
                    ("log_planned", plan.calls),
                ]:
                    self._append(table, ((number, *row) for row in rows))
            row = (position, number, plan.digest, plan.reasks, plan.min_families, settings)
            self._append("log_plans", [row])

    def begin_run(self, run_id: str, version: str, settings: Mapping[str, Any]) -> None:
        self._commit("log_runs", [(run_id, time.time(), version, orjson.dumps(settings).decode())])

    def end_run(self, run_id: str) -> None:
        self._commit("log_events", [(run_id, time.time(), "run_ended", None, None, None)])

    def record_stop(self, run_id: str, judge: str, reason: str, detail: str) -> None:
        self._commit("log_events", [(run_id, time.time(), "lane_stopped", judge, reason, detail)])

    def record_look(self) -> None:
        self._commit("log_events", [(None, time.time(), "partial_look", None, None, None)])

    def append(self, attempts: Sequence[Attempt]) -> None:
        self._commit("log_attempts", attempts)
        self._unshed += len(attempts)
        if self._unshed >= _ROWS_BETWEEN_SHEDS and not self._server.answering:
            self._unshed = 0
            with self._mutex:
                self._persist(lambda: shed_cache(self._connection))

    def abandon(
        self, failures: Iterable[str], times: int = 1, responses: int = ALL, run_id: str = "%"
    ) -> None:
        """Settle as missing the pending calls that have had so many of these outcomes."""
        which = {"times": times, "responses": responses, "run_id": run_id}
        with self._writing():
            self._rows(sql("abandon"), failures=list(failures), **which)

    def absorb(self, other: Path, *, planned_only: bool = False) -> int:
        """Copy the attempts that `other` has and this log lacks, and count them."""
        with self._mutex:
            before = self.attempts()
            attach(self._connection, other.resolve(), "other", write=False)
            self._connection.execute("SET VARIABLE planned_only = ?", [planned_only])
            with self._writing():
                self._connection.execute(sql("absorb"))
            self._connection.execute("DETACH other")
            return self.attempts() - before

    def queue(self, judges: Sequence[str], responses: int = ALL) -> None:
        """Line up the pending calls of `judges` among the first `responses`, for `page`."""
        with self._writing():
            self._rows(sql("queue_clear"), judges=list(judges))
            self._rows(sql("queue_fill"), judges=list(judges), responses=responses)

    def page(self, judge: str, after: int, size: int) -> list[Pending]:
        rows = self._rows(sql("queue_page"), judge=judge, after=after, size=size)
        return list(map(Pending._make, rows))

    def attempts(self) -> int:
        return self._rows("SELECT count(*) FROM log_attempts")[0][0]

    def tallies(self, responses: int = ALL) -> list[Tally]:
        return list(map(Tally._make, self._rows(sql("tallies"), responses=responses)))

    def named(self, name: str, **parameters: Any) -> list[Any]:
        """The rows of `sql/NAME.sql`."""
        return self._rows(sql(name), **parameters)

    def settings(self) -> dict[str, Any]:
        """Those of the current plan, if there is one."""
        rows = self._rows("SELECT settings FROM log_current")
        return orjson.loads(rows[0][0]) if rows else {}

    def intend_batch(self, batch: Batch, lines: Sequence[BatchLine]) -> None:
        with self._writing():
            self._append("log_batches", [(*batch[:4], "intended", None)])
            self._append("log_batch_lines", lines)

    def mark_batch(self, batch: Batch, state: str) -> None:
        self._commit("log_batches", [(*batch[:3], time.time(), state, batch.remote_id)])

    def open_batches(self) -> list[Batch]:
        return list(map(Batch._make, self.named("open_batches")))

    def batch_lines(self, batch: Batch) -> list[BatchLine]:
        return list(map(BatchLine._make, self._rows(sql("batch_lines"), batch=batch.batch)))

    def remote_ids(self) -> set[str]:
        return {row[0] for row in self._rows("SELECT DISTINCT remote_id FROM log_batches")}

    def _rows(self, query: str, **parameters: Any) -> list[Any]:
        with self._mutex:
            return self._persist(lambda: self._connection.execute(query, parameters).fetchall())

    def _append(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        remaining = iter(rows)
        with self._connection.appender(table) as appender:
            while some := list(islice(remaining, _ROWS_AN_APPEND)):
                appender.append_rows(some)

    def _commit(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        def write() -> None:
            with transaction(self._connection):
                self._append(table, rows)

        with self._mutex:
            self._persist(write)

    def _persist(self, work: Callable[[], Any]) -> Any:
        """A greedy query shares our memory limit. The run comes first, so end it and try again."""
        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception(_out_of_memory),
                before_sleep=lambda _: self._server.interrupt(),
                stop=tenacity.stop_after_delay(5),
                wait=tenacity.wait_fixed(0.1),
                reraise=True,
            )(work)
        except duckdb.Error as error:
            raise self._write_error(error) from None

    @contextmanager
    def _writing(self) -> Generator[None]:
        try:
            with self._mutex, transaction(self._connection):
                yield
        except duckdb.Error as error:
            raise self._write_error(error) from None

    def _write_error(self, error: Exception) -> LogError:
        return WriteError(
            f"{self.path} cannot be written: {error} "
            "Make room on the disk, or mend the folder's permissions, and run again."
        )


def _out_of_memory(error: BaseException) -> bool:
    # In a commit it arrives wrapped in a TransactionException.
    return isinstance(error, duckdb.OutOfMemoryException) or " used)" in str(error)
