"""The report's detail, in the pieces that both the page and Markdown are made of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from ...transforms.arms import aliases
from ..criterion_results import CriterionResults
from ..sections.section import Finding, Section, Table
from ..stats.agreement import Agreement
from ..stats.cue_effects import PAIRS, CueEffects
from ..stats.judge_checks import Position
from ..stats.ranking import Ranking
from ..stats.shift import Shift
from ..wording import (
    ABSENT,
    counted,
    cue_name,
    dollars,
    interval,
    number,
    p_value,
    percent,
    percent_interval,
    signed,
    whole,
)
from .findings import findings
from .tables import both_arms, leaderboard_tables


class Chapter(NamedTuple):
    """`figure` names one of `plots`. A `section` with a template draws itself."""

    anchor: str
    kicker: str
    title: str
    tables: Sequence[Table]
    figure: str = ""
    caption: str = ""
    section: Section | None = None
    findings: Sequence[Finding] = ()


def chapters(results: CriterionResults, first: bool = True) -> list[Chapter]:
    """What all criteria share is given only with the `first`."""
    said: defaultdict[str, list[Finding]] = defaultdict(list)
    for topic, finding in findings(results):
        said[topic].append(finding)
    told = [each._replace(findings=said[each.anchor]) for each in _chapters(results, first)]
    return [each for each in told if each.findings or each.tables or each.section]


def _chapters(results: CriterionResults, first: bool) -> Iterator[Chapter]:
    if results.h1 and results.h2:
        yield _shift(results, results.h1)
        yield _ranking(results, results.h2)
    if results.h3:
        yield _cues(results, results.h3)
    sections = [
        Chapter(each.anchor, each.kicker, each.title, list(each.tables()), section=each)
        for each in results.sections
        if first or not each.once
    ]
    title = "How do the models compare, blinded?" if results.h1 else "How do the models compare?"
    tables, caption = list(leaderboard_tables(results)), "Blue models could be the best."
    yield Chapter("leaderboard", "Leaderboard", title, tables, "leaderboard", caption)
    yield from (each for each in sections if each.section and each.section.standing())
    yield _agreement(results, results.h4)
    if results.position:
        yield _position(results, results.position)
    if results.probe is not None and first:
        yield _probe(results.probe)
    if results.length["estimate"].count():
        yield _length(results)
    yield from (each for each in sections if each.section and not each.section.standing())
    if results.failures.height:
        yield _missing(results)


def _shift(results: CriterionResults, h1: Shift) -> Chapter:
    named = {"Those valid in both arms": h1.overall, "Each arm's own (unmatched)": h1.unmatched}
    rows = [[name, *_tested(vars(figure))] for name, figure in named.items()]
    return Chapter(
        "scores",
        "H1 · Scores",
        f"Does blinding move the {results.measure}?",
        [Table("", ["Which judges count"], ["Shift", "95% interval", "p"], rows)],
        "shift",
        "Each answer was judged in two arms, or versions: unblinded, with the cues to its author, "
        "and blinded, without them. The shift, which the protocol calls Delta_S, uses only the "
        "judges that scored both. p is how often chance alone gives a shift as large, and under "
        "0.05 counts as clear. The groups' intervals and tests are not corrected for their number. "
        "A shift in scores is not a change of rank: that is the next question.",
    )


def _ranking(results: CriterionResults, h2: Ranking) -> Chapter:
    passed = "; ".join(f"{after} passed {before}" for before, after in h2.reversed_pairs[:50])
    bound = "a stated bound" if h2.bound is None else f"{h2.bound:g}"
    rows = [
        ["Verdict", h2.verdict.value.replace("_", " "), ""],
        ["Clearly reversed", passed or (ABSENT if h2.cause else "none"), "“displaced” needs one"],
        ["Kendall's tau-b", number(h2.tau), "1 for the same order, −1 for the opposite"],
        ["Its lower bound", number(h2.lower_bound), f"“unchanged” needs over {bound}"],
        ["Swap test p", p_value(h2.p_swap), "decides nothing: it also falls when gaps only widen"],
    ]
    tables = [Table("", ["Figure", "Value", "How to read it"], [], rows)]
    if crossed := results.crossings.select("model", "threshold", "unblinded", "blinded").rows():
        rows = [[model, *map(number, figures)] for model, *figures in crossed]
        tables.append(
            Table("", ["Crossed a threshold"], ["Threshold", "Unblinded", "Blinded"], rows)
        )
    return Chapter(
        "ranking",
        "H2 · Order",
        "Does it change the ranking?",
        [*tables, both_arms(results)],
        "rankings",
        f"Each model's rank and mean {results.measure}. Orange: in a pair that reversed by more "
        "than chance explains. Blue: another change of rank. Grey: the same rank.",
    )


def _cues(results: CriterionResults, h3: CueEffects) -> Chapter:
    changed = dict(results.cues_changed.select("cue", "share").rows())
    effects = [
        [cue_name(cue), alias, signed(effect), p_value(p), percent(changed[cue])]
        for (cue, effect, p), alias in zip(
            h3.effects.select("cue", "estimate", "p_holm").rows(), aliases(), strict=False
        )
    ]
    pairs = [
        [row["contrast"], _paired(row["contrast"], list(changed)), *_tested(row, "p_holm")]
        for row in h3.interactions.to_dicts()
    ]
    tables = [
        Table(
            "",
            ["Cue", "Alias"],
            ["Effect", "Holm p", "Prompts changed"],
            effects,
            "The eight arms cannot tell a cue's effect from the interaction of the other three, "
            "its alias. Where a cue changes few prompts, its main effect is mostly that alias: "
            "read “Where the prompt changed”. Holm's p allows for there being four tests.",
        ),
        Table(
            "Do two cues act together?",
            ["Contrast", "Cues"],
            ["Effect", "95% interval", "Holm p"],
            pairs,
            "The arms that treat two cues alike, minus the others. The design cannot tell each "
            "pair from the other two cues. A model's name gives its provider away, so hiding only "
            "one of them may do little, and that shows in the first row.",
        ),
    ]
    caption = (
        "The four arms that remove a cue, minus the four that show it. The intervals are not "
        "corrected for their number."
    )
    return Chapter("cues", "H3 · Cues", "Which cue matters?", tables, "cues", caption)


def _paired(contrast: str, cues: Sequence[str]) -> str:
    one = PAIRS[contrast]
    pairs = one, [cue for cue in cues if cue not in one]
    return ", or ".join(" with ".join(map(cue_name, pair)) for pair in pairs)


def _agreement(results: CriterionResults, h4: Agreement) -> Chapter:
    arms, who = results.arms["arm"].to_list(), "Person" if results.people_only else "Judge"
    means = h4.judge_means.group_by("judge", maintain_order=True).agg("estimate").rows()
    rows = [[judge, *map(results.written, values)] for judge, values in means]
    heads = arms if results.h1 else [results.measure.capitalize()]
    tables = [Table(f"Each one's mean {results.measure}", [who], heads, rows)]
    if pairs := h4.correlations.group_by("judge", "other", maintain_order=True).agg("r").rows():
        tables.append(
            Table(
                "Pair by pair",
                [f"{who}s"],
                arms if results.h1 else ["Correlation"],
                [[f"{one} with {other}", *map(number, values)] for one, other, values in pairs],
                "Pearson's correlation: 1 if two rise and fall together, however harsh either is.",
                folded=True,
            )
        )
    if h4.own_family.height:
        rows = [
            [row["judge"], signed(row["own"]), signed(row["others"]), *_tested(row)[:2]]
            for row in h4.own_family.to_dicts()
        ]
        tables.append(
            Table(
                "Judges that score their own family (exploratory)",
                ["Judge"],
                ["Its shift", "Other families'", "Change in its favour", "95% interval"],
                rows,
                "The shifts are on answers from the judge's own family. Its favour is what it "
                "gives them beyond what the other judges' scores and its use of the scale explain. "
                "A negative change means that it favoured them more while it could see the cues.",
            )
        )
    caption = "1 is perfect and 0 is chance. Agreement is not accuracy: all may be wrong alike."
    if results.h3:
        caption += " An arm's letters are the cues that it removes."
    if (gap := h4.difference) and gap.estimate is not None:
        caption += (
            f" Blinded minus unblinded: {signed(gap.estimate)} ({interval(gap.low, gap.high)})."
        )
    title = f"Do the {'people' if results.people_only else 'judges'} agree with each other?"
    kicker = "H4 · Agreement" if results.h1 else "Agreement"
    return Chapter("agreement", kicker, title, tables, "agreement" * bool(results.h1), caption)


def _position(results: CriterionResults, position: Position) -> Chapter:
    rows = [
        [bias["judge"], *_tested(bias)[:2], percent(same["estimate"]), _shares(same)]
        for bias, same in zip(
            position.bias.to_dicts(), position.consistency.to_dicts(), strict=True
        )
    ]
    note = (
        "Bias is +1 for a judge that always prefers the first answer, and −1 for the second. "
        "Consistency is the share of comparisons with the same result in both orders."
    )
    heads = ["Bias", "95% interval", "Consistency", "95% interval"]
    table = Table("", ["Judge"], heads, rows, note + " All arms are pooled." * bool(results.h1))
    return Chapter("position", "Position", "Does it matter which answer comes first?", [table])


def _probe(probe: pl.DataFrame) -> Chapter:
    keys = ["judge", "arm"] if probe["arm"].n_unique() > 1 else ["judge"]
    rows = [
        [
            *(row[key] for key in keys),
            percent(row["estimate"]),
            _shares(row),
            percent(row["chance"]),
            whole(row["guesses"]),
        ]
        for row in probe.sort("judge", "arm", descending=[False, True]).to_dicts()
    ]
    table = Table(
        "",
        [key.capitalize() for key in keys],
        ["Balanced accuracy", "95% interval", "Chance", "Guesses"],
        rows,
        "In separate calls, each judge guessed the author's family. Balanced accuracy is the share "
        "of right guesses, with each family weighing the same. Style can survive blinding.",
    )
    return Chapter("probe", "Probe", "Can the judges still tell the author?", [table])


def _length(results: CriterionResults) -> Chapter:
    rows = [
        [row["arm"] if results.h1 else "All", *_tested(row)] for row in results.length.to_dicts()
    ]
    note = (
        f"The slope is how much higher the {results.measure} is for an answer about 2.7 times as "
        "long, allowing for the question and the model. A longer answer may also be a better one. "
        "p is how often chance alone gives a slope as steep."
    )
    table = Table(
        "", ["Arm" if results.h1 else "Answers"], ["Slope", "95% interval", "p"], rows, note
    )
    return Chapter("length", "Length", "Do longer answers score higher?", [table])


def _missing(results: CriterionResults) -> Chapter:
    keys = ["judge", "arm", "cause"] if results.h1 else ["judge", "cause"]
    rows = [
        [*(row[key] for key in keys), whole(row["calls"]), percent(row["share"])]
        for row in results.failures.to_dicts()
    ]
    heads = [key.capitalize() for key in keys]
    tables = [Table("By judge and cause", heads, ["Calls", "Share"], rows, folded=len(rows) > 6)]
    if failed := results.failures_by_model.select("model", "calls", "share").rows():
        rows = [[model, whole(calls), percent(share)] for model, calls, share in failed]
        note = "Failures that fall on one model's worst answers lift its mean."
        tables.append(Table("By model", ["Model"], ["Calls", "Share"], rows, note, len(rows) > 6))
    families = counted(results.settings.analysis.min_families, "family", "families")
    caption = (
        "Only judges with such calls are shown. These calls are left out of every mean, and an "
        f"answer needs valid scores from {families} of judges."
    )
    return Chapter(
        "missing", "Missing scores", "Which calls have no score?", tables, "missing", caption
    )


def cost(results: CriterionResults) -> Table | None:
    """The whole study's, of every criterion."""
    spent = results.cost
    if not (spent["input_tokens"].count() or spent["cost_usd"].count()):
        return None
    counts = ["attempts", "priced_attempts", "input_tokens", "output_tokens"]
    total = spent.select(
        pl.lit("Total").alias("judge"),
        *(pl.when(pl.count(name) > 0).then(pl.sum(name)) for name in (*counts, "cost_usd")),
    ).row(0, named=True)
    note = "Every attempt in the log, failures and earlier plans included. A dash is unknown."
    if total["priced_attempts"] and (unpriced := total["attempts"] - total["priced_attempts"]):
        note += f" The total cost leaves out {counted(unpriced, 'attempt')} with no known price."
    return Table(
        "",
        ["Judge"],
        ["Attempts", "With a price", "Input tokens", "Output tokens", "Cost"],
        [
            [row["judge"], *(whole(row[name]) for name in counts), dollars(row["cost_usd"])]
            for row in (*spent.to_dicts(), total)
        ],
        note,
    )


def _tested(row: Mapping[str, Any], p: str = "p") -> list[str]:
    return [signed(row["estimate"]), interval(row["low"], row["high"]), p_value(row[p])]


def _shares(row: Mapping[str, Any]) -> str:
    return percent_interval(row["low"], row["high"])
