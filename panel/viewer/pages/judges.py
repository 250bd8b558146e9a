"""Each judge's card, whose lines lead to the rows behind them."""

from typing import Any

from ....analysis.sections.cards import Cards
from ..study import Visit


def page(visit: Visit) -> dict[str, Any]:
    def rows_behind(judge: str, test: str) -> str:
        to, index = visit.address.to, visit.index
        if test in ("cost", "speed"):
            return to("/attempts", judge=judge, sort="dearest" if test == "cost" else "slowest")
        if test == "failures":
            return visit.calls_link("missing", judge)
        filters: dict[str, object] = {}
        if test.startswith("checks."):
            name = test.removeprefix("checks.")
            arm = name if name in index.checks else name.removesuffix(".own_family")
            filters = {"arm": arm, "sort": "shift"}
        elif test in ("people", "alt_test"):
            filters = {"only": "labelled", "sort": "distance"}
        elif test == "self_preference" and (own := _own_model(visit, judge)):
            filters = {"model": own, "sort": "disagreement"}
        elif index.judges[1:]:
            filters = {"sort": "disagreement"}
        return to("/responses", judge=judge, **filters)

    return {"section": visit.results.section(Cards), "rows_behind": rows_behind}


def _own_model(visit: Visit, judge: str) -> str | None:
    return next(iter(visit.index.kin.filter(judge=judge)["model"]), None)
