"""All that the analysis of one log finds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from .evidence import Mover
from .output import writing
from .settings import Settings
from .stats.agreement import Agreement
from .stats.cue_effects import CueEffects
from .stats.judge_checks import Position
from .stats.ranking import Ranking
from .stats.shift import Shift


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
class Results:
    """A table of estimates has `estimate`, `low`, `high`, `questions` and, for a null, its `cause`.

    What the design does not ask is None: H1 to H3 with one arm, H3 unless factorial, `position`
    unless pairwise.
    """

    settings: Settings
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

    @property
    def frozen(self) -> bool:
        return self.settings.lock is not None

    @property
    def measure(self) -> str:
        return "win rate" if self.position else "score"

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        from .report.document import document

        return document(self)

    def write(self, folder: Path | str) -> Path:
        """Write report.html, results.json and figures/ into `folder`, and return the page."""
        from .report.page import write_page

        folder = Path(folder)
        with writing(folder):
            text = orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2)
            (folder / "results.json").write_bytes(text + b"\n")
            return write_page(self, folder)
