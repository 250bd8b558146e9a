"""Sizes a study from a pilot's log, or from recorded judgments."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from ..store.reader import Target, log_of
from ..transforms.errors import InputError, suggestion
from .data import CriterionData, read_criteria
from .power_result import Outlook, Power
from .stats.estimates import CLUSTER, NEGLIGIBLE, Floats
from .stats.panel import UNBLINDED
from .stats.sample_size import (
    MOST_QUESTIONS,
    Variance,
    detectable_shift,
    null_lower_bounds,
    questions_needed,
    roster,
    split_variance,
)

DEFAULT_RHO = 0.5
_USUAL_RHOS = (0.5, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class _Asked:
    models: int | None
    turns: int | None
    questions: int | None
    rho: float
    shift: float | None
    tau_bound: float | None

    def __post_init__(self) -> None:
        for name, least in [("models", 1), ("turns", 1), ("questions", 2)]:
            size = getattr(self, name)
            if size is not None and not least <= size <= MOST_QUESTIONS:
                raise InputError(f"{name} is {size}. Give from {least} to {MOST_QUESTIONS:,}.")
        if not -1 <= self.rho < 1:
            raise InputError(f"rho is {self.rho}. Give a correlation from -1 to just under 1.")
        if self.shift is not None and not 0 < self.shift < math.inf:
            raise InputError(
                f"shift is {self.shift}. Give its size, above 0, in points of the scale."
            )
        if self.tau_bound is not None and not -1 <= self.tau_bound <= 1:
            raise InputError(f"tau_bound is {self.tau_bound}. Give a value from -1 to 1.")


def power(
    log: Target,
    *,
    models: int | None = None,
    turns: int | None = None,
    questions: int | None = None,
    rho: float = DEFAULT_RHO,
    shift: float | None = None,
    tau_bound: float | None = None,
    criterion: str | None = None,
) -> Power:
    """Find the shift between arms that a blinding study can detect, from a log. It calls no judge.

    Args:
        log: A log, a study file, or anything with a `log` attribute.
        models: The number of models in the study to be sized. By default, the log's own.
        turns: Its turns a question, likewise.
        questions: Its questions, likewise.
        rho: The assumed correlation between a response's scores in the two arms. A log with two
            arms shows the variance of their difference, and needs none.
        shift: Count the questions that a shift of this size needs, in points of the scale.
        tau_bound: Say how often a study with no effect clears it. By default, the log's own.
        criterion: Size only this one. By default all are sized, and the first leads.
    """
    asked, path = _Asked(models, turns, questions, rho, shift, tau_bound), log_of(log)
    criteria = read_criteria(path)
    if criterion is not None and criterion not in criteria:
        raise InputError(
            f"{path} has no criterion {criterion!r}. {suggestion(criterion, criteria)}"
        )
    sized: dict[str, Power] = {}
    refused: dict[str, InputError] = {}
    for name in criteria if criterion is None else [criterion]:
        try:
            sized[name] = _size(criteria[name], asked)
        except InputError as error:
            refused[name] = error
    if not sized:
        raise next(iter(refused.values()))
    notes = tuple(f"There is no figure for {name}. {error}" for name, error in refused.items())
    return replace(next(iter(sized.values())), criteria=sized, notes=notes)


def _size(data: CriterionData, asked: _Asked) -> Power:
    scores, pilot, shift = _panel_scores(data), data.two_arms, asked.shift
    measured = split_variance(scores, "delta" if pilot else "score")
    if measured.question + measured.residual < NEGLIGIBLE:
        raise InputError(f"{data.log}: its scores give no variance to plan from. Score more first.")
    models = asked.models or data.scores["model"].n_unique()
    turns = asked.turns or data.scores["turn"].n_unique()
    questions = asked.questions or data.scores[CLUSTER].n_unique()
    tau_bound = data.settings.analysis.tau_bound if asked.tau_bound is None else asked.tau_bound

    def variance_at(rho: float | None) -> Variance:
        return measured if rho is None else measured.times(2 * (1 - rho))

    def outlook(rho: float | None) -> Outlook:
        variance = variance_at(rho)
        bounds = _null_bounds(scores, variance, models, turns, questions)
        return Outlook(
            rho=rho,
            detectable_shift=round(detectable_shift(variance, models * turns, questions), 12),
            questions_needed=questions_needed(variance, models * turns, shift) if shift else None,
            null_lower_bound=None if bounds is None else float(np.median(bounds)),
            null_unchanged=(
                None if bounds is None or tau_bound is None else float(np.mean(bounds > tau_bound))
            ),
        )

    by_rho = {} if pilot else {rho: outlook(rho) for rho in sorted({asked.rho, *_USUAL_RHOS})}
    main = outlook(None) if pilot else by_rho[asked.rho]
    if shift and main.questions_needed is None:
        raise InputError(f"A shift of {shift:g} needs over {MOST_QUESTIONS:,} questions. Raise it.")
    variance = variance_at(main.rho)
    return Power(
        source="pilot" if pilot else "recorded",
        question_variance=round(variance.question, 12),
        residual_variance=round(variance.residual, 12),
        models=models,
        turns=turns,
        questions=questions,
        shift=shift,
        tau_bound=tau_bound,
        by_rho=tuple(by_rho.values()),
        criterion=data.criterion.name,
        **asdict(main),
    )


def _panel_scores(data: CriterionData) -> pl.DataFrame:
    """Each response's `score` and, with two arms, its `delta`."""
    if data.all_play:
        raise InputError(
            f"{data.log}: where models play each other, the mean win rate is always a half, so "
            "there is no shift to size. Give a study that rates answers, or one with a baseline."
        )
    scores = data.matched.rename({UNBLINDED: "score"}) if data.two_arms else data.panel
    if scores[CLUSTER].n_unique() < 2:
        raise InputError(
            f"{data.log}: a variance needs panel scores for at least two questions. "
            "Score more first."
        )
    return scores


def _null_bounds(
    scores: pl.DataFrame, difference: Variance, models: int, turns: int, questions: int
) -> Floats | None:
    means = scores.group_by("model").agg(pl.mean("score"))["score"].to_numpy()
    if min(len(means), models) < 2:
        return None
    # What all the models share on a question moves no rank, so only residuals count.
    cells = scores.group_by("model", CLUSTER, maintain_order=True).agg(pl.mean("score"))
    in_one_arm = difference.residual / 2
    shared = split_variance(cells, "score").residual - in_one_arm * cells.height / scores.height
    return null_lower_bounds(roster(means, models), max(shared, 0), in_one_arm / turns, questions)
