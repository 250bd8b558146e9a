"""A study that `compare --run` stopped at a decision, for as long as the rest is unsent."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

import polars as pl

from ...store.reader import Reader
from ..comparing.stops import Stop
from ..criterion_results import CriterionResults
from ..data import CriterionData
from .section import Doubt, Json, Section, Table


@dataclass(frozen=True)
class EarlyStop(Section):
    anchor = "stopped"
    kicker = "Stopped early"
    title = "Where did the run stop?"
    keys = ("stopped_early",)

    stops: tuple[Stop, ...]

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        if not data.pending:
            return None
        with Reader(data.log) as reader:
            stops = Stop.read(reader)
        pending = data.scores.filter(status="pending")
        waiting = set(pl.concat([pending["model"], pending["opponent"]]).unique())
        standing = tuple(stop for stop in stops if {stop.base, stop.new} & waiting)
        return cls(standing) if standing else None

    def to_dict(self) -> Json:
        stops = [asdict(stop) for stop in self.stops]
        return {
            "stopped_early": [{k: v for k, v in s.items() if k != "question_ids"} for s in stops]
        }

    def doubts(self) -> Iterator[Doubt]:
        stop = self.stops[0]
        yield Doubt(
            f"The study stopped early, after {stop.questions:,} of {stop.cap:,} questions, when "
            f"the comparison of {stop.new} with {stop.base} was decided. The report's intervals "
            "do not allow for that, and their gap is likely to be overstated.",
            "Quote `blindpanel compare` with the same models and margins, whose intervals do, or "
            "finish the study with `blindpanel run STUDY`.",
            serious=True,
        )

    def tables(self) -> Iterator[Table]:
        yield Table(
            "",
            ["Base", "New", "Margins"],
            ["Questions used", "Of"],
            [
                [stop.base, stop.new, _margins(stop), f"{stop.questions:,}", f"{stop.cap:,}"]
                for stop in self.stops
            ],
        )


def _margins(stop: Stop) -> str:
    given = [f"{name}={margin:g}" for name, margin in stop.margins.items() if margin is not None]
    return ", ".join(given) or "none"
