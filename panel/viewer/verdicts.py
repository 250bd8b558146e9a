"""What the judges and people said of one response or game, with the attempts behind it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...analysis.stats.panel import across_judges
from ...store.reader import Reader
from .index import Index, Unit

Row = dict[str, Any]
_ROW_GROUP = 2048  # DuckDB decompresses a text column so many rows at a time.


class Reply(NamedTuple):
    attempt_row: int
    attempt_id: str
    call_id: str
    attempt: int
    latency_ms: float | None
    outcome: str
    error: str | None
    reply: str | None


class Judged(NamedTuple):
    """One judge in one arm. Each of its calls has its `attempts`, and the `shown` one of them."""

    judge: str
    score: float | None
    calls: list[Row]


class Verdicts:
    def __init__(self, index: Index, unit: Unit) -> None:
        self.unit = unit
        self._calls = index.about(unit, index.calls).sort("judge", "repeat", "side")
        judged = index.about(unit, index.judged)
        panel = across_judges(judged, ["score"], index.min_families, ["arm"])
        self.panel: dict[str, float] = dict(panel.select("arm", "score").rows())
        self.scores: dict[tuple[str, str], float] = {
            (arm, judge): score for arm, judge, score in judged["arm", "judge", "score"].rows()
        }
        self.judges: list[str] = self._calls["judge"].unique(maintain_order=True).to_list()
        self.arms = [arm for arm in index.arms if arm in self._calls["arm"]]
        self.labels = index.about(unit, index.labels).sort("rater").to_dicts()

    def calls(self, arm: str, judge: str) -> list[Row]:
        return self._calls.filter(arm=arm, judge=judge).to_dicts()

    def call_ids(self, arm: str) -> list[str]:
        return self._calls.filter(arm=arm)["call_id"].to_list()

    def read(self, reader: Reader, arm: str) -> list[Judged]:
        """The reply that is shown is the one that counts, or else the last one."""
        attempts = replies_at(reader, rows_of(reader, self.unit, self.call_ids(arm)))
        found: list[Judged] = []
        for judge in self.judges:
            calls = self.calls(arm, judge)
            for call in calls:
                own = [one for one in attempts if one.call_id == call["call_id"]]
                counted = [one for one in own if one.attempt_id == call["attempt_id"]]
                answered = [one for one in own if one.reply]
                call.update(attempts=own, shown=next(reversed(counted or answered or own), None))
            if calls:
                found.append(Judged(judge, self.scores.get((arm, judge)), calls))
        return found


def rows_of(reader: Reader, unit: Unit, call_ids: Sequence[str]) -> list[int]:
    """Where these calls' attempts stand in the log."""
    if not call_ids:
        return []
    found = reader.rows("viewer_attempt_rows", question_id=unit.question_id, calls=call_ids)
    return [row for (row,) in found]


def replies_at(reader: Reader, rows: Sequence[int]) -> list[Reply]:
    """Given rows that lie far apart, DuckDB would read all that lie between."""
    near: dict[int, list[int]] = {}
    for row in sorted(rows):
        near.setdefault(row // _ROW_GROUP, []).append(row)
    return [
        Reply(*found)
        for some in near.values()
        for found in reader.rows("viewer_replies", first=some[0], last=some[-1], rows=some)
    ]
