"""What an audit finds. The fields are those of audit.json. Scores are percentages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl

Budget = int | None
"""The submissions allowed for one test item. None is unlimited."""

Interval = tuple[float, float]


def budget_name(budget: Budget) -> str:
    return "unlimited" if budget is None else str(budget)


class Verdict(StrEnum):
    MATCHED = "MATCHED"
    MISMATCHED = "MISMATCHED"
    NOT_APPLICABLE = "NOT_APPLICABLE"
    UNMEASURABLE = "UNMEASURABLE_FROM_PUBLIC_ROWS"


class Aggregation(StrEnum):
    """What counts equally in a mean."""

    TASKS = "tasks"
    PAIRS = "pairs"
    ROWS = "rows"
    WHOLE_TASK = "whole-task"


@dataclass(frozen=True, slots=True)
class Counts:
    tasks: int
    pairs: int
    attempts: int
    sessions: int | None
    repeated_rows: int | None
    filtered_rows: int
    """The rows that `where` left out."""


@dataclass(frozen=True, slots=True)
class Rule:
    """The human score under one budget. It is all None where no figure can be given."""

    macro_pct: float | None = None
    macro_ci: Interval | None = None
    micro_pct: float | None = None
    micro_ci: Interval | None = None
    solved: int | None = None
    wilson_misapplied_ci: Interval | None = None
    """Wilson's interval round the macro figure, as if each task were one trial."""
    aggregations_pct: Mapping[Aggregation, float] = field(default_factory=dict[Aggregation, float])


@dataclass(frozen=True, slots=True)
class Stopping:
    """The evidence that people stopped submitting once they were right."""

    solved: int
    one_correct: int
    by_submissions: Mapping[int, int]
    """Solved rows, by how many submissions they had."""
    falls_steadily: bool


@dataclass(frozen=True, slots=True)
class Usage:
    """How much the machines' budget would have bound the participants."""

    attempts_over_budget_pct: float | None
    solved_over_budget_pct: float | None
    pairs_with_two_solvers: int | None


@dataclass(frozen=True, slots=True)
class Coverage:
    listed: int
    measured: int
    unmeasured: tuple[str, ...]
    unlisted: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AuditFigures:
    verdict: Verdict
    budget: int
    published_pct: float | None
    published_budget: Budget
    aggregation: Aggregation
    gap_pp: float | None
    gap_ci: Interval | None
    gap_from_published_pp: float | None
    reproduced_by: tuple[Aggregation, ...] | None
    """The aggregations that round to the published figure, under its budget."""
    n: Counts
    rules: Mapping[str, Rule]
    curve_pct: Mapping[str, float]
    sensitivity_pct: float | None
    stopping: Stopping | None
    """None where the rows need no such assumption, or cannot test it."""
    usage: Usage | None
    coverage: Coverage | None
    source: str
    sha256: str | None
    columns: Mapping[str, str]
    where: Mapping[str, tuple[str, ...]]
    benchmark_commit: str | None
    seed: int
    notes: tuple[str, ...]
    task_rows: pl.DataFrame = field(repr=False, compare=False)

    def score(self, budget: Budget) -> float | None:
        """The human score under one of the audit's budgets, in its aggregation."""
        return self.rules[budget_name(budget)].aggregations_pct.get(self.aggregation)
