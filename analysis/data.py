"""What the analysis reads from a log: every score and label, criterion by criterion."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from ..store.reader import Reader
from ..transforms.cues import Cue
from ..transforms.verdicts import PARSER_VERSION
from .settings import Criterion, Settings
from .stats.alt_test import EPSILON
from .stats.panel import BLINDED, both_ends, judge_scores, matched_scores, panel_scores


@dataclass(frozen=True)
class History:
    """What has happened to a study that its scores do not show.

    `first_settings` are those under which its first score was given.
    """

    first_settings: Settings | None = None
    looks: int = 0
    retries: int = 0
    reread: bool = False
    reading_is_old: bool = False


@dataclass(frozen=True)
class CriterionData:
    """The frames behind one criterion's figures. They hold no text: read that from `log`.

    `scores` and `labels` are this criterion's rows of the views of those names, and `responses`
    is that view without its text. A game is there once, as it is stored. Checks are kept apart,
    so that they enter no figure by accident: `arms` and `scores` are without them, `checks` has
    each one's `arm` and the arm that it is set `against`, and `check_scores` has their calls.
    """

    log: Path
    settings: Settings
    criterion: Criterion
    arms: pl.DataFrame
    scores: pl.DataFrame
    checks: pl.DataFrame
    check_scores: pl.DataFrame
    labels: pl.DataFrame
    responses: pl.DataFrame
    probes: pl.DataFrame
    cost: pl.DataFrame
    served_models: pl.DataFrame
    pending: int
    """The whole study's pending calls, of every criterion."""
    history: History
    epsilon: float = EPSILON

    @property
    def scale(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.pairwise else self.criterion.scale

    @property
    def min_families(self) -> int:
        return self.settings.analysis.min_families

    @cached_property
    def pairwise(self) -> bool:
        games = self.scores["side"].count() + self.scores["opponent"].count()
        return bool(games + self.labels["opponent"].count())

    @cached_property
    def all_play(self) -> bool:
        """Whether models play each other, and not one baseline."""
        return self.pairwise and self.settings.design.baseline is None

    @property
    def two_arms(self) -> bool:
        return self.arms.height > 1

    @property
    def main_arm(self) -> str:
        """The blinded arm, or the only one."""
        return BLINDED if self.two_arms or self.arms.is_empty() else self.arms["arm"].item()

    @property
    def removed_cues(self) -> list[str]:
        return [cue.value for cue in Cue if self.arms[cue].any()]

    @property
    def complete(self) -> bool:
        return not self.pending and self.settings.shard is None

    @cached_property
    def judged(self) -> pl.DataFrame:
        """Each judge's `score` for each response or game, in each arm."""
        return judge_scores(self.scores)

    @cached_property
    def panel(self) -> pl.DataFrame:
        """The panel's `score` for each response or game, in each arm."""
        return panel_scores(self.judged, self.min_families)

    @cached_property
    def matched(self) -> pl.DataFrame:
        """The panel's score in each of two arms, and their `delta`, from the judges of both."""
        return matched_scores(self.judged, self.min_families)

    def by_model(self, frame: pl.DataFrame, *values: str) -> pl.DataFrame:
        """`frame` as figures by model need it: where all play, a game counts for both its ends."""
        return both_ends(frame, *values) if self.all_play else frame

    def with_people_as_judges(self, *, together: bool = False) -> Self:
        """For a criterion with labels and no scores. One person is then enough for a score.

        Each person is a judge. `together`, they are repeats of one, so that two answers can be
        compared although different people labelled them.
        """
        judge = pl.lit("people") if together else pl.col("rater")
        rows = self.labels.with_columns(
            arm=pl.lit(self.main_arm),
            judge=judge,
            family=judge,
            repeat=pl.int_range(pl.len()) if together else 0,
            status=pl.lit("scored"),
        )
        scores = pl.concat([self.scores, rows], how="diagonal_relaxed").select(self.scores.columns)
        plan = self.settings.analysis.model_copy(update={"min_families": 1})
        return replace(
            self, scores=scores, settings=self.settings.model_copy(update={"analysis": plan})
        )

    def kin(self) -> pl.DataFrame:
        """Each judge beside each scored model of its own family."""
        judges = self.scores.select("judge", pl.col("family").str.to_lowercase()).unique()
        scored = self.by_model(self.scores.select("model", "opponent", "score"))
        models = self.responses.join(scored, "model", how="semi").select(
            "model", family=pl.col("model_family").str.to_lowercase()
        )
        return judges.join(models.unique(), "family").drop("family").sort("judge", "model")


def read_criteria(log: Path) -> dict[str, CriterionData]:
    """Each criterion's data, in the study's order."""
    with Reader(log) as reader:
        settings = Settings.model_validate(reader.settings())
        arms, scores = reader.named("report_arms"), reader.named("report_scores")
        responses, probes = reader.named("report_responses"), reader.named("report_probes")
        cost, served_models = reader.named("report_cost"), reader.named("served_models")
        labels, history = reader.named("report_labels"), _history(reader)
    scores = scores.rechunk()  # It arrives in small pieces, which slow every join and grouping.
    checks = arms.drop_nulls("against").select("arm", "against")
    checked = pl.col("arm").is_in(checks["arm"].to_list())
    pending = sum(calls.filter(status="pending").height for calls in (scores, probes))
    return {
        criterion.name: CriterionData(
            log=log,
            settings=settings,
            criterion=criterion,
            arms=arms.filter(~checked).select("arm", *(cue.value for cue in Cue)),
            scores=scores.filter(~checked, criterion=criterion.name),
            checks=checks,
            check_scores=scores.filter(checked, criterion=criterion.name),
            labels=labels.filter(criterion=criterion.name),
            responses=responses,
            probes=probes,
            cost=cost,
            served_models=served_models,
            pending=pending,
            history=history,
        )
        for criterion in settings.all_criteria()
    }


def _history(reader: Reader) -> History:
    row = reader.named("report_history").row(0, named=True)
    first = row.pop("first_settings")
    return History(
        first_settings=first and Settings.model_validate_json(first),
        reading_is_old=reader.reading_is_old(PARSER_VERSION),
        **row,
    )
