"""The figures that set the judges against people."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import polars as pl

from ....store.reader import Reader
from ...data import CriterionData
from ...people import FAIL, PASS, TIE, Labelled, Verdicts
from ...stats import accuracy
from ...stats.alt_test import AltTest, alt_test
from ...stats.corrected import Forecast
from ...stats.estimates import Estimate, Floats
from ...stats.panel import RESPONSE
from ...stats.strengths import bradley_terry
from ...wording import number, percent

_QUOTED = 10


@dataclass(frozen=True)
class Accuracy:
    """One judge's figures, or the panel's. What the scale does not allow is None."""

    agreement: Estimate
    against_people: Estimate
    """Its agreement less the people's, on the answers that two people labelled."""
    alt_test: AltTest | None
    without_ties: Estimate | None
    passes_caught: Estimate | None
    failures_caught: Estimate | None
    kappa: Estimate | None

    @classmethod
    def of(cls, labelled: Labelled, judge: str | None) -> Self:
        def own(verdicts: Verdicts) -> tuple[accuracy.Labels, Floats]:
            return verdicts.labels, verdicts.panel if judge is None else verdicts.judges[judge]

        main, binary = labelled.categories or labelled.scores, labelled.pass_fail
        return cls(
            agreement=accuracy.agreement(*own(main)),
            against_people=accuracy.against_people(*own(main)),
            alt_test=alt_test(*own(main), labelled.data.epsilon),
            without_ties=accuracy.agreement(*own(main.without(TIE)))
            if labelled.data.pairwise
            else None,
            passes_caught=binary and accuracy.caught(*own(binary), PASS),
            failures_caught=binary and accuracy.caught(*own(binary), FAIL),
            kappa=binary and accuracy.kappa(*own(binary)),
        )


@dataclass(frozen=True)
class Figures:
    labels: int
    off_scale: int
    """Labels that do not count, because the criterion's scale has changed since."""
    raters: int
    answers: int
    questions: int
    sampled: bool
    pairwise: bool
    categorical: bool
    """Whether agreement is a share of equal verdicts, and not a correlation."""
    measure: str
    """What a model's mean is called: score, pass rate or win rate."""
    outcomes: tuple[str, str]
    """What a failure and a pass are called."""
    epsilon: float
    among_people: Estimate
    among_people_without_ties: Estimate | None
    judges: dict[str, Accuracy]
    panel: Accuracy | None
    effective_judges: float | None
    corrected: pl.DataFrame | None
    """A table of estimates by `model`, the best first, with the `panel`'s own mean beside each."""
    weight: float | None
    forecasts: list[Forecast]
    overturned: tuple[str, str, Estimate] | None
    """The panel's leader, a model that people clearly prefer to it, and by how much."""
    strengths: pl.DataFrame | None
    disagreements: pl.DataFrame

    @classmethod
    def of(cls, data: CriterionData, measure: str) -> Self:
        labelled = Labelled(data)
        scores, main = labelled.scores, labelled.categories or labelled.scores
        correction, corrected = labelled.correction, _corrected(labelled)
        words = sorted(labelled.choices, key=labelled.choices.__getitem__) or ["fail", "pass"]
        return cls(
            labels=labelled.labels.height,
            off_scale=data.labels.height - labelled.labels.height,
            raters=labelled.labels["rater"].n_unique(),
            answers=labelled.answers.height,
            questions=labelled.answers["question_id"].n_unique(),
            sampled=not labelled.sample.is_empty(),
            pairwise=data.pairwise,
            categorical=labelled.categories is not None,
            measure=measure,
            outcomes=(words[0], words[-1]),
            epsilon=data.epsilon,
            among_people=accuracy.among_people(main.labels),
            among_people_without_ties=accuracy.among_people(main.without(TIE).labels)
            if data.pairwise
            else None,
            judges={judge: Accuracy.of(labelled, judge) for judge in main.judges},
            panel=Accuracy.of(labelled, None) if main.judges else None,
            effective_judges=accuracy.effective_judges(
                scores.labels, np.stack(list(scores.judges.values()), axis=1), scores.panel
            )
            if scores.judges
            else None,
            corrected=corrected,
            weight=correction and correction.weight,
            forecasts=correction.forecasts() if correction else [],
            overturned=None if corrected is None else _overturned(labelled, corrected),
            strengths=bradley_terry(labelled.labels).table
            if data.pairwise and labelled.labels.height
            else None,
            disagreements=_disagreements(labelled),
        )

    def written(self, mean: float | None) -> str:
        return number(mean) if self.measure == "score" else percent(mean)


def _corrected(labelled: Labelled) -> pl.DataFrame | None:
    data, correction = labelled.data, labelled.correction
    rows = [
        {"model": model, **asdict(correction.score(model))}
        for model in (correction.models if correction else ())
        if correction
    ]
    if all(row["estimate"] is None for row in rows):
        return None
    panel = data.panel.filter(arm=data.main_arm)
    means = panel if panel.is_empty() else data.by_model(panel)
    return (
        pl.DataFrame(rows, infer_schema_length=None)
        .drop("p")
        .join(means.group_by("model").agg(panel=pl.col("score").mean()), "model", how="left")
        .with_columns(pl.col("estimate", "low", "high", "panel").round(12))
        .sort("estimate", "model", descending=[True, False], nulls_last=True)
    )


def _overturned(labelled: Labelled, corrected: pl.DataFrame) -> tuple[str, str, Estimate] | None:
    """People's favourite is picked after seeing the labels, so the level is shared among all."""
    ranked = corrected.drop_nulls("panel").sort("panel", descending=True, maintain_order=True)
    if ranked.is_empty() or labelled.correction is None:
        return None
    leader, favourite = ranked["model"][0], corrected["model"][0]
    if leader == favourite:
        return None
    strict = labelled.correction.difference(leader, favourite, tests=corrected.height - 1)
    if strict.low is None or strict.low <= 0:
        return None
    return leader, favourite, labelled.correction.difference(leader, favourite)


def _disagreements(labelled: Labelled) -> pl.DataFrame:
    distance = (pl.col("panel") - pl.col("people")).abs().round(9)
    top = (
        labelled.answers.drop("answer")
        .filter(distance > 0)
        .sort(distance, "labels", descending=True, maintain_order=True)
        .head(_QUOTED)
    )
    notes = labelled.labels.drop_nulls("note").unique(labelled.keys, keep="first")
    top = top.join(
        notes.select(*labelled.keys, "note"), labelled.keys, how="left", maintain_order="left"
    )
    if top.is_empty():
        return top
    with Reader(labelled.data.log) as reader:
        wanted = {"models": top["model"].to_list(), "questions": top["question_id"].to_list()}
        texts = reader.named("people_text", **wanted)
    return top.join(texts, RESPONSE, how="left", maintain_order="left")
