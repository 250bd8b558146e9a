"""Starts the command hundreds of times without importing it each time.

Each run is a process of its own, forked from one that has only done the imports. So its signals,
files and exit status are real, and a start takes a fraction of the time.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [f"blindpanel.panel.{name}" for name in ("cli", "running.driving", "simulator")]
    + ["bench", "anyio._backends._asyncio", "rich.table", "rich.console"]
)


class Forked:
    """`blindpanel ARGUMENTS`. With `unread`, its stdout is a pipe whose reader has left."""

    def __init__(self, *arguments: object, unread: bool = False) -> None:
        self._output, writer = FORKS.Pipe(duplex=False)
        words = list(map(str, arguments))
        self._process = FORKS.Process(
            target=_command, args=(words, dict(os.environ), writer, unread), daemon=True
        )
        self._process.start()
        writer.close()
        self.pid, self.said = self._process.pid, ""

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def send(self, number: int) -> None:
        if self.alive:
            os.kill(self.pid, number)

    def until(self, condition: Callable[[], object]) -> None:
        """Or until it has ended."""
        while self.alive and not condition():
            time.sleep(0.005)

    def wait(self) -> int:
        """Its exit status, or minus the signal that killed it. `said` then has its output."""
        with self._output:
            while piece := os.read(self._output.fileno(), 65536):
                self.said += piece.decode(errors="replace")
        self._process.join()
        return self._process.exitcode


def succeed(*arguments: object) -> None:
    run = Forked(*arguments)
    assert run.wait() == 0, run.said


def _command(arguments: list[str], environment: dict[str, str], output, unread: bool) -> None:
    from blindpanel.panel.cli import main

    sys.dont_write_bytecode = True  # On a disk that a drill has filled, it would be cut short.
    os.environ.update(environment)
    os.dup2(output.fileno(), 1)
    os.dup2(output.fileno(), 2)
    if unread:
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer, 1)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", closefd=False) for number in (1, 2))
    sys.argv = ["blindpanel", *arguments]
    main()


def write_short_answers(folder: Path, count: int) -> dict:
    """A study's `benchmark` table, for drills that should spend no time on reading and planning."""
    path = folder / "answers.csv"
    rows = [
        f"gpt-4,{n},What is {n} squared?,It is {n * n}.{' Check it.' * (n % 7)}"
        for n in range(count)
    ]
    path.write_text("\n".join(["model,id,prompt,response", *rows]))
    return {"path": str(path), "models": ["gpt-4"]}
