"""H1: does blinding move the scores?"""

from dataclasses import dataclass

import polars as pl

from .estimates import Estimate, distinct, mean, means_by
from .panel import (
    BLINDED,
    RESPONSE,
    UNBLINDED,
    judge_deltas,
    judge_scores,
    matched_scores,
    panel_scores,
    side_by_side,
)


@dataclass(frozen=True)
class Shift:
    """Delta_S: the mean over responses of blinded minus unblinded."""

    overall: Estimate
    responses: int
    by_model: pl.DataFrame
    by_judge: pl.DataFrame
    by_category: pl.DataFrame
    unmatched: Estimate
    bounds: tuple[float, float]


def shift(scores: pl.DataFrame, min_families: int, scale: tuple[float, float]) -> Shift:
    scores = scores.filter(pl.col("arm").is_in([UNBLINDED, BLINDED]))
    judged = judge_scores(scores)
    categories = scores.select(*RESPONSE, "category").unique()
    matched = matched_scores(judged, min_families).join(categories, RESPONSE, maintain_order="left")
    low, high = scale
    return Shift(
        overall=mean(matched, "delta"),
        responses=matched.height,
        by_model=means_by(matched, "delta", distinct(scores, "model")),
        by_judge=means_by(
            judge_deltas(judged),
            "delta",
            distinct(scores, "judge"),
            absent="the judge scored no response in both arms",
        ),
        by_category=means_by(matched, "delta", distinct(scores, "category")),
        unmatched=unmatched_shift(judged, min_families),
        bounds=(_filled(scores, low, high), _filled(scores, high, low)),
    )


def unmatched_shift(judged: pl.DataFrame, min_families: int) -> Estimate:
    """The difference of two panel means, whichever judges each of them holds."""
    return mean(side_by_side(panel_scores(judged, min_families), RESPONSE), "delta")


def _filled(scores: pl.DataFrame, blinded: float, unblinded: float) -> float:
    """Delta_S if every call without a score had been given these."""
    filler = pl.when(arm=BLINDED).then(blinded).otherwise(unblinded)
    judged = judge_scores(scores.with_columns(pl.col("score").fill_null(filler)))
    return round(matched_scores(judged, 1).select(pl.col("delta").mean()).item(), 12)
