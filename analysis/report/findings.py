"""The results in plain sentences, which say no more than the figures allow."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ..results import Results
from ..stats.cue_effects import CueEffects
from ..stats.estimates import LEVEL, Estimate
from ..stats.judge_checks import Position
from ..stats.panel import BLINDED, UNBLINDED
from ..stats.ranking import Ranking, RankVerdict
from ..stats.shift import Shift
from ..wording import counted, interval, listed, number, p_clause, percent, signed

SCOPE = (
    "These results hold for this benchmark, these judges and these conditions. A shift in scores "
    "is not a change of rank, agreement is not accuracy, and nothing here shows a published "
    "leaderboard to be wrong."
)
# Where a cue alters fewer prompts than this, its main effect is mostly its alias.
_FEW_PROMPTS = 0.25


class Finding(NamedTuple):
    headline: str
    detail: str


def findings(results: Results) -> Iterator[Finding]:
    measure = "win rate" if results.position else "score"
    if results.h1 and results.h2:
        yield _shift(results.h1, measure)
        yield _ranking(results.h2, results.crossings)
    else:
        yield _leader(results, measure)
    if results.h3:
        yield _cues(results.h3, results.cues_changed)
    yield _agreement(results.h4.alpha)
    if results.position:
        yield _position(results.position)
    if results.probe is not None:
        yield _probe(results.probe)
    yield _missing(results)


def _interval(figure: Estimate) -> str:
    return (
        "no interval" if figure.low is None else f"95% interval {interval(figure.low, figure.high)}"
    )


def _estimates(table: pl.DataFrame, key: str) -> dict[str, Estimate]:
    return {row[key]: Estimate.of({"p": None} | row) for row in table.to_dicts()}


def _shift(h1: Shift, measure: str) -> Finding:
    delta = h1.overall
    if delta.estimate is None:
        return Finding("The effect of blinding cannot be estimated.", f"Cause: {delta.cause}.")
    over = f"{counted(h1.responses, 'response')} to {counted(delta.questions, 'question')}"
    if delta.p is None:
        return Finding(
            f"Blinded minus unblinded, the mean {measure} differs by {signed(delta.estimate)}.",
            f"That is over {over}; {delta.cause}.",
        )
    evidence = f"{_interval(delta)}, {p_clause(delta.p)}, over {over}."
    if delta.p < LEVEL:
        moved = "raised" if delta.estimate > 0 else "lowered"
        headline = f"Blinding {moved} the mean {measure} by {number(abs(delta.estimate))}."
    else:
        headline = f"Blinding made no detectable change to the mean {measure}."
        evidence = f"The shift is {signed(delta.estimate)}: {evidence}"
    # Opposite shifts cancel in the mean. Bonferroni, since this picks from all the models.
    clear = h1.by_model.filter(pl.col("p") * pl.len() < LEVEL).sort("estimate")
    fell, rose = clear.filter(pl.col("estimate") < 0), clear.filter(pl.col("estimate") > 0)
    if fell.height and rose.height:
        evidence += (
            f" The mean hides opposite shifts: {listed(fell['model'].to_list())} fell, and "
            f"{listed(rose['model'].reverse().to_list())} rose."
        )
    return Finding(headline, evidence)


def _ranking(h2: Ranking, crossings: pl.DataFrame) -> Finding:
    if h2.cause:
        tau = "" if h2.tau is None else f"Kendall's tau is {number(h2.tau)}. "
        return Finding("Whether the ranking changed is unresolved.", f"{tau}Cause: {h2.cause}.")
    headline = {
        RankVerdict.DISPLACED: "Blinding changed the ranking.",
        RankVerdict.UNCHANGED: "The ranking is unchanged, within the stated bound.",
        RankVerdict.WITHIN_BOUND: "Blinding changed the ranking, but within the stated bound.",
        RankVerdict.UNRESOLVED: "Whether the ranking changed is unresolved.",
    }[h2.verdict]
    bound = "no bound was stated" if h2.bound is None else f"the stated bound is {h2.bound:g}"
    detail = (
        f"Kendall's tau is {number(h2.tau)} (swap test {p_clause(h2.p_swap)}). Its lower limit is "
        f"{number(h2.lower_bound)}, and {bound}."
    )
    if pairs := [f"{after} passed {before}" for before, after in h2.reversed_pairs]:
        detail += f" Clearly reversed: {listed(pairs)}."
    for threshold, models in (
        crossings.group_by("threshold", maintain_order=True).agg("model").rows()
    ):
        detail += f" {listed(models)} crossed the threshold {threshold:g}."
    return Finding(headline, detail)


def _leader(results: Results, measure: str) -> Finding:
    board = results.leaderboard
    leaders = _estimates(board.filter(rank=1), "model")
    if not leaders:
        return Finding("No model can be ranked.", f"Cause: {board['cause'][0]}.")
    best = next(iter(leaders.values()))
    value = f"mean {measure}, {number(best.estimate)}"
    if len(leaders) > 1:
        return Finding(f"{listed(list(leaders))} tie for the highest {value}.", "")
    detail = f"{_interval(best).capitalize()}."
    if best.low is not None and (near := board.filter(pl.col("high") >= best.low).height - 1):
        detail += f" It overlaps that of {counted(near, 'other model')}."
    highest = "the highest" if board.height > 1 else "this"
    return Finding(f"{next(iter(leaders))} has {highest} {value}.", detail)


def _cues(h3: CueEffects, changed: pl.DataFrame) -> Finding:
    if not h3.effects["p"].count():
        return Finding("The cues' effects cannot be tested.", f"Cause: {h3.effects['cause'][0]}.")
    clear = h3.effects.filter(pl.col("p_holm") < LEVEL)
    named = [f"{cue} ({signed(effect)})" for cue, effect in clear.select("cue", "estimate").rows()]
    detail = (
        "Holm's correction is applied, and each effect is aliased with the other three jointly."
    )
    if rare := changed.filter(pl.col("share") < _FEW_PROMPTS)["cue"].to_list():
        detail += f" Few prompts are changed by {listed(rare)}: the alias may outweigh the cue."
    if named:
        return Finding(f"Removing a cue had an effect for {listed(named)}.", detail)
    return Finding("No single cue had a detectable effect.", detail)


def _agreement(alphas: pl.DataFrame) -> Finding:
    shown = alphas.filter(pl.col("arm").is_in([UNBLINDED, BLINDED]) | (pl.len() == 1))
    known = _estimates(shown.drop_nulls("estimate"), "arm")
    if not known:
        return Finding("The judges' agreement cannot be estimated.", f"Cause: {shown['cause'][0]}.")
    values = [
        f"{number(alpha.estimate)} {arm}" if shown.height > 1 else number(alpha.estimate)
        for arm, alpha in known.items()
    ]
    intervals = "; ".join(_interval(alpha) for alpha in known.values())
    return Finding(
        f"The judges' agreement is {listed(values)}.",
        f"This is Krippendorff's alpha, where 1 is perfect and 0 is chance ({intervals}).",
    )


def _position(position: Position) -> Finding:
    bias = position.bias
    if not bias["estimate"].count():
        return Finding("Position bias cannot be estimated.", f"Cause: {bias['cause'][0]}.")
    consistent = position.consistency["estimate"].drop_nulls().sort()
    span = " to ".join(dict.fromkeys(percent(consistent[end]) for end in (0, -1)))
    detail = f"A judge gave the same result in both orders {span} of the time."
    swayed = bias.filter((pl.col("low") > 0) | (pl.col("high") < 0)).select("judge", "estimate")
    named = [
        f"{judge} (to the {'first' if lean > 0 else 'second'} answer, {signed(lean)})"
        for judge, lean in swayed.rows()
    ]
    if named:
        return Finding(f"Position bias shows in {listed(named)}.", detail)
    return Finding("No judge has a detectable position bias.", detail)


def _probe(probe: pl.DataFrame) -> Finding:
    arm = BLINDED if BLINDED in probe["arm"] else probe["arm"][0]
    tried = probe.filter(arm=arm).drop_nulls("estimate").sort("estimate", descending=True)
    if tried.is_empty():
        return Finding("The authorship probe has no result.", "No judge made a valid guess.")
    best = tried.row(0, named=True)
    detail = (
        f"The best balanced accuracy is {percent(best['estimate'])}, "
        f"where chance is {percent(best['chance'])}."
    )
    if able := tried.filter(pl.col("low") > pl.col("chance") + 1e-9)["judge"].to_list():
        return Finding(f"In the {arm} arm, {listed(able)} could tell the author's family.", detail)
    return Finding(
        f"In the {arm} arm, no judge clearly beat chance on the author's family.", detail
    )


def _missing(results: Results) -> Finding:
    counts = results.counts
    absent = counts.missing + counts.pending
    if not absent:
        return Finding("Every call has a score.", f"There are {counted(counts.calls, 'call')}.")
    detail = f"{counts.missing:,} missing and {counts.pending:,} pending; none counts as zero."
    if results.h1:
        low, high = map(signed, results.h1.bounds)
        detail += f" Whatever their scores, the shift would lie between {low} and {high}."
    share = percent(absent / counts.calls)
    return Finding(f"No score came of {absent:,} of {counts.calls:,} calls ({share}).", detail)
