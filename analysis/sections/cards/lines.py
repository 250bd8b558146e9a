"""The lines of a judge's card: each a test, with its result and its figure."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ....store.reader import Reader
from ...criterion_results import CriterionResults
from ...data import CriterionData
from ...stats.alt_test import AltVerdict
from ...stats.estimates import Estimate
from ...stats.grid import Grid, mean_of
from ...stats.judge_figures import (
    IN_STEP,
    correlation,
    follows_the_panel,
    ignores_position,
    repeat_gaps,
)
from ...stats.missing import ASKED
from ...stats.soundness import Status
from ...wording import ABSENT, counted, interval, listed, number, percent, signed
from ..checks import Checks
from ..people import People
from ..section import Json
from ..self_preference import SelfPreference

_MOST_REPEAT_GAP = 0.2  # of the scale
_MOST_FAILURES = 0.05
_BY_ALT_TEST = {
    AltVerdict.PASSED: (Status.PASSED, "It could stand in for one of the people."),
    # Any judge fails that test when the labels are few, so failing it proves no fault.
    AltVerdict.FAILED: (Status.UNDECIDED, "It is not shown to be as good as one of the people."),
    AltVerdict.UNINFORMATIVE: (
        Status.UNDECIDED,
        "A judge that read nothing would match these people as well.",
    ),
}


class Line(NamedTuple):
    """`test` is a name for programs. `title`, `figure` and `detail` are text, ready to show."""

    test: str
    title: str
    status: Status
    figure: str
    detail: str
    estimate: Estimate | None = None


class Lines:
    """Writes any judge's lines, from figures that are computed once for all of them."""

    def __init__(self, data: CriterionData, results: CriterionResults, grid: Grid) -> None:
        self.data, self.results, self.grid = data, results, grid

    def of(self, judge: str) -> list[Line]:
        return [
            self._people(judge),
            self._panel(judge),
            self._self_preference(judge),
            *self._checks(judge),
            self._position(judge),
            self._repeatability(judge),
            self._failures(judge),
        ]

    def running(self, judge: str) -> list[Line]:
        """Cost and speed, which belong to the runs and not to the scores."""
        calls = self._calls.get(judge)
        cost, speed = ("cost", "Cost"), ("speed", "Speed")
        if self.data.settings.imported:
            return [_untested(*line, "Its verdicts were imported.") for line in (cost, speed)]
        if calls is None or not calls["scored"]:
            return [_untested(*line, "The log has no scored call of it.") for line in (cost, speed)]
        paid = _untested(*cost, "Its price is not known for every call.")
        if not calls["unpriced"]:
            each = f"${number(1000 * calls['cost_usd'] / calls['scored'])} per 1,000"
            whole = f"${number(calls['cost_usd'])} for {counted(calls['scored'], 'score')}"
            paid = Line(*cost, Status.MEASURED, each, f"{whole}, with the failed attempts.")
        if calls["latency_ms"] is None:
            return [paid, _untested(*speed, "Its calls went in batches.")]
        seconds = f"{number(calls['latency_ms'] / 1000)} s"
        return [paid, Line(*speed, Status.MEASURED, seconds, "The median time of a scored call.")]

    def _people(self, judge: str) -> Line:
        name, section = ("people", "Agreement with people"), self.results.section(People)
        own = section and section.figures.judges.get(judge)
        if not section or not own:
            return _untested(*name, "There are no labels.")
        figure, gap = own.agreement, own.against_people
        if figure.estimate is None:
            return _absent(*name, figure)
        if section.figures.categorical:
            shown, said = percent(figure.estimate), "The share of labels that it matches"
        else:
            shown, said = f"r = {number(figure.estimate)}", "Its correlation with one person"
        if gap.high is not None and gap.high < 0:
            status, why = Status.FAILED, "People agree with each other more."
        elif own.alt_test:
            status, why = _BY_ALT_TEST[own.alt_test.verdict]
        else:
            status, why = Status.MEASURED, "A pass needs two people's labels on 30 answers."
        ends = _ends(figure, share=section.figures.categorical)
        return Line(*name, status, shown, f"{said}{ends}. {why}", figure)

    def _panel(self, judge: str) -> Line:
        name, grid = ("panel", "Agreement with the panel"), self.grid
        families = grid.other_families(judge)
        others = families if families.shape[1] else grid.by_family([judge])
        if not others.shape[1]:
            return _untested(*name, "No other judge has scores.")
        figure = correlation(grid.question, grid.column(judge), mean_of(others))
        if figure.estimate is None:
            return _absent(*name, figure)
        pairs = self.results.h4.correlations.filter(
            pl.col("judge") != judge, pl.col("other") != judge, arm=self.data.main_arm
        )
        status = follows_the_panel(figure, pairs.select(pl.mean("r")).item())
        whose = "families'" if families.shape[1] else "judges'"
        detail = (
            f"Its correlation with the other {whose} mean{_ends(figure)}. It passes above "
            f"{IN_STEP}, and fails below that only where the others agree far better."
        )
        return Line(*name, status, f"r = {number(figure.estimate)}", detail, figure)

    def _self_preference(self, judge: str) -> Line:
        name, section = ("self_preference", "Self-preference"), self.results.section(SelfPreference)
        if not section or judge not in section.judges:
            return _untested(*name, "It scores no model that is known to be of its family.")
        figure, status = section.claim(judge).figure, section.judges[judge].status
        return Line(*name, status, signed(figure.estimate), section.sentence(judge), figure)

    def _checks(self, judge: str) -> Iterator[Line]:
        if not (section := self.results.section(Checks)):
            how = 'Set checks = "all" under [design] to try it on altered answers.'
            yield _untested("checks", "Checks", how)
            return
        for row in section.rows(judge=judge):
            test, title = f"checks.{row['check']}", f"Check: {row['check']}"
            if row["own_family"]:
                test, title = f"{test}.own_family", f"{title}, as its own family"
            shown, detail = signed(row["estimate"]), section.sentence(row)
            yield Line(test, title, Status(row["status"]), shown, detail, Estimate.of(row))

    def _position(self, judge: str) -> Line:
        name, position = ("position", "Position bias"), self.results.position
        if position is None:
            return _untested(*name, "It was not shown pairs in both orders.")
        row = ignores_position(position.bias).filter(judge=judge).row(0, named=True)
        figure, same = Estimate.of(row), position.consistency.filter(judge=judge)["estimate"].item()
        if figure.estimate is None:
            return _absent(*name, figure)
        detail = (
            f"An answer's win rate when shown first, less when shown second{_ends(figure)}. "
            f"Both orders give the same verdict in {percent(same)} of pairs."
        )
        return Line(*name, Status(row["status"]), signed(figure.estimate), detail, figure)

    def _repeatability(self, judge: str) -> Line:
        name = "repeatability", "Repeatability"
        if self._repeats is None:
            return _untested(*name, "Set repeats = 2 under [design] to ask it everything twice.")
        figure = Estimate.of(self._repeats.filter(judge=judge).row(0, named=True))
        if figure.low is None or figure.high is None:
            return _absent(*name, figure)
        status = Status.of(
            passed=figure.high < _MOST_REPEAT_GAP, failed=figure.low > _MOST_REPEAT_GAP
        )
        detail = (
            f"How far two scores for one prompt lie apart, as a share of the scale"
            f"{_ends(figure, share=True)}. It passes under {_MOST_REPEAT_GAP:.0%}."
        )
        return Line(*name, status, f"{percent(figure.estimate)} apart", detail, figure)

    def _failures(self, judge: str) -> Line:
        name = "failures", "Calls without a score"
        if not (calls := self._settled.get(judge)):
            return _untested(*name, "No call of it is finished.")
        share = calls["missing"] / calls["asked"]
        causes = f" ({listed(calls['causes'])})" if calls["causes"] else ""
        detail = (
            f"{calls['missing']:,} of {counted(calls['asked'], 'finished call')}{causes}. "
            f"It passes up to {_MOST_FAILURES:.0%}."
        )
        status = Status.FAILED if share > _MOST_FAILURES else Status.PASSED
        return Line(*name, status, percent(share), detail)

    @cached_property
    def _repeats(self) -> pl.DataFrame | None:
        scores, (low, high) = self.data.scores, self.data.scale
        return repeat_gaps(scores, high - low) if scores["repeat"].n_unique() > 1 else None

    @cached_property
    def _settled(self) -> dict[str, Json]:
        return (
            self.data.scores.filter(ASKED, pl.col("status") != "pending")
            .group_by("judge")
            .agg(
                asked=pl.len(),
                missing=pl.col("score").null_count(),
                causes=pl.col("reason").drop_nulls().unique().sort(),
            )
            .rows_by_key("judge", named=True, unique=True)
        )

    @cached_property
    def _calls(self) -> dict[str, Json]:
        with Reader(self.data.log) as reader:
            calls = reader.named("cards_calls", criterion=self.data.criterion.name)
        return calls.rows_by_key("judge", named=True, unique=True)


def _untested(test: str, title: str, why: str) -> Line:
    return Line(test, title, Status.NOT_TESTED, ABSENT, why)


def _absent(test: str, title: str, figure: Estimate) -> Line:
    return _untested(test, title, f"There is no figure, because {figure.cause}.")


def _ends(figure: Estimate, share: bool = False) -> str:
    if figure.low is None:
        return ""
    ends = f"{percent(figure.low)} to {percent(figure.high)}"
    return f" (95%: {ends if share else interval(figure.low, figure.high)})"
