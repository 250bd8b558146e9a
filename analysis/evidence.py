"""What the analysis reads from a log: every score, and the text of only a few responses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from ..store.reader import Reader
from ..transforms.cues import Cue
from .settings import Settings
from .stats.panel import BLINDED, RESPONSE, UNBLINDED, side_by_side

_QUOTED = 5


@dataclass(frozen=True)
class Evidence:
    settings: Settings
    arms: pl.DataFrame
    scores: pl.DataFrame
    responses: pl.DataFrame
    probes: pl.DataFrame
    cost: pl.DataFrame
    served_models: pl.DataFrame
    looks: int

    @classmethod
    def read(cls, log: Path) -> Self:
        with Reader(log) as reader:
            return cls(
                settings=Settings.model_validate(reader.settings()),
                arms=reader.named("report_arms"),
                scores=reader.named("report_scores"),
                responses=reader.named("report_responses"),
                probes=reader.named("report_probes"),
                cost=reader.named("report_cost"),
                served_models=reader.named("served_models"),
                looks=reader.named("report_looks").item(),
            )

    @property
    def two_arms(self) -> bool:
        return BLINDED in self.arms["arm"]

    @property
    def removed_cues(self) -> list[str]:
        return [cue.value for cue in Cue if self.arms[cue].any()]

    @property
    def pending(self) -> int:
        return sum(calls.filter(status="pending").height for calls in (self.scores, self.probes))

    @property
    def complete(self) -> bool:
        return not self.pending and self.settings.shard is None

    def kin(self) -> pl.DataFrame:
        """Each judge beside each scored model of its own family."""
        judges = self.scores.select("judge", pl.col("family").str.to_lowercase()).unique()
        models = self.responses.join(self.scores, "model", how="semi").select(
            "model", family=pl.col("model_family").str.to_lowercase()
        )
        return judges.join(models.unique(), "family").drop("family").sort("judge", "model")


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


def read_movers(
    log: Path, evidence: Evidence, judged: pl.DataFrame, matched: pl.DataFrame
) -> tuple[Mover, ...]:
    moved = pl.col("delta").abs().round(9)
    top = matched.filter(moved > 0).sort(moved, descending=True, maintain_order=True).head(_QUOTED)
    if top.is_empty():
        return ()
    keys = (*RESPONSE, "judge")
    verdicts = side_by_side(judged.join(top, RESPONSE, how="semi"), keys).sort("judge")
    calls = (
        evidence.scores.join(verdicts, keys, how="semi", maintain_order="left")
        .filter(pl.col("arm").is_in([UNBLINDED, BLINDED]), status="scored")
        .filter(pl.col("side").ne_missing("B"))
        .unique([*keys, "arm"], keep="first")
    )
    movers: list[Mover] = []
    with Reader(log) as reader:
        for row in top.select(*RESPONSE, UNBLINDED, BLINDED).iter_rows(named=True):
            response = {key: row[key] for key in RESPONSE}
            text = reader.named("report_text", **response).row(0, named=True)
            edits = reader.named("report_edits", **response)
            edits = edits.filter(pl.col("cue").is_in(evidence.removed_cues))
            own = verdicts.filter(**response).drop(RESPONSE)
            for arm in (UNBLINDED, BLINDED):
                # A few calls at a time: for a long list, DuckDB reads every reply in the log.
                asked = calls.filter(**response, arm=arm)
                replies = reader.named("report_replies", calls=asked["call_id"].to_list())
                said = asked.join(replies, "call_id").select("judge", **{f"{arm}_reply": "reply"})
                own = own.join(said, "judge", how="left", maintain_order="left")
            movers.append(Mover(**row, **text, edits=edits, verdicts=own))
    return tuple(movers)
