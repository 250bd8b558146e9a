"""Opens a log's file: DuckDB's settings, the format version and its migrations."""

import re
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import duckdb

from .errors import LogError

FORMAT_VERSION = 1

Connection = duckdb.DuckDBPyConnection

# Small row groups keep a checkpoint short and memory flat. DuckDB does not remember the size, so it
# is given on every ATTACH. The older storage version lets DuckDB 1.4 clients open the file.
_WRITE_OPTIONS = "STORAGE_VERSION 'v1.4.0', ROW_GROUP_SIZE 2048"
_WRITER_MEMORY, _KEPT_MEMORY = "320MB", "96MB"
_MOVE_IT = "Check the path; if the file is something else, move it away."
_HOLDER = re.compile(r"held in (.+? \(PID \d+\))")


class HeldError(LogError):
    """Another process has the file open."""


@cache
def sql(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


def connect(path: Path, scratch: Path, *, write: bool, others: Sequence[Path] = ()) -> Connection:
    """A connection that can reach `path`, `others` and nothing else: no file, no network."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(scratch),
            "memory_limit": _WRITER_MEMORY if write else "1GB",
            "threads": 1 if write else 2,
            "max_vacuum_tasks": 0,
            # Each checkpoint compresses the last row group again, so fewer of them cost less.
            "checkpoint_threshold": "32MB",
        }
    )
    try:
        attach(connection, path, "log", write=write)
        connection.execute("USE log")
        _check_format(connection, path, write=write)
        allowed = [f"{other}{suffix}" for other in others for suffix in ("", ".wal")]
        connection.execute("SET allowed_paths = ?", [allowed])
        connection.execute("SET allowed_configs = ['memory_limit']")
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
    except BaseException:
        connection.close()
        raise
    return connection


def shed_cache(connection: Connection) -> None:
    """DuckDB keeps each block that it writes until its memory is full, and a run reads none."""
    try:
        with suppress(duckdb.OutOfMemoryException, duckdb.IOException):  # It has to be kept.
            connection.execute(f"SET memory_limit = '{_KEPT_MEMORY}'")
    finally:
        connection.execute(f"SET memory_limit = '{_WRITER_MEMORY}'")


def cursor(connection: Connection) -> Connection:
    """A further connection to the same log, for another thread."""
    return connection.cursor().execute("USE log")


def attach(connection: Connection, path: Path, name: str, *, write: bool) -> None:
    if not write and not path.is_file():
        raise LogError(f"{path}: there is no log here. `blindpanel run` creates it.")
    literal = str(path).replace("'", "''")
    options = _WRITE_OPTIONS if write else "READ_ONLY"
    try:
        connection.execute(f"ATTACH '{literal}' AS {name} (TYPE duckdb, {options})")
    except duckdb.Error as error:
        if holder := _HOLDER.search(str(error)):
            raise HeldError(
                f"{path} is held by {holder[1]}. Close the log there, or wait for it to finish."
            ) from None
        raise LogError(
            f"{path} cannot be opened as a blindpanel log: {error} "
            + (_MOVE_IT if write else "Give a study file, or the .duckdb log of its run.")
        ) from None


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


def _check_format(connection: Connection, path: Path, *, write: bool) -> None:
    tables = {name for (name,) in connection.execute("SHOW TABLES").fetchall()}
    if "log_format" in tables:
        [(version,)] = connection.execute("SELECT max(version) FROM log_format").fetchall()
    elif write and not tables:
        version = 0
    else:
        raise LogError(f"{path} is a DuckDB file, but holds no blindpanel log. {_MOVE_IT}")
    if version > FORMAT_VERSION:
        raise LogError(
            f"{path} has log format {version}, and this blindpanel reads up to format "
            f"{FORMAT_VERSION}. Upgrade blindpanel."
        )
    for step in range(version + 1, FORMAT_VERSION + 1):
        with transaction(connection):
            connection.execute(sql(f"migration_{step}"))
            connection.execute("INSERT INTO log_format VALUES (?)", [step])
