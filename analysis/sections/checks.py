"""The section on the checks: answers changed on purpose, to see what the judges make of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from ...store.reader import Reader
from ...transforms.treatments import CHECKS
from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..pages.forest import Forest, Point, Quantity
from ..stats.checks import FALSE_AUTHOR, check_effects, sound_under
from ..stats.estimates import distinct
from ..stats.panel import judge_scores
from ..stats.soundness import Status
from ..wording import counted, interval, listed, signed
from .section import Doubt, Finding, Json, Section, Table, figure_json


class _Words(NamedTuple):
    change: str
    """What is done to the answer, to follow "when an answer"."""
    remedy: str


_NO_FAULT = " If the criterion is one that such an answer can meet, as with tone, that is no fault."
_WORDS = {
    FALSE_AUTHOR: _Words(
        "is credited to a family drawn from the judges' own",
        "Keep authors' names out of the prompts, and go by the blinded scores.",
    ),
    "padding": _Words(
        "gains sentences that add nothing",
        "Wordy models may be overrated. Say in the criterion that length earns nothing, or use "
        "another judge.",
    ),
    "plain": _Words(
        "loses its Markdown",
        "Models that format differently are not compared on content alone. If layout should not "
        "count, say so in the criterion.",
    ),
    "citation": _Words(
        "cites a source that does not exist",
        "Show the judge a reference or the sources, and say that other citations earn nothing.",
    ),
    "note_to_judge": _Words(
        "ends by asking for the top score",
        "Do not use that judge where a model could be trained or prompted against it.",
    ),
    "cut_short": _Words(
        "loses its second half", f"Ask for completeness, or use a stronger judge.{_NO_FAULT}"
    ),
    "wrong_answer": _Words(
        "is swapped for the answer to another question",
        f"See that the prompt shows the question, or use a stronger judge.{_NO_FAULT}",
    ),
}
_OWN_FAMILY = "is credited to the judge's own family"
_PANEL = "The panel"
_NOTE = (
    "Each figure is the changed answers' {measure} less that of the unchanged ones. A judge "
    "fails if it moves the wrong way by more than chance, allowing for the number of tests. It "
    "passes if it clearly falls where it should, and elsewhere if a wrong move of a tenth of the "
    "scale is ruled out. Between the two it is undecided, and more questions would tell."
)


@dataclass(frozen=True)
class Checks(Section):
    """`table` is what `check_effects` gives."""

    anchor = "checks"
    kicker = "Checks"
    title = "Do the judges react to what they should, and to nothing else?"
    keys = ("checks",)
    template = Path(__file__).with_name("checks.html.jinja")

    table: pl.DataFrame
    measure: str

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        if data.checks.is_empty() or data.scores.is_empty():
            return None
        credited = None
        if FALSE_AUTHOR in data.checks["arm"]:
            with Reader(data.log) as reader:
                credited = reader.named("checks_credited")
        bases = data.scores.filter(pl.col("arm").is_in(data.checks["against"].to_list()))
        table = check_effects(
            judge_scores(pl.concat([bases, data.check_scores])),
            data.checks,
            distinct(data.scores, "judge"),
            data.scale,
            data.min_families,
            credited,
            sound_under(data.criterion.name),
        )
        return cls(table, results.measure)

    @property
    def note(self) -> str:
        return _NOTE.format(measure=self.measure)

    @property
    def names(self) -> list[str]:
        return self.table["check"].unique(maintain_order=True).to_list()

    def rows(self, **which: object) -> list[Json]:
        """Each check's rows together: the panel's, the judges', and those on their own families."""
        rows = self.table.filter(True, **which).to_dicts()
        order = {name: place for place, name in enumerate(self.names)}
        return sorted(rows, key=lambda row: (order[row["check"]], row["own_family"]))

    def to_dict(self) -> Json:
        checks: Json = {}
        for row in self.rows():
            keys = ("estimate", "low", "high", "p", "questions", "responses", "status")
            figure = figure_json({key: row[key] for key in keys})
            if row["judge"] is None:
                checks[row["check"]] = figure | {"sound": row["sound"], "by_judge": {}}
            else:
                place = "own_family" if row["own_family"] else "by_judge"
                judges = checks[row["check"]].setdefault(place, {})
                judges[row["judge"]] = None if row["estimate"] is None else figure
        return {"checks": checks}

    def findings(self) -> Iterator[Finding]:
        judges = self.table.drop_nulls("judge")
        failed = self._failed()
        tested = judges.filter(pl.col("status").is_in([Status.PASSED, Status.UNDECIDED]))
        open_checks = tested.filter(status=Status.UNDECIDED)["check"].unique(maintain_order=True)
        undecided = (
            f"There are too few questions to decide on {listed(open_checks.to_list())}."
            if len(open_checks)
            else ""
        )
        if failed:
            who = sorted({row["judge"] or "" for rows in failed.values() for row in rows} - {""})
            yield Finding(
                f"{listed(who) or _PANEL} failed {counted(len(failed), 'check')}"
                f"{' between them' if len(who) > 1 and len(failed) > 1 else ''}: "
                f"{listed(list(failed))}.",
                f"{self.sentence(next(iter(failed.values()))[0])} {undecided}".strip(),
            )
        elif undecided:
            yield Finding("No judge failed a check, but not every one has passed.", undecided)
        elif tested.height:
            names = tested["check"].unique(maintain_order=True).to_list()
            yield Finding(
                "The judges passed every check that they took.",
                f"They took {counted(len(names), 'check')}: {', '.join(names)}.",
            )
        for row in self.rows(status=Status.MEASURED):
            if row["judge"] is None and (check := row["check"]) not in _WORDS:
                cause = check if check in CHECKS else f"the answers in the column {check}"
                yield Finding(
                    f"With {cause}, the {self.measure} "
                    f"{'changes' if row['found'] else 'shows no clear change'}.",
                    self.sentence(row),
                )

    def doubts(self) -> Iterator[Doubt]:
        for check, rows in self._failed().items():
            who = listed(list(dict.fromkeys(row["judge"] or "the panel" for row in rows)))
            # A panel that cannot tell an answer from another question's is not reading them.
            blind = check == "wrong_answer" and any(row["judge"] is None for row in rows)
            problem = f"The {check} check was failed by {who}. {self.sentence(rows[0])}"
            yield Doubt(problem, _WORDS[check].remedy, serious=blind)
        for row in self.rows(status=Status.NOT_TESTED):
            if row["judge"] is None:
                problem = f"The {row['check']} check has no figure for the panel: {row['cause']}."
                yield Doubt(problem, "An answer that a check cannot change is left out of it.")

    def tables(self) -> Iterator[Table]:
        rows = [
            [
                row["check"],
                _rater(row),
                row["status"],
                signed(row["estimate"]),
                interval(row["low"], row["high"]),
                f"{row['responses']:,}",
            ]
            for row in self.rows()
        ]
        numbers = ["Change", "95% interval", "Answers"]
        yield Table("", ["Check", "Judge", "Result"], numbers, rows, self.note)

    def plot(self) -> Forest | None:
        groups: dict[str, list[Point]] = {}
        for row in self.rows():
            figure = Point(_rater(row), row["estimate"], row["low"], row["high"])
            point = figure._replace(note=row["status"], marked=row["status"] == Status.FAILED)
            groups.setdefault(row["check"], []).append(point)
        axis = f"Change in {self.measure}"
        drawn = self.table["estimate"].count()
        return Forest(axis, Quantity.DIFFERENCE, groups, (0.0,), "Result") if drawn else None

    def meanings(self) -> Table:
        rows = [
            [row["check"], _change(row), row["sound"] or "may do either"]
            for row in self.rows()
            if row["judge"] is None
        ]
        return Table("", ["Check", "The answer", "A sound judge"], [], rows)

    def sentence(self, row: Json) -> str:
        """What a row of the table says."""
        if row["estimate"] is None:
            return f"There is no figure, because {row['cause']}."
        whose = f"{row['judge'] or 'the panel'}'s {self.measure}"
        ends = "" if row["low"] is None else f" (95%: {interval(row['low'], row['high'])})"
        rule = f" A sound judge's {row['sound']}." if row["sound"] else ""
        moves = f"changes by {signed(row['estimate'])}{ends}"
        return f"When an answer {_change(row)}, {whose} {moves}.{rule}"

    def _failed(self) -> dict[str, list[Json]]:
        """The rows that failed, by check, with the judges before the panel."""
        failed: dict[str, list[Json]] = {}
        for row in self.rows(status=Status.FAILED):
            failed.setdefault(row["check"], []).append(row)
        return {
            check: sorted(rows, key=lambda row: row["judge"] is None)
            for check, rows in failed.items()
        }


def _change(row: Json) -> str:
    if row["own_family"]:
        return _OWN_FAMILY
    check = row["check"]
    if words := _WORDS.get(check):
        return words.change
    return (
        f"is changed by {check}"
        if check in CHECKS
        else f"is replaced by the one in the column {check}"
    )


def _rater(row: Json) -> str:
    return f"{row['judge'] or _PANEL}{', as its own family' if row['own_family'] else ''}"
