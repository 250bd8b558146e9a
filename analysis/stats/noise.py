"""Where the scatter of scores comes from, and what more questions, judges or repeats would buy."""

from dataclasses import dataclass
from math import sqrt

import polars as pl

from .estimates import CLUSTER


@dataclass(frozen=True)
class Components:
    """Variances of one family's score for one model on one question, averaged over its turns.

    `residual` is what belongs to a model, a judge and a question together. With one repeat it also
    holds the noise of a single call, and `repeat` is None.
    """

    question: float
    model: float
    model_question: float
    judge: float
    judge_question: float
    judge_model: float
    residual: float
    repeat: float | None


@dataclass(frozen=True)
class Size:
    questions: float
    families: int
    repeats: int


def gap_error(parts: Components, size: Size, *, any_judges: bool = False) -> float:
    """The standard error of the gap between two models in a study of this size.

    With `any_judges` the claim is about judges in general, so that these judges' tastes for
    particular models count as error too.
    """
    calls = parts.residual + (parts.repeat or 0) / size.repeats
    variance = (parts.model_question + calls / size.families) / size.questions
    return sqrt(2 * (variance + any_judges * parts.judge_model / size.families))


def cells_of(calls: pl.DataFrame) -> pl.DataFrame:
    """One arm's calls as `components` takes them: means over sides, turns and a family's judges.

    A family or a repeat that covers under half of the answers is left out, since a forecast
    takes every answer to have them all.
    """
    score, cell = pl.col("score"), ("model", "family", "repeat", CLUSTER)
    cells = (
        calls.group_by(*cell, "turn", "judge", maintain_order=True)
        .agg(score.mean(), whole=score.is_not_null().all())
        .filter("whole")
        .group_by(cell, maintain_order=True)
        .agg(score.mean())
    )
    return cells.filter(2 * pl.len().over("family", "repeat") >= cells.n_unique(["model", CLUSTER]))


def components(cells: pl.DataFrame) -> tuple[Components, Size] | None:
    """`cells` has one `score` for each `model`, `family`, `repeat` and `question_id`, or no row.

    Each (model, family, repeat) is a column of scores over the questions. Two columns covary by the
    components that they share, so each component is a difference of mean covariances.
    It is None unless two models and two families overlap on at least two questions.
    """
    column = ("model", "family", "repeat")
    cells = cells.filter(pl.len().over(column) > 1)
    models, families, repeats = (cells[key].n_unique() for key in column)
    if models < 2 or families < 2:
        return None
    questions = cells.height / cells.n_unique(column)
    centred = cells.with_columns(pl.col("score") - pl.col("score").mean().over(column))

    def products(*shared: str) -> pl.DataFrame:
        """The sum and number of products of two scores on one question that share these keys.

        Squaring each group's total gives it in one pass, however many pairs of columns there are.
        """
        groups = centred.group_by(CLUSTER, *shared, maintain_order=True)
        totals = groups.agg(pl.sum("score"), count=pl.len().cast(pl.Float64))
        return totals.select((pl.col("score", "count") ** 2).sum())

    anything, model, family = products(), products("model"), products("family")
    both, itself = products("model", "family"), products(*column)
    kinds = [anything - model - family + both, model - both, family - both, both - itself, itself]
    apart, same_model, same_judge, same_both, variance = (
        total / count * questions / (questions - 1) if count else None
        for total, count in pl.concat(kinds).rows()
    )
    if apart is None or same_model is None or same_judge is None or variance is None:
        return None
    repeat = None if same_both is None else variance - same_both
    model_question, judge_question = same_model - apart, same_judge - apart
    residual = variance - (repeat or 0) - same_model - same_judge + apart
    in_a_cell = residual + (repeat or 0) / repeats
    between_models, between_judges, interaction = _table_of_means(cells)
    judge_model = interaction - in_a_cell / questions
    estimates = (
        apart,
        between_models
        - judge_model / families
        - (model_question + in_a_cell / families) / questions,
        model_question,
        between_judges - judge_model / models - (judge_question + in_a_cell / models) / questions,
        judge_question,
        judge_model,
        residual,
    )
    # A variance cannot be negative. Clipping comes last, so that it biases no other component.
    parts = Components(
        *(max(round(value, 12), 0.0) for value in estimates),
        repeat=None if repeat is None else max(round(repeat, 12), 0.0),
    )
    answered = cells.n_unique(["model", CLUSTER]) / models
    return parts, Size(answered, families, repeats)


def _table_of_means(cells: pl.DataFrame) -> tuple[float, float, float]:
    """The variances of the models' and the judges' means, and their interaction's mean square."""
    score = pl.col("score")
    means = cells.group_by("model", "family", maintain_order=True).agg(score.mean())
    left = score - score.mean().over("model") - score.mean().over("family") + score.mean()
    free = means.height - means["model"].n_unique() - means["family"].n_unique() + 1
    by_model, by_judge = (
        means.group_by(key, maintain_order=True).agg(score.mean()).select(score.var()).item()
        for key in ("model", "family")
    )
    return by_model, by_judge, means.select((left**2).sum()).item() / max(free, 1)
