"""Judges' verdicts from tables, merged with those that the log holds.

Equal rows of one import are repeats, numbered in order. Rows that the log holds already change
nothing, in whatever order they come. Any others take the place of the repeats with their numbers,
so a table that was mended or has grown can be imported again. The log keeps every verdict that a
call was given, and counts the latest.
"""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ...store.outcomes import Outcome
from ...store.rows import VerdictRow
from ..planning.ids import digest
from .contents import CELL

_VERDICT = (*CELL, "score", "choice")
_REPEAT = (*CELL, "repeat")
_GAME = tuple(name for name in CELL if name != "side")
_IN_ORDER = (pl.int_range(pl.len(), dtype=pl.Int32) + 1).over(CELL)


class Merged(NamedTuple):
    calls: pl.DataFrame
    new: int
    notes: list[str]


def merge(held: pl.DataFrame, given: pl.DataFrame) -> Merged:
    held = held.sort("repeat").select(*_VERDICT, repeat=_IN_ORDER)
    given = given.select(*_VERDICT, repeat=_IN_ORDER)
    copy = pl.int_range(pl.len()).over(_VERDICT)
    unseen = _anti(given.with_columns(copy=copy), held.with_columns(copy=copy), (*_VERDICT, "copy"))
    changed = given.join(unseen, CELL, how="semi", nulls_equal=True)
    new = _anti(changed, held, (*_VERDICT, "repeat"))
    replaced = held.drop_nulls("score").join(new, _REPEAT, how="semi", nulls_equal=True)
    calls = pl.concat([_anti(held, new, _REPEAT), new])
    ids = [digest(*row).hex()[:32] for row in calls.select(_REPEAT).iter_rows()]
    calls = calls.with_columns(call_id=pl.Series(ids, dtype=pl.String))
    return Merged(calls, new.height, list(_notes(replaced)))


def numbered(recorded: pl.DataFrame, tabled: pl.DataFrame) -> pl.DataFrame:
    """All calls, with repeats that no two of them share.

    A game's two orders are matched by their repeat, so games with no order come after those.
    """
    calls = pl.concat([recorded, tabled.sort("repeat")], how="diagonal_relaxed")
    ordered = pl.col("repeat").filter(pl.col("side").is_not_null()).max().over(_GAME).fill_null(0)
    return calls.select("call_id", *CELL, repeat=_IN_ORDER).with_columns(
        pl.col("repeat") + ordered * pl.col("side").is_null()
    )


def unstored(calls: pl.DataFrame, held: pl.DataFrame) -> Iterator[VerdictRow]:
    """The verdicts of calls that are new, mended, or turned round to face a new baseline."""
    columns = ("call_id", "score", "choice")
    for call_id, score, choice in _anti(calls.select(columns), held, columns).iter_rows():
        outcome = Outcome.NO_VERDICT if score is None else Outcome.SCORED
        yield VerdictRow(call_id, outcome.value, score, choice)


def _anti(left: pl.DataFrame, right: pl.DataFrame, keys: tuple[str, ...]) -> pl.DataFrame:
    return left.join(right, keys, how="anti", nulls_equal=True)


def _notes(replaced: pl.DataFrame) -> Iterator[str]:
    for row in replaced.sort(CELL).head(1).iter_rows(named=True):
        yield (
            f"{replaced.height:,} of the log's verdicts were replaced by different ones, such as "
            f"{row['judge']}'s on {row['model']}, question {row['question_id']}. If these are a "
            "second run, import both files in one command, and they count as repeats."
        )
