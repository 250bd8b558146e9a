"""The responses, searched, sorted and filtered."""

from typing import Any

from ..addresses import Paging
from ..listing import KINDS, ORDERS, PAGE, listing
from ..study import Visit

_FILTERS = "q model category question judge only min max disagreement distance".split()  # noqa: SIM905


def page(visit: Visit) -> dict[str, Any]:
    index, rows = visit.index, listing(visit)
    paging = Paging.of(visit.address, rows.height, PAGE)
    rows = rows[paging.start : paging.end]
    scores = index.judges_scores(visit.arm, rows["unit"])
    shown = visit.snapshot.texts.with_openings(rows, visit.address.get("q")).to_dicts()
    for row in shown:
        own = sorted(scores.get(row["unit"], []))
        row["judges"] = [(judge, 1 - score if row["flipped"] else score) for judge, score in own]
    status = visit.address.get("only")
    offered = {
        "disagreement": bool(index.judges[1:]),
        "distance": bool(index.judges and index.labels.height),
        "shift": index.against(visit.arm) is not None,
        "category": bool(index.categories),
    }
    return {
        "rows": shown,
        "paging": paging,
        "offered": offered,
        # The overview counts the calls of every criterion and arm, and a list shows one of each.
        "elsewhere": [
            (name, arm, count)
            for name, other in visit.snapshot.indexes.items()
            if status in ("missing", "pending")
            for arm, count in other.calls_by_arm(status, visit.address.get("judge")).items()
        ],
        "filtered": any(map(visit.address.get, _FILTERS)),
        "orders": [(name, order[0]) for name, order in ORDERS.items() if offered.get(name, True)],
        "kinds": [(name, kind[0]) for name, kind in KINDS.items()],
    }
