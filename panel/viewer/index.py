"""One criterion's scores in memory, arranged so that any list of responses is quick to make.

A *unit* is what is judged: a response or, in a study of pairs, a game. Each has a number.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl

from ...analysis.data import CriterionData
from ...analysis.stats.estimates import TIE_DECIMALS
from ...analysis.stats.panel import RESPONSE, UNBLINDED, across_judges, judge_scores
from ...transforms.errors import InputError

_UNIT = [*RESPONSE, "opponent"]
_SCORE = pl.col("score")
_WORDS = ("arm", "judge", "family", "side", "status", "reason", "choice")


class Unit(NamedTuple):
    """A game is stored once. It is `flipped` where it is seen from its other end."""

    number: int
    model: str
    question_id: str
    turn: int
    opponent: str | None
    category: str | None
    flipped: bool


class Index:
    def __init__(self, data: CriterionData) -> None:
        self.criterion, self.scale, self.pairwise = data.criterion, data.scale, data.pairwise
        self.main_arm, self.min_families = data.main_arm, data.min_families
        self.checks: dict[str, str] = dict(data.checks.rows())
        arms = [*data.arms["arm"], *self.checks] or [data.main_arm]
        self.arms: list[str] = sorted(arms, key=lambda a: (a != UNBLINDED, a != data.main_arm))
        calls = pl.concat([data.scores, data.check_scores])
        question = pl.col("question_id")
        self.units = (
            pl.concat([calls.select(_UNIT), data.labels.select(_UNIT)])
            .unique()
            .join(data.responses.select(*RESPONSE, "category"), RESPONSE, how="left")
            .sort(question.str.len_chars(), question, "turn", "model", "opponent")
            .with_row_index("unit")
        )
        self.calls = self._numbered(calls, "call_id", "attempt_id", "repeat", "score", *_WORDS)
        self.judged = pl.concat(
            self._numbered(frame, "arm", "family", "judge", "score")
            for frame in (data.judged, judge_scores(data.check_scores))
        )
        self.labels = self._numbered(data.labels, "rater", "score", "choice", "note")
        self.judges = _distinct(calls["judge"])
        self.models = _distinct(pl.concat([self.units["model"], self.units["opponent"]]))
        self.categories = _distinct(self.units["category"])
        self._counts = self.calls.group_by("status", "judge", "arm").len().rows()
        self.kin = data.kin()
        self.table = lru_cache(maxsize=4)(self._table)
        self.table(self.main_arm, None)  # Most pages begin with it.

    def against(self, arm: str) -> str | None:
        """The arm that this one's `shift` is measured from."""
        unblinded = UNBLINDED if UNBLINDED in self.arms and arm != UNBLINDED else None
        return self.checks.get(arm, unblinded)

    def calls_by_arm(self, status: str, judge: str | None) -> dict[str, int]:
        """How many such calls there are in each arm that has any, the main arm first."""
        counts = dict.fromkeys([self.main_arm, *self.arms], 0)
        for its_status, its_judge, arm, calls in self._counts:
            counts[arm] += calls * (its_status == status and judge in (None, its_judge))
        return {arm: calls for arm, calls in counts.items() if calls}

    def word(self, score: float | None) -> str | None:
        """The choice that a score stands for, if only one does."""
        words = [word for word, value in self.criterion.choices.items() if value == score]
        return words[0] if len(words) == 1 and not self.pairwise else None

    def place(self, score: float) -> float:
        """From 0 at the bottom of the scale to 1 at its top."""
        low, high = self.scale
        return min(max((score - low) / (high - low or 1), 0), 1)

    def find(self, model: str, question_id: str, turn: int, opponent: str | None) -> Unit:
        """With no opponent, a study of pairs gives the model's first game on that question."""
        found = seen_by(self.units.filter(question_id=question_id, turn=turn), model)
        if opponent is not None:
            found = found.filter(opponent=opponent)
        if found.is_empty():
            raise InputError(
                f"Nobody is asked about {model[:80]!r} on turn {turn} of question "
                f"{question_id[:80]!r}, under the criterion {self.criterion.name}."
            )
        return Unit(*found.select("unit", *_UNIT, "category", "flipped").row(0))

    def holds(self, unit: Unit) -> bool:
        same = self.units.filter(question_id=unit.question_id, turn=unit.turn)
        return unit.opponent in seen_by(same, unit.model)["opponent"].to_list()

    def about(self, unit: Unit, frame: pl.DataFrame) -> pl.DataFrame:
        """The unit's rows of `calls`, `judged` or `labels`, as its `model` sees them."""
        rows = frame.filter(unit=unit.number).cast({pl.Categorical: pl.String})
        if not unit.flipped:
            return rows
        if "side" in rows.columns:
            rows = rows.with_columns(pl.col("side").replace({"A": "B", "B": "A"}))
        return rows.with_columns(score=1 - _SCORE)

    def judges_scores(self, arm: str, units: pl.Series) -> dict[int, list[Any]]:
        """Each of these units' judges with their scores, as stored."""
        rows = self.judged.filter(pl.col("unit").is_in(units.to_list()), arm=arm)
        return rows.select("unit", "judge", "score").rows_by_key("unit")

    def _table(self, arm: str, judge: str | None) -> pl.DataFrame:
        """A row for each unit of an arm, with the panel's figures or else one judge's.

        The panel's `disagreement` is its highest judge less its lowest, and a judge's is its
        distance from the mean of the others.
        """
        whose = pl.lit(True) if judge is None else pl.col("judge") == judge
        least = self.min_families if judge is None else 1
        judged = self.judged.filter(arm=arm)
        if judge is None:
            apart = pl.when(pl.len() > 1).then(_SCORE.max() - _SCORE.min())
        else:
            apart = (pl.when(whose).then(_SCORE).mean() - pl.when(~whose).then(_SCORE).mean()).abs()
        # As in the report, a shift counts only the judges that have a score in both arms.
        before = self.judged.filter(whose, pl.col("arm") == (self.against(arm) or ""))
        moved = judged.join(before, ["unit", "judge"]).with_columns(
            shift=_SCORE - pl.col("score_right")
        )
        asked = self.calls.filter(whose, arm=arm)
        table = self.units.join(
            asked.group_by("unit").agg(
                missing=(pl.col("status") == "missing").sum(),
                pending=(pl.col("status") == "pending").sum(),
            ),
            "unit",
            # What only people have judged belongs to no arm, and is listed with the main one.
            how="left" if arm == self.main_arm and judge is None else "inner",
            maintain_order="left",
        )
        for figures in (
            across_judges(judged.filter(whose), ["score"], least, ["unit"]).drop("families"),
            across_judges(moved, ["shift"], least, ["unit"]).drop("families"),
            judged.group_by("unit").agg(disagreement=apart),
            self.labels.group_by("unit").agg(people=_SCORE.mean()),
        ):
            table = table.join(figures, "unit", how="left", maintain_order="left")
        return table.with_columns(
            score=_SCORE if self.judges else pl.col("people"),
            distance=(_SCORE - pl.col("people")).abs(),
        ).with_columns(pl.col(pl.Float64).round(TIE_DECIMALS))

    def _numbered(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        keys = [key for key in _UNIT if key in frame.columns]
        units = self.units.select("unit", *keys)
        return (
            frame.select(*keys, *columns)
            .join(units, keys, nulls_equal=True, maintain_order="left")
            .drop(keys)
            .cast({name: pl.Categorical for name in columns if name in _WORDS})
        )


def seen_by(table: pl.DataFrame, model: str) -> pl.DataFrame:
    """A model's rows of a table of units. A game stored under its opponent is turned round."""
    flipped = pl.col("model") != model
    turned = {"score": 1 - _SCORE, "people": 1 - pl.col("people"), "shift": -pl.col("shift")}
    return table.filter(~flipped | (pl.col("opponent") == model)).with_columns(
        *(
            pl.when(flipped).then(value).otherwise(name).round(TIE_DECIMALS).alias(name)
            for name, value in turned.items()
            if name in table.columns
        ),
        model=pl.lit(model),
        opponent=pl.when(flipped).then("model").otherwise("opponent"),
        flipped=flipped,
    )


def _distinct(values: pl.Series) -> list[str]:
    return values.unique().drop_nulls().sort().to_list()
