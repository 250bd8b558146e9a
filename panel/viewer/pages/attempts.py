"""The raw attempts, of every criterion and plan: a list of them, and one whole."""

from collections import Counter
from contextlib import suppress
from typing import Any

import orjson

from ....store.reader import Reader
from ....transforms.errors import InputError
from ..addresses import Paging
from ..prompts import prompt_in
from ..study import Visit

_PAGE = 50
_ORDERS = {"newest": "Newest first", "slowest": "Slowest first", "dearest": "Dearest first"}
_FAILED = "failed"


def page(visit: Visit) -> dict[str, Any]:
    address = visit.address
    judge, kind, outcome = map(address.get, ("judge", "kind", "outcome"))
    groups, counts = visit.progress.outcomes, Counter[str]()
    for its_judge, its_kind, its_outcome, attempts in groups:
        if judge in (None, its_judge) and kind in (None, its_kind):
            counts[its_outcome] += attempts
    totals = {None: counts.total(), _FAILED: counts.total() - counts["scored"], **counts}
    paging = Paging.of(address, totals.get(outcome, 0), _PAGE)
    with Reader(visit.log) as reader:
        rows = reader.named(
            "viewer_attempts",
            judge=judge,
            kind=kind,
            outcome=outcome,
            sort=address.one_of("sort", _ORDERS) or "newest",
            start=paging.start,
            size=_PAGE,
        )
    return {
        "rows": rows.to_dicts(),
        "paging": paging,
        "counts": counts.most_common(),
        "failed": totals[_FAILED],
        "judges": sorted({group[0] for group in groups}),
        "kinds": sorted({group[1] for group in groups}),
        "orders": list(_ORDERS.items()),
    }


def one(visit: Visit) -> dict[str, Any]:
    with Reader(visit.log) as reader:
        found = reader.named("viewer_attempt", row=visit.address.whole("row", 0))
    if found.is_empty():
        raise InputError("The log has no such attempt.")
    attempt = found.row(0, named=True)
    index = visit.snapshot.indexes.get(attempt["criterion"])
    planned = index is not None and attempt["call_id"] in index.calls["call_id"]
    return {
        "attempt": attempt,
        "planned": planned,
        "prompt": prompt_in(attempt["request"]),
        "bodies": {name: _indented(attempt[name]) for name in ("request", "response")},
    }


def _indented(body: str | None) -> str | None:
    with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
        return body and orjson.dumps(orjson.loads(body), option=orjson.OPT_INDENT_2).decode()
    return body
