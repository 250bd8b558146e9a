"""Progress, cost, stops and the leaderboard."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from ....analysis.report.findings import findings
from ....analysis.report.lead import Lead
from ....analysis.report.plots import leaderboard
from ....analysis.stats.panel import UNBLINDED
from ..study import Visit

_MOST_COLUMNS = 12


class Link(NamedTuple):
    text: str
    address: str


def page(visit: Visit) -> dict[str, Any]:
    results, lead = visit.results, Lead(visit.results)
    unblinded = results.leaderboard.filter(arm=UNBLINDED) if results.h1 else pl.DataFrame()
    stops: dict[tuple[str, str | None], list[str]] = {}
    for tally in visit.progress.tallies:
        if tally.stop_reason:
            stops.setdefault((tally.stop_reason, tally.stop_detail), []).append(tally.judge)
    return {
        "stops": stops,
        "raters": visit.index.labels["rater"].unique().sort().to_list(),
        "plot": leaderboard(lead) if lead.ranked.height else None,
        "leader": lead.finding(),
        # A strength and an unblinded win rate are not on one scale.
        "unblinded": {} if lead.given else {r["model"]: r for r in unblinded.to_dicts()},
        "findings": [
            (finding, _rows_behind(visit, topic))
            for topic, finding in findings(results)
            if topic != "leaderboard"
        ],
        "places": list(_places(visit)),
        **_by_category(visit),
    }


def _places(visit: Visit) -> Iterator[Link]:
    """The lists that are worth reading first."""
    index, to = visit.index, visit.address.to
    if not index.pairwise:
        yield Link("Lowest scores", to("/responses"))
    elif visit.snapshot.settings.design.baseline:
        yield Link("Clearest losses", to("/responses"))
    else:
        yield Link("All games", to("/responses", sort="question"))
    if index.judges[1:]:
        yield Link("Judges disagree most", to("/responses", sort="disagreement"))
    if index.judges and index.labels.height:
        yield Link("Furthest from people", to("/responses", sort="distance", only="labelled"))
    if index.against(index.main_arm):
        yield Link("Moved most by blinding", to("/responses", sort="shift"))


def _rows_behind(visit: Visit, topic: str) -> str:
    to = visit.address.to
    moved = to("/responses", sort="shift")
    return {
        "scores": moved,
        "ranking": moved,
        "cues": moved,
        "agreement": to("/responses", sort="disagreement"),
        "people": to("/responses", sort="distance", only="labelled"),
        "missing": visit.calls_link("missing"),
        "probe": to("/attempts", kind="probe"),
        **dict.fromkeys(["position", "self-preference", "checks", "judge-cards"], to("/judges")),
    }.get(topic, to("/responses"))


def _by_category(visit: Visit) -> dict[str, Any]:
    board = visit.results.by_category.filter(pl.col("category").is_not_null())
    if not 1 < board["category"].n_unique() <= _MOST_COLUMNS:
        return {"categories": [], "by_category": {}}
    mean, (low, high) = pl.col("estimate"), visit.index.scale
    # The colours set the means against each other, but leave pale a gap that is tiny on the scale.
    reach = pl.max_horizontal(mean.max() - mean.min(), (high - low) / 5)
    tone = (
        (2 + 4 * (mean - (mean.max() + mean.min()) / 2) / reach).round().cast(pl.Int8, strict=False)
    )
    board = board.filter(arm=visit.results.main_arm).select("model", "category", mean, tone=tone)
    return {
        "categories": board["category"].unique().sort().to_list(),
        "by_category": board.rows_by_key(["model", "category"], unique=True),
    }
