"""Rows that come from Python: a polars or pandas frame, or a list of dicts."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from ..errors import InputError
from ..jsonl import as_list, scalar_text
from ..text import well_formed

if TYPE_CHECKING:
    import polars as pl
    from narwhals.typing import IntoFrame

Rows: TypeAlias = "IntoFrame | Iterable[Mapping[str, Any]]"

_EXACT = 2**53  # A larger whole number is an id, whose digits must all be kept.


def to_polars(rows: Rows, source: str = "the rows") -> "pl.DataFrame":
    """The same rows, in the same order, as a polars frame. `source` names them in an error.

    NaN and pandas' NA become null, a named index becomes a column, and what is neither a number,
    a date nor a list becomes text. Values pass through Python, because polars' own conversion of
    pandas' text needs pyarrow.
    """
    import narwhals as nw
    import polars as pl

    if isinstance(rows, pl.DataFrame | pl.LazyFrame):
        return rows if isinstance(rows, pl.DataFrame) else rows.collect()
    frame = _wrapped(rows, source)
    if isinstance(frame, nw.DataFrame):
        columns = _frame_columns(frame)
    else:
        records = _records(rows, source)
        keys = dict.fromkeys(chain.from_iterable(records))
        columns = {key: [record.get(key) for record in records] for key in keys}
    if len(set(map(str, columns))) < len(columns):
        raise _twins(source)
    return pl.DataFrame([_series(str(name), values) for name, values in columns.items()])


def snapshot(rows: Rows, source: str) -> Any:
    """A copy of the same kind, which sorting or editing the original in place leaves alone."""
    import narwhals as nw
    import polars as pl

    if isinstance(rows, pl.LazyFrame):
        return rows.collect()
    frame = _wrapped(rows, source)
    if isinstance(frame, nw.DataFrame):
        return cast("Any", frame).clone().to_native()
    return [dict(record) for record in _records(rows, source)]


def _wrapped(rows: Any, source: str) -> Any:
    """A narwhals frame, or else what was given."""
    import narwhals as nw
    from narwhals.exceptions import DuplicateError

    try:
        return nw.from_native(rows, eager_only=True, pass_through=True)
    except DuplicateError:
        raise _twins(source) from None


def _twins(source: str) -> InputError:
    return InputError(f"{source}: two columns have the same name. Rename one.")


def _frame_columns(frame: Any) -> dict[object, list[Any]]:
    import narwhals as nw

    columns: dict[object, list[Any]] = {}
    if (index := nw.maybe_get_index(frame)) is not None:
        named = (name for name in index.names if name is not None)
        columns |= {name: index.get_level_values(name).tolist() for name in named}
    for column in frame.iter_columns():
        cells = zip(column.to_list(), column.is_null().to_list(), strict=True)
        columns[column.name] = [None if absent else value for value, absent in cells]
    return columns


def _records(rows: Any, source: str) -> list[Mapping[str, Any]]:
    kind = type(rows).__name__
    if isinstance(rows, Mapping | str | bytes) or not hasattr(rows, "__iter__"):
        raise InputError(
            f"{source}: expected a polars or pandas frame, or a list of dicts with one for each "
            f"row, and not {kind}."
        )
    records = list(rows)
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"{source}, row {number}: expected a dict, as in "
                f'{{"name": "value"}}, and not {type(record).__name__}.'
            )
    return records


def _series(name: str, given: Sequence[Any]) -> "pl.Series":
    import polars as pl

    values = list(map(_builtin, given))
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {list} and all(type(i) is str for value in values for i in as_list(value)):
        return pl.Series(name, values, pl.List(pl.String))
    if kinds & {list, dict}:  # As structs, objects with different keys would gain and lose some.
        return pl.Series(name, values, pl.Object)
    if int in kinds and any(type(value) is int and abs(value) > _EXACT for value in values):
        kinds.add(str)
    if kinds == {int, float}:
        return pl.Series(name, values, pl.Float64)
    if len(kinds) == 1 and issubclass(next(iter(kinds)), str | int | float | date | time):
        return pl.Series(name, values)
    texts = [None if value is None else scalar_text(value) or str(value) for value in values]
    return pl.Series(name, texts, pl.String)


def _builtin(value: Any) -> Any:
    """numpy's arrays and numbers as Python's, NaN as None, and text that UTF-8 can spell."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return str.__str__(value) if value.isascii() else well_formed(value)
    if isinstance(value, list | tuple):
        return list(map(_builtin, cast("Sequence[Any]", value)))
    if isinstance(value, dict):
        return {key: _builtin(item) for key, item in cast("dict[Any, Any]", value).items()}
    absent = type(value).__name__ in ("NAType", "NaTType")
    return None if absent or (isinstance(value, float) and value != value) else value
