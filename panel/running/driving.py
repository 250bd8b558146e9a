"""Drives a run from blocking code, and turns signals into an orderly stop."""

import signal
import threading
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import uvloop
from anyio.from_thread import start_blocking_portal

from .result import RunResult
from .run import Run

# Each message is a signal's number, or None when the work has ended.
Inbox = SimpleQueue[int | None]


class _Loop(uvloop.Loop):
    """uvloop rounds a timer to the nearest millisecond, and aiolimiter, woken early, would spin."""

    def call_at(self, when: float, callback: Any, *args: Any, **options: Any) -> Any:
        return super().call_at(when + 0.0006, callback, *args, **options)


def drive(run: Run, inbox: Inbox | None = None) -> RunResult:
    """The run gets a loop in a thread of its own, so a notebook's running loop is no obstacle."""
    inbox = inbox or Inbox()
    signals: list[int] = []
    options = {"loop_factory": _Loop}
    with run, signals_into(inbox), start_blocking_portal(backend_options=options) as portal:
        sending = portal.start_task_soon(run.send)
        sending.add_done_callback(lambda _: inbox.put(None))
        while number := _next_signal(inbox):
            if not is_echo(number, signals):
                signals.append(number)
                portal.call(run.interrupt)
        return RunResult.of(run.path, sending.result(), signals[0] if signals else None)


def is_echo(number: int, earlier: Sequence[int]) -> bool:
    """A closing terminal and its shell each send SIGHUP, and neither means "stop at once"."""
    return number == signal.SIGHUP and bool(earlier)


def _next_signal(inbox: Inbox) -> int | None:
    while True:
        # A signal that lands on another thread is handled only when this one wakes.
        with suppress(Empty):
            return inbox.get(timeout=0.25)


@contextmanager
def signals_into(inbox: Inbox) -> Generator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM] if on_main else []
    if on_main and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    before = {n: signal.signal(n, lambda number, _: inbox.put(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
