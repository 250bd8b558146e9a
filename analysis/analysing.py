"""From a log to its results."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from ..store.reader import log_of, record_look
from ..transforms.arms import Kind
from ..transforms.errors import InputError
from .caveats import departures, warnings
from .criterion_results import Counts, CriterionResults
from .data import EPSILON, CriterionData, read_criteria
from .movers import read_movers
from .results import Results
from .sections.registry import SECTIONS
from .stats.agreement import agreement
from .stats.cue_effects import cue_effects, shares_changed
from .stats.estimates import clipped, distinct
from .stats.judge_checks import position, probe_accuracy
from .stats.length import length_slopes
from .stats.panel import (
    BLINDED,
    RESPONSE,
    UNBLINDED,
    failures,
    matched_scores,
    panel_scores,
)
from .stats.ranking import crossings, leaderboard, ranking
from .stats.shift import shift


def analyse(log: Path | str, *, partial: bool = False, epsilon: float = EPSILON) -> Results:
    """Answer H1 to H4 from a log alone. It works during a run.

    An unfinished frozen study needs `partial`, and that look is recorded in its log.
    """
    studied = list(read_criteria(log_of(log)).values())
    looks = _looks(studied[0], partial)
    criteria: dict[str, CriterionResults] = {}
    for data in studied:
        data = replace(data, looks=looks, epsilon=epsilon)
        first = next(iter(criteria.values()), None)
        criteria[data.criterion.name] = _with_sections(data, _figures(data), first)
    return Results(**vars(criteria[studied[0].criterion.name]), criteria=criteria)


def _with_sections(
    data: CriterionData, results: CriterionResults, first: CriterionResults | None
) -> CriterionResults:
    for kind in SECTIONS:
        section = first.section(kind) if first and kind.once else kind.compute(data, results)
        if section:
            results = replace(results, sections=(*results.sections, section))
    return results


def _figures(data: CriterionData) -> CriterionResults:
    settings, scores, arms = data.settings, data.scores, data.arms
    plan, two_arms = settings.analysis, data.two_arms
    if scores.is_empty():
        raise InputError(f"{data.log} plans no scoring call, so there is nothing to report.")
    responses = data.responses.join(scores, RESPONSE, how="semi")  # Not a pairwise baseline's.
    judged = data.judged
    panel = panel_scores(judged, plan.min_families)
    matched = matched_scores(judged, plan.min_families)
    ranked = (
        {arm: matched.rename({arm: "score"}) for arm in (UNBLINDED, BLINDED)}
        if two_arms
        else {arms["arm"].item(): panel}
    )
    board = pl.concat(
        leaderboard(frame, distinct(scores, "model")).select(pl.lit(arm).alias("arm"), pl.all())
        for arm, frame in ranked.items()
    )
    factorial = settings.design.kind is Kind.FACTORIAL
    return CriterionResults(
        settings=settings,
        criterion=data.criterion,
        sections=(),
        complete=data.complete,
        counts=_counts(scores),
        arms=arms,
        leaderboard=clipped(board, *settings.scale),
        h1=shift(scores, plan.min_families, settings.scale) if two_arms else None,
        h2=ranking(matched, plan.tau_bound, settings.seed) if two_arms else None,
        h3=cue_effects(judged, arms, responses, plan.min_families) if factorial else None,
        h4=agreement(judged, arms, distinct(scores, "judge"), data.kin()),
        crossings=crossings(matched, plan.thresholds),
        cues_changed=shares_changed(responses, arms),
        length=length_slopes(panel, responses, arms["arm"].to_list()),
        probe=None if data.probes.is_empty() else probe_accuracy(data.probes),
        position=position(scores) if scores["side"].count() else None,
        failures=failures(scores),
        movers=read_movers(data, matched),
        cost=data.cost,
        warnings=tuple(warnings(data, board)),
        departures=tuple(departures(data)),
    )


def _looks(data: CriterionData, partial: bool) -> int:
    if data.complete or data.settings.lock is None:
        return data.looks
    if not partial:
        raise InputError(
            f"{data.log}: this frozen study is unfinished, and an early look at its scores weakens "
            "its tests. Finish the run first, or pass --partial: the log will record that you "
            "looked."
        )
    record_look(data.log)
    return data.looks + 1


def _counts(scores: pl.DataFrame) -> Counts:
    counted = scores.select(
        models=pl.n_unique("model"),
        questions=pl.n_unique("question_id"),
        responses=pl.struct(RESPONSE).n_unique(),
        judges=pl.n_unique("judge"),
        families=pl.n_unique("family"),
        calls=pl.len(),
        **{name: (pl.col("status") == name).sum() for name in ("scored", "missing", "pending")},
    )
    return Counts(**counted.row(0, named=True))
