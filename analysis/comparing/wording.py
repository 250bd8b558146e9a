"""A comparison in words, for a terminal and for a pull request."""

from collections.abc import Iterator

from ..report.markdown import escaped, table
from ..sections.section import Table
from ..stats.gate import Verdict
from ..wording import ABSENT, counted, interval, listed, number, signed
from .pairing import Basis
from .result import Difference, Findings

_QUOTED_CHARACTERS = 60


def headline(found: Findings) -> str:
    new, base = found.new, found.base
    match found.verdict:
        case Verdict.BETTER:
            gate = "Pass: " if found.has_margin else ""
            return f"{gate}{new} is better than {base}{_on(found, 'better')}."
        case Verdict.EQUIVALENT:
            return f"Pass: {new} is as good as {base}, to within the margin."
        case Verdict.NOT_WORSE:
            return f"Pass: if {new} is worse than {base} at all, it is by less than the margin."
        case Verdict.WORSE:
            return f"Fail: {new} is worse than {base}{_on(found, 'worse')}."
        case Verdict.UNDECIDED if found.has_margin:
            names = [name for name, one in found.criteria.items() if not one.passes]
            where = f" on {listed(names)}" if len(found.criteria) > 1 else ""
            return f"Undecided: {new} may be worse than {base} by the margin or more{where}."
        case Verdict.UNDECIDED:
            return f"Undecided: no clear difference between {new} and {base}."


def _on(found: Findings, state: str) -> str:
    names = [name for name, one in found.criteria.items() if getattr(one, state)]
    return f" on {listed(names)}" if len(found.criteria) > 1 else ""


def differences(found: Findings) -> Table:
    shown = found.criteria.values()
    people = any(one.people and one.people.estimate is not None for one in shown)
    numbers = [*_heads(found), "95% interval"]
    numbers += ["margin"] * found.has_margin + ["by people", "95% interval"] * people
    rows: list[list[str]] = []
    for name, one in found.criteria.items():
        row = [name, _standing(one), number(one.base), number(one.new), signed(one.estimate)]
        row.append(interval(*one.ci) if one.ci else ABSENT)
        row += [f"{one.margin:g}"] if found.has_margin else []
        if people and one.people:
            row += [signed(one.people.estimate), interval(one.people.low, one.people.high)]
        rows.append(row + [ABSENT] * (2 + len(numbers) - len(row)))
    measure = {
        Basis.SCORES: f"Mean scores, and {found.new} less {found.base},",
        Basis.HEAD_TO_HEAD: f"The win rate of {found.new} against {found.base},",
        Basis.SHARED_OPPONENTS: "Win rates against the same opponents, and their difference,",
    }
    note = f"{measure[found.basis]} on {counted(found.questions, 'question')}."
    if people:
        note += " “By people” corrects the judges' difference with a random sample of labels."
    return Table("", ["criterion", "result"], numbers, rows, note)


def _heads(found: Findings) -> list[str]:
    base = "an even split" if found.basis is Basis.HEAD_TO_HEAD else found.base
    return [base, found.new, "difference"]


def _standing(one: Difference) -> str:
    if one.worse:
        return "lower, within the margin" if one.passes else "worse"
    if one.better and (one.passes or one.margin is None):
        return "better"
    return "passes" if one.passes else "undecided"


def drops(found: Findings) -> Table:
    several = len(found.criteria) > 1
    quoted = any(drop.question for one in found.criteria.values() for drop in one.drops)
    rows = [
        [
            *[name] * several,
            drop.question_id,
            *[_start(drop.question)] * quoted,
            *(number(drop.base), number(drop.new), signed(drop.difference)),
        ]
        for name, one in found.criteria.items()
        for drop in one.drops[: 3 if several else None]
    ]
    names = ["criterion"] * several + ["id"] + ["question"] * quoted
    return Table("The questions that got worse most", names, _heads(found), rows)


def _start(text: str | None) -> str:
    line = " ".join((text or ABSENT).split())
    return line if len(line) <= _QUOTED_CHARACTERS else f"{line[: _QUOTED_CHARACTERS - 1]}…"


def advice(found: Findings) -> Iterator[str]:
    """What stopping early saved, and what would decide an open case."""
    if saved := found.stopped_early:
        usd = saved.cost_saved_usd
        money = f", about ${usd:,.2f}" if usd and usd >= 0.005 else ""
        yield (
            f"The run stopped at a decision, on {found.questions:,} of {saved.cap:,} questions. "
            f"That saved {saved.calls_saved:,} of {counted(saved.calls, 'call')} "
            f"({saved.calls_saved / saved.calls:.0%}){money}. The intervals are widened to allow "
            "for the stop, and the difference itself is likely to be somewhat overstated."
        )
    if found.verdict is not Verdict.UNDECIDED:
        return
    if not found.has_margin:
        yield (
            "That does not show that they are equal. To test that, give a margin: the largest "
            "drop that you could accept."
        )
    needed = max(one.questions_needed or 0 for one in found.criteria.values())
    if needed > found.questions:
        yield (
            f"About {counted(needed - found.questions, 'more question')}, {needed:,} in all, would "
            "decide it. Fix that number first: adding a few at a time until it passes lets bad "
            "models through."
        )


def markdown(found: Findings) -> str:
    worst = drops(found)
    parts = [f"### {escaped(headline(found))}", table(differences(found))]
    parts += [escaped(line) for line in advice(found)]
    parts += [f"> {escaped(note)}" for note in found.notes]
    if worst.rows:
        quoted = table(worst._replace(title=""))
        parts.append(f"<details><summary>{worst.title}</summary>\n\n{quoted}\n\n</details>")
    return "\n\n".join(parts) + "\n"
