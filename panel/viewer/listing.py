"""The responses that an address asks for: searched, filtered and in order."""

import polars as pl

from ...analysis.stats.panel import RESPONSE
from ...transforms.errors import InputError
from .index import seen_by
from .study import Visit

PAGE = 50
_LONGEST_SEARCH = 200
# Each order's wording, its key, and whether the largest comes first. The first is the default.
ORDERS = {
    "lowest": ("Lowest score first", pl.col("score"), False),
    "highest": ("Highest score first", pl.col("score"), True),
    "disagreement": ("Judges disagree most", pl.col("disagreement"), True),
    "distance": ("Furthest from people", pl.col("distance"), True),
    "shift": ("Largest shift", pl.col("shift").abs(), True),
    "missing": ("Most scores missing", pl.col("missing"), True),
    "question": ("By question", pl.col("unit"), False),
    "model": ("By model", pl.col("model"), False),
    "category": ("By category", pl.col("category"), False),
}
KINDS = {
    "missing": ("Missing", pl.col("missing") > 0),
    "pending": ("Pending", pl.col("pending") > 0),
    "scored": ("Scored", pl.col("score").is_not_null()),
    "labelled": ("Labelled", pl.col("people").is_not_null()),
}


def listing(visit: Visit) -> pl.DataFrame:
    address, index = visit.address, visit.index
    rows = index.table(visit.arm, address.one_of("judge", index.judges))
    if model := address.one_of("model", index.models):
        rows = seen_by(rows, model)
    else:
        rows = rows.with_columns(flipped=False)
    if category := address.one_of("category", index.categories):
        rows = rows.filter(category=category)
    if question := address.get("question"):
        rows = rows.filter(question_id=question)
    if kind := address.one_of("only", KINDS):
        rows = rows.filter(KINDS[kind][1])
    for name, column in ("min", "score"), ("disagreement",) * 2, ("distance",) * 2:
        if (least := address.number(name)) is not None:
            rows = rows.filter(pl.col(column) >= least)
    if (most := address.number("max")) is not None:
        rows = rows.filter(pl.col("score") <= most)
    if search := (address.get("q") or "").strip():
        rows = _searched(rows, visit, search)
    _, key, descending = ORDERS[address.one_of("sort", ORDERS) or next(iter(ORDERS))]
    return rows.sort(key, descending=descending, nulls_last=True, maintain_order=True)


def _searched(rows: pl.DataFrame, visit: Visit, search: str) -> pl.DataFrame:
    """A game is found by either of its answers."""
    if len(search) > _LONGEST_SEARCH:
        raise InputError(f"A search can have up to {_LONGEST_SEARCH} characters.")
    found = visit.snapshot.texts.holding(search)
    ends = ("model", "opponent") if visit.index.pairwise else ("model",)
    units = pl.concat(
        rows.join(found, left_on=(end, *RESPONSE[1:]), right_on=RESPONSE, how="semi")["unit"]
        for end in ends
    )
    return rows.filter(pl.col("unit").is_in(units.implode()))
