"""A row of the calibration table, and the counting that fills one."""

import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

SEED = 20261225


@dataclass(frozen=True)
class Row:
    """`target` is the range that `value` must lie in. A row without one only informs."""

    case: str
    event: str
    studies: int
    value: float
    target: tuple[float, float] | None = None
    form: str = ".1%"

    @property
    def missed(self):
        return bool(self.target) and not self.target[0] <= self.value <= self.target[1]

    def line(self, titled):
        target = " to ".join(format(end, self.form) for end in self.target or ())
        cells = self.case * titled, self.event, f"{self.studies:,}", format(self.value, self.form)
        return f"| {' | '.join(cells)} | {target}{', MISSED' * self.missed} |"


@dataclass(frozen=True)
class Bench:
    effort: float = 1
    only: str = ""

    def studies(self, usual):
        return max(1, round(usual * self.effort))

    def rng(self, case):
        """Seeded by the case's title, so that adding a case changes no other's figures."""
        return np.random.default_rng([SEED, zlib.crc32(case.encode())])

    def rates(self, case, studies, trial):
        """A row for each event of `trial(rng)`, which yields `(event, target, happened)`.

        `happened` may be an array, as for the intervals of several models: its mean is taken.
        """
        if self.only not in case:
            return
        rng, seen = self.rng(case), defaultdict(list)
        for _ in range(self.studies(studies)):
            for event, target, happened in trial(rng):
                seen[event, target].append(np.mean(happened))
        for (event, target), outcomes in seen.items():
            yield Row(case, event, len(outcomes), float(np.mean(outcomes)), target)
