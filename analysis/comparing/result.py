"""The result of comparing two models."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..sections.section import estimate_json
from ..stats.estimates import Estimate
from ..stats.gate import Verdict
from .pairing import Basis

WORSE_STATUS, UNDECIDED_STATUS = 5, 6


class Drop(NamedTuple):
    """A question on which the new model scored lower. `question` is the start of its text."""

    question_id: str
    base: float
    new: float
    difference: float
    question: str | None


@dataclass(frozen=True)
class Difference:
    """The new model less the base on one criterion, in points of its scale."""

    estimate: float | None
    ci: tuple[float, float] | None
    """The 95% interval. After an early stop it is wider, to pay for the looks."""
    margin: float | None
    questions_needed: int | None
    """The number of questions, in all, at which this margin gives a verdict whatever the mean."""
    questions: int
    base: float | None
    new: float | None
    passes: bool
    """Whether a drop as large as the margin is ruled out."""
    better: bool
    worse: bool
    """Whether the new model is clearly lower, be it by less than the margin."""
    missing: int
    """The calls without a score, and the answers that only the base gave."""
    worst_case: float | None
    """The estimate if all that is missing had gone against the new model."""
    people: Estimate | None
    """The difference as people would score it, where a random sample has their labels."""
    drops: tuple[Drop, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "ci": self.ci and list(self.ci),
            "people": self.people and estimate_json(self.people),
            "drops": [drop._asdict() for drop in self.drops],
        }


@dataclass(frozen=True)
class Saving:
    """What stopping early left unsent, of the `calls` about the two models on `cap` questions."""

    cap: int
    calls: int
    calls_saved: int
    cost_saved_usd: float | None


@dataclass(frozen=True, repr=False)
class Findings:
    """The figures that the wording and `Comparison` share."""

    base: str
    new: str
    verdict: Verdict
    questions: int
    arm: str
    basis: Basis
    criteria: dict[str, Difference]
    stopped_early: Saving | None
    notes: tuple[str, ...]

    @property
    def has_margin(self) -> bool:
        return any(one.margin is not None for one in self.criteria.values())

    @property
    def exit_status(self) -> int:
        """The command's: 5 if `worse`, 6 if a margin was given and it is `undecided`, or else 0."""
        if self.verdict is Verdict.WORSE:
            return WORSE_STATUS
        return UNDECIDED_STATUS if self.verdict is Verdict.UNDECIDED and self.has_margin else 0
