"""All that the analysis finds for one criterion."""

from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from .movers import Mover
from .sections.section import Section
from .settings import Criterion, Settings
from .stats.agreement import Agreement
from .stats.cue_effects import CueEffects
from .stats.judge_checks import Position
from .stats.ranking import Ranking
from .stats.shift import Shift

_Kind = TypeVar("_Kind", bound=Section)


@dataclass(frozen=True)
class Counts:
    """The size of the study. `calls` are scoring calls; the probe's are apart."""

    models: int
    questions: int
    responses: int
    judges: int
    families: int
    calls: int
    scored: int
    missing: int
    pending: int


@dataclass(frozen=True)
class CriterionResults:
    """A table of estimates has `estimate`, `low`, `high`, `questions` and, for a null, its `cause`.

    What the design does not ask is None: H1 to H3 with one arm, H3 unless factorial, `position`
    unless pairwise.
    """

    settings: Settings
    criterion: Criterion
    complete: bool
    counts: Counts
    arms: pl.DataFrame
    leaderboard: pl.DataFrame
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
    movers: tuple[Mover, ...]
    cost: pl.DataFrame
    warnings: tuple[str, ...]
    departures: tuple[str, ...]
    sections: tuple[Section, ...]

    @property
    def frozen(self) -> bool:
        return self.settings.lock is not None

    @property
    def measure(self) -> str:
        return "win rate" if self.position else "score"

    def section(self, kind: type[_Kind]) -> _Kind | None:
        """The section of this class, if the study has one."""
        return next((section for section in self.sections if isinstance(section, kind)), None)
