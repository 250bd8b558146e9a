"""The picture on the first screen. It shows the first few models; the detail has them all."""

from collections.abc import Sequence
from typing import NamedTuple

from ..criterion_results import CriterionResults
from ..departures import discloses
from ..pages.forest import Forest, Point
from ..stats.panel import BLINDED, UNBLINDED
from .lead import Lead
from .plots import leaderboard, quantity_of
from .tables import roster, scale_of

_MOST_MODELS = 10


class Move(NamedTuple):
    before: Point
    after: Point
    reversed: bool


class Moves(NamedTuple):
    """Each model's mean and rank, from the unblinded arm to the blinded one."""

    axis: Forest
    rows: list[Move]
    hidden: str


class Column(NamedTuple):
    """One criterion of the grid. A point is `marked` if its model may be the best.

    In a blinding study, `before` has the unblinded means.
    """

    name: str
    unit: str
    axis: Forest
    points: dict[str, Point]
    winner: str | None
    before: dict[str, float]


class Grid(NamedTuple):
    models: list[str]
    columns: list[Column]


class Picture(NamedTuple):
    kind: str
    plot: Forest | Moves | Grid
    left_out: int


def picture(criteria: Sequence[CriterionResults]) -> Picture | None:
    leads = [Lead(results) for results in criteria]
    if not any(lead.ranked.height for lead in leads):
        return None
    if leads[1:]:
        models = roster(leads)
        grid = Grid(models[:_MOST_MODELS], [_column(lead, models[:_MOST_MODELS]) for lead in leads])
        return Picture("grid", grid, len(models[_MOST_MODELS:]))
    [lead] = leads
    left_out = max(lead.ranked.height - _MOST_MODELS, 0)
    if lead.results.h2:
        return Picture("moves", _moves(lead.results), left_out)
    return Picture("ranking", leaderboard(lead, _MOST_MODELS), left_out)


def _column(lead: Lead, models: list[str]) -> Column:
    results, axis = lead.results, leaderboard(lead)
    points = {point.name: point for point in axis.groups[""] if point.name in models}
    unit = lead.standing.measure
    if unit == "score":
        unit = "score" if results.criterion.choices else f"score {scale_of(results)}"
    shown = Forest(axis.axis, axis.quantity, {"": list(points.values())}, (0, 1) * (not points))
    unblinded = results.leaderboard.filter(arm=UNBLINDED).select("model", "estimate").drop_nulls()
    before = dict(unblinded.rows()) if results.h1 and not lead.given else {}
    winner = lead.winner if points else None
    return Column(results.criterion.name, unit, shown, points, winner, before)


def _moves(results: CriterionResults) -> Moves:
    assert results.h2
    turned = {model for pair in results.h2.reversed_pairs[: _MOST_MODELS // 2] for model in pair}
    board = results.leaderboard.drop_nulls("estimate")
    before, after = (
        {
            model: Point(model, mean, None, None, rank=rank)
            for model, mean, rank in board.filter(arm=arm)
            .select("model", "estimate", "rank")
            .rows()
        }
        for arm in (UNBLINDED, BLINDED)
    )
    chosen = sorted(after, key=lambda model: model not in turned)[:_MOST_MODELS]
    rows = [Move(before[m], after[m], m in turned) for m in after if m in chosen]
    ends = {"": [point for row in rows for point in row[:2]]}
    hidden = "names" if discloses(results.arms) else "cues"
    return Moves(Forest(f"Mean {results.measure}", quantity_of(results), ends), rows, hidden)
