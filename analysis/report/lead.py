"""Which model is first, and whether that is more than chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from ..criterion_results import CriterionResults
from ..sections.section import Finding, Standing
from ..wording import counted, interval, listed, number


@dataclass(frozen=True)
class Lead:
    """The order that a report goes by: the main arm's means, unless a section knows better."""

    results: CriterionResults

    @cached_property
    def given(self) -> Standing | None:
        offers = (section.standing() for section in self.results.sections)
        return next((offer for offer in offers if offer), None)

    @cached_property
    def standing(self) -> Standing:
        results = self.results
        own = (frame.filter(arm=results.main_arm) for frame in (results.leaderboard, results.beats))
        return self.given or Standing(results.measure, *own)

    @cached_property
    def ranked(self) -> pl.DataFrame:
        return self.standing.table.drop_nulls("estimate")

    @property
    def best(self) -> dict[str, Any]:
        return self.ranked.row(0, named=True)

    @cached_property
    def rivals(self) -> list[str]:
        """The models that the first is not clearly ahead of, the best first."""
        beaten = self.standing.beats.filter(winner=self.best["model"])["loser"].implode()
        return self.ranked.slice(1).filter(~pl.col("model").is_in(beaten))["model"].to_list()

    @cached_property
    def bent(self) -> bool:
        """Whether the calls that failed could have put another model first."""
        board = self.results.leaderboard.filter(arm=self.results.main_arm).drop_nulls("estimate")
        if board.height < 2 or not (bent := self.results.bent_by_failures):
            return False
        uneven = pl.col("model").is_in(bent)
        least, most = (
            board.select(pl.when(uneven).then(end).otherwise("estimate")).to_series().to_list()
            for end in ("bound_low", "bound_high")
        )
        return least[0] <= max(most[1:])

    @property
    def baseline(self) -> str | None:
        return self.results.settings.design.baseline

    @cached_property
    def above_baseline(self) -> list[str]:
        return self._beside_baseline(pl.col("joint_low") > 0.5)

    @cached_property
    def below_baseline(self) -> list[str]:
        return self._beside_baseline(pl.col("joint_high") < 0.5)

    def _beside_baseline(self, clearly: pl.Expr) -> list[str]:
        return [] if self.baseline is None else self.ranked.filter(clearly)["model"].to_list()

    @cached_property
    def contenders(self) -> set[str]:
        """The models that none is clearly ahead of. A baseline has no rank, but is a model too."""
        first = set(self.ranked.filter(best_rank=1)["model"]) - set(self.below_baseline)
        return first if self.baseline is None or self.above_baseline else first | {self.baseline}

    @property
    def winner(self) -> str | None:
        """The model that is clearly ahead of every other, which may be the baseline."""
        if self.ranked.height < 2 or self.bent:
            return None
        if len(self.below_baseline) == self.ranked.height:
            return self.baseline
        first = self.best["model"]
        return first if not self.rivals and self.baseline not in self.contenders else None

    def written(self, value: float | None) -> str:
        return number(value, True, 2) if self.given else self.results.written(value)

    def written_range(self, low: float | None, high: float | None) -> str:
        return interval(low, high) if self.given else self.results.written_range(low, high)

    def finding(self) -> Finding:
        if self.ranked.is_empty():
            return Finding("No model can be ranked.", f"Cause: {self.standing.table['cause'][0]}.")
        return Finding(self._headline(), " ".join(filter(None, (self.figures, self.sureness))))

    def _headline(self) -> str:
        model, measure = self.best["model"], self.standing.measure
        if self.ranked.height == 1:
            return (
                f"{model} has a {measure} of {self.written(self.best['estimate'])}{self._against}."
            )
        if self.baseline is not None and self.winner == self.baseline:
            return f"The baseline, {self.baseline}, is clearly better than every other model."
        if (tied := self.ranked.filter(rank=1)["model"].to_list())[1:]:
            return f"{listed(tied)} tie for first place."
        if self.bent:
            return f"{model} comes first, but calls that failed could overturn that."
        if not self.rivals and self.winner is None:
            return f"{model} leads the others, but is not clearly better than {self.baseline}."
        if not self.rivals:
            return f"{model} leads, by more than chance explains."
        rivals = listed(self.rivals) if len(self.rivals) < 3 else f"{len(self.rivals):,} others"
        return f"{model} comes first, but is not clearly ahead of {rivals}."

    @property
    def _against(self) -> str:
        return "" if self.baseline is None else f" against {self.baseline}"

    @property
    def figures(self) -> str:
        """The first two models' figures."""
        best = self.best
        if self.ranked.height == 1:
            if best["low"] is None:
                return "It rests on one question, which cannot show how much that varies."
            return (
                f"That is over {counted(best['questions'], 'question')}. Over many more like them, "
                f"expect {self.written_range(best['low'], best['high'])} (the 95% interval)."
            )
        second = self.ranked.row(1, named=True)
        return (
            f"{best['model']} has a {self.standing.measure} of {self.written(best['estimate'])}"
            f"{self._against}, and {second['model']} is next with "
            f"{self.written(second['estimate'])}."
        )

    @property
    def sureness(self) -> str:
        """Whether chance explains the lead."""
        if self.ranked.height == 1:
            return ""
        if not self.rivals:
            others = "every other model" if self.ranked.height > 2 else self.ranked["model"][1]
            return f"Over many more questions like these, expect it to stay ahead of {others}."
        return (
            f"Its lead over {listed(self.rivals)} could be chance: other questions might give "
            "another order."
        )

    @property
    def others(self) -> str:
        """Whether second place is settled, where the first is."""
        if self.winner is None or self.baseline is not None or self.ranked.height < 3:
            return ""
        close = self.ranked.slice(1).filter(pl.col("best_rank") <= 2)["model"].to_list()
        if close[1:]:
            return f"For second place, {listed(close)} are too close to call."
        return f"{close[0]} is clearly second." if self.ranked["worst_rank"][1] == 2 else ""

    @property
    def against_baseline(self) -> str:
        """Who is clearly above the baseline, and who below."""
        baseline, above, below = self.baseline, self.above_baseline, self.below_baseline
        if baseline is None or self.ranked.is_empty():
            return ""
        if len(below) == self.ranked.height:
            return f"{baseline} is clearly better than every model that met it."
        said = [
            f"{listed(names)} {'are' if names[1:] else 'is'} clearly {word} than {baseline}."
            for names, word in ((above, "better"), (below, "worse"))
            if names
        ]
        return " ".join(said) or f"No model is clearly better or worse than {baseline}."
