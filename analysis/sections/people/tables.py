"""The section's tables, for the page and for Markdown."""

from collections.abc import Iterator
from operator import itemgetter

from ...stats.alt_test import LEAST_ANSWERS
from ...stats.estimates import Estimate
from ...wording import ABSENT, interval, number, percent, signed
from ..section import Json, Table
from .figures import Accuracy, Figures

_PANEL, _PEOPLE = "The panel", "People with each other"
_EXCERPT = 160
_ENDS = itemgetter("low", "high")


def shown(figure: Estimate | None, *, share: bool) -> str:
    """A figure with its interval."""
    if figure is None or figure.estimate is None:
        return ABSENT
    if figure.low is None:
        return percent(figure.estimate) if share else number(figure.estimate)
    if share:
        return f"{percent(figure.estimate)} ({percent(figure.low)} to {percent(figure.high)})"
    return f"{number(figure.estimate)} ({interval(figure.low, figure.high)})"


def tables(figures: Figures) -> Iterator[Table]:
    raters = list(figures.judges.items())
    if figures.panel and len(raters) > 1:
        raters.append((_PANEL, figures.panel))
    if raters or figures.among_people.estimate is not None:
        yield _agreement(figures, raters)
    if any(own.kappa for _, own in raters):
        yield _caught(figures, raters)
    if any(own.alt_test for _, own in raters):
        yield _alt_test(figures, raters)
    if figures.judges:
        yield from _corrected(figures)
        yield from _strengths(figures)
    yield from _disagreements(figures)


def _agreement(figures: Figures, raters: list[tuple[str, Accuracy]]) -> Table:
    share, several = figures.categorical, figures.among_people.estimate is not None

    def cells(agreement: Estimate, untied: Estimate | None, gap: Estimate | None) -> list[str]:
        return [
            shown(agreement, share=share),
            *[shown(untied, share=True)] * figures.pairwise,
            *[_gap(gap, share)] * several,
            f"{agreement.questions:,}",
        ]

    rows = [[name, *cells(o.agreement, o.without_ties, o.against_people)] for name, o in raters]
    if several:
        rows.append(
            [_PEOPLE, *cells(figures.among_people, figures.among_people_without_ties, None)]
        )
    note = (
        "Agreement is how often a judge and one person give the same verdict."
        if share
        else "Agreement is the correlation between a judge's scores and one person's: 1 is "
        "perfect, and 0 is no relation."
    )
    if figures.pairwise:
        note += " A judge whose verdict changes with the order of the answers has called a tie."
    note += (
        " The gap sets that against two people's agreement, on the answers that two people "
        "labelled."
        if several
        else " No answer has two people's labels, so how well people themselves agree is unknown."
    )
    if figures.effective_judges is not None:
        note += (
            f" Allowing for the errors that they share, these {len(figures.judges)} judges are "
            f"worth {figures.effective_judges:.1f} independent ones."
        )
    heads = ["Agreement", *["Without ties"] * figures.pairwise, *["Gap to people"] * several]
    note += " Brackets hold 95% intervals."
    return Table("Agreement with people", ["Judge"], [*heads, "Questions"], rows, note)


def _gap(figure: Estimate | None, share: bool) -> str:
    if figure is None or figure.estimate is None:
        return ABSENT
    if figure.low is None or figure.high is None:
        return f"{_points(figure.estimate)} points" if share else signed(figure.estimate)
    if share:
        ends = f"{_points(figure.low)} to {_points(figure.high)}"
        return f"{_points(figure.estimate)} points ({ends})"
    return f"{signed(figure.estimate)} ({interval(figure.low, figure.high)})"


def _points(share: float) -> str:
    return number(100 * share, signed=True, decimals=1)


def _caught(figures: Figures, raters: list[tuple[str, Accuracy]]) -> Table:
    failure, success = figures.outcomes
    rows = [
        [
            name,
            shown(own.passes_caught, share=True),
            shown(own.failures_caught, share=True),
            shown(own.kappa, share=False),
        ]
        for name, own in raters
    ]
    return Table(
        "What the judges catch",
        ["Judge"],
        [f"“{success}” caught", f"“{failure}” caught", "Kappa"],
        rows,
        "Of the answers that a person gave each verdict, the share where the judge gave it too. "
        "Where most answers pass, a judge can agree often and still miss most failures. Kappa is "
        "agreement beyond chance: 1 is perfect, and 0 is guessing.",
    )


def _alt_test(figures: Figures, raters: list[tuple[str, Accuracy]]) -> Table:
    rows = [
        [
            name,
            test.verdict.value,
            *map(percent, (test.winning_rate, test.advantage)),
            f"{test.people}",
        ]
        for name, own in raters
        if (test := own.alt_test)
    ]
    return Table(
        "Could a judge stand in for a person?",
        ["Judge", "Verdict"],
        ["Winning rate", "Advantage", "People"],
        rows,
        f"The alternative annotator test. Each person with {LEAST_ANSWERS} shared answers is left "
        "out in turn, and competes with the judge at matching the others. The advantage is how "
        "often the judge is at least as near. The winning rate is the share of people whom it is "
        f"shown to match, given an allowance of {figures.epsilon:g}; half is a pass. "
        "Few labels can also fail a judge. “Uninformative” means that a judge who always gives "
        "one verdict passes too.",
        folded=True,
    )


def _corrected(figures: Figures) -> Iterator[Table]:
    if figures.corrected is None:
        return
    rows = [
        [
            row["model"],
            figures.written(row["panel"]),
            figures.written(row["estimate"]),
            ABSENT if row["low"] is None else " to ".join(map(figures.written, _ENDS(row))),
            f"{row['questions']:,}",
        ]
        for row in figures.corrected.to_dicts()
    ]
    yield Table(
        f"{figures.measure.capitalize()}s as people would give them",
        ["Model"],
        ["The panel's", "People's", "95% interval", "Labelled questions"],
        rows,
        "The panel's error is measured on the labelled questions, and taken off its score on all "
        f"of them. The intervals hold however biased the judges are. {more_labels(figures)}",
    )


def more_labels(figures: Figures) -> str:
    if not figures.forecasts:
        return "Every question has labels, so only more questions would narrow the intervals."
    (first, *rest), write = figures.forecasts, figures.written
    said = (
        f"{first.labels:,} more labels ({first.questions:,} questions in all) would narrow a "
        f"typical interval from ±{write(first.half_width_now)} to about ±{write(first.half_width)}"
    )
    for every in rest:
        said += f", and {every.labels:,} (every question) to ±{write(every.half_width)}"
    return f"{said}."


def _strengths(figures: Figures) -> Iterator[Table]:
    if figures.strengths is None or not figures.strengths["estimate"].count():
        return
    rows = [
        [r["model"], signed(r["estimate"]), interval(r["low"], r["high"]), f"{r['games']:,}"]
        for r in figures.strengths.to_dicts()
    ]
    yield Table(
        "Strengths by people's votes",
        ["Model"],
        ["Strength", "95% interval", "Votes"],
        rows,
        "Each vote is one game. A model that is stronger by 1 is expected to win 73% of the time.",
        folded=True,
    )


def _disagreements(figures: Figures) -> Iterator[Table]:
    top = figures.disagreements
    if top.is_empty():
        return
    texts = {"Answer": "answer", "Note": "note"}
    texts = {head: column for head, column in texts.items() if top[column].count()}
    rows = [
        [
            f"{row['model']} against {row['opponent']}" if figures.pairwise else row["model"],
            _asked(row),
            *(_excerpt(row[column] or "") for column in texts.values()),
            figures.written(row["panel"]),
            figures.written(row["people"]),
            f"{row['labels']:,}",
        ]
        for row in top.to_dicts()
    ]
    yield Table(
        "Where the panel and people differ most",
        ["Model", "Question", *texts],
        ["Panel", "People", "Labels"],
        rows,
        "Read these first: a large gap points to a fault in the judges, the criterion's wording "
        "or a label.",
    )


def _asked(row: Json) -> str:
    which = row["question_id"] + (f", turn {row['turn']}" if row["turn"] > 1 else "")
    return f"{which}: {_excerpt(row['question'], _EXCERPT // 2)}" if row["question"] else which


def _excerpt(text: str, length: int = _EXCERPT) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else f"{text[:length]}…"
