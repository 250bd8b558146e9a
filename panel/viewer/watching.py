"""Keeps in memory what was read from a log, and reads it again when the log has changed."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from ...store.errors import LogError
from ...store.giving_way import politely

T = TypeVar("T")

# A page waits for a new reading only if the last one took less than this.
_QUICK_SECONDS = 1.5
# A run answers our queries itself. We rest so many times as long as we read, to leave it its speed.
_REST = 9


class Watched(Generic[T]):
    """Reads only when asked, in a thread of its own, and gives the last reading meanwhile."""

    def __init__(self, log: Path, read: Callable[[], T]) -> None:
        self._log, self._read = log, read
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._idle.set()
        self._value: T | None = None
        self._stamp: object = None
        self._ended = self._took = 0.0
        self.error: Exception | None = None
        """Why the last reading failed."""

    @property
    def behind(self) -> bool:
        return self._stamp != self._log_stamp()

    def latest(self) -> T:
        running = self._holder().exists()
        with self._lock:
            rested = not running or time.monotonic() >= self._ended + _REST * self._took
            if self._idle.is_set() and self.behind and (rested or self._value is None):
                self._idle.clear()
                threading.Thread(target=self._refresh, daemon=True).start()
        if self._value is None:
            self._idle.wait()
        elif self._took < _QUICK_SECONDS and not running:
            self._idle.wait(2 * _QUICK_SECONDS)
        value, error = self._value, self.error
        if error and (value is None or not isinstance(error, LogError)):
            raise error
        assert value is not None
        return value

    def _refresh(self) -> None:
        stamp, began = self._log_stamp(), time.monotonic()
        try:
            self._value = politely(self._read)
            self._stamp, self.error = stamp, None
        except Exception as error:
            self.error = error
        finally:
            self._ended = time.monotonic()
            self._took = self._ended - began
            self._idle.set()

    def _holder(self) -> Path:
        return Path(f"{self._log}.holder")

    def _log_stamp(self) -> object:
        """It changes with every commit, and when a run starts or ends. It opens no file."""
        files = self._log, Path(f"{self._log}.wal"), self._holder()
        return [_file_stamp(path) for path in files]


def _file_stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size
