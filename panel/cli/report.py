"""The report command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ...transforms.text import printable
from .target import Target, existing_log
from .terminal import ABSENT, say, table

if TYPE_CHECKING:
    from ...analysis import Results


def report(
    target: Target,
    out: Annotated[
        Path | None, Option(help="The folder to write.", show_default="report/ beside the log")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Look at an unfinished frozen study. The log records it.")
    ] = False,
) -> None:
    """Answer H1 to H4: write report.html, results.json and figures, and print a summary."""
    from ...analysis import analyse

    log = existing_log(target)
    results = analyse(log, partial=partial)
    page = results.write(out or log.parent / "report")
    print_summary(results)
    say(f"\nReport: {page}")


def print_summary(results: "Results") -> None:
    """The warnings, the findings and the leaderboard, on stdout."""
    from rich.console import Console

    from ...analysis.report.findings import findings
    from ...analysis.wording import interval, number

    console = Console(markup=False, highlight=False, emoji=False)
    console.soft_wrap = not console.is_terminal
    console.print(printable(results.settings.name), style="bold underline")
    for warning in results.warnings:
        console.print(printable(warning), style="yellow")
    for _, (headline, detail) in findings(results):
        console.print(printable(f"\n{headline}"), style="bold")
        console.print(printable(detail))
    board = results.leaderboard
    arms = board["arm"].unique(maintain_order=True)
    heads = ["model", *(head for arm in arms for head in ("rank", arm, "95% interval"))]
    rows: list[list[str]] = []
    for model, lines in board.rows_by_key("model", named=True).items():
        rows.append([model])
        for line in lines:
            rank, ends = str(line["rank"] or ABSENT), interval(line["low"], line["high"])
            rows[-1] += [rank, number(line["estimate"]), ends]
    say()
    table(heads, rows, right=range(1, len(heads)))
