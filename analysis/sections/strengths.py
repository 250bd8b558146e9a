"""In a study of pairs, each model's strength, as it is and with the answers' style held equal."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from ...store.reader import Reader
from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..stats.panel import BLINDED, RESPONSE, UNBLINDED
from ..stats.strengths import Strengths, bradley_terry, valid_games
from ..wording import interval, listed, number, ranks, signed
from .section import Doubt, Finding, Json, Section, Standing, Table, by_keys, figure_json

_STYLES = {"length": "Length", "headings": "Headings", "lists": "List items", "bold": "Bold text"}


@dataclass(frozen=True)
class ModelStrengths(Section):
    """`raw` and `adjusted` are by arm. `adjusted` is empty where the log lacks the answers."""

    anchor = "strengths"
    kicker = "Strengths"
    title = "How strong is each model, given whom it met?"
    keys = ("strengths", "strengths_style_adjusted", "strengths_style_effects")

    raw: dict[str, Strengths]
    adjusted: dict[str, Strengths]
    main_arm: str
    all_play: bool

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        if not data.pairwise:
            return None
        planned = data.labels if data.scores.is_empty() else data.scores
        models = pl.concat([planned["model"], planned["opponent"]]).unique().to_list()
        with Reader(data.log) as reader:
            styles = reader.named("report_style")
        raw: dict[str, Strengths] = {}
        adjusted: dict[str, Strengths] = {}
        for arm in (UNBLINDED, BLINDED) if data.two_arms else (data.main_arm,):
            games = _games(data, arm)
            raw[arm] = bradley_terry(games, models=models)
            styled = _with_styles(games, styles)
            # Strengths are less their mean, so the two fits compare only if both have every model.
            if games.height and _players(styled) == _players(games):
                adjusted[arm] = bradley_terry(styled, list(_STYLES), models)
        return cls(raw, adjusted, data.main_arm, data.all_play)

    def standing(self) -> Standing | None:
        """Against one baseline all have the same opponent, and win rates say it more plainly."""
        fit = self.raw[self.main_arm]
        return Standing("strength", fit.table, fit.beats) if self.all_play else None

    def to_dict(self) -> Json:
        effects = {arm: by_keys(fit.style, "feature") for arm, fit in self.adjusted.items()}
        return {
            "strengths": {arm: strengths_json(fit.table) for arm, fit in self.raw.items()},
            "strengths_style_adjusted": {
                arm: strengths_json(fit.table) for arm, fit in self.adjusted.items()
            }
            or None,
            "strengths_style_effects": effects or None,
        }

    def findings(self) -> Iterator[Finding]:
        raw, adjusted = self.raw[self.main_arm], self.adjusted.get(self.main_arm)
        if adjusted is None or not (leader := _clear_leader(raw)):
            return
        if _clear_leader(adjusted) == leader:
            yield Finding(
                f"The lead of {leader} is not just style.",
                "It stays clearly first when length and Markdown are held equal.",
            )
        else:
            row = adjusted.table.filter(model=leader).row(0, named=True)
            yield Finding(
                f"The lead of {leader} may rest on style.",
                f"With length and Markdown held equal, its rank is {_ranks(row)}. A longer answer "
                "can also be a better one, so read a few of its wins.",
            )

    def doubts(self) -> Iterator[Doubt]:
        table = self.raw[self.main_arm].table
        if table["games"].sum() and not table["estimate"].count():
            yield Doubt(
                "The models fall into groups that never met, so they have no strengths, and win "
                "rates from different groups cannot be compared.",
                "Add games between the groups, or report on each group by itself.",
                serious=True,
            )
        elif one_sided := table.filter("one_sided")["model"].to_list():
            yield Doubt(
                f"Every game of {listed(one_sided)} went the same way, so the games do not show "
                "how far from the others such a model stands.",
                "Go by its possible ranks, not by its strength. Closer opponents would show that.",
            )

    def tables(self) -> Iterator[Table]:
        for arm in sorted(self.raw, key=lambda arm: arm != self.main_arm):
            yield self._table(arm)
        if (fit := self.adjusted.get(self.main_arm)) and fit.style["estimate"].count():
            yield Table(
                "What style is worth",
                ["More of"],
                ["Strength gained", "95% interval"],
                [
                    [_STYLES[feature], signed(estimate), interval(low, high)]
                    for feature, estimate, low, high in fit.style.select(
                        "feature", "estimate", "low", "high"
                    ).rows()
                ],
                "The gain from a typical difference between the two answers of a game.",
            )

    def _table(self, arm: str) -> Table:
        heads = ["Strength", "95% interval", "Possible ranks", "Verdicts"]
        rows = {
            row["model"]: [*_cells(row), f"{row['games']:,}"]
            for row in self.raw[arm].table.to_dicts()
        }
        note = (
            "A strength allows for how good a model's opponents were (the Bradley-Terry model). "
            "Zero is the average, and a model that is stronger by 1 is expected to win 73% of "
            "its games, a tie counting half. The ranges of ranks all hold with 95% confidence."
        )
        if adjusted := self.adjusted.get(arm):
            heads += ["At equal style", "95% interval", "Possible ranks"]
            note += (
                " “At equal style” takes out length and Markdown, and with them any real merit "
                "that they bring."
            )
            for row in adjusted.table.to_dicts():
                rows[row["model"]] += _cells(row)
        return Table(
            arm.capitalize() if len(self.raw) > 1 else "",
            ["Model"],
            heads,
            [[model, *cells] for model, cells in rows.items()],
            note if arm == self.main_arm else "",
            folded=arm != self.main_arm,
        )


def strengths_json(table: pl.DataFrame) -> list[Json]:
    ends = pl.concat_list("best_rank", "worst_rank")
    rows = table.with_columns(rank_range=pl.when(pl.col("rank").is_not_null()).then(ends))
    return [figure_json(row) for row in rows.drop("best_rank", "worst_rank").to_dicts()]


def _games(data: CriterionData, arm: str) -> pl.DataFrame:
    """The judges' verdicts, where those of one family share a vote. With no judge, people's."""
    if data.scores.is_empty():
        return data.labels
    games = valid_games(data.scores.filter(arm=arm))
    return games.with_columns(weight=1 / pl.n_unique("judge").over("family"))


def _with_styles(games: pl.DataFrame, styles: pl.DataFrame) -> pl.DataFrame:
    """The games whose two answers are known, with the log ratio of each feature between them."""
    own = styles.with_columns(pl.col(*_STYLES).log1p())
    other = own.rename({"model": "opponent"})
    return (
        games.join(own, RESPONSE, maintain_order="left")
        .join(other, ("opponent", *RESPONSE[1:]), suffix="_other", maintain_order="left")
        .with_columns(pl.col(name) - pl.col(f"{name}_other") for name in _STYLES)
    )


def _players(games: pl.DataFrame) -> set[str]:
    return {*games["model"].unique(), *games["opponent"].unique()}


def _clear_leader(fit: Strengths) -> str | None:
    first = fit.table.filter(worst_rank=1)
    return first["model"].item() if first.height else None


def _cells(row: Json) -> list[str]:
    return [number(row["estimate"], True, 2), interval(row["low"], row["high"]), _ranks(row)]


def _ranks(row: Json) -> str:
    return ranks(row["best_rank"], row["worst_rank"])
