"""Sizes a study from a pilot's log, or from recorded judgments."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from ..transforms.errors import InputError
from .evidence import Evidence
from .stats.estimates import CLUSTER, NEGLIGIBLE, Floats
from .stats.panel import UNBLINDED, judge_scores, matched_scores, panel_scores
from .stats.sample_size import (
    MOST_QUESTIONS,
    Variance,
    detectable_shift,
    null_lower_bounds,
    questions_needed,
    split_variance,
)

DEFAULT_RHO = 0.5


@dataclass(frozen=True)
class Power:
    """What a study of `models` × `turns` × `questions` can detect. It holds no pilot's mean.

    The variances are those of the difference between arms. `null_lower_bound` is the median of
    H2's lower bound for the source's own models when blinding does nothing, and `null_unchanged`
    is how often it exceeds `tau_bound`; both need two models.
    """

    source: Literal["pilot", "recorded"]
    rho: float | None
    question_variance: float
    residual_variance: float
    models: int
    turns: int
    questions: int
    detectable_shift: float
    shift: float | None
    questions_needed: int | None
    null_lower_bound: float | None
    tau_bound: float | None
    null_unchanged: float | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def power(
    log: Path | str,
    *,
    models: int | None = None,
    turns: int | None = None,
    questions: int | None = None,
    rho: float = DEFAULT_RHO,
    shift: float | None = None,
    tau_bound: float | None = None,
) -> Power:
    """The sizes and `tau_bound` default to the log's own.

    A log with two arms gives the variance of their difference. With one arm, that follows from
    `rho`, the assumed correlation between a response's scores in the two arms.
    """
    _check(models, turns, questions, rho, shift, tau_bound)
    evidence = Evidence.read(Path(log))
    plan, pilot = evidence.settings.analysis, evidence.two_arms
    judged = judge_scores(evidence.scores)
    scores = (
        matched_scores(judged, plan.min_families).rename({UNBLINDED: "score"})
        if pilot
        else panel_scores(judged, plan.min_families)
    )
    if scores[CLUSTER].n_unique() < 2:
        raise InputError(
            f"{log}: a variance needs panel scores for at least two questions. Score more first."
        )
    variance = (
        split_variance(scores, "delta")
        if pilot
        else split_variance(scores, "score").times(2 * (1 - rho))
    )
    if variance.question + variance.residual < NEGLIGIBLE:
        raise InputError(f"{log}: its scores give no variance to plan from. Score more first.")
    models = models or evidence.scores["model"].n_unique()
    turns = turns or evidence.scores["turn"].n_unique()
    questions = questions or evidence.scores[CLUSTER].n_unique()
    tau_bound = plan.tau_bound if tau_bound is None else tau_bound
    needed = None if shift is None else questions_needed(variance, models * turns, shift)
    if shift is not None and needed is None:
        raise InputError(f"A shift of {shift:g} needs over {MOST_QUESTIONS:,} questions. Raise it.")
    bounds = _null_bounds(scores, variance, turns, questions)
    return Power(
        source="pilot" if pilot else "recorded",
        rho=None if pilot else rho,
        question_variance=round(variance.question, 12),
        residual_variance=round(variance.residual, 12),
        models=models,
        turns=turns,
        questions=questions,
        detectable_shift=round(detectable_shift(variance, models * turns, questions), 12),
        shift=shift,
        questions_needed=needed,
        null_lower_bound=None if bounds is None else float(np.median(bounds)),
        tau_bound=tau_bound,
        null_unchanged=(
            None if bounds is None or tau_bound is None else float(np.mean(bounds > tau_bound))
        ),
    )


def _null_bounds(
    scores: pl.DataFrame, difference: Variance, turns: int, questions: int
) -> Floats | None:
    means = scores.group_by("model").agg(pl.mean("score")).sort("model")["score"].to_numpy()
    if len(means) < 2:
        return None
    # What all the models share on a question moves no rank, so only residuals count.
    cells = scores.group_by("model", CLUSTER, maintain_order=True).agg(pl.mean("score"))
    in_one_arm = difference.residual / 2
    shared = split_variance(cells, "score").residual - in_one_arm * cells.height / scores.height
    return null_lower_bounds(means, max(shared, 0), in_one_arm / turns, questions)


def _check(
    models: int | None,
    turns: int | None,
    questions: int | None,
    rho: float,
    shift: float | None,
    tau_bound: float | None,
) -> None:
    sizes = [("models", models, 1), ("turns", turns, 1), ("questions", questions, 2)]
    for name, size, least in sizes:
        if size is not None and not least <= size <= MOST_QUESTIONS:
            raise InputError(f"{name} is {size}. Give from {least} to {MOST_QUESTIONS:,}.")
    if not -1 <= rho < 1:
        raise InputError(f"rho is {rho}. Give a correlation from -1 to just under 1.")
    if shift is not None and not 0 < shift < math.inf:
        raise InputError(f"shift is {shift}. Give its size, above 0, in points of the scale.")
    if tau_bound is not None and not -1 <= tau_bound <= 1:
        raise InputError(f"tau_bound is {tau_bound}. Give a value from -1 to 1.")
