"""Keeps a closed, full or narrow output stream from changing how a command ends."""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO, cast


class Forgiving:
    """A stream that drops its text after the first failure, and keeps that in `error`."""

    def __init__(self, stream: TextIO) -> None:
        self.error: OSError | None = None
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

    def _try(self, act: Callable[[], object]) -> None:
        try:
            act()
        except OSError as error:
            self.error = self.error or error
            # Python flushes once more as it exits, and would turn the status into 120.
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def forgiving_streams() -> Generator[None]:
    with Path(os.devnull).open("w") as nowhere:  # With `>&-`, Python has no stream at all.
        out, err = (cast(TextIO, Forgiving(one or nowhere)) for one in (sys.stdout, sys.stderr))
        with redirect_stdout(out), redirect_stderr(err):
            try:
                yield
            finally:
                out.flush()
                if lost := _lost_output():
                    print(f"Warning: the output was not written: {lost.strerror}.", file=err)
                err.flush()


def output_was_lost() -> bool:
    """For a command whose output is its whole product. Only a reader that left is no error."""
    sys.stdout.flush()
    if lost := _lost_output():
        raise OSError(lost.errno, lost.strerror, "The output")
    return getattr(sys.stdout, "error", None) is not None


def _lost_output() -> OSError | None:
    error: OSError | None = getattr(sys.stdout, "error", None)
    return None if isinstance(error, BrokenPipeError) else error
