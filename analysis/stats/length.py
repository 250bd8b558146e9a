"""Do longer answers score higher, for the same question and the same model?"""

import numpy as np
import polars as pl
from scipy import linalg

from .estimates import CLUSTER, NEGLIGIBLE, Floats, with_intervals
from .panel import RESPONSE

_ABSENT = "the log holds no lengths that vary apart from question and model"


def length_slopes(panel: pl.DataFrame, responses: pl.DataFrame, arms: list[str]) -> pl.DataFrame:
    """For each arm, the slope of the panel score on log(1 + characters)."""
    # Where all play, a response has a score for each of its opponents.
    panel = panel.group_by(*RESPONSE, "arm", maintain_order=True).agg(pl.mean("score"))
    sized = panel.join(responses.drop_nulls("characters"), RESPONSE, maintain_order="left")
    rows = [(arm, *_slope(sized.filter(arm=arm))) for arm in arms]
    table = pl.DataFrame(rows, ["arm", "estimate", "se", "questions"], orient="row")
    return with_intervals(table, _ABSENT)


def _slope(frame: pl.DataFrame) -> tuple[float, float, int]:
    models, questions = frame["model"].n_unique(), frame[CLUSTER].n_unique()
    if models < 2:
        return np.nan, np.nan, questions
    length, score = _residuals(frame, pl.col("characters").log1p(), pl.col("score"))
    spread = length @ length
    if spread < NEGLIGIBLE:
        return np.nan, np.nan, questions
    slope = float(length @ score / spread)
    pulls = np.bincount(_codes(frame, CLUSTER), length * (score - slope * length))
    # CR1. The question-turn effects lie within the clusters, so they cost no degrees of freedom.
    free = (questions - 1) * (frame.height - models - 1)
    scale = questions * (frame.height - 1) / free if free > 0 else np.nan
    return slope, float(np.sqrt(scale * pulls @ pulls) / spread), questions


def _residuals(frame: pl.DataFrame, *values: pl.Expr) -> list[Floats]:
    """What is left of each of `values` after least squares on question-turn and model effects.

    Question-turns are swept out by centring, which leaves one equation for each model.
    """
    item, model = _codes(frame, CLUSTER, "turn"), _codes(frame, "model")
    present = np.zeros((item.max() + 1, model.max() + 1))
    present[item, model] = 1
    sizes = present.sum(1)
    equations = np.diag(present.sum(0)) - present.T @ (present / sizes[:, None])
    inverse = np.asarray(linalg.pinvh(equations, rtol=NEGLIGIBLE), dtype=np.float64)

    def centred(column: Floats) -> Floats:
        return column - (np.bincount(item, column) / sizes)[item]

    within = [centred(column.to_numpy()) for column in frame.select(values)]
    return [column - centred((inverse @ np.bincount(model, column))[model]) for column in within]


def _codes(frame: pl.DataFrame, *keys: str) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    return frame.select(pl.struct(keys).rank("dense").cast(pl.Int64) - 1).to_series().to_numpy()
