"""Lets other processes query a log while a run holds it, which DuckDB itself does not allow.

The holder listens on a Unix socket in a private folder, and leaves its address beside the log.
A request is one JSON message. The answer is Arrow frames, then an empty message or an error.
"""

import io
import os
import socket
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection as Channel
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import orjson

from . import guard
from .database import Connection, cursor
from .errors import LogError

if TYPE_CHECKING:
    import polars as pl

# A query takes time and memory from the run, so it may not go on for ever without a result.
QUERY_SECONDS = 120
_FRAME, _ERROR = b"F", b"E"


@dataclass(frozen=True)
class Holder:
    """The process that last opened the log for writing."""

    pid: int
    host: str
    address: str

    @staticmethod
    def of(log: Path) -> "Holder | None":
        try:
            return Holder(**orjson.loads(_note(log).read_bytes()))
        except (OSError, orjson.JSONDecodeError):
            return None

    def __str__(self) -> str:
        return f"another blindpanel (PID {self.pid} on {self.host})"


def _note(log: Path) -> Path:
    return log.with_name(f"{log.name}.holder")


class Server:
    """Answers each request in a thread of its own, until closed."""

    def __init__(
        self, log: Path, scratch: Path, connection: Connection, look: Callable[[], None]
    ) -> None:
        self._log, self._connection, self._look = log, connection, look
        self._busy: dict[threading.Thread, tuple[socket.socket, Connection]] = {}
        self._address = str(scratch / "sql")
        self._closing = False
        self._listener = socket.create_server(self._address, family=socket.AF_UNIX)
        Path(self._address).chmod(0o600)
        _note(log).write_bytes(
            orjson.dumps(Holder(os.getpid(), socket.gethostname(), self._address))
        )
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    @property
    def answering(self) -> bool:
        return bool(self._busy)

    def interrupt(self) -> None:
        """End the queries in progress, to give their memory back to the writer."""
        for _, connection in list(self._busy.values()):
            with suppress(duckdb.ConnectionException):  # It has just finished.
                connection.interrupt()

    def close(self) -> None:
        _note(self._log).unlink(missing_ok=True)
        self._closing = True
        with socket.socket(socket.AF_UNIX) as wake:
            wake.connect_ex(self._address)
        self._acceptor.join(1)
        self._listener.close()
        self.interrupt()
        for thread, (client, _) in list(self._busy.items()):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
            thread.join()

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            if self._closing:
                client.close()
                return
            thread = threading.Thread(target=self._answer, daemon=True)
            self._busy[thread] = (client, cursor(self._connection))
            thread.start()

    def _answer(self) -> None:
        client, connection = self._busy[threading.current_thread()]
        try:
            with client, Channel(os.dup(client.fileno())) as channel, suppress(OSError, EOFError):
                request = orjson.loads(channel.recv_bytes())
                try:
                    if request.get("look"):
                        self._look()
                    elif "query" in request:
                        _send(channel, connection, request["query"], request["parameters"])
                    channel.send_bytes(b"")
                except LogError as error:
                    if not self._closing:  # Otherwise the client will find the file itself.
                        channel.send_bytes(_ERROR + str(error).encode())
        finally:
            del self._busy[threading.current_thread()]
            connection.close()


def _send(
    channel: Channel, connection: Connection, query: str, parameters: guard.Parameters
) -> None:
    deadline = threading.Timer(QUERY_SECONDS, connection.interrupt)
    deadline.daemon = True
    deadline.start()
    try:
        with closing(guard.frames(connection, query, parameters)) as frames:
            for frame in frames:
                channel.send_bytes(_FRAME + frame.write_ipc_stream(None).getvalue())
    except LogError:
        if deadline.finished.is_set():
            raise LogError(
                f"During a run a query may take {QUERY_SECONDS} s. Narrow it, or ask afterwards."
            ) from None
        raise
    finally:
        deadline.cancel()


def ask(holder: Holder, request: dict[str, Any]) -> Generator["pl.DataFrame"]:
    """Send one request. Raises OSError or EOFError if the holder has gone."""
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(holder.address)
        channel = Channel(client.detach())
    with channel:
        channel.send_bytes(orjson.dumps(request))
        import polars as pl  # After sending, so that the holder works while this loads.

        while message := channel.recv_bytes():
            if message[:1] == _ERROR:
                raise LogError(message[1:].decode())
            yield pl.read_ipc_stream(io.BytesIO(message[1:]))
