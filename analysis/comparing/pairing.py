"""Sets two models' scores side by side, question by question."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Self

import polars as pl

from ..data import CriterionData
from ..stats.estimates import CLUSTER
from ..stats.missing import ASKED
from ..stats.panel import both_ends

_TURN = (CLUSTER, "turn")
_JUDGED = (*_TURN, "opponent", "family", "judge")


class Basis(StrEnum):
    SCORES = "scores"
    HEAD_TO_HEAD = "head_to_head"  # The new model's win rate against the base, less a half.
    SHARED_OPPONENTS = "shared_opponents"  # Win rates against the same opponent.


@dataclass(frozen=True)
class Pairing:
    """Two models on one criterion."""

    data: CriterionData
    base: str
    new: str
    basis: Basis

    @classmethod
    def of(cls, data: CriterionData, base: str, new: str) -> Self:
        if not data.pairwise:
            return cls(data, base, new, Basis.SCORES)
        met = cls(data, base, new, Basis.HEAD_TO_HEAD)
        return cls(data, base, new, Basis.SHARED_OPPONENTS) if met.calls.is_empty() else met

    @property
    def span(self) -> float:
        return self.data.scale[1] - self.data.scale[0]

    @cached_property
    def calls(self) -> pl.DataFrame:
        return self.among(self.data.scores)

    @cached_property
    def questions(self) -> set[str]:
        """Those on which the two are to be compared, whether or not they have scores yet."""
        planned = self.calls.with_columns(score=0.0)
        return set(self._matched(self._ends(planned))[CLUSTER])

    def among(self, scores: pl.DataFrame) -> pl.DataFrame:
        """The rows of `scores` that bear on this comparison, in any arm."""
        two = [self.base, self.new]
        model, opponent = pl.col("model").is_in(two), pl.col("opponent").is_in(two)
        wanted = {
            Basis.SCORES: model,
            Basis.HEAD_TO_HEAD: model & opponent,
            Basis.SHARED_OPPONENTS: model | opponent,
        }
        return scores.filter(wanted[self.basis], criterion=self.data.criterion.name)

    def counted(self, calls: pl.DataFrame) -> pl.DataFrame:
        """The calls whose scores are used. A judge's retiring says nothing about any answer."""
        return calls.filter(ASKED, arm=self.data.main_arm)

    @cached_property
    def unanswered(self) -> pl.DataFrame:
        """The turns that the base answered and the new model did not.

        Where all play all, each model is in only some of the games, so an absence means nothing.
        A baseline has answered every turn that has a game, even if the log lacks its answers.
        """
        baseline = self.data.settings.design.baseline
        answers = self.data.responses if self.base == baseline else self.calls
        base, new = (
            answers.filter(model=model).select(_TURN).unique() for model in (self.base, self.new)
        )
        if self.data.all_play or self.new == baseline:
            return base.clear()
        return base.join(new, _TURN, how="anti").sort(_TURN)

    def seen(self, calls: pl.DataFrame) -> pl.DataFrame:
        """Each question's `base`, `new` and `difference`, from the judges that scored both.

        Otherwise a harsh judge who failed on one model's answer would look like a gain.
        """
        return _by_question(_panel(self._matched(self._ends(calls)), self.data.min_families))

    def worst(self, calls: pl.DataFrame) -> pl.DataFrame:
        """As `seen`, if all that is missing had gone against the new model."""
        low, high = self.data.scale
        against = pl.when(model=self.new).then(low).otherwise(high)
        ends = self._ends(calls).with_columns(pl.col("score").fill_null(against))
        alone = _panel(self._judged(ends, self.base, "base"), 1)
        level = 0.5 if self.basis is Basis.HEAD_TO_HEAD else high
        unanswered = self.unanswered.join(alone, _TURN, how="left").select(
            *_TURN, pl.col("base").fill_null(level), new=pl.lit(low, pl.Float64)
        )
        both = _panel(self._matched(ends), 1).select(unanswered.columns)
        return _by_question(pl.concat([both, unanswered]))

    def _ends(self, calls: pl.DataFrame) -> pl.DataFrame:
        calls = self.counted(calls)
        return both_ends(calls) if self.data.pairwise else calls

    def _matched(self, ends: pl.DataFrame) -> pl.DataFrame:
        new = self._judged(ends, self.new, "new")
        if self.basis is Basis.HEAD_TO_HEAD:
            return new.with_columns(base=0.5)
        base = self._judged(ends, self.base, "base")
        return new.join(base, _JUDGED, nulls_equal=True, maintain_order="left")

    @staticmethod
    def _judged(ends: pl.DataFrame, model: str, name: str) -> pl.DataFrame:
        """Each judge's mean over repeats. A game counts only if all its orders have a score."""
        score = pl.col("score")
        return (
            ends.filter(model=model)
            .group_by(*_JUDGED, "repeat", maintain_order=True)
            .agg(score.mean(), whole=score.is_not_null().all())
            .filter("whole")
            .group_by(_JUDGED, maintain_order=True)
            .agg(score.mean().alias(name))
        )


def _panel(judged: pl.DataFrame, min_families: int) -> pl.DataFrame:
    values = pl.col([name for name in ("base", "new") if name in judged.columns])
    return (
        judged.group_by(*_TURN, "opponent", "family", maintain_order=True)
        .agg(values.mean())
        .group_by(*_TURN, "opponent", maintain_order=True)
        .agg(values.mean(), families=pl.len())
        .filter(pl.col("families") >= min_families)
    )


def _by_question(panel: pl.DataFrame) -> pl.DataFrame:
    means = panel.group_by(CLUSTER).agg(pl.mean("base", "new")).sort(CLUSTER)
    return means.with_columns(difference=(pl.col("new") - pl.col("base")).round(12))
