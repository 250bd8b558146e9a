"""A card for each judge: every test of it in one place, and what leaving it out would do."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from ...criterion_results import CriterionResults
from ...data import CriterionData
from ...stats.grid import Grid
from ...stats.judge_figures import Without, without
from ...stats.panel import BLINDED, judge_deltas
from ...stats.soundness import Status
from ...wording import counted, listed
from ..section import Doubt, Json, Section, Table, estimate_json
from .lines import Line, Lines

_UNUSED = "The ranking uses none of its scores."
_NOTE = (
    "Finding no fault is not a pass: a test that is undecided needs more questions. One that is "
    "measured has a figure and no right value."
)


@dataclass(frozen=True)
class Card:
    """`summary` says in a sentence or two what `without` holds."""

    judge: str
    model: str | None
    family: str
    tests: list[Line]
    running: list[Line]
    without: Without | None
    summary: str
    overturns: bool
    """Whether leaving it out would put a model above one that is now clearly ahead of it."""

    @property
    def lines(self) -> list[Line]:
        return [*self.tests, *self.running]

    @property
    def tally(self) -> str:
        results = [line.status for line in self.tests]
        order = Status.FAILED, Status.PASSED, Status.UNDECIDED, Status.NOT_TESTED
        return ", ".join(f"{results.count(kind)} {kind}" for kind in order if kind in results)

    def to_dict(self, *, running: bool = True) -> Json:
        left = self.without
        return {
            "model": self.model,
            "family": self.family,
            "lines": [
                line._asdict()
                | {
                    "status": line.status.value,
                    "estimate": line.estimate and estimate_json(line.estimate),
                }
                for line in (self.lines if running else self.tests)
            ],
            "without": {
                "summary": self.summary,
                "leaders": left and left.leaders(left_out=True),
                "moved": left and {model: list(ranks) for model, ranks in left.moved.items()},
                "means": left and left.means,
            },
        }


@dataclass(frozen=True)
class Cards(Section):
    anchor = "judge-cards"
    kicker = "Judges"
    title = "How did each judge do?"
    keys = ("judge_cards",)
    template = Path(__file__).with_name("cards.html.jinja")
    note = _NOTE

    cards: list[Card]

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        if data.scores.is_empty():
            return None
        lines = Lines(data, results, Grid.of(data.judged.filter(arm=data.main_arm)))
        ranked = Grid.of(_behind_the_leaderboard(data, results))
        models = {judge.name: judge.model for judge in data.settings.judges}
        cards: list[Card] = []
        for judge, family in sorted(data.scores.select("judge", "family").unique().rows()):
            counts = judge in ranked.families
            left = without(ranked, judge, data.min_families, data.all_play) if counts else None
            turned = _overturned(left, results) if left else []
            card = Card(
                judge=judge,
                model=models.get(judge),
                family=family,
                tests=lines.of(judge),
                running=lines.running(judge),
                without=left,
                summary=_summary(left, turned, results) if counts else _UNUSED,
                overturns=bool(turned),
            )
            cards.append(card)
        return cls(cards)

    def to_dict(self) -> Json:
        # Without cost and speed, so that the same scores give the same file however they were run.
        return {"judge_cards": {card.judge: card.to_dict(running=False) for card in self.cards}}

    def doubts(self) -> Iterator[Doubt]:
        for card in self.cards:
            failed = [line.title.lower() for line in card.tests if line.status is Status.FAILED]
            if failed and card.without and card.without.new_leader:
                yield Doubt(
                    f"Judge {card.judge} failed {counted(len(failed), 'test')} ({listed(failed)}), "
                    f"and without it {listed(card.without.leaders(left_out=True))} would lead.",
                    "Read its card, and weigh the ranking that the other judges give.",
                    # Among models that cannot be told apart, any judge may tip the order.
                    serious=card.overturns,
                )

    def tables(self) -> Iterator[Table]:
        for card in self.cards:
            rows = [[line.title, line.status.value, line.figure] for line in card.lines]
            yield Table(card.judge, ["Test", "Result"], ["Figure"], rows, card.summary)


def _behind_the_leaderboard(data: CriterionData, results: CriterionResults) -> pl.DataFrame:
    judged = data.judged
    if results.judges_compared:
        judged = judged.filter(pl.col("judge").is_in(results.judges_compared))
    return judge_deltas(judged).rename({BLINDED: "score"}) if data.two_arms else judged


def _summary(left: Without | None, turned: list[tuple[str, str]], results: CriterionResults) -> str:
    if left is None:
        if results.leaderboard.filter(arm=results.main_arm)["estimate"].count() < 2:
            return "There is no ranking for it to change."
        return "Without it, some model would have no score."
    if not left.moved:
        return "Without it, the ranking would be the same."
    moved = f"{counted(len(left.moved), 'model')} of {len(left.ranks):,} would change place"
    now, then = (listed(left.leaders(left_out=way)) for way in (False, True))
    lead = f"{then} would lead in place of {now}" if left.new_leader else f"{then} would lead"
    if now == then:
        lead = f"{now} would still lead"
    if not turned:
        return f"Without it, {lead}, and {moved}. No clear lead would be lost."
    winner, loser = turned[0]
    return f"Without it, {lead}, and {moved}. {loser} would pass {winner}, now clearly ahead."


def _overturned(left: Without, results: CriterionResults) -> list[tuple[str, str]]:
    """Each clear winner and loser whose order would turn, the best-ranked first."""
    beats = results.beats.filter(arm=results.main_arm)
    winner, loser = (
        pl.col(end).replace_strict(left.means, default=None, return_dtype=pl.Float64)
        for end in ("winner", "loser")
    )
    turned = beats.filter(loser > winner).sort(loser, descending=True, maintain_order=True)
    return turned.select("winner", "loser").rows()
