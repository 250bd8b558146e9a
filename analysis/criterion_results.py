"""All that the analysis finds for one criterion."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import polars as pl

from .examples import Mover, Worst
from .sections.section import Doubt, Section
from .settings import Criterion, Settings
from .stats.agreement import Agreement
from .stats.cue_effects import CueEffects
from .stats.judge_checks import Position
from .stats.ranking import Ranking
from .stats.shift import Shift
from .wording import interval, number, percent, percent_interval, signed_interval

_Kind = TypeVar("_Kind", bound=Section)


@dataclass(frozen=True)
class Counts:
    """The size of the study. `calls` are this criterion's, without checks and the probe."""

    models: int
    questions: int
    responses: int
    judges: int
    families: int
    calls: int
    scored: int
    missing: int
    pending: int


class Revision(NamedTuple):
    """Something that was done to a frozen study after it had scores.

    `verdicts` has, for each hypothesis, its verdict without that and with it.
    """

    kind: str
    what: str
    verdicts: dict[str, tuple[str, str]]


@dataclass(frozen=True, repr=False)
class CriterionResults:
    """A table of estimates has `estimate`, `low`, `high`, `questions` and, for a null, its `cause`.

    What the design does not ask is None: H1 to H3 with one arm, H3 unless factorial, `position`
    unless pairwise. `judges_compared` is None where the leaderboard uses every judge. In a log
    with labels and no judges, `people_only` is set and the figures are the people's.
    """

    settings: Settings
    criterion: Criterion
    complete: bool
    counts: Counts
    arms: pl.DataFrame
    main_arm: str
    pairwise: bool
    people_only: bool
    leaderboard: pl.DataFrame
    beats: pl.DataFrame
    judges_compared: tuple[str, ...] | None
    h1: Shift | None
    h2: Ranking | None
    h3: CueEffects | None
    h4: Agreement
    crossings: pl.DataFrame
    cues_changed: pl.DataFrame
    length: pl.DataFrame
    probe: pl.DataFrame | None
    position: Position | None
    failures: pl.DataFrame
    failures_by_model: pl.DataFrame
    failures_differ_by_arm: bool
    cost: pl.DataFrame
    served_models: pl.DataFrame
    by_category: pl.DataFrame
    by_turn: pl.DataFrame
    movers: tuple[Mover, ...] = ()
    worst: tuple[Worst, ...] = ()
    sections: tuple[Section, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    from_registration: tuple[str, ...] = ()
    from_protocol: tuple[str, ...] = ()
    revisions: tuple[Revision, ...] = ()
    labelled: bool = False

    @property
    def frozen(self) -> bool:
        return self.settings.lock is not None

    @property
    def warnings(self) -> tuple[str, ...]:
        """Each reason to distrust the figures. `doubts` has them with their remedies."""
        return tuple(doubt.problem for doubt in self.doubts)

    @property
    def departures(self) -> tuple[str, ...]:
        """Where the study leaves its own registration, or the rescoring protocol."""
        return self.from_registration + self.from_protocol

    @property
    def measure(self) -> str:
        if self.pairwise:
            return "win rate"
        return "pass rate" if self.criterion.is_pass_fail else "score"

    @property
    def bent_by_failures(self) -> list[str]:
        """The models whose calls failed more than others', and enough to change their rank."""
        board = self.leaderboard.filter(arm=self.main_arm).drop_nulls("estimate")
        uneven = board.join(self.failures_by_model.filter("uneven"), "model", how="semi")
        least = pl.min_horizontal("bound_low", "estimate")
        most = pl.max_horizontal("bound_high", "estimate")
        return [
            model
            for model, low, high in uneven.select("model", low=least, high=most).rows()
            if board.filter(least <= high, most >= low).height > 1
        ]

    @property
    def shift_bent_by_failures(self) -> bool:
        """Whether calls failed more in one arm, and enough to leave the shift's sign open."""
        if not self.h1 or self.h1.overall.estimate is None:
            return False
        return self.failures_differ_by_arm and self.h1.bounds[0] <= 0 <= self.h1.bounds[1]

    def section(self, kind: type[_Kind]) -> _Kind | None:
        """The section of this class, if the study has one."""
        return next((section for section in self.sections if isinstance(section, kind)), None)

    @property
    def is_rate(self) -> bool:
        return self.measure != "score"

    def written(self, mean: float | None) -> str:
        """A mean score as the report writes it."""
        return percent(mean) if self.is_rate else number(mean)

    def written_range(self, low: float | None, high: float | None) -> str:
        return percent_interval(low, high) if self.is_rate else interval(low, high)

    def written_gap(self, size: float) -> str:
        """A difference between two means, with its unit."""
        if self.is_rate:
            return f"{number(100 * size, decimals=1 if size >= 0.001 else None)} percentage points"
        return f"{number(size)} points"

    def written_gap_range(self, low: float, high: float) -> str:
        if self.is_rate:
            return signed_interval(100 * low, 100 * high, 1)
        return signed_interval(low, high, 2)
