"""Keeps a closed, full or narrow output stream from changing how a command ends."""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO, cast


class Forgiving:
    """A stream that drops its text after the first failure."""

    def __init__(self, stream: TextIO) -> None:
        self.failed = False
        self._untold: OSError | None = None
        self._stream = stream
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def take_error(self) -> OSError | None:
        """The failure, once, so that it is reported once. A reader that has left is no error."""
        error, self._untold = self._untold, None
        return None if isinstance(error, BrokenPipeError) else error

    def _try(self, act: Callable[[], object]) -> None:
        try:
            act()
        except OSError as error:
            self.failed, self._untold = True, error
            # Python flushes once more as it exits, and would turn the status into 120.
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def forgiving_streams() -> Generator[None]:
    with Path(os.devnull).open("w") as nowhere:  # With `>&-`, Python has no stream at all.
        out, err = Forgiving(sys.stdout or nowhere), Forgiving(sys.stderr or nowhere)
        with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
            try:
                yield
            finally:
                out.flush()
                if error := out.take_error():
                    err.write(f"Warning: the output was not written: {error.strerror}.\n")
                err.flush()


def output_was_lost() -> bool:
    """For a command whose output is its whole product, and which therefore fails without it."""
    out: object = sys.stdout
    if not isinstance(out, Forgiving):
        return False
    out.flush()
    if error := out.take_error():
        raise OSError(error.errno, error.strerror, "The output")
    return out.failed
