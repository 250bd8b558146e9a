"""Runs a user's query so that it can only read."""

import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from .errors import DamagedError, LogError, explained
from .formats import Connection

if TYPE_CHECKING:
    import polars as pl

Parameters = Mapping[str, Any]

_ROWS_A_FRAME = 2048
# Table functions that act on the database or its own files, or that run SQL given as a string.
# A read-only transaction does not stop them.
_ACTS = re.compile(
    r"(en|dis)able_\w+|\w*checkpoint|truncate_\w+|query|\w*execute_\w+|read_\w+|sniff_csv|parquet_\w+"
)
_FOREIGN = re.compile(r"\b(INTERVAL|UNION|VARIANT|BIT|BIGNUM|GEOMETRY|TIME WITH TIME ZONE)\b")
_FUNCTION_NAME = re.compile(r'"function_name":"([^"]*)"')


def frames(connection: Connection, query: str, parameters: Parameters) -> Generator["pl.DataFrame"]:
    """The result in pieces, of which there is at least one, so that any size can pass through.

    `connection` serves this query alone. The caller closes it, which ends the transaction.
    """
    import polars as pl

    with _read_only(connection, query, pl.exceptions.PolarsError):
        result = pl.scan_arrow_c_stream(_readable(connection.sql(query, params=parameters or None)))
        yield pl.DataFrame(schema=result.collect_schema())
        yield from result.collect_batches(chunk_size=_ROWS_A_FRAME)


def rows(connection: Connection, query: str, parameters: Parameters) -> list[Any]:
    """As `frames`, for a small result."""
    with _read_only(connection, query):
        return connection.execute(query, parameters).fetchall()


@contextmanager
def _read_only(connection: Connection, query: str, *errors: type[Exception]) -> Generator[None]:
    try:
        _check(connection, query)
        connection.execute("BEGIN TRANSACTION READ ONLY")
        yield
    except (duckdb.Error, *errors) as error:
        if "IO Error" in str(error) and isinstance(
            damage := explained(error, Path("The log")), DamagedError
        ):
            raise damage from None
        raise LogError(f"The query failed. {error}") from None


def _readable(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Turn into text the types that polars lacks, make sums plain integers and names unique."""
    columns: list[duckdb.Expression] = []
    for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        cast = "::VARCHAR" if _FOREIGN.search(str(kind)) else ""
        cast = "::BIGINT" if str(kind) == "HUGEINT" else cast
        repeated = name in relation.columns[: place - 1]
        alias = f"{name}_{place}" if repeated else name
        columns.append(duckdb.SQLExpression(f"#{place}{cast}").alias(alias))
    return relation.select(*columns)


def _check(connection: Connection, query: str) -> None:
    statements = connection.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        message = "A query must be one SELECT statement: the log can only be read."
        if "pivot" in query.lower():  # DuckDB creates a type to hold values that are not listed.
            message += " A PIVOT must list its values: ON column IN ('a', 'b')."
        raise LogError(message)
    [(tree,)] = connection.execute("SELECT json_serialize_sql(?)", [statements[0].query]).fetchall()
    for name in _FUNCTION_NAME.findall(tree):
        if _ACTS.fullmatch(name.lower()):
            raise LogError(f"A query cannot call {name}: it can only read the log's views.")
