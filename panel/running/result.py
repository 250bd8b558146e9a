"""What a run, or a merge of shards, comes to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...store.rows import Tally
from ..scheduler.stops import exit_status
from ..summaries import Block, Summary, stop_lines, tally_notes, tally_table

if TYPE_CHECKING:
    import polars as pl

SIGNALLED = 128


@dataclass(frozen=True)
class RunResult(Summary):
    """Where a study stands after a run.

    Attributes:
        log: The path of its log.
        exit_status: The command's: 0 done, 3 run again later, 4 a person must act.
        limit: If the run was a trial, the number of responses that the counts are about.
    """

    log: Path
    exit_status: int
    tallies: Sequence[Tally] = field(repr=False)
    limit: int | None = field(default=None, repr=False)

    @staticmethod
    def of(log: Path, tallies: Sequence[Tally], signal: int | None = None) -> "RunResult":
        statuses = [exit_status(t.stop_reason) for t in tallies if t.pending or t.stop_reason]
        return RunResult(log, SIGNALLED + signal if signal else max(statuses, default=0), tallies)

    @property
    def judges(self) -> "pl.DataFrame":
        """Each judge's counts, cost, `stop_reason` and `stop_detail`."""
        import polars as pl

        kinds = {"cost_usd": pl.Float64, "stop_reason": pl.String, "stop_detail": pl.String}
        rows = [tally._asdict() for tally in self.tallies]
        return pl.DataFrame(rows, schema_overrides=kinds | {"missing_reasons": pl.List(pl.String)})

    def to_dict(self) -> dict[str, Any]:
        """The same in plain types, for JSON."""
        judges = [tally._asdict() for tally in self.tallies]
        return {"log": str(self.log), "exit_status": self.exit_status, "judges": judges}

    def _blocks(self) -> list[Block]:
        state = "has not finished" if self.exit_status else "has finished"
        opening = (
            f"The trial {state}. These counts are for the first {self.limit:,} responses: run "
            "again without `limit` for the rest."
            if self.limit
            else f"The run {state}."
        )
        tallies = self.tallies
        return [opening, tally_table(tallies), *tally_notes(tallies), *stop_lines(tallies)]


@dataclass(frozen=True)
class Merged(Summary):
    """What `merge` did.

    Attributes:
        log: The path of the study's log.
        shards: How many shards' logs were found.
        attempts: How many of their attempts were new to the study's log.
        reread: How many verdicts changed when a newer parser read their replies again.
    """

    log: Path
    shards: int
    attempts: int
    reread: int
    tallies: Sequence[Tally] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The same in plain types, for JSON."""
        judges = [tally._asdict() for tally in self.tallies]
        counts = {"shards": self.shards, "attempts": self.attempts, "reread": self.reread}
        return {"log": str(self.log), **counts, "judges": judges}

    def _blocks(self) -> list[Block]:
        done = f"Merged into {self.log}. Shards: {self.shards:,}. New attempts: {self.attempts:,}."
        return [done, tally_table(self.tallies), *tally_notes(self.tallies)]
