"""The responses that blinding moved most, with their text."""

from dataclasses import dataclass

import polars as pl

from ..store.reader import Reader
from .data import CriterionData
from .stats.panel import BLINDED, RESPONSE, UNBLINDED, side_by_side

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


def read_movers(data: CriterionData, matched: pl.DataFrame) -> tuple[Mover, ...]:
    moved = pl.col("delta").abs().round(9)
    top = matched.filter(moved > 0).sort(moved, descending=True, maintain_order=True).head(_QUOTED)
    if top.is_empty():
        return ()
    keys = (*RESPONSE, "judge")
    verdicts = side_by_side(data.judged.join(top, RESPONSE, how="semi"), keys).sort("judge")
    calls = (
        data.scores.join(verdicts, keys, how="semi", maintain_order="left")
        .filter(pl.col("arm").is_in([UNBLINDED, BLINDED]), status="scored")
        .filter(pl.col("side").ne_missing("B"))
        .unique([*keys, "arm"], keep="first")
    )
    movers: list[Mover] = []
    with Reader(data.log) as reader:
        for row in top.select(*RESPONSE, UNBLINDED, BLINDED).iter_rows(named=True):
            response = {key: row[key] for key in RESPONSE}
            text = reader.named("report_text", **response).row(0, named=True)
            edits = reader.named("report_edits", **response)
            edits = edits.filter(pl.col("cue").is_in(data.removed_cues))
            own = verdicts.filter(**response).drop(RESPONSE)
            for arm in (UNBLINDED, BLINDED):
                # A few calls at a time: for a long list, DuckDB reads every reply in the log.
                asked = calls.filter(**response, arm=arm)
                replies = reader.named("report_replies", calls=asked["call_id"].to_list())
                said = asked.join(replies, "call_id").select("judge", **{f"{arm}_reply": "reply"})
                own = own.join(said, "judge", how="left", maintain_order="left")
            movers.append(Mover(**row, **text, edits=edits, verdicts=own))
    return tuple(movers)
