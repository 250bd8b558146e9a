"""The responses that a report quotes: the worst, and those that blinding moved most."""

from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl

from ..store.reader import Reader
from .data import CriterionData
from .stats.estimates import TIE_DECIMALS
from .stats.panel import BLINDED, RESPONSE, UNBLINDED, side_by_side, unit

_QUOTED = 5


@dataclass(frozen=True)
class Mover:
    """A response whose score moved far.

    `verdicts` has each judge's scores, and the reply behind its first valid verdict, in both arms.
    In a pairwise study, that reply is to the order in which the response came first.
    """

    model: str
    question_id: str
    turn: int
    unblinded: float
    blinded: float
    question: str | None
    answer: str | None
    edits: pl.DataFrame
    verdicts: pl.DataFrame
    opponent: str | None = None


@dataclass(frozen=True)
class Worst:
    """A response with one of the lowest scores.

    `verdicts` has each judge's `score`, and the `choice` and `reply` of its lowest verdict.
    `shown` holds the further columns that the study's prompts use.
    """

    model: str
    question_id: str
    turn: int
    score: float
    question: str | None
    answer: str | None
    shown: dict[str, object]
    verdicts: pl.DataFrame
    opponent: str | None = None


def read_worst(data: CriterionData) -> tuple[Worst, ...]:
    """A question is quoted twice only if too few others went as badly."""
    panel, judged, calls = (
        data.by_model(frame.filter(arm=data.main_arm))
        for frame in (data.panel, data.judged, data.scores)
    )
    game, score = unit(judged), pl.col("score").round(TIE_DECIMALS)
    # Where all play, a response is as bad as its games were, and its worst game is quoted.
    lowest = (
        panel.sort(score, maintain_order=True)
        .with_columns(pl.mean("score").over(RESPONSE))
        .unique(RESPONSE, keep="first", maintain_order=True)
        .filter(score < data.scale[1])
        .sort(score, pl.int_range(pl.len()).over(score, "question_id"), maintain_order=True)
        .head(_QUOTED)
    )
    judged = judged.join(lowest, game, how="semi", maintain_order="left")
    calls = (
        calls.join(lowest, game, how="semi", maintain_order="left")
        .filter(pl.col("side").ne_missing("B"), status="scored")
        .sort("score", maintain_order=True)
        .unique([*RESPONSE, "judge"], keep="first")
    )
    worst: list[Worst] = []
    with Reader(data.log) as reader:
        said, texts = _with_replies(reader, calls), _texts(reader, lowest)
    for row in lowest.select(*game, "score").iter_rows(named=True):
        response = {key: row[key] for key in RESPONSE}
        question, answer, shown = texts[tuple(response.values())]
        reasons = said.filter(**response).select("judge", "choice", "reply")
        verdicts = judged.filter(**response).select("judge", "score").join(reasons, "judge")
        worst.append(
            Worst(
                **row,
                question=question,
                answer=answer,
                shown=orjson.loads(shown or "{}"),
                verdicts=verdicts.sort("judge"),
            )
        )
    return tuple(worst)


def read_movers(data: CriterionData) -> tuple[Mover, ...]:
    if not data.two_arms:
        return ()
    matched, game = data.matched, unit(data.judged)
    moved = pl.col("delta").abs().round(TIE_DECIMALS)
    top = matched.filter(moved > 0).sort(moved, descending=True, maintain_order=True).head(_QUOTED)
    keys = (*game, "judge")
    verdicts = side_by_side(data.judged.join(top, game, how="semi"), keys).sort("judge")
    calls = (
        data.scores.join(verdicts, keys, how="semi", maintain_order="left")
        .filter(pl.col("arm").is_in([UNBLINDED, BLINDED]), status="scored")
        .filter(pl.col("side").ne_missing("B"))
        .unique([*keys, "arm"], keep="first")
    )
    with Reader(data.log) as reader:
        texts, edits = _texts(reader, top), reader.named("report_edits", **_among(top))
        for arm in (UNBLINDED, BLINDED):
            said = _with_replies(reader, calls.filter(arm=arm))
            said = said.select(*keys, **{f"{arm}_reply": "reply"})
            verdicts = verdicts.join(said, keys, how="left", maintain_order="left")
    movers: list[Mover] = []
    for row in top.select(*game, UNBLINDED, BLINDED).iter_rows(named=True):
        model, question_id, turn = (row[key] for key in RESPONSE)
        question, answer, _ = texts[model, question_id, turn]
        # Earlier turns too: their answers are part of this turn's prompt.
        made = pl.col("cue").is_in(data.removed_cues) & (pl.col("turn") <= turn)
        movers.append(
            Mover(
                **row,
                question=question,
                answer=answer,
                edits=edits.filter(made, model=model, question_id=question_id).drop(RESPONSE[:2]),
                verdicts=verdicts.filter(**{key: row[key] for key in game}).drop(game),
            )
        )
    return tuple(movers)


def _texts(reader: Reader, responses: pl.DataFrame) -> dict[Any, Any]:
    """The question, the answer and the further columns, by model, question and turn."""
    return reader.named("report_text", **_among(responses)).rows_by_key(RESPONSE, unique=True)


def _among(responses: pl.DataFrame) -> dict[str, list[str]]:
    return {"models": responses["model"].to_list(), "questions": responses["question_id"].to_list()}


def _with_replies(reader: Reader, calls: pl.DataFrame) -> pl.DataFrame:
    """Give it a few calls at a time: for a long list, DuckDB reads every reply in the log."""
    replies = reader.named("report_replies", calls=calls["call_id"].to_list())
    return calls.join(replies, "attempt_id", how="left")
