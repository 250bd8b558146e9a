"""Two models side by side on a question, the largest gaps first."""

from typing import Any

import polars as pl

from ....analysis.stats.estimates import TIE_DECIMALS
from ....store.reader import Reader
from ....transforms.errors import InputError
from ..addresses import Paging
from ..index import seen_by
from ..study import Visit
from ..verdicts import Verdicts

_PAGE = 30
_GAP = pl.col("gap")
_AHEAD = {"a": _GAP > 0, "level": _GAP == 0, "b": _GAP < 0}


def page(visit: Visit) -> dict[str, Any]:
    address, index = visit.address, visit.index
    a, b = _models(visit)
    gaps = _gaps(visit, a, b)
    tally = gaps.select(**{name: test.sum() for name, test in _AHEAD.items()}).row(0, named=True)
    if ahead := address.one_of("ahead", _AHEAD):
        gaps = gaps.filter(_AHEAD[ahead])
    values = {"a": a, "b": b, "tally": tally, "chosen": None}
    if gaps.is_empty():
        return values
    gaps = gaps.with_row_index("rank")
    place = _chosen(visit, gaps)
    paging = Paging(place // _PAGE + 1, gaps.height, _PAGE)
    chosen = gaps.row(place, named=True)
    question, turn, opponent = chosen["question_id"], chosen["turn"], chosen["opponent"]
    # Two models that met have one game, and so one set of verdicts.
    units = [index.find(model, question, turn, opponent) for model in (a, b) if model != opponent]
    with Reader(visit.log) as reader:
        sides = [(v, v.read(reader, visit.arm)) for v in (Verdicts(index, u) for u in units)]

    def link(other: int) -> str | None:
        if not 0 <= other < gaps.height:
            return None
        question, turn, opponent = gaps["question_id", "turn", "opponent"].row(other)
        return address.but(a=a, b=b, question=question, turn=turn, opponent=opponent)

    rows = visit.snapshot.texts.with_openings(gaps[paging.start : paging.end])
    return values | {
        "chosen": chosen,
        "rows": rows.to_dicts(),
        "paging": paging,
        "link": link,
        "sides": sides,
        "conversation": visit.snapshot.texts.conversation([a, b], question, turn),
    }


def _models(visit: Visit) -> tuple[str, str]:
    """Those that the address names, or else the best."""
    index, board = visit.index, visit.results.leaderboard.filter(arm=visit.results.main_arm)
    if len(index.models) < 2:
        raise InputError("This study has one model, so there is none to set beside it.")
    a, b = (visit.address.one_of(name, index.models) for name in "ab")
    best = dict.fromkeys([*board["model"], *index.models])
    a = a or next(model for model in best if model != b)
    return a, b or next(model for model in best if model != a)


def _gaps(visit: Visit, a: str, b: str) -> pl.DataFrame:
    """In a study of pairs: their games with each other, or else those with a common opponent."""
    table = visit.index.table(visit.arm, None)
    first, second = (
        seen_by(table, model).select("model", "question_id", "turn", "opponent", "score")
        for model in (a, b)
    )
    both = first.filter(opponent=b).with_columns(other=1 - pl.col("score"))
    if both.is_empty():
        keys = ["question_id", "turn", "opponent"]
        others = second.select(*keys, other="score")
        both = first.join(others, keys, nulls_equal=True, maintain_order="left")
    both = both.with_columns(gap=(pl.col("score") - pl.col("other")).round(TIE_DECIMALS))
    return both.sort(_GAP.abs(), descending=True, nulls_last=True, maintain_order=True)


def _chosen(visit: Visit, gaps: pl.DataFrame) -> int:
    """The question that the address names, if both models have it, or else the first."""
    address = visit.address
    named = gaps.filter(question_id=address.get("question") or "", turn=address.whole("turn", 1))
    if opponent := address.get("opponent"):
        named = named.sort(pl.col("opponent") != opponent, maintain_order=True)
    return named["rank"][0] if named.height else 0
