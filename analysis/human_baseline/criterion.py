"""Criterion RTR-A1: recompute a human figure under the attempt budget that machines get."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...transforms.errors import InputError, suggestion
from ...transforms.files import file_sha256
from .attempts import Attempts, fold, read_attempts, read_task_list
from .estimates import bootstrap, percentile_interval, scores, wilson
from .output import Audit
from .result import (
    Aggregation,
    Budget,
    Counts,
    Coverage,
    Rule,
    Stopping,
    Usage,
    Verdict,
    budget_name,
)

MIN_TASKS = 30
_MAX_BUDGET = 1_000_000
_CURVE_BUDGETS = 10
_PERCENTAGE = re.compile(r"\s*([0-9]{1,3})(?:[.,]([0-9]{1,20}))?\s*%?\s*")


def audit(
    source: Path | str | pl.DataFrame,
    *,
    budget: int,
    published: float | str | None = None,
    published_budget: int | None = None,
    aggregation: str = "tasks",
    where: Mapping[str, str | Sequence[str]] | None = None,
    columns: Mapping[str, str] | None = None,
    tasks: Path | str | Sequence[str] | None = None,
    benchmark_commit: str | None = None,
    seed: int = 20260826,
) -> Audit:
    """Audit a table with one row for each participant and test item.

    `budget` is the number of submissions that machines get, and `published_budget` the number
    behind the `published` percentage, with None for unlimited. Give `published` as text to keep
    a trailing zero, which says how it was rounded. `tasks` is the benchmark's task ids, or a
    file of them. The default seed is that of the published ARC-AGI-2 intervals.
    """
    _check_options(budget, published_budget, aggregation)
    unit = Aggregation(aggregation)
    claimed, rounding = (None, 0.0) if published is None else _percentage(published)
    source = Path(source) if isinstance(source, str) else source
    filters = {c: (v,) if isinstance(v, str) else tuple(v) for c, v in (where or {}).items()}
    attempts = read_attempts(source, columns or {}, filters)
    if unit not in _aggregations(attempts):
        raise attempts.table.missing("session_id")

    budgets = _descending({None, published_budget, budget, 1})
    solved = {b: rule for b in budgets if (rule := attempts.solved_within(b)) is not None}
    task_rows = _task_rows(attempts, solved)
    enough = task_rows.height >= MIN_TASKS
    resampled = _resample(task_rows, list(solved), seed) if enough and solved else {}
    rules = dict.fromkeys(budgets, Rule()) | (
        _rules(attempts, solved, resampled) if resampled else {}
    )
    theirs, matched = rules[published_budget].aggregations_pct, rules[budget].aggregations_pct
    reproduced_by = None
    if theirs and claimed is not None:
        reproduced_by = tuple(a for a, pct in theirs.items() if abs(pct - claimed) <= rounding)
    gap_ci = None
    if matched and unit is Aggregation.TASKS:
        gap_ci = percentile_interval(resampled[published_budget] - resampled[budget])
    assumed = budget in solved and not attempts.has("first_correct")
    sensitivity = None
    if matched and assumed:
        contrary = pl.col("correct_submissions") > 1
        [sensitivity] = scores(attempts.frame, [solved[budget] | contrary], unit)
    repeats = attempts.repeats()
    coverage = None if tasks is None else _coverage(task_rows["task_id"], tasks)

    return Audit(
        verdict=_verdict(claimed is not None, budget in solved, budget == published_budget),
        budget=budget,
        published_pct=claimed,
        published_budget=published_budget,
        aggregation=unit,
        gap_pp=theirs[unit] - matched[unit] if matched else None,
        gap_ci=gap_ci,
        gap_from_published_pp=claimed - matched[unit] if matched and claimed is not None else None,
        reproduced_by=reproduced_by,
        n=Counts(
            tasks=task_rows.height,
            pairs=int(task_rows["test_pairs"].sum()),
            attempts=attempts.frame.height,
            sessions=None if repeats is None else attempts.frame["session_id"].n_unique(),
            repeated_rows=None if repeats is None else len(repeats),
            filtered_rows=attempts.table.frame.height - attempts.frame.height,
        ),
        rules={budget_name(b): rule for b, rule in rules.items()},
        curve_pct=_curve(attempts, budgets, unit) if matched else {},
        sensitivity_pct=sensitivity,
        stopping=_stopping(attempts.frame.filter(solved[None])) if assumed else None,
        usage=_usage(attempts, budget, solved) if matched else None,
        coverage=coverage,
        source=source.name if isinstance(source, Path) else attempts.table.source,
        sha256=file_sha256(source) if isinstance(source, Path) else None,
        columns=attempts.columns,
        where=filters,
        benchmark_commit=benchmark_commit,
        seed=seed,
        notes=tuple(_notes(attempts, task_rows.height, repeats, coverage)),
        task_rows=task_rows,
    )


def _check_options(budget: int, published_budget: Budget, aggregation: str) -> None:
    for name, value in (("budget", budget), ("published budget", published_budget)):
        if value is not None and not 1 <= value <= _MAX_BUDGET:
            raise InputError(f"The {name} is {value}. Give a number from 1 to {_MAX_BUDGET:,}.")
    if aggregation not in list(Aggregation):
        known = [each.value for each in Aggregation]
        raise InputError(f"{aggregation!r} is not an aggregation. {suggestion(aggregation, known)}")


def _percentage(published: float | str) -> tuple[float, float]:
    """The figure, and how far from it lie the values that round to it."""
    text = published if isinstance(published, str) else str(published).removesuffix(".0")
    if match := _PERCENTAGE.fullmatch(text):
        whole, decimals = match.groups("")
        if (value := float(f"{whole}.{decimals}")) <= 100:
            return value, 0.5 * 10 ** -len(decimals) + 1e-9
    raise InputError(
        f"The published figure is {text!r}. Give a percentage from 0 to 100, as in 66."
    )


def _verdict(published: bool, measurable: bool, same_budget: bool) -> Verdict:
    if not published:
        return Verdict.NOT_APPLICABLE
    if not measurable:
        return Verdict.UNMEASURABLE
    return Verdict.MATCHED if same_budget else Verdict.MISMATCHED


def _descending(budgets: set[Budget]) -> list[Budget]:
    return sorted(budgets, key=lambda budget: -(budget or np.inf))


def _aggregations(attempts: Attempts) -> list[Aggregation]:
    return [a for a in Aggregation if a is not Aggregation.WHOLE_TASK or attempts.has("session_id")]


def _solved_column(budget: Budget) -> str:
    return "solved_unlimited" if budget is None else f"solved_within_{budget}"


def _task_rows(attempts: Attempts, solved: Mapping[Budget, pl.Expr]) -> pl.DataFrame:
    sessions = pl.col("session_id").n_unique() if attempts.has("session_id") else None
    return (
        attempts.frame.group_by("task_id")
        .agg(
            attempts=pl.len(),
            distinct_sessions=sessions,
            test_pairs=pl.col("test_index").n_unique(),
            **{_solved_column(budget): rule.sum() for budget, rule in solved.items()},
        )
        .sort("task_id")
    )


def _resample(
    task_rows: pl.DataFrame, budgets: Sequence[Budget], seed: int
) -> dict[Budget, NDArray[np.float64]]:
    """Every rule gets the same resamples, so that their difference has an interval too."""
    shares = [(task_rows[_solved_column(b)] / task_rows["attempts"]).to_numpy() for b in budgets]
    return dict(zip(budgets, bootstrap(np.array(shares), seed), strict=True))


def _rules(
    attempts: Attempts,
    solved: Mapping[Budget, pl.Expr],
    resampled: Mapping[Budget, NDArray[np.float64]],
) -> dict[Budget, Rule]:
    frame, tasks = attempts.frame, attempts.frame["task_id"].n_unique()
    table = {unit: scores(frame, solved.values(), unit) for unit in _aggregations(attempts)}
    rules: dict[Budget, Rule] = {}
    for index, budget in enumerate(solved):
        figures = {unit: row[index] for unit, row in table.items()}
        macro, micro = figures[Aggregation.TASKS], figures[Aggregation.ROWS]
        rules[budget] = Rule(
            macro_pct=macro,
            macro_ci=percentile_interval(resampled[budget]),
            micro_pct=micro,
            micro_ci=wilson(micro, frame.height),
            solved=frame.select(solved[budget].sum()).item(),
            wilson_misapplied_ci=wilson(macro, tasks),
            aggregations_pct=figures,
        )
    return rules


def _curve(attempts: Attempts, budgets: Sequence[Budget], unit: Aggregation) -> dict[str, float]:
    solved = {
        budget_name(budget): rule
        for budget in reversed(_descending({*range(1, _CURVE_BUDGETS + 1), *budgets}))
        if (rule := attempts.solved_within(budget)) is not None
    }
    return dict(zip(solved, scores(attempts.frame, solved.values(), unit), strict=True))


def _stopping(solved_rows: pl.DataFrame) -> Stopping:
    counts = solved_rows["submissions"].value_counts().sort("submissions")
    return Stopping(
        solved=solved_rows.height,
        one_correct=int((solved_rows["correct_submissions"] == 1).sum()),
        by_submissions=dict(counts.iter_rows()),
        falls_steadily=counts["count"].is_sorted(descending=True),
    )


def _usage(attempts: Attempts, budget: int, solved: Mapping[Budget, pl.Expr]) -> Usage:
    frame = attempts.frame
    over = late = solvable = None
    if attempts.has("submissions"):
        [over] = scores(frame, [pl.col("submissions") > budget], Aggregation.ROWS)
    if (solved_rows := frame.filter(solved[None])).height:
        [late] = scores(solved_rows, [~solved[budget]], Aggregation.ROWS)
    if attempts.has("session_id"):
        pairs = frame.filter(solved[budget]).group_by("task_id", "test_index")
        solvable = int((pairs.agg(pl.col("session_id").n_unique())["session_id"] >= 2).sum())
    return Usage(over, late, solvable)


def _coverage(measured: pl.Series, tasks: Path | str | Sequence[str]) -> Coverage:
    listed = set(read_task_list(Path(tasks)) if isinstance(tasks, Path | str) else tasks)
    found: set[str] = set(measured)
    if not listed & found:
        source = tasks if isinstance(tasks, Path | str) else "The list of tasks"
        raise InputError(
            f"{source}: no id in it is that of a task with rows, such as {measured[0]!r}. "
            "Give one task id on each line."
        )
    return Coverage(
        listed=len(listed),
        measured=len(listed & found),
        unmeasured=tuple(sorted(listed - found)),
        unlisted=tuple(sorted(found - listed)),
    )


def _notes(
    attempts: Attempts, tasks: int, repeats: pl.Series | None, coverage: Coverage | None
) -> Iterator[str]:
    table = attempts.table
    yield from attempts.notes
    if attempts.solved_within(1) is None:
        yield (
            f"The rows do not count submissions: their columns are {table.listing}. If one of "
            "those does, name it with --column submissions=COLUMN, and the outcome with "
            "--column correct_submissions=COLUMN."
        )
    if tasks < MIN_TASKS:
        yield (
            f"No figure is given: the rows cover {tasks} of the {MIN_TASKS} tasks that the "
            "criterion requires for a mean over tasks."
        )
    for column in filter(attempts.has, ("task_id", "session_id")):
        ids = attempts.frame[column].unique().sort()
        if len(alike := ids.filter(fold(ids).is_duplicated())):
            yield (
                f"Values of {attempts.columns[column]} that differ from another only in case or "
                f"form: {len(alike):,}, such as {alike[0]!r}. Each counts as one of its own."
            )
    if repeats is None:
        yield "No column names the participant, so repeated rows cannot be found."
    elif len(repeats):
        shown = ", ".join(map(str, repeats.head(10))) + (", ..." if len(repeats) > 10 else "")
        yield (
            f"Rows that repeat a participant's test item: {len(repeats):,} ({table.unit} {shown}). "
            "Each is kept, and counts as an attempt of its own."
        )
    if coverage and coverage.unlisted:
        yield (
            f"Tasks that have rows but are not on the list: {len(coverage.unlisted):,}, such as "
            f"{coverage.unlisted[0]!r}. They are counted; --where can leave them out."
        )
