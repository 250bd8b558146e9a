"""People's labels beside the judges' verdicts on the same answers, as the statistics take them.

In a study of pairs an "answer" is a game, and its score is that of the `model` it is stored under.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..store.outcomes import UNUSABLE
from .data import CriterionData
from .stats.accuracy import Labels
from .stats.corrected import Correction
from .stats.estimates import CLUSTER, Estimate, Floats
from .stats.panel import RESPONSE, both_ends

LOSS, TIE, WIN = range(3)
FAIL, PASS = range(2)
_SCORE = pl.col("score")
_UNREADABLE = [outcome.value for outcome in UNUSABLE]


@dataclass(frozen=True)
class Verdicts:
    """The labels, and what each judge and the panel said of the labelled answers."""

    labels: Labels
    judges: dict[str, Floats]
    panel: Floats

    def without(self, category: int) -> "Verdicts":
        """Leave out each label and each verdict in that category."""
        kept = np.arange(self.labels.kinds) != category
        labels = self.labels.only(self.labels.category != category)
        return Verdicts(labels, {j: v * kept for j, v in self.judges.items()}, self.panel * kept)


class Labelled:
    """One criterion's labels, set against its blinded arm, or its only one."""

    def __init__(self, data: CriterionData) -> None:
        self.data = data
        self.keys = [*RESPONSE, "opponent"] if data.pairwise else list(RESPONSE)
        labels = data.labels.sort(*self.keys, "rater")
        if self.choices:
            value = pl.col("choice").replace_strict(self.choices, default=None)
            labels = labels.with_columns(score=value.cast(pl.Float64))
        # A label that was given on an earlier scale says nothing on this one.
        self.labels = labels.filter(_SCORE.is_between(*data.scale))
        self.answers = (
            self.labels.group_by(self.keys, maintain_order=True)
            .agg(people=_SCORE.mean(), labels=pl.len())
            .join(self._main(data.panel), self.keys, how="left", maintain_order="left")
            .select(*self.keys, "people", "labels", panel="score")
            .with_row_index("answer")
        )

    @property
    def choices(self) -> dict[str, float]:
        return {} if self.data.pairwise else self.data.criterion.choices

    @cached_property
    def scores(self) -> Verdicts:
        judged = self._placed(self._main(self.data.judged))
        judges = {name: np.full(self.answers.height, np.nan) for name in self._judges}
        for (name,), own in judged.group_by("judge"):
            judges[str(name)][own["answer"].to_numpy()] = own["score"].to_numpy()
        return Verdicts(self._labels(_SCORE, 0), judges, self.answers["panel"].to_numpy())

    @cached_property
    def categories(self) -> Verdicts | None:
        """The verdicts as categories, on pairs and on choices."""
        if self.data.pairwise:
            outcome = (_SCORE - 0.5).round(9).sign() + TIE
            # Unless both orders give one verdict it is a tie, also where one reply held none.
            # A game that was not answered in both orders says nothing about the judge.
            answered = _SCORE.is_not_null() | pl.col("reason").is_in(_UNREADABLE).fill_null(False)
            games = self._calls.group_by("answer", "judge", "family", "repeat").agg(
                category=pl.when(outcome.n_unique() == 1).then(outcome.first()).otherwise(TIE),
                whole=answered.all() & (_SCORE.count() > 0) & (pl.col("side").count() != 1),
            )
            return self._votes(games.filter("whole"), outcome, 3)
        if not self.choices:
            return None
        words = sorted(self.choices, key=lambda word: (self.choices[word], word))
        place = pl.col("choice").replace_strict(words, range(len(words)), default=None)
        return self._votes(self._calls.with_columns(category=place), place, len(words))

    @cached_property
    def pass_fail(self) -> Verdicts | None:
        """The verdicts as `FAIL` and `PASS`, if there are no others."""
        if self.data.pairwise or self.choices:
            return self.categories if len(self.choices) == 2 else None
        given = pl.concat([self.labels["score"], self._calls["score"].drop_nulls()])
        if self.data.scale != (0, 1) or not given.is_in([0.0, 1.0]).all():
            return None
        return self._votes(self._calls.with_columns(category=_SCORE), _SCORE, 2)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The labels that count as drawn at random: those that were, or all if none is left out."""
        left_out = self._planned.join(self.answers, self.keys, how="anti")
        return self.labels if left_out.is_empty() else self.labels.filter("sampled")

    @cached_property
    def correction(self) -> Correction | None:
        if self.sample.is_empty():
            return None
        answers = self.data.by_model(self.all_answers, "panel", "people")
        return Correction.of(answers, self.data.scale)

    @cached_property
    def all_answers(self) -> pl.DataFrame:
        """All that the judges were asked about, with the `panel`'s score and the sample's.

        A vote on a game that the study does not play would change whom a win rate is against.
        """
        people = self.sample.group_by(self.keys).agg(people=_SCORE.mean())
        panel = self._main(self.data.panel).select(*self.keys, panel="score")
        asked = self._planned if self._planned.height else people.select(self.keys)
        return (
            asked.join(people, self.keys, how="left")
            .join(panel, self.keys, how="left")
            .sort(self.keys)
        )

    @cached_property
    def _planned(self) -> pl.DataFrame:
        return self._main(self.data.scores).select(self.keys).unique()

    @cached_property
    def _calls(self) -> pl.DataFrame:
        return self._placed(self._main(self.data.scores))

    @cached_property
    def _judges(self) -> list[str]:
        return self.data.scores["judge"].unique().sort().to_list()

    def _main(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.filter(arm=self.data.main_arm)

    def _placed(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(
            self.answers.select(*self.keys, "answer"), self.keys, maintain_order="left"
        )

    def _labels(self, value: pl.Expr, kinds: int) -> Labels:
        rows = self._placed(self.labels).select(
            pl.col("answer").cast(pl.Int64),
            pl.col("rater").rank("dense").cast(pl.Int64) - 1,
            value=value.cast(pl.Float64),
        )
        question_of = self.answers[CLUSTER].rank("dense").cast(pl.Int64).to_numpy()
        answer, person, values = (column.to_numpy() for column in rows)
        return Labels(answer, person, values, question_of, kinds)

    def _votes(self, calls: pl.DataFrame, label: pl.Expr, kinds: int) -> Verdicts:
        """A judge says what most of its repeats say, and the panel what most families say."""
        calls = calls.drop_nulls("category")
        judges = {name: np.zeros((self.answers.height, kinds)) for name in self._judges}
        families: dict[object, Floats] = {}
        for (family, name), own in calls.group_by("family", "judge"):
            counts = np.zeros((self.answers.height, kinds))
            np.add.at(counts, (own["answer"], own["category"].cast(pl.Int64)), 1)
            judges[str(name)] = _majority(counts)
            families[family] = families.get(family, 0) + judges[str(name)]
        votes = sum(map(_shares, families.values()), np.zeros((self.answers.height, kinds)))
        has_panel = self.answers["panel"].is_not_null().to_numpy()
        return Verdicts(self._labels(label, kinds), judges, _majority(votes) * has_panel[:, None])


def corrected_difference(data: CriterionData, base: str, new: str) -> Estimate | None:
    """`new` less `base` as people would score them, or None without a random sample of labels.

    In pairs it is the new model's win rate against the base, less a half, or if the two never met,
    the gap between their win rates against the same opponents.
    """
    if data.labels.is_empty() or (labelled := Labelled(data)).sample.is_empty():
        return None
    answers, shared = labelled.all_answers, [CLUSTER, "turn"]
    if data.pairwise:
        answers, shared = both_ends(answers, "panel", "people"), [*shared, "opponent"]
        if (met := answers.filter(model=new, opponent=base)).height:
            even = met.with_columns(pl.col("panel", "people") * 0 + 0.5, model=pl.lit(base))
            return Correction.of(pl.concat([met, even]), data.scale).difference(base, new)
    both = answers.filter(pl.col("model").is_in([base, new])).filter(pl.len().over(shared) == 2)
    if both.is_empty():
        return None
    # The other models stay in, so that the panel has the weight that the report gives it.
    answers = answers.join(both, shared, how="semi", maintain_order="left")
    return Correction.of(answers, data.scale).difference(base, new)


def _majority(votes: Floats) -> Floats:
    """A split is shared. Leaving it out would drop the hard cases, and flatter the judge."""
    return _shares(np.where(np.isclose(votes, votes.max(1, keepdims=True)), np.sign(votes), 0.0))


def _shares(votes: Floats) -> Floats:
    totals = votes.sum(1, keepdims=True)
    return votes / np.where(totals > 0, totals, 1)
