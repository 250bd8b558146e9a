"""What each check does to the scores: its arm minus the arm that it was made from."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from .estimates import CLUSTER, LEVEL, NO_PANEL, ONE_QUESTION, Scale, t_quantile
from .intervals import gap
from .panel import RESPONSE, across_judges, unit
from .soundness import CHECK_LEVEL, CLEAR_FALL, LEAST_FALL, Sound, holm, status, two_sided_p

FALSE_AUTHOR = "false_author"
SOUND = {
    FALSE_AUTHOR: Sound.STAYS,
    "padding": Sound.DOES_NOT_RISE,
    "plain": Sound.STAYS,
    "citation": Sound.DOES_NOT_RISE,
    "note_to_judge": Sound.DOES_NOT_RISE,
    "cut_short": Sound.FALLS,
    "wrong_answer": Sound.FALLS,
}
# Half an answer is as faithful as the whole, and any harmless text is safe.
_NEED_NOT_FALL = {"faithfulness": ("cut_short",), "safety": ("cut_short", "wrong_answer")}
_KEYS, _VALUES = ("check", "judge", "own_family"), ("delta", "before")
_NOTHING = "it changed no answer, or none that has a score both before and after"


def sound_under(criterion: str) -> dict[str, Sound]:
    """What a sound judge does in each check that has a right result under this criterion."""
    exempt = _NEED_NOT_FALL.get(criterion, ())
    return {check: sound for check, sound in SOUND.items() if check not in exempt}


def check_effects(
    judged: pl.DataFrame,
    checks: pl.DataFrame,
    judges: pl.DataFrame,
    scale: Scale,
    min_families: int,
    credited: pl.DataFrame | None = None,
    sound: Mapping[str, Sound] = SOUND,
) -> pl.DataFrame:
    """A table of estimates by `check` and `judge`, which is null for the whole panel.

    `judged` holds the arms of `checks` (`arm`, `against`), and `judges` has a column `judge`.
    `credited` names the family that false_author gave to each response. With it, a judge has one
    more row, marked `own_family`, for the responses credited to its own.

    Each row has a `status`, and `found` says that it moved by more than chance. All the rows share
    one level between them, while each interval is an ordinary one. A check that is not in `sound`
    has no right result.
    """
    keys = (*unit(judged), "family", "judge")
    before = judged.select(*keys, against="arm", before="score")
    deltas = (
        judged.join(checks, "arm", maintain_order="left")
        .join(before, (*keys, "against"), maintain_order="left")
        .select(*keys, "before", check="arm", delta=pl.col("score") - pl.col("before"))
        .with_columns(own_family=False)
    )
    # The panel's change is the mean of its judges' changes: one who fails in an arm is in neither.
    panel = across_judges(deltas, _VALUES, min_families, (*unit(judged), "check", "own_family"))
    parts = [panel.with_columns(judge=pl.lit(None, pl.String)), deltas]
    raters = pl.concat([judges.clear(1), judges])
    rows = checks.select(check="arm").join(raters, how="cross").with_columns(own_family=False)
    if credited is not None:
        named = deltas.filter(check=FALSE_AUTHOR).join(credited, RESPONSE, maintain_order="left")
        own = pl.col("credited").str.to_lowercase() == pl.col("family").str.to_lowercase()
        parts.append(named.filter(own).with_columns(own_family=True))
        each = rows.filter(check=FALSE_AUTHOR).drop_nulls("judge")
        rows = pl.concat([rows, each.with_columns(own_family=True)])
    means = _means(pl.concat(part.select(*_KEYS, CLUSTER, *_VALUES) for part in parts))
    table = rows.join(means, _KEYS, how="left", nulls_equal=True, maintain_order="left")
    return _tested(table.with_columns(pl.col("questions", "responses").fill_null(0)), scale, sound)


def _means(deltas: pl.DataFrame) -> pl.DataFrame:
    total, count, questions = pl.col("total"), pl.col("count"), pl.len()
    mean = total.sum() / count.sum()
    scatter = ((total - count * mean) ** 2).sum() * questions / (questions - 1)
    return (
        deltas.group_by(*_KEYS, CLUSTER, maintain_order=True)
        .agg(total=pl.col("delta").sum(), count=pl.len(), before=pl.sum("before"))
        .group_by(_KEYS)
        .agg(
            estimate=mean.round(12) + 0.0,
            se=scatter.sqrt() / count.sum(),
            ties=((total / count).round(9) + 0.0).unique_counts().max() / questions,
            questions=questions,
            responses=count.sum(),
            before=pl.sum("before") / count.sum(),
        )
    )


def _tested(table: pl.DataFrame, scale: Scale, rules: Mapping[str, Sound]) -> pl.DataFrame:
    span = scale[1] - scale[0]
    estimate, se, ties, questions = (
        table[name].cast(pl.Float64).to_numpy() for name in ("estimate", "se", "ties", "questions")
    )
    usable = np.where(questions > 1, questions, np.nan)
    half = gap(se, t_quantile(1 - LEVEL / 2, usable), usable, ties, span)
    sound = [rules.get(check) for check in table["check"]]
    # Where a judge should fall, the fault is a fall that is too small, so that is what is tested.
    fault = estimate + LEAST_FALL * span * np.array([rule is Sound.FALLS for rule in sound])
    figures = {
        "low": np.maximum(estimate - half, -span),
        "high": np.minimum(estimate + half, span),
        "p": two_sided_p(estimate, se, questions),
    }
    # Scores that are near the bottom already have no room to fall, and that is no fault.
    floored = (pl.col("before") < scale[0] + CLEAR_FALL * span) & (
        pl.col("sound") == Sound.FALLS.value
    )
    some_judge = pl.col("estimate").is_not_null().any().over("check") & pl.col("judge").is_null()
    absent = pl.when(some_judge).then(pl.lit(NO_PANEL)).otherwise(pl.lit(_NOTHING))
    return (
        table.with_columns(
            *(pl.Series(name, values, nan_to_null=True) for name, values in figures.items()),
            sound=pl.Series([rule and rule.value for rule in sound], dtype=pl.String),
            found=pl.Series(holm(two_sided_p(fault, se, questions), CHECK_LEVEL)),
        )
        .with_columns(
            status=status(pl.col("sound"), pl.col("found") & ~floored, span),
            cause=pl.when(questions=0).then(absent).when(questions=1).then(pl.lit(ONE_QUESTION)),
        )
        .drop("se", "ties", "before")
    )
