"""H4: how far do the judges agree?"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from .estimates import (
    CLUSTER,
    NEGLIGIBLE,
    Estimate,
    Floats,
    Scale,
    clipped,
    distinct,
    means_by,
    with_intervals,
)
from .favouritism import Kin, change_of_preference
from .grid import Grid, mean_of
from .panel import BLINDED, UNBLINDED, judge_deltas, unit

_BUNCHED = 0.7
_OWN_FAMILY = {
    "judge": pl.String,
    "estimate": pl.Float64,
    "questions": pl.UInt32,
    **dict.fromkeys(["low", "high", "p"], pl.Float64),
    "cause": pl.String,
    **dict.fromkeys(["own", "others"], pl.Float64),
}
_NO_ALPHA = "no response has two judges' scores, or all such scores are the same"


@dataclass(frozen=True)
class Agreement:
    """`difference` is blinded alpha minus unblinded, and None in a study with one arm.

    `bunched` says that most scores are the same, which leaves alpha's interval too narrow.
    """

    alpha: pl.DataFrame
    difference: Estimate | None
    judge_means: pl.DataFrame
    correlations: pl.DataFrame
    own_family: pl.DataFrame
    bunched: bool


def agreement(
    judged: pl.DataFrame, arms: pl.DataFrame, judges: pl.DataFrame, kin: pl.DataFrame, scale: Scale
) -> Agreement:
    """`kin` pairs each `judge` with every scored `model` of its own family."""
    groups = arms.select("arm").join(judges, how="cross")
    two_arms = arms.height > 1
    commonest = judged.select(pl.col("score").unique_counts().max() / pl.len()).item()
    return Agreement(
        alpha=alphas(judged, arms["arm"].to_list()),
        difference=alpha_difference(judged) if two_arms else None,
        judge_means=means_by(judged, "score", groups, "the judge has no valid score", scale=scale),
        correlations=correlations(judged, groups),
        own_family=own_family_shift(judged, kin if two_arms else kin.clear()),
        bunched=(commonest or 0) >= _BUNCHED,
    )


def alphas(judged: pl.DataFrame, arms: list[str]) -> pl.DataFrame:
    """Krippendorff's interval alpha in each arm, with a leave-one-question-out interval."""
    sums = _question_sums(judged)
    rows = [_jackknife(*_alpha(sums.filter(arm=arm).drop("arm", CLUSTER))) for arm in arms]
    table = with_intervals(pl.DataFrame({"arm": arms}).hstack(pl.concat(rows)), _NO_ALPHA)
    return clipped(table.drop("p"), -1, 1)


def alpha_difference(judged: pl.DataFrame) -> Estimate:
    sums = _question_sums(judged.filter(pl.col("arm").is_in([UNBLINDED, BLINDED])))
    questions = distinct(sums, CLUSTER)
    (before, each_before), (after, each_after) = (
        _alpha(
            questions.join(sums.filter(arm=arm), CLUSTER, how="left", maintain_order="left")
            .drop("arm", CLUSTER)
            .fill_null(0)
        )
        for arm in (UNBLINDED, BLINDED)
    )
    difference = _jackknife(after - before, each_after - each_before)
    return Estimate.of(with_intervals(difference, _NO_ALPHA).row(0, named=True))


def correlations(judged: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Pearson's r for each arm and pair of judges, over the responses that both scored."""
    keys = ("arm", "judge", "other")

    def paired(frame: pl.DataFrame, *on: str) -> pl.DataFrame:
        both = frame.join(frame.rename({"judge": "other"}), on, maintain_order="left_right")
        return both.filter(pl.col("judge") < pl.col("other"))

    varies = pl.all_horizontal(pl.col("score", "score_right").std() > NEGLIGIBLE)
    found = (
        paired(judged.drop("family"), "arm", *unit(judged))
        .group_by(keys)
        .agg(r=pl.when(varies).then(pl.corr("score", "score_right").round(12)))
    )
    absent = "they share no scores, or none that vary"
    cause = pl.when(pl.col("r").is_null()).then(pl.lit(absent))
    pairs = paired(groups, "arm").join(found, keys, how="left", maintain_order="left")
    return pairs.with_columns(cause=cause)


def own_family_shift(judged: pl.DataFrame, kin: pl.DataFrame) -> pl.DataFrame:
    """How blinding changes each judge's preference for its own family, net of quality.

    `own` and `others` are its shift and other families' on those responses. Their bare difference
    would accuse a judge that shifts on every model, or one that uses a wider scale.
    """
    rows: list[dict[str, object]] = []
    if kin.height and (deltas := judge_deltas(judged)).height:
        before, after = (Grid.of(deltas.rename({arm: "score"})) for arm in (UNBLINDED, BLINDED))
        for judge, models in kin.group_by("judge", maintain_order=True).agg("model").rows():
            shifts = after.column(judge) - before.column(judge)
            others = mean_of(after.other_families(judge) - before.other_families(judge))
            sign = _kin_sign(before, models) * ~np.isnan(shifts + others)
            if sign.any():
                change = change_of_preference(before, after, judge, Kin(models))
                own, theirs = (float((sign * d)[sign != 0].mean()) for d in (shifts, others))
                rows.append({"judge": judge, **vars(change), "own": own, "others": theirs})
    found = pl.DataFrame(rows, _OWN_FAMILY)
    absent = "no response of its family was scored in both arms by it and by another family"
    return (
        distinct(kin, "judge")
        .join(found, "judge", how="left", maintain_order="left")
        .with_columns(
            pl.col("questions").fill_null(0),
            cause=pl.when(pl.col("own").is_null()).then(pl.lit(absent)).otherwise("cause"),
        )
    )


def _kin_sign(grid: Grid, models: list[str]) -> Floats:
    """1 for the rows of these models, and -1 for the games in which one is the opponent."""
    kin = np.isin(grid.models, models).astype(np.float64)
    return kin[grid.model] if grid.opponent is None else kin[grid.model] - kin[grid.opponent]


def _question_sums(judged: pl.DataFrame) -> pl.DataFrame:
    """All that alpha needs from a question. Sums make leaving one out a subtraction."""
    score = pl.col("score")
    return (
        judged.with_columns(score - score.mean())  # Centred, so that the squares lose no precision.
        .group_by("arm", *unit(judged), maintain_order=True)
        .agg(count=pl.len(), total=score.sum(), squares=(score**2).sum(), variance=score.var())
        .filter(pl.col("count") > 1)
        .group_by("arm", CLUSTER, maintain_order=True)
        .agg(
            pl.col("count", "total", "squares").sum().cast(pl.Float64),
            within=(pl.col("count") * pl.col("variance")).sum(),
        )
    )


def _alpha(sums: pl.DataFrame) -> tuple[float, Floats]:
    """Alpha over all the questions, and over all but each one; NaN where nothing varies."""
    each = sums.to_numpy()
    whole = each.sum(0)
    count, total, squares, within = np.vstack([whole, whole - each]).T
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = (squares - total**2 / count) / (count - 1)
        alpha = np.where(expected > NEGLIGIBLE, 1 - within / count / expected, np.nan)
    return float(alpha[0]), alpha[1:]


def _jackknife(estimate: float, left_out: Floats) -> pl.DataFrame:
    questions = len(left_out)
    se = float(np.sqrt((questions - 1) * left_out.var())) if questions else np.nan
    return pl.DataFrame({"estimate": [estimate], "se": [se], "questions": [questions]})
