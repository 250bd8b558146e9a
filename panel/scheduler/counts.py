"""One judge's counts, kept up to date as the run goes on."""

from dataclasses import dataclass

from ...store.rows import Tally


@dataclass(slots=True)
class Counts:
    """`failures` are this run's attempts that got no answer."""

    judge: str
    planned: int
    scored: int
    missing: int
    cost_usd: float | None
    failures: int = 0
    stop_reason: str | None = None

    @staticmethod
    def of(tally: Tally) -> "Counts":
        return Counts(tally.judge, tally.planned, tally.scored, tally.missing, tally.cost_usd)

    @property
    def pending(self) -> int:
        return self.planned - self.scored - self.missing
