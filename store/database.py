"""Opens a log's file, with DuckDB's settings."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from .errors import LogError, NoLogError, damaged, explained
from .formats import Connection
from .write_ahead import keep_if_damaged, write_ahead_of

# Small row groups keep a checkpoint short and memory flat. DuckDB does not remember the size, so it
# is given on every ATTACH. The older storage version lets DuckDB 1.4 clients open the file.
_WRITE_OPTIONS = "STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE 2048"
_WRITER_MEMORY, _KEPT_MEMORY = "256MB", "96MB"
# A DuckDB file opens with three headers. The second counts the checkpoints, after its checksum.
_HEADERS_BYTES, _MAGIC, _CHECKPOINTS = 3 * 4096, slice(8, 12), slice(4104, 4112)


def connect(
    path: Path,
    spill: Path,
    prepare: Callable[[Connection, Path], object],
    *,
    write: bool,
    others: Sequence[Path] = (),
) -> Connection:
    """A connection that can reach `path`, `others` and nothing else: no file, no network.

    `prepare` deals with the log's format, and `spill` is where DuckDB may make a folder.
    """
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(spill),
            "memory_limit": _WRITER_MEMORY if write else "1GB",
            "threads": 1 if write else 2,
            "max_vacuum_tasks": 0,
            # Each checkpoint compresses the last row group again, so fewer of them cost less.
            "checkpoint_threshold": "32MB",
        }
    )
    try:
        _hide_progress(connection)
        with explaining(path):
            attach(connection, path, "log", write=write)
            connection.execute("USE log")
            prepare(connection, path)
        allowed = [f"{other}{suffix}" for other in others for suffix in ("", ".wal")]
        connection.execute("SET allowed_paths = ?", [allowed])
        connection.execute("SET allowed_configs = ['memory_limit', 'enable_progress_bar']")
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def explaining(path: Path) -> Generator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        if (better := explained(error, path)) is error:
            raise
        raise better from None


def shed_cache(connection: Connection) -> None:
    """DuckDB keeps each block that it writes until its memory is full, and a run reads none."""
    try:
        with suppress(duckdb.OutOfMemoryException, duckdb.IOException):  # It has to be kept.
            connection.execute(f"SET memory_limit = '{_KEPT_MEMORY}'")
    finally:
        connection.execute(f"SET memory_limit = '{_WRITER_MEMORY}'")


def cursor(connection: Connection) -> Connection:
    """A further connection to the same log, or to its overlay, for another thread."""
    [(database,)] = connection.execute("SELECT current_database()").fetchall()
    further = connection.cursor().execute(f"USE {database}")
    _hide_progress(further)
    return further


def _hide_progress(connection: Connection) -> None:
    """In a notebook DuckDB draws its own bar. The setting is each connection's and cursor's."""
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses the setting.
    with suppress(duckdb.InvalidInputException):
        connection.execute("SET enable_progress_bar = false")


def attach(connection: Connection, path: Path, name: str, *, write: bool) -> None:
    if not path.is_file() or _is_stub(path):
        if not write:
            raise NoLogError(f"{path}: there is no log here. `blindpanel run` creates it.")
        path.unlink(missing_ok=True)
    if write:
        keep_if_damaged(path)
    literal = str(path).replace("'", "''")
    options = _WRITE_OPTIONS if write else "READ_ONLY"
    try:
        connection.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb, {options})")
    except duckdb.IOException as error:
        if "not a valid DuckDB" not in str(error):
            raise
        if write_ahead_of(path).exists():  # So it has been a log.
            raise damaged(path, "its first bytes are not a log's") from None
        raise LogError(
            f"{path} is not a blindpanel log. Give a study file or the .duckdb log of its run. If "
            "it was one, its first bytes are damaged: keep a copy, and restore it from a backup. "
            "If the file is something else, move it away."
        ) from None


def _is_stub(path: Path) -> bool:
    """Whether the file's creation was cut off, so that it has never held a row.

    The size comes first because closing a log that this process holds would drop DuckDB's lock.
    """
    if path.stat().st_size >= _HEADERS_BYTES or write_ahead_of(path).exists():
        return False
    head = path.read_bytes()
    return not any(head) or (head[_MAGIC] == b"DUCK" and not any(head[_CHECKPOINTS]))


@contextmanager
def transaction(connection: Connection) -> Generator[None]:
    connection.begin()
    try:
        yield
    except duckdb.FatalException:
        raise  # The database is closed, and there is nothing left to roll back.
    except BaseException:
        connection.rollback()
        raise
    connection.commit()
