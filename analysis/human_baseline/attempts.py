"""Reads and checks the participants' rows: one for each participant and test item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...transforms.errors import InputError
from ...transforms.files import decode, read_bytes
from ...transforms.tables import POSITION, Layout, Table, from_frame, plain, read_table
from .result import Budget

_ALIASES = {
    "task_id": ("task", "problem", "problem_id", "puzzle_id", "question_id"),
    "test_index": ("pair", "pair_id", "pair_index", "test_pair", "test_id", "item", "item_id"),
    "session_id": ("session", "participant", "participant_id", "subject_id", "user", "user_id"),
    "submissions": ("attempts", "tries", "num_submissions", "n_submissions", "num_attempts"),
    "correct_submissions": ("correct", "solved", "num_correct", "n_correct", "is_correct"),
    "first_correct": (
        *("first_correct_submission", "first_correct_attempt", "first_correct_index"),
        "first_correct_submission_index",
    ),
}
_IDS = ("task_id", "test_index", "session_id")
_COUNTS = ("submissions", "correct_submissions", "first_correct")
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_NEVER = ("", "na", "n/a", "nan", "null", "none")


@dataclass(frozen=True, slots=True)
class Attempts:
    """Checked rows. A column that the file lacks is absent, but for `test_index`."""

    frame: pl.DataFrame
    table: Table
    notes: tuple[str, ...]

    @property
    def columns(self) -> dict[str, str]:
        """Our name to the file's."""
        return {ours: theirs for ours, theirs in self.table.recognised.items() if ours in _ALIASES}

    def has(self, column: str) -> bool:
        return column in self.frame.columns

    def solved_within(self, budget: Budget) -> pl.Expr | None:
        """Whether each row is solved under a budget, or None if the rows cannot say."""
        if self.has("first_correct"):
            solved, used = pl.col("first_correct") > 0, "first_correct"
        elif self.has("correct_submissions"):
            solved, used = pl.col("correct_submissions") > 0, "submissions"
        else:
            return None
        if budget is None:
            return solved
        return solved & (pl.col(used) <= budget) if self.has(used) else None

    def repeats(self) -> pl.Series | None:
        """The positions of the rows that repeat a participant's test item."""
        if not self.has("session_id"):
            return None
        return self.frame.filter(~pl.struct(_IDS).is_first_distinct())[POSITION]


def read_attempts(
    source: Path | pl.DataFrame, columns: Mapping[str, str], where: Mapping[str, Sequence[str]]
) -> Attempts:
    filters = {f"where {column}": columns.get(column, column) for column in where}
    shape = "Each row is one participant on one test item."
    layout = Layout(_ALIASES, ("task_id",), "--column {name}=COLUMN", shape, columns, filters)
    if isinstance(source, Path):
        table = read_table(source, layout)
    else:
        table = from_frame(source, "the frame", layout)
    table.check()
    if [name for name in _COUNTS if name in table.recognised] == ["submissions"]:
        raise table.missing("correct_submissions")
    frame = table.frame.with_columns(pl.col(pl.String).fill_null("").str.strip_chars())
    if frame.is_empty():
        raise InputError(f"{table.source}: there are no rows below the header. Check the file.")
    notes: list[str] = []
    for column, values in where.items():
        blank = frame.filter(pl.col(f"where {column}") == "")[POSITION]
        if len(blank) and all(value.strip() for value in values):
            notes.append(
                f"Rows left out because {column} is blank: {len(blank):,}, such as "
                f"{table.unit} {blank[0]}."
            )
        frame = _keep(frame, column, values, table)
    frame = _parse(frame, table)
    if "test_index" not in frame.columns:
        frame = frame.with_columns(test_index=pl.lit(""))
    return Attempts(frame, table, tuple(notes))


def read_task_list(path: Path) -> list[str]:
    """One task id on each line, under an optional heading."""
    ids = [id_ for line in decode(read_bytes(path), path).splitlines() if (id_ := line.strip())]
    return ids[1:] if ids and plain(ids[0]) in ("task", "taskid") else ids


def fold(texts: pl.Series) -> pl.Series:
    """Without the differences that a reader cannot see, or would take for a slip."""
    return texts.str.normalize("NFKC").str.strip_chars().str.to_lowercase()


def _keep(frame: pl.DataFrame, column: str, values: Sequence[str], table: Table) -> pl.DataFrame:
    cells = frame[f"where {column}"]
    folded, wanted = fold(cells), fold(pl.Series(values, dtype=pl.String)).to_list()
    for value, key in zip(values, wanted, strict=True):
        if not (folded == key).any():
            existing = cells.unique().sort()
            raise InputError(
                f"{table.source}: no row has {column} = {value!r}. The values are "
                f"{', '.join(repr(v[:60]) for v in existing.head(20))}"
                f"{', ...' if len(existing) > 20 else ''}."
            )
    return frame.filter(folded.is_in(wanted)).drop(cells.name)


def _parse(text: pl.DataFrame, table: Table) -> pl.DataFrame:
    """The counts as numbers. Raises for the first row that cannot be true."""
    counts = [name for name in _COUNTS if name in text.columns]
    frame = text.with_columns(_count(name) for name in counts)
    theirs = table.recognised
    faults = {
        **{f"{theirs[n]!r} is blank": pl.col(n) == "" for n in _IDS if n in theirs},
        **{f"{theirs[n]!r} must be a whole number, 0 or more": pl.col(n).is_null() for n in counts},
    }
    submissions, correct, first = map(pl.col, _COUNTS)
    contradictions = {
        "more submissions are correct than were made": correct > submissions,
        "the first correct submission comes after the last": first > submissions,
        "the first correct submission, counted from 1, and the number correct disagree": (
            (first > 0) != (correct > 0)
        ),
        "too few submissions follow the first correct one": first + correct - 1 > submissions,
    }
    faults |= {c: e for c, e in contradictions.items() if {*e.meta.root_names()} <= {*counts}}
    if "first_correct" in counts and "correct_submissions" not in counts:
        # Nothing else says whether 0 is the first submission or none.
        ambiguous = pl.lit(text["first_correct"].str.contains(r"^0+([.,]0+)?$"))
        faults["count the first correct submission from 1, or leave it blank for none"] = ambiguous
    if {"submissions", "correct_submissions"} <= {*counts}:
        # In a short table, a true row can equal the sum of the others by chance.
        totals = (2 * submissions == submissions.sum()) & (2 * correct == correct.sum())
        faults["this row is the total of the others"] = totals & (pl.len() > 30) & (correct > 1)
    causes = frame.select(pl.coalesce(pl.when(e).then(pl.lit(c)) for c, e in faults.items()))
    bad = causes.to_series().is_not_null().arg_true()
    if len(bad):
        row = text.row(bad[0], named=True)
        shown = ", ".join(f"{theirs[name]} = {row[name][:40]!r}" for name in ("task_id", *counts))
        others = f" {len(bad) - 1:,} more rows are impossible." if len(bad) > 1 else ""
        raise InputError(
            f"{table.place(row[POSITION])}: {causes.item(bad[0], 0)} ({shown}). "
            f"Mend the row, or remove it.{others}"
        )
    return frame


def _count(name: str) -> pl.Expr:
    """A whole number, or null. "2.0" and "2,0" are 2, but "2.000" may be two thousand."""
    text = pl.col(name).str.to_lowercase()
    if name == "correct_submissions":
        text = text.replace(_FLAGS)
    if name == "first_correct":
        text = text.replace(dict.fromkeys(_NEVER, "0"))
    return text.str.extract(r"^\+?([0-9]{1,9})(?:[.,]00?)?$").cast(pl.Int64)
