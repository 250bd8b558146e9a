"""What each figure shows. The page draws it to fit any screen, and `charts` draws it for print."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from ..criterion_results import CriterionResults
from ..pages.forest import Forest, Point, Quantity, points_of
from ..stats.cue_effects import CueEffects
from ..stats.panel import BLINDED, UNBLINDED
from ..stats.ranking import Ranking
from ..stats.shift import Shift
from ..wording import cue_name, ranks
from .lead import Lead
from .tables import scale_of

NAMES = ("shift", "rankings", "leaderboard", "cues", "agreement", "missing")


class Move(StrEnum):
    NONE = "none"
    SOME = "some"
    REVERSED = "reversed"


class Link(NamedTuple):
    start: int
    end: int
    move: Move


@dataclass(frozen=True)
class Rankings:
    """Two leaderboards, and the link from each model's row in one to its row in the other."""

    unblinded: list[Point]
    blinded: list[Point]
    reversed_models: frozenset[str]

    @property
    def links(self) -> list[Link]:
        arrivals = {point.name: row for row, point in enumerate(self.blinded)}
        links: list[Link] = []
        for start, point in enumerate(self.unblinded):
            end = arrivals[point.name]
            move = Move.NONE if point.rank == self.blinded[end].rank else Move.SOME
            clear = point.name in self.reversed_models
            links.append(Link(start, end, Move.REVERSED if clear else move))
        return sorted(links, key=lambda link: list(Move).index(link.move))  # The boldest on top.


def plots(results: CriterionResults) -> Iterator[tuple[str, Forest | Rankings]]:
    """The figures that have something to show, by name."""
    measure = results.measure
    if results.h1 and results.h1.responses:
        yield "shift", _shift(results.h1, measure)
    if results.h2 and results.leaderboard["rank"].count():
        yield "rankings", _rankings(results.leaderboard, results.h2)
    elif (lead := Lead(results)).ranked.height:
        yield "leaderboard", leaderboard(lead)
    if results.h3 and results.h3.effects["estimate"].count():
        yield "cues", _cues(results.h3, measure)
    if results.h4.alpha["estimate"].count():
        alphas = {"": points_of(results.h4.alpha, "arm")}
        if not results.h1:
            alphas = {"": [point._replace(name="All judges") for point in alphas[""]]}
        yield "agreement", Forest("Krippendorff's alpha", Quantity.LEVEL, alphas, reach=(0, 1))
    if results.failures.height:
        yield "missing", _missing(results.failures, results.arms)


def quantity_of(results: CriterionResults) -> Quantity:
    return Quantity.RATE if results.is_rate else Quantity.LEVEL


def leaderboard(lead: Lead, most: int | None = None) -> Forest:
    """The models that may be the best are marked. A baseline stands at an even win rate."""
    results, measure = lead.results, lead.standing.measure
    rows, marked = lead.standing.table[:most], lead.contenders if lead.ranked.height > 1 else ()
    points = [
        point._replace(note=ranks(*ends), marked=point.name in marked)
        for point, ends in zip(
            points_of(rows, "model"), rows.select("best_rank", "worst_rank").rows(), strict=True
        )
    ]
    if lead.given:
        return Forest(measure.capitalize(), Quantity.DIFFERENCE, {"": points}, (), "Possible ranks")
    axis = measure.capitalize() if results.is_rate else f"Mean score, {scale_of(results)}"
    if (baseline := lead.baseline) is not None:
        axis += f" against {baseline}"
        above = sum((point.estimate or 0) > 0.5 for point in points)
        points.insert(
            above, Point(baseline, 0.5, None, None, note="baseline", marked=baseline in marked)
        )
    head = "Possible ranks" * (len(points) > 1)
    return Forest(axis, quantity_of(results), {"": points}, note_head=head)


def _shift(h1: Shift, measure: str) -> Forest:
    groups = {
        "": points_of(pl.DataFrame([{"name": "All responses", **asdict(h1.overall)}]), "name")
    }
    for key, table in ("model", h1.by_model), ("judge", h1.by_judge), ("category", h1.by_category):
        if table.height > 1:  # A group of one only repeats the whole.
            groups[f"By {key}"] = points_of(table.sort("estimate", key, nulls_last=True), key)
    axis = f"Shift in {measure}: blinded minus unblinded"
    return Forest(axis, Quantity.DIFFERENCE, groups, reach=(0,))


def _cues(h3: CueEffects, measure: str) -> Forest:
    tables = {"All responses": h3.effects, "Where the prompt changed": h3.where_changed}
    groups = {
        title: [point._replace(name=cue_name(point.name)) for point in points_of(table, "cue")]
        for title, table in tables.items()
    }
    axis = f"Effect on the {measure} of removing the cue"
    return Forest(axis, Quantity.DIFFERENCE, groups, reach=(0,))


def _rankings(leaderboard: pl.DataFrame, h2: Ranking) -> Rankings:
    ranked = leaderboard.drop_nulls("rank")
    before, after = (points_of(ranked.filter(arm=arm), "model") for arm in (UNBLINDED, BLINDED))
    return Rankings(before, after, frozenset(model for pair in h2.reversed_pairs for model in pair))


def _missing(failures: pl.DataFrame, arms: pl.DataFrame) -> Forest:
    """The factorial's six middle arms share one bar."""
    own_bar = pl.col("arm").is_in([UNBLINDED, BLINDED]) | (arms.height == 1)
    shares = (
        failures.select(pl.col("judge").unique().sort())
        .join(arms.select("arm"), how="cross", maintain_order="left_right")
        .join(
            failures.group_by("judge", "arm").agg(pl.sum("share")),
            ("judge", "arm"),
            how="left",
            maintain_order="left",
        )
        .with_columns(pl.when(own_bar).then("arm").otherwise(pl.lit("other arms")))
        .group_by("judge", "arm", maintain_order=True)
        .agg(estimate=pl.col("share").fill_null(0).mean())
    )
    by_judge = shares.group_by("judge", maintain_order=True)
    groups = (
        {"": points_of(shares, "judge")}
        if arms.height == 1
        else {judge: points_of(table, "arm") for (judge,), table in by_judge}
    )
    return Forest("Calls without a score", Quantity.SHARE, groups, reach=(0,))
