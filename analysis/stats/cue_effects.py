"""H3: which cue carries the shift?"""

from dataclasses import dataclass

import polars as pl

from ...transforms.cues import Cue
from .estimates import CLUSTER, means_by
from .panel import RESPONSE, across_judges

_CUES = [cue.value for cue in Cue]
_FEWEST_QUESTIONS = 6


@dataclass(frozen=True)
class CueEffects:
    """The effect of removing each cue: on all responses, and on those whose prompt it changes."""

    effects: pl.DataFrame
    where_changed: pl.DataFrame


def cue_effects(
    judged: pl.DataFrame, arms: pl.DataFrame, responses: pl.DataFrame, min_families: int
) -> CueEffects:
    effects = contrasts(judged, arms, min_families)
    return CueEffects(main_effects(effects), _where_changed(effects, _changed(responses)))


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
    """For each response and `cue`, its `effect`: the arms that remove it, minus the others."""
    score = pl.col("score")
    # Each cue is removed in half of the arms, so a signed sum is the difference of two means.
    signed = [pl.when(cue).then(score).otherwise(-score).alias(cue) for cue in _CUES]
    by_judge = (
        judged.join(arms, "arm", maintain_order="left")
        .with_columns(signed)
        .group_by(*RESPONSE, "family", "judge", maintain_order=True)
        .agg(pl.col(_CUES).mean() * 2, arms=pl.len())
        .filter(arms=arms.height)
    )
    by_response = across_judges(by_judge, _CUES, min_families)
    return by_response.unpivot(_CUES, index=RESPONSE, variable_name="cue", value_name="effect")


def main_effects(effects: pl.DataFrame) -> pl.DataFrame:
    absent = "no response has valid scores in all eight arms from enough families"
    table = means_by(effects, "effect", pl.DataFrame({"cue": _CUES}), absent)
    # Holm: the smallest p times 4, the next times 3, and so on, never falling.
    stepped = (pl.col("p") * (pl.len() - pl.int_range(pl.len()))).cum_max().clip(upper_bound=1)
    return table.with_columns(p_holm=stepped.over(order_by="p", nulls_last=True))


def _where_changed(effects: pl.DataFrame, changed: pl.DataFrame) -> pl.DataFrame:
    among = effects.join(changed.filter("changed"), (*RESPONSE, "cue"), maintain_order="left")
    enough = among.filter(pl.col(CLUSTER).n_unique().over("cue") >= _FEWEST_QUESTIONS)
    absent = f"the cue changes scored prompts in fewer than {_FEWEST_QUESTIONS} questions"
    return means_by(enough, "effect", pl.DataFrame({"cue": _CUES}), absent)


def _changed(responses: pl.DataFrame) -> pl.DataFrame:
    """For each response and `cue`, whether removing it `changed` the prompt."""
    flags = responses.rename({f"changes_{cue}": cue for cue in _CUES})
    return flags.unpivot(_CUES, index=RESPONSE, variable_name="cue", value_name="changed")
