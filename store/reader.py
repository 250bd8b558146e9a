"""Reads a log, from the file or, during a run, through the process that holds it."""

import os
import tempfile
import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson

from . import guard, live
from .database import Connection, HeldError, connect, cursor, sql
from .errors import LogError
from .log import ALL, Log, held_here
from .rows import Batch, Tally

if TYPE_CHECKING:
    import polars as pl

VIEWS = ("calls", "scores", "panel_scores", "arms", "edits", "responses", "probes", "runs")
# A run that is starting or ending holds the file for a moment without answering.
_HANDOVER_SECONDS = 5


def log_of(target: str | os.PathLike[str]) -> Path:
    """A log, or a study file's. That file is not read, so it may be in the middle of an edit."""
    path = Path(target)
    return path.with_suffix(".duckdb") if path.suffix.lower() == ".toml" else path


class Reader:
    """Use it in a `with` block, and briefly: while it has the file open, no run can start."""

    def __init__(self, target: str | os.PathLike[str]) -> None:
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
        deadline = time.monotonic() + _HANDOVER_SECONDS
        while self._connection is None:
            if holder := live.Holder.of(self.path.resolve()):
                begun = False
                try:
                    for frame in live.ask(holder, {"query": query, "parameters": parameters}):
                        begun = True
                        yield frame
                    return
                except (OSError, EOFError):
                    if begun:
                        raise LogError("The run ended during the query. Ask again.") from None
            try:
                self._open()
            except HeldError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
        with closing(cursor(self._connection)) as connection:
            yield from guard.frames(connection, query, parameters)

    def frame(self, query: str, **parameters: Any) -> "pl.DataFrame":
        import polars as pl

        return pl.concat(self.frames(query, **parameters))

    def named(self, name: str, **parameters: Any) -> "pl.DataFrame":
        """The result of `sql/NAME.sql`."""
        return self.frame(sql(name), **parameters)

    def view(self, name: str) -> Generator["pl.DataFrame"]:
        assert name in VIEWS
        return self.frames(f"SELECT * FROM {name}")

    def settings(self) -> dict[str, Any]:
        """The settings of the current plan."""
        stored = self.frame("SELECT settings FROM log_current")
        if stored.is_empty():
            raise LogError(f"{self.path} holds no plan yet. Run the study first.")
        return orjson.loads(stored.item())

    def tallies(self) -> list[Tally]:
        return [Tally(*row) for row in self.named("tallies", responses=ALL).rows()]

    def open_batches(self) -> list[Batch]:
        return [Batch(*row) for row in self.named("open_batches").rows()]

    def attempts(self) -> int:
        return self.frame("SELECT count(*) FROM log_attempts").item()

    def attempts_by_run(self) -> dict[str, int]:
        return dict(self.named("attempts_by_run").rows())

    def _open(self) -> None:
        if held_here(self.path):
            # Opening and closing the file here would drop the writer's lock on it.
            raise HeldError(f"{self.path} is being opened by a run in this process. Ask again.")
        scratch = Path(self._resources.enter_context(tempfile.TemporaryDirectory()))
        connection = connect(self.path, scratch, write=False)
        self._connection = self._resources.enter_context(closing(connection))


def query(log: str | os.PathLike[str], sql: str) -> "pl.DataFrame":
    """Run one SELECT on a log. It works during a run, and can change nothing."""
    with Reader(log) as reader:
        return reader.frame(sql)


def record_look(path: Path) -> None:
    """Note in the log that someone saw the scores of a frozen study before it had finished."""
    if holder := live.Holder.of(path.resolve()):
        try:
            list(live.ask(holder, {"look": True}))
            return
        except (OSError, EOFError):
            pass  # That run was killed, so the file is free.
    with Log(path) as log:
        log.record_look()
