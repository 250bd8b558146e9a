"""The log's format version: a writer migrates an older log, and a reader only pretends to."""

import hashlib
from functools import cache
from pathlib import Path

import duckdb

from .errors import LogError, NoLogError
from .outcomes import IN_SQL

FORMAT_VERSION = 2

Connection = duckdb.DuckDBPyConnection

# SHOW TABLES takes five times as long, and every reader asks this.
_TABLES = "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()"
_COLUMNS = """
    SELECT table_name, column_name, data_type FROM duckdb_columns()
    SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name)
    WHERE database_name = ? AND schema_name = ? ORDER BY table_name, column_index
"""


@cache
def sql(name: str) -> str:
    """The text of `sql/NAME.sql`, with the groups of outcomes that it names spelt out."""
    text = (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")
    for group, outcomes in IN_SQL.items():
        text = text.replace(f"{{{group}}}", ", ".join(f"'{one}'" for one in sorted(outcomes)))
    return text


def stored_version(connection: Connection, path: Path) -> int:
    """The format of the log in use, or 0 if the file has no table yet."""
    tables = {name for (name,) in connection.execute(_TABLES).fetchall()}
    if not tables:
        return 0
    if "log_format" not in tables:
        raise LogError(
            f"{path} is a DuckDB file, but holds no blindpanel log. Check the path; if the file "
            "is something else, move it away."
        )
    [(version,)] = connection.execute("SELECT max(version) FROM log_format").fetchall()
    if version > FORMAT_VERSION:
        raise LogError(
            f"{path} has log format {version}, and this blindpanel reads up to format "
            f"{FORMAT_VERSION}. Upgrade blindpanel."
        )
    return version


def migrate(connection: Connection, path: Path) -> None:
    """Bring the file up to date, in one transaction, so that a kill cannot leave it half done."""
    version = stored_version(connection, path)
    if not _is_current(connection, version):
        connection.begin()
        _apply_migrations(connection, version)
        connection.execute(sql("views"))
        connection.execute(
            "INSERT INTO log_format VALUES (?, ?)", [FORMAT_VERSION, _views_digest()]
        )
        connection.commit()


def overlay(connection: Connection, path: Path) -> None:
    """Show an older log in today's shape, from the connection's own memory.

    Migrations only add. So each table of today's format is the old one with NULL in its newer
    columns, or else is empty, and today's views can be laid over those.
    """
    if not (version := stored_version(connection, path)):
        raise NoLogError(f"{path} holds nothing yet. `blindpanel run` fills it.")
    if _is_current(connection, version):
        return
    connection.execute("CREATE SCHEMA memory.blank; USE memory.blank")
    _apply_migrations(connection, 0)
    stored = {row[:2] for row in connection.execute(_COLUMNS, ["log", "main"]).fetchall()}
    tables: dict[str, list[str]] = {}
    for table, column, kind in connection.execute(_COLUMNS, ["memory", "blank"]).fetchall():
        value = f'"{column}"' if (table, column) in stored else f"NULL::{kind}"
        tables.setdefault(table, ["rowid"]).append(f'{value} AS "{column}"')
    connection.execute("USE memory.main")
    for table, columns in tables.items():
        home = "log" if any(table == name for name, _ in stored) else "memory.blank"
        connection.execute(
            f"CREATE VIEW {table} AS SELECT {', '.join(columns)} FROM {home}.{table}"
        )
    connection.execute(sql("views"))


def _apply_migrations(connection: Connection, version: int) -> None:
    for step in range(version + 1, FORMAT_VERSION + 1):
        connection.execute(sql(f"migration_{step}"))


def _is_current(connection: Connection, version: int) -> bool:
    latest = "SELECT views FROM log_format ORDER BY rowid DESC LIMIT 1"
    return version == FORMAT_VERSION and connection.execute(latest).fetchall() == [
        (_views_digest(),)
    ]


def _views_digest() -> str:
    return hashlib.sha256(sql("views").encode()).hexdigest()[:16]
