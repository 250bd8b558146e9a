"""Lets a long read of a log's file give way to a writer, which its lock would keep out."""

import fcntl
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

import tenacity

from .errors import BusyError, LogError
from .formats import Connection

T = TypeVar("T")

_LOOK_SECONDS = 0.05
_polite = ContextVar("polite", default=False)


class _GaveWayError(BusyError):
    pass


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_GaveWayError),
    stop=tenacity.stop_after_attempt(20),
    # Long enough for the writer, which tries ten times a second, to get in first.
    wait=tenacity.wait_fixed(0.3),
    reraise=True,
)
def politely(read: Callable[[], T]) -> T:
    """Call `read`. If a writer comes, its Readers let go of the file, and it is called again."""
    before = _polite.set(True)
    try:
        return read()
    finally:
        _polite.reset(before)


@contextmanager
def interruptible(path: Path, connection: Connection) -> Generator[None]:
    """Surrounds a query of the file. Outside `politely` it does nothing."""
    if not _polite.get():
        yield
        return
    gave_way = _GaveWayError(f"{path} is being written to. Ask again.")
    if _writer_waits(path):
        raise gave_way
    ended, interrupted = threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(_LOOK_SECONDS):
            if _writer_waits(path):
                interrupted.set()
                connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except LogError:
        if not interrupted.is_set():
            raise
    finally:
        ended.set()
        watcher.join()
    if interrupted.is_set():
        raise gave_way


def _writer_waits(path: Path) -> bool:
    """A writer takes the lock beside the log first, and then tries for the file for a while."""
    try:
        with Path(f"{path.resolve()}.lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
