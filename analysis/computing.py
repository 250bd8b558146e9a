"""From one criterion's scores to the figures that every report has."""

from dataclasses import replace

import polars as pl

from ..transforms.arms import Kind
from .criterion_results import Counts, CriterionResults
from .data import CriterionData
from .stats.agreement import agreement
from .stats.cue_effects import CueEffects, cue_effects, shares_changed
from .stats.estimates import distinct, withheld
from .stats.judge_checks import position, probe_accuracy
from .stats.leaderboard import bounds, leaderboard
from .stats.length import length_slopes
from .stats.missing import ASKED, fail_unevenly_by_arm, failures, failures_by_model, judges_of_all
from .stats.panel import BLINDED, RESPONSE, UNBLINDED
from .stats.ranking import crossings, ranking
from .stats.shift import ZERO_SUM, Shift, shift, shift_among_all

MOST_GROUPS = 50
"""A column with more categories than this names its questions rather than grouping them."""


def compute(data: CriterionData) -> CriterionResults:
    counts, people_only = _counts(data), data.scores.is_empty()
    if people_only:
        data = data.with_people_as_judges()
        counts = replace(_counts(data), judges=0, families=0, calls=0, scored=0)
    plan, scores, arms = data.settings.analysis, data.scores, data.arms
    by_model = data.by_model(scores)
    responses = data.responses.join(by_model, RESPONSE, how="semi")  # Not a baseline's.
    compared = data if people_only else _on_common_judges(data)
    matched = data.by_model(compared.matched, UNBLINDED, BLINDED).drop("delta")
    shown = pl.DataFrame({"arm": [UNBLINDED, BLINDED] if data.two_arms else [data.main_arm]})
    ranked = (
        matched.unpivot(
            shown["arm"].to_list(), index=RESPONSE, variable_name="arm", value_name="score"
        )
        if data.two_arms
        else data.by_model(compared.panel)
    )
    models = shown.join(distinct(by_model, "model"), how="cross", maintain_order="left_right")
    board, beats = leaderboard(ranked, models, data.scale)
    limits = bounds(
        data.by_model(compared.scores.filter(ASKED, pl.col("arm").is_in(shown["arm"].to_list()))),
        data.scale,
    )
    return CriterionResults(
        settings=data.settings,
        criterion=data.criterion,
        complete=data.complete,
        counts=counts,
        arms=arms,
        main_arm=data.main_arm,
        pairwise=data.pairwise,
        people_only=people_only,
        leaderboard=board.join(limits, ("arm", "model"), how="left", maintain_order="left"),
        beats=beats,
        judges_compared=None
        if compared is data
        else tuple(distinct(compared.scores, "judge")["judge"]),
        h1=_shift(data) if data.two_arms else None,
        h2=ranking(matched, plan.tau_bound, data.settings.seed) if data.two_arms else None,
        h3=_cue_effects(data, responses) if data.settings.design.kind is Kind.FACTORIAL else None,
        h4=agreement(data.judged, arms, distinct(scores, "judge"), data.kin(), data.scale),
        crossings=crossings(matched, plan.thresholds),
        cues_changed=shares_changed(responses, arms),
        length=length_slopes(data.by_model(data.panel), responses, arms["arm"].to_list()),
        probe=None if data.probes.is_empty() else probe_accuracy(data.probes),
        position=position(scores) if scores["side"].count() else None,
        failures=failures(scores),
        failures_by_model=failures_by_model(data.by_model(compared.scores)),
        failures_differ_by_arm=data.two_arms and fail_unevenly_by_arm(scores),
        cost=data.cost,
        served_models=data.served_models,
        by_category=_grouped("category", ranked, shown, responses, data),
        by_turn=_grouped("turn", ranked, shown, responses, data),
        labelled=not data.labels.is_empty(),
    )


def _on_common_judges(data: CriterionData) -> CriterionData:
    """Only the judges that were asked about every model, if they are enough for a panel."""
    scored = distinct(data.by_model(data.panel), "model")
    judges = judges_of_all(data.by_model(data.scores), scored)
    scores = data.scores.filter(pl.col("judge").is_in(judges))
    if scores.height == data.scores.height or scores["family"].n_unique() < data.min_families:
        return data
    return replace(data, scores=scores)


def _grouped(
    key: str, ranked: pl.DataFrame, arms: pl.DataFrame, responses: pl.DataFrame, data: CriterionData
) -> pl.DataFrame:
    """A leaderboard for each value of `key`, in each of `arms`."""
    if responses[key].n_unique() > MOST_GROUPS:
        responses = responses.clear()
    groups = responses.select(*dict.fromkeys([*RESPONSE, key])).drop_nulls()
    models = distinct(groups, key, "model").join(arms, how="cross", maintain_order="left_right")
    among = ranked.join(groups, RESPONSE, maintain_order="left")
    return leaderboard(among, models.select(key, "arm", "model"), data.scale).rows


def _shift(data: CriterionData) -> Shift:
    if data.all_play:
        return shift_among_all(data.scores, data.min_families)
    return shift(data.scores, data.min_families, data.scale)


def _cue_effects(data: CriterionData, responses: pl.DataFrame) -> CueEffects:
    span = data.scale[1] - data.scale[0]
    h3 = cue_effects(data.judged, data.arms, responses, data.min_families, span)
    if data.all_play:
        return CueEffects(*(withheld(table, ZERO_SUM) for table in vars(h3).values()))
    return h3


def _counts(data: CriterionData) -> Counts:
    answers = data.by_model(data.scores).select(
        models=pl.n_unique("model"),
        questions=pl.n_unique("question_id"),
        responses=pl.struct(RESPONSE).n_unique(),
    )
    calls = data.scores.select(
        judges=pl.n_unique("judge"),
        families=pl.n_unique("family"),
        calls=pl.len(),
        **{name: (pl.col("status") == name).sum() for name in ("scored", "missing", "pending")},
    )
    return Counts(**answers.hstack(calls).row(0, named=True))
