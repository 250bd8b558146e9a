"""The audit's findings as sentences, for the terminal and the page alike."""

from collections.abc import Iterator

from .result import Aggregation, AuditFigures, Budget, Interval, Verdict

AGGREGATIONS = {
    Aggregation.TASKS: "mean over tasks",
    Aggregation.PAIRS: "mean over test pairs",
    Aggregation.ROWS: "mean over rows",
    Aggregation.WHOLE_TASK: "whole-task success",
}


def submissions(budget: Budget) -> str:
    if budget is None:
        return "unlimited submissions"
    return f"{budget:,} submission{'s' * (budget != 1)}"


def interval(ends: Interval) -> str:
    return f"{ends[0]:.2f} to {ends[1]:.2f}"


def meaning(audit: AuditFigures) -> str:
    machines, people = submissions(audit.budget), submissions(audit.published_budget)
    match audit.verdict:
        case Verdict.MATCHED:
            return f"The published human figure and the machines' rule both allow {machines}."
        case Verdict.MISMATCHED:
            return f"The published human figure allows {people}; machines get {machines}."
        case Verdict.NOT_APPLICABLE:
            return "No published human figure was given, so there is none to check."
        case Verdict.UNMEASURABLE:
            return "The rows lack the counts that would put people under the machines' rule."


def findings(audit: AuditFigures) -> Iterator[str]:
    theirs, matched = audit.score(audit.published_budget), audit.score(audit.budget)
    if matched is not None:
        yield (
            f"With the machines' {submissions(audit.budget)}, people score {matched:.2f}% "
            f"({AGGREGATIONS[audit.aggregation]})."
        )
    if audit.gap_pp is not None and audit.budget != audit.published_budget:
        spread = f" (95% interval {interval(audit.gap_ci)})" if audit.gap_ci else ""
        yield (
            f"With {submissions(audit.published_budget)} they score {theirs:.2f}%: "
            f"a gap of {audit.gap_pp:.1f} points{spread}."
        )
    if audit.gap_from_published_pp is not None:
        yield (
            f"From the {audit.published_pct:g}% as published, the gap is "
            f"{audit.gap_from_published_pp:z.1f} points."
        )
    if audit.reproduced_by:
        ways = " and by ".join(AGGREGATIONS[each] for each in audit.reproduced_by)
        yield f"The published figure is reproduced by {ways}."
    elif audit.reproduced_by is not None:
        like_a_share = (audit.published_pct or 0) <= 1
        hint = " It is read as a percentage, not a share." if like_a_share else ""
        yield (
            f"No aggregation of these rows rounds to {audit.published_pct:g}%. It may come from "
            f"other rows or another rule.{hint}"
        )
    if matched is not None and (stops := audit.stopping) and stops.one_correct == stops.solved:
        yield (
            "This assumes that people stop when right. No row has two correct submissions, which "
            "is evidence for it only if that column is a count and not a flag."
        )
    elif audit.stopping and audit.sensitivity_pct is not None:
        yield (
            f"This assumes that people stop when right: {audit.stopping.one_correct:,} of "
            f"{audit.stopping.solved:,} solved rows have exactly one correct submission. With any "
            f"others counted as solved in time, the score is {audit.sensitivity_pct:.2f}%."
        )
    elif matched is not None:
        yield "The rows give the first correct submission, so nothing is assumed about stopping."
    if coverage := audit.coverage:
        yield (
            f"The rows cover {coverage.measured:,} of the {coverage.listed:,} listed tasks"
            + ("; the rest are UNMEASURED." if coverage.unmeasured else ".")
        )


def extent(audit: AuditFigures) -> str:
    n = audit.n
    sessions = "" if n.sessions is None else f", {n.sessions:,} sessions"
    kept = f" of {n.attempts + n.filtered_rows:,}" if n.filtered_rows else ""
    return f"{n.attempts:,}{kept} rows, {n.tasks:,} tasks, {n.pairs:,} test pairs{sessions}"
