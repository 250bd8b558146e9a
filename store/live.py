"""Lets other processes query a log while a run holds it, which DuckDB itself does not allow.

The holder listens on a Unix socket in a private folder, and leaves its address beside the log.
A request is one JSON message. The answer is any number of pieces, then an empty message or an
error.
"""

import io
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection as Channel
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import duckdb
import orjson

from . import guard
from .database import cursor
from .errors import BusyError, LogError
from .formats import FORMAT_VERSION, Connection
from .rows import Label

if TYPE_CHECKING:
    import polars as pl

# A query takes time and memory from the run, so it may not go on for ever without a result.
QUERY_SECONDS = 120
# A holder that cannot say its format in this time is not running.
_GREETING_SECONDS = 5
_LONGEST_FOLDER = 80  # bytes; a socket's whole path may have about 100
_PIECE, _ERROR = b"F", b"E"


@dataclass(frozen=True)
class Holder:
    """The process that last opened the log for writing.

    Its methods raise OSError or EOFError if it has gone.
    """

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

    def out_of_reach(self) -> BusyError:
        return BusyError(
            f"The log is held by {self}, which cannot be reached at {self.address}. Ask as the "
            "user who started it, on its machine and with its temporary folder, or when it ends."
        )

    def format(self) -> int:
        """The log format of its release. The first release answers with nothing."""
        return int(b"".join(self._ask({}, _GREETING_SECONDS)) or 1)

    def frames(self, query: str, parameters: guard.Parameters) -> Iterator["pl.DataFrame"]:
        import polars as pl

        for piece in self._ask({"query": query, "parameters": parameters}):
            yield pl.read_ipc_stream(io.BytesIO(piece))

    def rows(self, query: str, parameters: guard.Parameters) -> Iterator[Any]:
        if self.format() < FORMAT_VERSION:
            return (row for frame in self.frames(query, parameters) for row in frame.rows())
        pieces = self._ask({"rows": query, "parameters": parameters})
        return (row for piece in pieces for row in orjson.loads(piece))

    def tell(self, request: dict[str, Any]) -> None:
        list(self._ask(request))

    def _ask(self, request: dict[str, Any], seconds: float | None = None) -> Generator[bytes]:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(self.address)
            channel = Channel(client.detach())
        with channel:
            channel.send_bytes(orjson.dumps(request))
            if not channel.poll(seconds):
                raise BusyError(
                    f"The log is held by {self}, which does not answer. If it is suspended, "
                    f"resume it with `fg` or `kill -CONT {self.pid}`, and ask again."
                )
            while message := channel.recv_bytes():
                if message[:1] == _ERROR:
                    raise LogError(message[1:].decode())
                yield message[1:]


def _note(log: Path) -> Path:
    return log.with_name(f"{log.name}.holder")


class Writes(Protocol):
    """The only things that another process can have the holder write."""

    def record_event(self, kind: str, /) -> None: ...
    def append_labels(self, labels: Iterable[Label], /) -> None: ...


class Server:
    """Answers each request in a thread of its own, until closed."""

    def __init__(self, log: Path, connection: Connection, writes: Writes) -> None:
        self._log, self._connection, self._writes = log, connection, writes
        self._busy: dict[threading.Thread, tuple[socket.socket, Connection]] = {}
        self._closing = False
        self._listen()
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
        self._closing = True
        with socket.socket(socket.AF_UNIX) as wake:
            wake.connect_ex(str(self._address))
        self._acceptor.join()
        _note(self._log).unlink(missing_ok=True)
        self._listener.close()
        shutil.rmtree(self._address.parent, ignore_errors=True)
        self.interrupt()
        for thread, (client, _) in list(self._busy.items()):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
            thread.join()

    def _listen(self) -> None:
        usual = Path(tempfile.gettempdir())
        fits = usual.is_dir() and len(bytes(usual)) <= _LONGEST_FOLDER
        self._address = Path(tempfile.mkdtemp(prefix="bp-", dir=usual if fits else "/tmp"), "sql")
        self._listener = socket.create_server(str(self._address), family=socket.AF_UNIX)
        self._listener.settimeout(1)
        self._address.chmod(0o600)
        holder = Holder(os.getpid(), socket.gethostname(), str(self._address))
        _note(self._log).write_bytes(orjson.dumps(holder))

    def _accept(self) -> None:
        while not self._closing:
            try:
                client, _ = self._listener.accept()
            except OSError:
                # Systems clean their temporary folder, and a run can last for days.
                if not (self._closing or self._address.exists()):
                    with suppress(OSError), self._listener:
                        self._listen()
                continue
            thread = threading.Thread(target=self._answer, daemon=True)
            self._busy[thread] = (client, cursor(self._connection))
            thread.start()

    def _answer(self) -> None:
        client, connection = self._busy[threading.current_thread()]
        try:
            with client, Channel(os.dup(client.fileno())) as channel, suppress(OSError, EOFError):
                request = orjson.loads(channel.recv_bytes())
                try:
                    with (
                        _time_limit(connection),
                        closing(self._pieces(request, connection)) as all_,
                    ):
                        for piece in all_:
                            channel.send_bytes(_PIECE + piece)
                    channel.send_bytes(b"")
                except LogError as error:
                    if not self._closing:  # Otherwise the client will find the file itself.
                        channel.send_bytes(_ERROR + str(error).encode())
        finally:
            del self._busy[threading.current_thread()]
            connection.close()

    def _pieces(self, request: dict[str, Any], connection: Connection) -> Generator[bytes]:
        if "query" in request:
            with closing(guard.frames(connection, request["query"], request["parameters"])) as all_:
                yield from (frame.write_ipc_stream(None).getvalue() for frame in all_)
        elif "rows" in request:
            yield orjson.dumps(guard.rows(connection, request["rows"], request["parameters"]))
        elif "labels" in request:
            self._writes.append_labels(map(Label._make, request["labels"]))
        elif request.get("look"):
            self._writes.record_event("partial_look")
        else:
            yield b"%d" % FORMAT_VERSION


@contextmanager
def _time_limit(connection: Connection) -> Generator[None]:
    deadline = threading.Timer(QUERY_SECONDS, connection.interrupt)
    deadline.daemon = True
    deadline.start()
    try:
        yield
    except LogError:
        if deadline.finished.is_set():
            raise LogError(
                f"During a run a query may take {QUERY_SECONDS} s. Narrow it, or ask afterwards."
            ) from None
        raise
    finally:
        deadline.cancel()
