"""Runs the simulator in a process of its own, so that it shares no CPU time with a client."""

import gc
import pickle
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Generator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

from .behaviour import Behaviour, Counts
from .server import Simulator

_DESCRIPTORS = 16_384


class SimulatorProcess:
    """The parent's end of a pipe: each message is some behaviours, each answer the counts."""

    def __init__(self, child: subprocess.Popen[bytes], arguments: object) -> None:
        assert child.stdin and child.stdout
        self.pid = child.pid
        self._pipes = child.stdin, child.stdout
        self._lock = threading.Lock()
        self._last: defaultdict[str, Counts] | None = None
        self.url: str = self._ask(arguments)

    @property
    def counts(self) -> defaultdict[str, Counts]:
        """A copy of the counts as they stand, or as they stood when the server stopped."""
        return self._ask({}) if self._last is None else self._last

    def replace(self, model: str, behaviour: Behaviour) -> None:
        """Change how a judge behaves, from its next request on."""
        self._ask({model: behaviour})

    def keep_counts(self) -> None:
        self._last = self.counts

    def _ask(self, message: object) -> Any:
        with self._lock:
            _send(self._pipes[0], message)
            return pickle.load(self._pipes[1])


@contextmanager
def serve_in_process(
    judges: Mapping[str, Behaviour] | None = None, default: Behaviour | None = None, seed: int = 0
) -> Generator[SimulatorProcess]:
    """As `Simulator`, without scripts or a record. The server never outlives this process."""
    command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
    pipe = subprocess.PIPE
    # In its own session, a Ctrl-C meant for the client leaves it up for the calls in flight.
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as child:
        try:
            server = SimulatorProcess(child, (dict(judges or {}), default, seed))
            yield server
            server.keep_counts()
        finally:
            child.kill()


def serve() -> None:
    """The child's end of the pipe, which closes when the parent ends, however it ends."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    gc.freeze()  # spares every collection a walk over the imported modules
    inbox, outbox = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError), Simulator(*pickle.load(inbox)) as simulator:
        _send(outbox, simulator.url)
        while True:
            simulator.judges.update(pickle.load(inbox))
            _send(outbox, simulator.counts.copy())


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
