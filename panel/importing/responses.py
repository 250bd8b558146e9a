"""What an imported log knows of each response: its category, its family and, if given, its text."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from ...transforms.errors import InputError
from ...transforms.origins import find_origin
from ...transforms.readers import read_benchmark, read_columns, read_frame
from ...transforms.responses import Response
from .contents import ANSWER, DETAILS, frame_of

_COLUMNS = (*ANSWER, *DETAILS)


def read_answers(source: Any) -> pl.DataFrame:
    """A file or frame of answers, in any form that a study takes."""
    if not isinstance(source, str | os.PathLike):
        return _frame(read_frame(source, name="responses", wanted=["context"]).responses)
    path = Path(os.fspath(source))
    columns = read_columns(path)
    # A summary's only prompt is the text that it sums up.
    if columns and "prompt" in columns.missing and "context" in columns.names:
        return _frame(read_benchmark(path, columns={"prompt": "context"}).responses)
    return _frame(read_benchmark(path, wanted=["context"]).responses)


def _frame(responses: Sequence[Response]) -> pl.DataFrame:
    def row(one: Response) -> tuple[object, ...]:
        reference = one.exchanges[-1].reference
        shown = {**one.columns, **({"reference": reference} if reference else {})}
        text = one.question, one.answer, None, orjson.dumps(shown).decode() if shown else None
        return one.model, one.question_id, one.turn, one.category, *text

    return frame_of(_COLUMNS, map(row, responses))


def described(
    held: pl.DataFrame, rows: pl.DataFrame, recorded: pl.DataFrame, answers: pl.DataFrame | None
) -> tuple[pl.DataFrame, list[str]]:
    """Every response that has a verdict or a label, and notes.

    The latest word on each counts. But only `answers` replaces text, since a table that has been
    through a spreadsheet may differ in its spacing, and labels would lapse for that.
    """
    own = rows.rename({"prompt": "question", "response": "answer"})
    others = own.with_columns(model="opponent", answer="opponent_response", model_family=None)
    parts = [held, recorded, recorded.with_columns(model="opponent"), others, own]
    parts.append(held.select(*ANSWER, "question", "answer"))
    parts = [part.select(c for c in _COLUMNS if c in part.columns) for part in parts]
    known = pl.concat(parts, how="diagonal_relaxed").drop_nulls("model")
    notes: list[str] = []
    if answers is not None:
        wanted = known.select(ANSWER).unique().sort(ANSWER)
        notes += _lacking(wanted, answers)
        known = pl.concat([known, answers.join(wanted, ANSWER, how="semi")], how="diagonal_relaxed")
    family = pl.col("model_family")
    origins = {model: _family(model) for model in known["model"].unique()}
    built_in = pl.col("model").replace_strict(origins, return_dtype=pl.String)
    responses = (
        known.with_columns(family.drop_nulls().last().over("model").fill_null(built_in))
        .group_by(ANSWER)
        .agg(pl.col(DETAILS).drop_nulls().last())
    )
    return responses.sort(ANSWER), notes


def _family(model: str) -> str | None:
    origin = find_origin(model)
    return origin and origin.family


def _lacking(wanted: pl.DataFrame, answers: pl.DataFrame) -> Iterator[str]:
    lacking = wanted.join(answers, ANSWER, how="anti", maintain_order="left")
    if lacking.is_empty():
        return
    example = "{}'s answer to question {!r}, turn {}".format(*lacking.row(0))
    if lacking.height == wanted.height:
        raise InputError(
            f"--responses has none of the answers that were judged, such as {example}. Give it "
            "the model names and question ids that the verdicts have."
        )
    yield f"--responses lacks {lacking.height:,} of the judged answers, such as {example}."
