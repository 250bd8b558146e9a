"""Reads the verdicts of one study."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..store.outcomes import Outcome
from ..transforms.scales import Families, Preference, Range, Scale


class CallKind(StrEnum):
    SINGLE = "single"
    PAIRWISE = "pairwise"
    PROBE = "probe"


@dataclass(frozen=True)
class Parser:
    scale: tuple[float, float]
    families: Sequence[str] = ()

    def scale_of(self, kind: str) -> Scale:
        if kind == CallKind.PROBE:
            return Families(self.families, self.scale)
        return Range(*self.scale) if kind == CallKind.SINGLE else Preference()

    def read(
        self, kind: str, side: str | None, text: str
    ) -> tuple[Outcome, float | None, str | None]:
        outcome, score, choice = self.scale_of(kind).read(text, side)
        return Outcome(outcome), score, choice
