"""Reads a log, from the file or, during a run, through the process that holds it."""

import os
import tempfile
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, cast

import orjson

from . import guard, live
from .database import connect, cursor
from .errors import BusyError, LogError, NoLogError, WriteError
from .formats import FORMAT_VERSION, Connection, overlay, sql
from .giving_way import interruptible
from .log import append_look, held_here
from .rows import Batch, Tally

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

VIEWS = (
    *("calls", "scores", "panel_scores", "arms", "edits", "responses", "probes", "runs"),
    "labels",
)
_WITH_TEXT = {"calls": "log_attempts", "responses": "log_responses"}
_PAGE_BYTES, _MOST_PAGE_ROWS = 16 * 2**20, 2048
# A run that is starting or ending holds the file for a moment without answering.
_HANDOVER_SECONDS = 5


class HasLog(Protocol):
    @property
    def log(self) -> Path: ...


Target = str | os.PathLike[str] | HasLog


def log_of(target: Target) -> Path:
    """A log, or a study file's. That file is not read, so it may be in the middle of an edit."""
    given = target if isinstance(target, str | os.PathLike) else getattr(target, "log", None)
    if not isinstance(given, str | os.PathLike):
        raise LogError(
            f"Expected a Study or the path of a log, and not {type(target).__name__}. To judge "
            "your rows: run(Study.build(rows, judges)). If they hold scores already: "
            'import_verdicts("scores.duckdb", rows).'
        )
    path = Path(cast("str", given))
    return path.with_suffix(".duckdb") if path.suffix.lower() == ".toml" else path


class Reader:
    """Use it in a `with` block, and briefly: while it has the file open, no run can start.

    It never writes, and shows a log of an older format in today's shape.
    """

    def __init__(self, target: Target) -> None:
        self.path = log_of(target)
        self._resources = ExitStack()
        self._connection: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def running(self) -> bool:
        """Whether the last answer came from a process that is writing to the log."""
        return self._connection is None

    def frames(self, query: str, **parameters: Any) -> Generator["pl.DataFrame"]:
        """A result of any size, in pieces. The first piece is empty and carries the schema."""
        return self._ask(
            lambda holder: holder.frames(query, parameters),
            lambda connection: guard.frames(connection, query, parameters),
        )

    def frame(self, query: str, **parameters: Any) -> "pl.DataFrame":
        import polars as pl

        return pl.concat(self.frames(query, **parameters))

    def named(self, name: str, **parameters: Any) -> "pl.DataFrame":
        """The result of `sql/NAME.sql`."""
        self._need_todays_views()
        return self.frame(sql(name), **parameters)

    def rows(self, name: str, **parameters: Any) -> list[Any]:
        """As `named`, for a result of numbers, text and lists. It does not wait for polars."""
        self._need_todays_views()
        return self._rows(sql(name), **parameters)

    def view(self, name: str) -> Generator["pl.DataFrame"]:
        """A whole view, as `frames` gives it."""
        assert name in VIEWS
        self._need_todays_views()
        return self._pages(name) if name in _WITH_TEXT else self.frames(f"SELECT * FROM {name}")

    def settings(self) -> dict[str, Any]:
        """The settings of the current plan."""
        if not (stored := self._rows("SELECT settings FROM log_current")):
            raise NoLogError(f"{self.path} holds no plan yet. Run the study first.")
        return orjson.loads(stored[0][0])

    def tallies(self) -> list[Tally]:
        if self._older_holder():
            return [Tally(*row) for row in self._rows(sql("tallies_format_1"))]
        return [Tally(*row) for row in self._rows(sql("tallies"), places=None)]

    def open_batches(self) -> list[Batch]:
        return [Batch(*row) for row in self._rows(sql("open_batches"))]

    def attempts(self) -> int:
        return self._rows("SELECT count(*) FROM log_attempts")[0][0]

    def last_run_started(self) -> float:
        return self._rows("SELECT coalesce(max(started), 0) FROM log_runs")[0][0]

    def attempts_by_run(self) -> dict[str, int]:
        return dict(self._rows(sql("attempts_by_run")))

    def reading_is_old(self, parser_version: int) -> bool:
        """Whether some replies have only been read by a parser older than this."""
        return bool(self.rows("reading_is_old", version=parser_version)[0][0])

    def _pages(self, view: str) -> Generator["pl.DataFrame"]:
        """DuckDB hands over 131,072 rows at once, however long. These have a bound in bytes."""
        [(rows,)] = self._rows(f"SELECT coalesce(max(rowid), -1) + 1 FROM {_WITH_TEXT[view]}")
        first, size = 0, 0
        while first < rows or not size:
            page = self.frame(sql(f"{view}_page"), first=first, end=min(first + size, rows))
            yield page
            fitting = size * _PAGE_BYTES // max(1, int(page.estimated_size()))
            first, size = first + size, max(1, min(fitting, 4 * size, _MOST_PAGE_ROWS))

    def _rows(self, query: str, **parameters: Any) -> list[Any]:
        rows = self._ask(
            lambda holder: holder.rows(query, parameters),
            lambda connection: guard.rows(connection, query, parameters),
        )
        return list(map(tuple, rows))

    def _ask(
        self,
        of_holder: Callable[[live.Holder], Iterable[T]],
        of_file: Callable[[Connection], Iterable[T]],
    ) -> Generator[T]:
        deadline = time.monotonic() + _HANDOVER_SECONDS
        while self._connection is None:
            if holder := live.Holder.of(self.path.resolve()):
                begun = False
                try:
                    holder.format()
                    for piece in of_holder(holder):
                        begun = True
                        yield piece
                    return
                except (OSError, EOFError):
                    if begun:
                        raise BusyError("The run ended during the query. Ask again.") from None
            try:
                self._open()
            except BusyError as error:
                if time.monotonic() > deadline:
                    if holder and f"(PID {holder.pid})" in str(error):
                        raise holder.out_of_reach() from None
                    raise
                time.sleep(0.1)
        with closing(cursor(self._connection)) as connection, interruptible(self.path, connection):
            yield from of_file(connection)

    def _older_holder(self) -> live.Holder | None:
        """A run of an older release answers from its own views, which lack much of ours."""
        holder = None if self._connection else live.Holder.of(self.path.resolve())
        try:
            return holder if holder and holder.format() < FORMAT_VERSION else None
        except (OSError, EOFError):
            return None

    def _need_todays_views(self) -> None:
        if holder := self._older_holder():
            raise _wait_for(holder, self.path)

    def _open(self) -> None:
        if held_here(self.path):
            # Opening and closing the file here would drop the writer's lock on it.
            raise BusyError(f"{self.path} is being opened by a run in this process. Ask again.")
        spill = Path(self._resources.enter_context(tempfile.TemporaryDirectory()))
        connection = connect(self.path, spill, overlay, write=False)
        self._connection = self._resources.enter_context(closing(connection))


def query(log: Target, sql: str) -> "pl.DataFrame":
    """Run one SELECT on a log, and give its result. It works during a run, and can change nothing.

    Args:
        log: A log's path, a study file's, or anything with a `log` attribute, such as a Study.
        sql: The statement, over views such as `scores`, `panel_scores` and `calls`.
    """
    with Reader(log) as reader:
        return reader.frame(sql)


def stored_settings(path: Path) -> dict[str, Any] | None:
    """The settings of a log's current plan, or None if no study has begun there."""
    try:
        with Reader(path) as reader:
            return reader.settings()
    except NoLogError:
        return None


def tell_holder(path: Path, request: dict[str, Any]) -> bool:
    """Have the run that holds the log carry out `request`. False if there is no such run."""
    if holder := live.Holder.of(path.resolve()):
        try:
            if holder.format() < FORMAT_VERSION:
                raise _wait_for(holder, path)
            holder.tell(request)
        except (OSError, EOFError):
            return False  # That run was killed, so the file is free.
    return holder is not None


def record_look(path: Path) -> None:
    """Note in the log that someone saw the scores of a frozen study before it had finished."""
    try:
        if not tell_holder(path, {"look": True}):
            append_look(path)
    except WriteError as error:
        raise LogError(
            f"A look at an unfinished frozen study has to be recorded in its log. {error}"
        ) from None


def _wait_for(holder: live.Holder, path: Path) -> BusyError:
    return BusyError(
        f"{path} is held by {holder}, of an older release. Until that run ends, only `status` "
        "and `sql` work. Wait for it, or stop it and run again with this release."
    )
