"""The report command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ...transforms.text import printable
from .target import Target, existing_log
from .terminal import say, suggest, table, warn

if TYPE_CHECKING:
    from ...analysis import Results
    from ...analysis.sections.section import Table

_MOST_ROWS = 40


def report(
    target: Target,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to write.", show_default="report/ beside the log"),
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Look at an unfinished frozen study. The log records it.")
    ] = False,
    epsilon: Annotated[
        float,
        Option(metavar="X", help="A judge's allowance when it is tested against people's labels."),
    ] = 0.15,
) -> None:
    """Say what a study found: write report.html, report.md, results.json and figures."""
    from ...analysis import analyse
    from ...analysis.report.folder import USUAL, set_aside

    log = existing_log(target)
    results, folder = analyse(log, partial=partial, epsilon=epsilon), out or log.parent / USUAL
    if moved := set_aside(folder, results.settings.name, log):
        warn(f"{folder} held another study's report, which is now in {moved}.")
    page = results.write(folder)
    print_summary(results)
    say(f"\nReport: {page}")
    suggest("view", target, *(["--partial"] if partial else []), why="to read the judges' reasons")


def print_summary(results: "Results") -> None:
    """The report's first screen, its doubts and its findings, on stdout."""
    from rich.console import Console

    from ...analysis.report.findings import findings

    console = Console(markup=False, highlight=False, emoji=False)
    console.soft_wrap = not console.is_terminal

    def line(text: str, style: str | None = None) -> None:
        console.print(printable(text), style=style)

    summary = results.summary
    line(results.settings.name, "bold underline")
    line(summary.extent)
    for revision in summary.revisions:
        line(f"\n{revision.title}", "bold yellow")
        _print_table(revision)
    line(f"\n{summary.opening.headline}\n", "bold")
    _print_table(summary.table)
    if note := summary.table.note:
        line(note, "dim")
    line(f"\nWhat to do next: {summary.opening.next_step}")
    if summary.doubts:
        line("\nWhat to distrust", "bold")
    for doubt in summary.doubts:
        line(f"- {doubt.problem} {doubt.remedy}".strip(), "yellow" if doubt.serious else None)
    for each in summary.criteria:
        if summary.criteria[1:]:
            line(f"\n{each.criterion.name}", "bold")
            for _, finding in findings(each):
                line(f"- {finding.headline}")
            continue
        for _, (headline, detail) in findings(each):
            if headline != summary.opening.headline:
                line(f"\n{headline}", "bold")
                if detail:
                    line(detail)


def _print_table(shown: "Table") -> None:
    heads = [*shown.names, *shown.numbers]
    table(heads, shown.rows[:_MOST_ROWS], right=range(len(shown.names), len(heads)))
    if more := len(shown.rows[_MOST_ROWS:]):
        say(f"The report has {more:,} more.")
