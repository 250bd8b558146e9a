"""On a scale of choices, what most of the panel chose. A panel's score stays a mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..stats.panel import RESPONSE
from ..wording import percent
from .section import Json, Section, Table


@dataclass(frozen=True)
class Majority(Section):
    """For each model: its `responses`, the `shares` that each choice won, and the `split`."""

    anchor = "majority"
    kicker = "Majority"
    title = "What did most of the judges say?"
    keys = ("majority",)

    choices: list[str]
    models: dict[str, Json]

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        choices = data.criterion.choices
        calls = data.scores.filter(arm=data.main_arm).drop_nulls("choice")
        if results.judges_compared:
            calls = calls.filter(pl.col("judge").is_in(results.judges_compared))
        if data.pairwise or calls.is_empty():
            return None
        # A family has one vote, which its judges share, as each judge's repeats share its part.
        family = (*RESPONSE, "family")
        families = pl.n_unique("family").over(RESPONSE)
        part = 1 / pl.len().over(*family, "judge") / pl.n_unique("judge").over(family) / families
        winners = (
            calls.with_columns(part=part)
            .filter(families >= data.min_families)
            .group_by(*RESPONSE, "choice")
            .agg(won=pl.sum("part") > 0.5 + 1e-9)
            .group_by(RESPONSE)
            .agg(winner=pl.col("choice").filter("won").first())
        )
        by_model = dict(winners.group_by("model").agg("winner").rows())
        words = sorted(choices, key=lambda word: -choices[word])
        return cls(
            words,
            {
                model: {
                    "responses": len(won),
                    "shares": {word: won.count(word) / len(won) for word in words},
                    "split": won.count(None) / len(won),
                }
                for model in results.leaderboard.filter(arm=data.main_arm)["model"]
                if (won := by_model.get(model))
            },
        )

    def to_dict(self) -> Json:
        return {"majority": self.models}

    def tables(self) -> Iterator[Table]:
        yield Table(
            "",
            ["Model"],
            [*self.choices, "No majority", "Answers"],
            [
                [
                    model,
                    *map(percent, [*row["shares"].values(), row["split"]]),
                    f"{row['responses']:,}",
                ]
                for model, row in self.models.items()
            ],
            "The share of each model's answers on which over half of the panel made that choice. "
            "Each family of judges has one vote.",
        )
