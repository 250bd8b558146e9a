"""H1: does blinding move the scores?"""

from dataclasses import dataclass, replace

import polars as pl

from .estimates import Estimate, Scale, distinct, mean, means_by, withheld
from .panel import (
    BLINDED,
    RESPONSE,
    UNBLINDED,
    both_ends,
    judge_deltas,
    judge_scores,
    matched_scores,
    panel_deltas,
    panel_scores,
    side_by_side,
    unit,
)

ZERO_SUM = "the models play each other, so one's gain is another's loss and no mean can move"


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


def shift(scores: pl.DataFrame, min_families: int, scale: Scale) -> Shift:
    scores = scores.filter(pl.col("arm").is_in([UNBLINDED, BLINDED]))
    judged = judge_scores(scores)
    categories = scores.select(*RESPONSE, "category").unique(RESPONSE)
    deltas = judge_deltas(judged)
    matched = panel_deltas(deltas, min_families).join(categories, RESPONSE, maintain_order="left")
    low, high = scale
    span = high - low
    return Shift(
        overall=mean(matched, "delta", span),
        responses=matched.select(RESPONSE).n_unique(),
        by_model=means_by(matched, "delta", distinct(scores, "model"), span=span),
        by_judge=means_by(
            deltas,
            "delta",
            distinct(scores, "judge"),
            absent="the judge scored no response in both arms",
            span=span,
        ),
        by_category=means_by(matched, "delta", distinct(scores, "category"), span=span),
        unmatched=unmatched_shift(judged, min_families, span),
        bounds=(_filled(scores, low, high), _filled(scores, high, low)),
    )


def shift_among_all(games: pl.DataFrame, min_families: int) -> Shift:
    """Where the models play each other, only each model's own win rate can move."""
    h1 = shift(both_ends(games), min_families, (0, 1))
    none = Estimate(None, None, None, None, h1.overall.questions, ZERO_SUM)
    tables = {name: withheld(getattr(h1, name), ZERO_SUM) for name in ("by_judge", "by_category")}
    return replace(h1, overall=none, unmatched=none, bounds=(0.0, 0.0), **tables)


def unmatched_shift(judged: pl.DataFrame, min_families: int, span: float | None = None) -> Estimate:
    """The difference of two panel means, whichever judges each of them holds."""
    return mean(side_by_side(panel_scores(judged, min_families), unit(judged)), "delta", span)


def _filled(scores: pl.DataFrame, blinded: float, unblinded: float) -> float:
    """Delta_S if every call without a score had been given these."""
    filler = pl.when(arm=BLINDED).then(blinded).otherwise(unblinded)
    judged = judge_scores(scores.with_columns(pl.col("score").fill_null(filler)))
    return round(matched_scores(judged, 1).select(pl.col("delta").mean()).item() or 0.0, 12)
