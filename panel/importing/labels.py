"""People's labels from tables, as the rows that the log still lacks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ...store.rows import Label
from ...transforms.errors import suggestion
from ...transforms.judgments import Judgments
from .contents import ANSWER, LABEL, UNIT, Contents
from .games import is_reversed, oriented

_OWN = (*UNIT, "rater")
_OPPONENTS = ("opponent", "question_id", "turn")


class Additions(NamedTuple):
    rows: list[Label]
    new: int
    notes: list[str]


def additions(
    held: pl.DataFrame, given: pl.DataFrame, digests: pl.DataFrame, baseline: str | None
) -> Additions:
    """A rater has one label for each answer: the last one."""
    given = oriented(given.select(LABEL).drop_nulls("score"), baseline)
    latest = given.unique(_OWN, keep="last", maintain_order=True)
    # Further games can change which model is the baseline, and a label must follow its game.
    moved = held.select(LABEL).filter(is_reversed(baseline))
    both = latest.join(
        oriented(held, baseline), _OWN, how="left", nulls_equal=True, suffix="_held"
    ).with_columns(
        same=pl.all_horizontal(
            pl.col(n).eq_missing(pl.col(f"{n}_held")) for n in ("score", "choice")
        ),
        note=pl.coalesce("note", "note_held"),
        sampled=pl.col("sampled") | pl.col("sampled_held").fill_null(False),
    )
    new = both.filter(
        ~pl.col("same")
        | pl.any_horizontal(pl.col(n).ne_missing(pl.col(f"{n}_held")) for n in ("note", "sampled"))
    )
    rows = (
        pl.concat(
            [moved.with_columns(score=None), oriented(moved, baseline), new.select(LABEL)],
            how="vertical_relaxed",
        )
        .join(digests, ANSWER, how="left", maintain_order="left")
        .join(
            digests.rename({"model": "opponent", "digest": "opponent_digest"}),
            _OPPONENTS,
            how="left",
            maintain_order="left",
        )
    )
    replaced = new.filter(~pl.col("same"), pl.col("score_held").is_not_null())
    differing = given.unique([*_OWN, "score"])
    notes = list(_notes(differing.filter(differing.select(_OWN).is_duplicated()), replaced))
    return Additions(
        list(map(Label._make, rows.select(Label._fields).iter_rows())), new.height, notes
    )


def of_the_study(source: Judgments, held: Contents, answers: pl.DataFrame) -> Judgments:
    """Refuse labels of what the study does not have. `answers` has its text, for these questions.

    A file of answers with a column of labels may hold more than the study chose from it.
    """
    frame, notes = source.frame.drop_nulls("score"), source.notes
    known = held.digests.select(ANSWER)
    if frame["response"].count():
        kept = frame.join(known, ANSWER, how="semi", maintain_order="left")
        if 0 < kept.height < frame.height:
            left_out = f"{frame.height - kept.height:,} labels are of answers that the study lacks"
            frame, notes = kept, (*notes, f"{source.table.source}: {left_out}, and were left out.")
    models = set(known["model"]) | {held.baseline or ""} - {""}
    for column in ("model", "opponent"):
        strangers = frame.filter(~pl.col(column).is_in(models))
        if strangers.height:
            advice = suggestion(strangers[column][0], models)
            source.refuse(
                strangers, f"the study has no model {{{column}!r}}. {{advice}}", advice=advice
            )
    stored = oriented(frame, held.baseline)
    source.refuse(
        stored.join(known, ANSWER, how="anti", maintain_order="left"),
        "the study has no answer by {model} to question {question_id!r}, turn {turn}. Mend the "
        "row, or remove it.",
    )
    # A study may have dropped the reasoning before an answer, and a spreadsheet changes spacing.
    ours, theirs = (pl.col(name).str.replace_all(r"\s", "") for name in ("answer", "response"))
    source.refuse(
        frame.join(answers, ANSWER, maintain_order="left").filter(~theirs.str.ends_with(ours)),
        "this is not the answer that the study has from {model} to question {question_id!r}. "
        "Remove the row or, if the labels do hold for the study's answers, the column of answers.",
    )
    return replace(source, frame=frame, notes=notes)


def _notes(repeated: pl.DataFrame, replaced: pl.DataFrame) -> Iterator[str]:
    if repeated.height:
        yield (
            f"A person labelled the same answer more than once, and the last label counts: "
            f"{_example(repeated)}. If several people gave these, name each in a rater column."
        )
    if replaced.height:
        yield f"Earlier labels were replaced by different ones: {_example(replaced)}."


def _example(labels: pl.DataFrame) -> str:
    row, cases = labels.sort(_OWN).row(0, named=True), labels.select(_OWN).n_unique()
    more = f", and {cases - 1:,} more" if cases > 1 else ""
    return f"{row['rater']}'s of {row['model']} on question {row['question_id']}{more}"
