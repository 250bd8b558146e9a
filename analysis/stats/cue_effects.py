"""H3: which cue carries the shift?"""

from dataclasses import dataclass

import polars as pl

from ...transforms.cues import Cue
from .estimates import CLUSTER, means_by
from .panel import RESPONSE, across_judges, unit

_CUES = [cue.value for cue in Cue]
_FEWEST_QUESTIONS = 6
PAIRS = {
    "AB = CD": (Cue.IDENTITY.value, Cue.PROVIDER.value),
    "AC = BD": (Cue.IDENTITY.value, Cue.SELF_REFERENCE.value),
    "AD = BC": (Cue.IDENTITY.value, Cue.LENGTH.value),
}


@dataclass(frozen=True)
class CueEffects:
    """The effect of removing each cue: on all responses, and on those whose prompt it changes.

    `interactions` has the three two-factor contrasts, each named by the two that it cannot tell
    apart.
    """

    effects: pl.DataFrame
    where_changed: pl.DataFrame
    interactions: pl.DataFrame


def cue_effects(
    judged: pl.DataFrame,
    arms: pl.DataFrame,
    responses: pl.DataFrame,
    min_families: int,
    span: float | None = None,
) -> CueEffects:
    effects = contrasts(judged, arms, min_families)
    return CueEffects(
        main_effects(effects, span),
        where_changed(effects, _changed(responses), span),
        main_effects(effects, span, list(PAIRS)).rename({"cue": "contrast"}),
    )


def shares_changed(responses: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    """For each cue that some arm removes, how many responses' prompts that alters."""
    removed = [cue for cue in _CUES if arms[cue].any()]
    return (
        _changed(responses)
        .filter(pl.col("cue").is_in(removed))
        .group_by("cue", maintain_order=True)
        .agg(responses=pl.sum("changed"), share=pl.mean("changed"))
    )


def contrasts(judged: pl.DataFrame, arms: pl.DataFrame, min_families: int) -> pl.DataFrame:
    """For each response and `cue`, its `effect`: the arms that remove it, minus the others.

    For each of `PAIRS`, it is the arms that treat both cues alike, minus the others.
    """
    score, names = pl.col("score"), [*_CUES, *PAIRS]
    alike = {name: pl.col(one) == pl.col(other) for name, (one, other) in PAIRS.items()}
    # A contrast has half of the arms on each side, so a signed sum is a difference of two means.
    signed = [pl.when(name).then(score).otherwise(-score).alias(name) for name in names]
    by_judge = (
        judged.join(arms.with_columns(**alike), "arm", maintain_order="left")
        .with_columns(signed)
        .group_by(*unit(judged), "family", "judge", maintain_order=True)
        .agg(pl.col(names).mean() * 2, arms=pl.len())
        .filter(arms=arms.height)
    )
    by_response = across_judges(by_judge, names, min_families)
    return by_response.unpivot(names, index=RESPONSE, variable_name="cue", value_name="effect")


def main_effects(
    effects: pl.DataFrame, span: float | None = None, names: list[str] = _CUES
) -> pl.DataFrame:
    absent = "no response has valid scores in all eight arms from enough families"
    table = means_by(effects, "effect", pl.DataFrame({"cue": names}), absent, span=span)
    # Holm: the smallest p times their number, the next times one less, and so on, never falling.
    stepped = (pl.col("p") * (pl.len() - pl.int_range(pl.len()))).cum_max().clip(upper_bound=1)
    return table.with_columns(p_holm=stepped.over(order_by="p", nulls_last=True))


def where_changed(
    effects: pl.DataFrame, changed: pl.DataFrame, span: float | None = None
) -> pl.DataFrame:
    """Each question weighs the same here: with few and unequal clusters, CR1 rejects too often."""
    among = (
        effects.join(changed.filter("changed"), (*RESPONSE, "cue"), maintain_order="left")
        .group_by("cue", CLUSTER, maintain_order=True)
        .agg(pl.mean("effect"))
    )
    enough = among.filter(pl.len().over("cue") >= _FEWEST_QUESTIONS)
    absent = f"the cue changes scored prompts in fewer than {_FEWEST_QUESTIONS} questions"
    return means_by(enough, "effect", pl.DataFrame({"cue": _CUES}), absent, span=span)


def _changed(responses: pl.DataFrame) -> pl.DataFrame:
    """For each response and `cue`, whether removing it `changed` the prompt."""
    flags = responses.rename({f"changes_{cue}": cue for cue in _CUES})
    return flags.unpivot(_CUES, index=RESPONSE, variable_name="cue", value_name="changed")
