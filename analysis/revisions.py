"""What was done to a frozen study after it had scores, and what it would have found without that.

Someone who has seen the results can move a verdict by amending a bound, dropping a judge or asking
failed calls again. None of that is forbidden, but the reader is shown both verdicts.
"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ..store.reader import Reader
from ..transforms.cues import Cue
from .computing import compute
from .criterion_results import CriterionResults, Revision
from .data import CriterionData
from .report.lead import Lead
from .sections.strengths import ModelStrengths
from .settings import Settings
from .stats.estimates import LEVEL
from .wording import counted, cue_name, interval, listed, number, signed

_UNKNOWN = "cannot be estimated"


def revisions(data: CriterionData, results: CriterionResults) -> Iterator[Revision]:
    lock, history = data.settings.lock, data.history
    if lock is None:
        return

    def revision(kind: str, what: str, without: CriterionData) -> Revision:
        before = verdicts(_recomputed(without)) if without.scores.height else {}
        after = verdicts(results)
        both = {
            name: (before.get(name, "not tested"), after.get(name, "not tested"))
            for name in before | after
        }
        return Revision(kind, what, both)

    first = history.first_settings
    if first and first.lock and (late := lock.amendments[len(first.lock.amendments) :]):
        reasons = " ".join(
            f"On {each.at[:10]}: “{each.why}” ({listed(each.changes) or 'no setting changed'})."
            for each in late
        )
        what = f"This frozen study was amended after it had scores. {reasons}"
        yield revision("amended", what, _as_first_run(data, first, len(first.lock.amendments)))
    if not (history.reread or history.retries):
        return
    with Reader(data.log) as reader:
        other = reader.named("report_other_scores", criterion=data.criterion.name)
    scores = data.scores.join(other, "call_id", maintain_order="left")
    changed = scores.filter(pl.col("score").ne_missing(pl.col("first_score"))).height
    if history.reread and changed:
        what = (
            "A later version of blindpanel read this frozen study's replies again, and changed "
            f"{counted(changed, 'score')}."
        )
        yield revision("reread", what, _with_scores(data, scores, pl.col("first_score")))
    if history.retries:
        gained = scores.filter("retried")["score"].count()
        what = (
            "Failed calls of this frozen study were asked again with --retry-missing, and "
            f"{gained:,} of them gained a score."
        )
        unretried = pl.when(~pl.col("retried")).then("score")
        yield revision("retried", what, _with_scores(data, scores, unretried))


def verdicts(results: CriterionResults) -> dict[str, str]:
    """Each hypothesis's verdict in a few words, or with one arm the leader."""
    said: dict[str, str] = {}
    if results.h1 and results.h2:
        shift = results.h1.overall
        moved = "a shift" if shift.clear else "no detectable shift"
        figures = f"{signed(shift.estimate)}, {interval(shift.low, shift.high)}"
        said["H1"] = _UNKNOWN if shift.estimate is None else f"{moved} ({figures})"
        said["H2"] = results.h2.verdict.value.replace("_", " ")
    else:
        said["Leader"] = _leader(Lead(results))
    if results.h3:
        cues = results.h3.effects.filter(pl.col("p_holm") < LEVEL)["cue"]
        said["H3"] = listed([cue_name(cue) for cue in cues]) or "no cue has a clear effect"
    alpha = results.h4.alpha.filter(arm=results.main_arm)["estimate"].item()
    said["H4" if results.h1 else "Agreement"] = _UNKNOWN if alpha is None else number(alpha)
    return said


def _leader(lead: Lead) -> str:
    if lead.ranked.is_empty():
        return _UNKNOWN
    if lead.winner is None and lead.ranked.height > 1:
        return f"{lead.best['model']}, not clearly ahead"
    return f"{lead.winner or lead.best['model']}, clearly ahead"


def _recomputed(data: CriterionData) -> CriterionResults:
    """Where all play, the report's leader is the strongest model, so that section is needed."""
    results = compute(data)
    strengths = ModelStrengths.compute(data, results) if data.all_play else None
    return replace(results, sections=(strengths,)) if strengths else results


def _with_scores(data: CriterionData, scores: pl.DataFrame, score: pl.Expr) -> CriterionData:
    status = pl.when(score.is_null()).then(pl.lit("missing")).otherwise(pl.lit("scored"))
    return replace(data, scores=scores.with_columns(score=score, status=status))


def _as_first_run(data: CriterionData, first: Settings, amendments: int) -> CriterionData:
    with Reader(data.log) as reader:
        scores = reader.named(
            "report_earlier_scores", amendments=amendments, criterion=data.criterion.name
        )
    arms = scores.select("arm", *(cue.value for cue in Cue)).unique(maintain_order=True)
    if scores.is_empty():
        # A merged log holds only the last plan, so take from it what the first one had too.
        asked = data.criterion.name in [criterion.name for criterion in first.all_criteria()]
        judge = pl.col("judge").is_in([judge.name for judge in first.judges])
        scores = data.scores.filter(
            pl.lit(asked), judge, pl.col("model").is_in(list(first.origins))
        )
        arms = data.arms
    return replace(data, settings=first, scores=scores, arms=arms)
