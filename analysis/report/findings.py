"""The results in plain sentences, which say no more than the figures allow."""

import math
from collections.abc import Iterator

import polars as pl

from ..criterion_results import CriterionResults
from ..departures import discloses
from ..sections.section import Finding
from ..stats.agreement import Agreement
from ..stats.cue_effects import CueEffects
from ..stats.estimates import LEVEL, Estimate, clear
from ..stats.judge_checks import Position, beat_chance, swayed
from ..stats.panel import BLINDED, UNBLINDED
from ..stats.ranking import Ranking, RankVerdict
from ..stats.shift import ZERO_SUM, Shift
from ..wording import counted, cue_name, interval, listed, number, p_clause, percent, signed
from .lead import Lead

# Where a cue alters fewer prompts than this, its main effect is mostly its alias.
_FEW_PROMPTS = 0.25
_AGREEMENT = ((0.8, "high"), (0.6, "fair"), (0.4, "modest"), (-math.inf, "low"))
# A bootstrap or a regression over fewer questions than this understates the noise.
_FEW_QUESTIONS = 12


def scope(results: CriterionResults) -> str:
    if not results.h1:
        return "These results hold for questions like these, as these judges score them."
    return (
        "These results hold for this benchmark, these judges and these conditions. Nothing here "
        "shows a published leaderboard to be wrong."
    )


def findings(results: CriterionResults) -> Iterator[tuple[str, Finding]]:
    """Each finding after its topic, which is also its section's anchor in the page."""
    baseline = results.settings.design.baseline
    measure = results.measure + (f" against {baseline}" if baseline else "")
    if results.h1 and results.h2:
        told = results.settings.design.disclose and discloses(results.arms)
        yield "scores", _shift(results.h1, measure, told, results.shift_bent_by_failures)
        yield "ranking", _ranking(results.h2, results.crossings, results.h1.overall.questions)
    if results.h3:
        yield "cues", _cues(results.h3, results.cues_changed)
    yield "leaderboard", Lead(results).finding()
    yield "agreement", _agreement(results.h4, results.people_only)
    if results.position:
        yield "position", _position(results.position)
    if results.probe is not None:
        yield "probe", _probe(results.probe)
    if slope := _estimates(results.length.drop_nulls("p"), "arm").get(results.main_arm):
        yield "length", _length(slope, results)
    for section in results.sections:
        yield from ((section.anchor, finding) for finding in section.findings())
    if results.failures.height:
        yield "missing", _missing(results)


def _interval(figure: Estimate) -> str:
    return (
        "no interval" if figure.low is None else f"95% interval {interval(figure.low, figure.high)}"
    )


def _estimates(table: pl.DataFrame, key: str) -> dict[str, Estimate]:
    return {row[key]: Estimate.of({"p": None} | row) for row in table.to_dicts()}


def moved_models(h1: Shift) -> tuple[list[str], list[str]]:
    """Those that clearly fell, and those that clearly rose, allowing for how many there are."""
    moved = h1.by_model.filter(clear(h1.by_model.height)).sort("estimate", "model")
    fell, rose = moved.filter(pl.col("estimate") < 0), moved.filter(pl.col("estimate") > 0)
    return fell["model"].to_list(), rose["model"].reverse().to_list()


def _shift(h1: Shift, measure: str, told: bool, bent: bool) -> Finding:
    delta, (fell, rose) = h1.overall, moved_models(h1)
    if delta.cause == ZERO_SUM:
        moved = f"the {measure} of {listed(fell + rose)}" if fell or rose else "no model clearly"
        return Finding(f"Blinding moved {moved}.", f"There is no overall shift: {ZERO_SUM}.")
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
    if bent:
        headline = f"{headline[:-1]}, but calls that failed more in one arm could overturn that."
    if delta.p < LEVEL and (delta.low or 0) * (delta.high or 0) < 0:
        evidence += " Most questions gave the same value, so the interval is warier than the test."
    if fell and rose:  # Opposite shifts cancel in the mean.
        evidence += f" Models moved both ways: {listed(fell)} fell, while {listed(rose)} rose."
    if told:
        evidence += " Unblinded, the judges were told who wrote each answer."
    return Finding(headline, evidence)


def overtakings(h2: Ranking) -> str:
    passers: dict[str, list[str]] = {}
    for before, after in h2.reversed_pairs:
        passers.setdefault(before, []).append(after)
    said = [f"{listed(passed)} passed {model}" for model, passed in passers.items()]
    return "; ".join(said[:3]) + "; and more" * (len(said) > 3)


def _ranking(h2: Ranking, crossings: pl.DataFrame, questions: int) -> Finding:
    if h2.tau is None:
        return Finding("There are no rankings to compare.", f"Cause: {h2.cause}.")
    if h2.lower_bound is None:
        tau = f"Kendall's tau is {number(h2.tau)}. "
        return Finding("Whether the ranking changed is unresolved.", f"{tau}Cause: {h2.cause}.")
    headline = {
        RankVerdict.DISPLACED: "Blinding changed the ranking.",
        RankVerdict.UNCHANGED: "The ranking is unchanged, within the stated bound.",
        RankVerdict.WITHIN_BOUND: "Blinding changed the ranking, but within the stated bound.",
        RankVerdict.UNRESOLVED: "Whether the ranking changed is unresolved.",
    }[h2.verdict]
    if h2.verdict is RankVerdict.UNRESOLVED and h2.tau == 1:
        headline = "Both arms give the same ranking, but a change is not ruled out."
    if h2.bound is None:
        against = "; the study states no bound, so it cannot call the ranking unchanged"
    else:
        against = f", {'' if h2.lower_bound > h2.bound else 'not '}above the stated {h2.bound:g}"
    detail = (
        f"Kendall's tau, which is 1 if the two orders are the same, is {number(h2.tau)}. "
        f"Its lower bound is {number(h2.lower_bound)}{against}."
    )
    if questions < _FEW_QUESTIONS:
        detail += f" With only {questions} questions, that bound is rough."
    if h2.reversed_pairs:
        detail += f" Clearly reversed: {overtakings(h2)}."
    for threshold, models in (
        crossings.group_by("threshold", maintain_order=True).agg("model").rows()
    ):
        detail += f" {listed(models)} crossed the threshold {threshold:g}."
    return Finding(headline, detail)


def _cues(h3: CueEffects, changed: pl.DataFrame) -> Finding:
    if not h3.effects["p"].count():
        return Finding("The cues' effects cannot be tested.", f"Cause: {h3.effects['cause'][0]}.")
    found = h3.effects.filter(pl.col("p_holm") < LEVEL)
    named = [
        f"{cue_name(cue)} ({signed(effect)})"
        for cue, effect in found.select("cue", "estimate").rows()
    ]
    detail = (
        "The tests have Holm's correction for four cues. "
        "Each cue is aliased with the interaction of the other three. A model's name gives its "
        "provider away, so those two cues are not wholly apart."
    )
    if rare := changed.filter(pl.col("share") < _FEW_PROMPTS)["cue"].to_list():
        cues = listed(list(map(cue_name, rare)))
        detail += f" Few or no prompts are changed by {cues}, so there the alias may prevail."
    if steady := h3.effects.filter(pl.col("p").is_null())["cue"].to_list():
        detail += f" Every question gives the same effect for {listed(steady)}, so it has no test."
    if named:
        each = " each" if len(named) > 1 else ""
        return Finding(f"Removing {listed(named)}{each} had a clear effect.", detail)
    return Finding(f"No {'tested' if steady else 'single'} cue had a detectable effect.", detail)


def _agreement(h4: Agreement, people: bool) -> Finding:
    alphas, whose = h4.alpha, "people's" if people else "judges'"
    if h4.judge_means["judge"].n_unique() == 1:
        alone = f"There is only one {'person' if people else 'judge'}."
        return Finding(alone, "Nothing shows whether another would agree.")
    shown = alphas.filter(pl.col("arm").is_in([UNBLINDED, BLINDED]) | (pl.len() == 1))
    known = _estimates(shown.drop_nulls("estimate"), "arm")
    if not known:
        return Finding(
            f"The {whose} agreement cannot be estimated.", f"Cause: {shown['cause'][0]}."
        )
    values = [
        f"{number(alpha.estimate)} {arm}" if shown.height > 1 else number(alpha.estimate)
        for arm, alpha in known.items()
    ]
    spans = [interval(alpha.low, alpha.high) for alpha in known.values() if alpha.low is not None]
    detail = "This is Krippendorff's alpha, where 1 is perfect and 0 is chance"
    if len(spans) == len(known):
        detail += f" (95% interval{'s' * (len(spans) > 1)} {listed(spans)})"
    if h4.bunched:
        detail += ". Most scores are the same, so that is rough, and the interval too narrow"
    grade = _grade([*known.values()][-1])
    return Finding(f"The {whose} agreement is {grade}: {listed(values)}.", f"{detail}.")


def _grade(alpha: Estimate) -> str:
    """It goes by the interval, since a few answers can give any alpha."""
    if alpha.low is None or alpha.high is None:
        return "uncertain"
    best, worst = (sum(end < least for least, _ in _AGREEMENT) for end in (alpha.high, alpha.low))
    words = [word for _, word in _AGREEMENT[best : worst + 1]]
    return " to ".join(reversed(words)) if len(words) <= 2 else "uncertain"


def _position(position: Position) -> Finding:
    bias = position.bias
    if not bias["estimate"].count():
        return Finding("Position bias cannot be estimated.", f"Cause: {bias['cause'][0]}.")
    consistent = position.consistency["estimate"].drop_nulls().sort()
    span = " to ".join(dict.fromkeys(percent(consistent[end]) for end in (0, -1)))
    detail = f"A judge gave the same result in both orders {span} of the time."
    named = [
        f"{judge} (to the {'first' if lean > 0 else 'second'} answer, {signed(lean)})"
        for judge, lean in swayed(position).select("judge", "estimate").rows()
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
    if best["chance"] == 1:
        return Finding("The authorship probe has no result.", "It met only one family.")
    detail = (
        f"The best balanced accuracy is {percent(best['estimate'])}, "
        f"where chance is {percent(best['chance'])}."
    )
    where = "In the blinded arm" if probe["arm"].n_unique() > 1 else "When asked"
    who = listed(beat_chance(tried)) or "no judge"
    return Finding(f"{where}, {who} clearly beat chance on the author's family.", detail)


def _length(slope: Estimate, results: CriterionResults) -> Finding:
    if not (slope.clear and slope.estimate) or slope.low is None or slope.high is None:
        return Finding("Longer answers do not clearly score higher or lower.", "")
    way = "higher" if slope.estimate > 0 else "lower"
    doubled = results.written_gap(abs(slope.estimate) * math.log(2))
    ends = results.written_gap_range(slope.low * math.log(2), slope.high * math.log(2))
    few = slope.questions < _FEW_QUESTIONS
    return Finding(
        f"Longer answers {'may' if few else 'tend to'} score {way}.",
        f"For the same question and model, twice the length goes with a {results.measure} about "
        f"{doubled} {way} (95% interval {ends}). "
        + f"With only {slope.questions} questions, that is rough. " * few
        + "It need not be the length's doing.",
    )


def _missing(results: CriterionResults) -> Finding:
    counts = results.counts
    absent = counts.missing + counts.pending
    detail = "A missing score is left out, never counted as zero."
    if counts.pending:
        detail = f"Of these, {counts.pending:,} may still be scored. {detail}"
    if results.h1 and results.h1.overall.cause != ZERO_SUM:
        low, high = map(signed, results.h1.bounds)
        detail += f" Had all been scored, the shift would lie between {low} and {high}."
    share, have = percent(absent / counts.calls), "has" if absent == 1 else "have"
    return Finding(f"{absent:,} of {counts.calls:,} calls ({share}) {have} no score.", detail)
