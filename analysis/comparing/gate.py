"""Holds a log's two models against the margins, on all their questions or on the first few."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from ...transforms.errors import InputError
from ..data import CriterionData, read_criteria
from ..stats.estimates import CLUSTER
from ..stats.gate import CriterionTest, Differences, Verdict, decide, looks
from .margins import Margin, Margins, check_models, margins_of, too_few_questions
from .pairing import Pairing
from .stops import Stop


class Sample(NamedTuple):
    """One criterion's `Pairing.seen` and `Pairing.worst`."""

    seen: pl.DataFrame
    worst: pl.DataFrame

    def on(self, questions: Collection[str]) -> "Sample":
        return Sample(*(frame.filter(pl.col(CLUSTER).is_in(questions)) for frame in self))


@dataclass(frozen=True)
class Gate:
    base: str
    new: str
    margins: Margins
    pairings: dict[str, Pairing]

    @classmethod
    def of(cls, log: Path, base: str, new: str, margin: Margin) -> Self:
        criteria = {name: _with_people(data) for name, data in read_criteria(log).items()}
        first = next(iter(criteria.values()))
        if first.settings.shard:
            raise InputError(
                f"{log} is one shard. Merge the shards, and compare in the study's log."
            )
        ends = [data.scores[end] for data in criteria.values() for end in ("model", "opponent")]
        check_models(base, new, set(pl.concat(ends).drop_nulls().unique()))
        pairings = {name: Pairing.of(data, base, new) for name, data in criteria.items()}
        spans = {name: pairing.span for name, pairing in pairings.items()}
        return cls(base, new, margins_of(margin, spans), pairings)

    @property
    def data(self) -> CriterionData:
        """For what every criterion has in common."""
        return next(iter(self.pairings.values())).data

    @cached_property
    def calls(self) -> pl.DataFrame:
        return pl.concat(pairing.calls for pairing in self.pairings.values())

    def check_overlap(self) -> None:
        if not any(pairing.questions for pairing in self.pairings.values()):
            raise InputError(
                f"No judge sees both {self.base} and {self.new} on one question, so they cannot be "
                "compared question by question. The report ranks all the models."
            )

    def warnings(self) -> Iterator[str]:
        spans = {name: pairing.span for name, pairing in self.pairings.items()}
        questions = {name: len(pairing.questions) for name, pairing in self.pairings.items()}
        return too_few_questions(self.margins, spans, questions)

    def samples(self, calls: pl.DataFrame) -> dict[str, Sample]:
        return {
            name: Sample(pairing.seen(own := pairing.among(calls)), pairing.worst(own))
            for name, pairing in self.pairings.items()
        }

    def tests(self, samples: dict[str, Sample], cap: int | None = None) -> dict[str, CriterionTest]:
        def test(name: str) -> CriterionTest:
            span = self.pairings[name].span
            seen, worst = (frame["difference"].to_numpy() for frame in samples[name])
            return CriterionTest(
                Differences.of(seen, span, cap),
                Differences.of(worst, span, cap),
                self.margins[name],
            )

        return {name: test(name) for name in samples}

    @cached_property
    def order(self) -> list[str]:
        """The questions, in the random order in which a run takes them."""
        unanswered = [pairing.unanswered[CLUSTER] for pairing in self.pairings.values()]
        questions, seed = pl.concat([self.calls[CLUSTER], *unanswered]), self.data.settings.seed
        return sorted(set(questions), key=lambda id_: sha256(f"{seed}/{id_}".encode()).digest())

    def stop_after(self, questions: int) -> Stop:
        first = self.order[:questions]
        return Stop(self.base, self.new, self.margins, len(self.order), questions, first)

    def look(self, scores: pl.DataFrame, after: int = 0) -> tuple[int, Stop | None]:
        """How many questions `scores` has finished, and the first stop past `after` of them.

        Only an unbroken run from the start counts, since quick replies are no random sample. Every
        look that it holds is taken in turn, so where a run stops does not depend on its timing.
        With every question finished there is nothing to save, and so no stop.
        """
        scores = scores.join(self.data.arms, "arm", how="semi", maintain_order="left")  # No check.
        calls = pl.concat(pairing.among(scores) for pairing in self.pairings.values())
        pending, cap = set(calls.filter(status="pending")[CLUSTER]), len(self.order)
        finished = next((place for place, id_ in enumerate(self.order) if id_ in pending), cap)
        due = [count for count in looks(cap) if after < count <= finished < cap]
        samples = self.samples(calls) if due else {}
        for count in due:
            first = {name: sample.on(self.order[:count]) for name, sample in samples.items()}
            if decide(list(self.tests(first, cap).values())) is not Verdict.UNDECIDED:
                return finished, self.stop_after(count)
        return finished, None


def _with_people(data: CriterionData) -> CriterionData:
    """In a log with no judges, the people together stand in for one."""
    if not data.scores.is_empty() or data.labels.is_empty():
        return data
    # The labels are now the scores, so there is nothing left to correct them with.
    return replace(data.with_people_as_judges(together=True), labels=data.labels.clear())
