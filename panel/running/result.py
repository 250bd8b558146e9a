"""What a run comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...store.rows import Tally
from .stops import exit_status

if TYPE_CHECKING:
    import polars as pl

SIGNALLED = 128


@dataclass(frozen=True)
class RunResult:
    """`exit_status` is the command's: 0 done, 3 run again later, 4 a person must act."""

    log: Path
    exit_status: int
    tallies: Sequence[Tally] = field(repr=False)

    @staticmethod
    def of(log: Path, tallies: Sequence[Tally], signal: int | None = None) -> "RunResult":
        statuses = [exit_status(tally.stop_reason) for tally in tallies if tally.pending]
        return RunResult(log, SIGNALLED + signal if signal else max(statuses, default=0), tallies)

    @property
    def judges(self) -> "pl.DataFrame":
        """Each judge's counts, cost, `stop_reason` and `stop_detail`."""
        import polars as pl

        kinds = {"cost_usd": pl.Float64, "stop_reason": pl.String, "stop_detail": pl.String}
        rows = [tally._asdict() for tally in self.tallies]
        return pl.DataFrame(rows, schema_overrides=kinds | {"missing_reasons": pl.List(pl.String)})
