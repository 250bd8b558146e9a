"""The `audit` command."""

from pathlib import Path
from typing import Annotated

import typer

from ...transforms.errors import InputError
from ...transforms.text import printable


def audit(
    file: Annotated[
        Path, typer.Argument(help="A table with a row for each participant and test item.")
    ],
    budget: Annotated[
        int, typer.Option(metavar="K", help="Submissions that machines get for each test item.")
    ],
    published: Annotated[
        str | None, typer.Option(metavar="PCT", help="The published human figure, as printed.")
    ] = None,
    published_budget: Annotated[
        str, typer.Option(metavar="K", help="Submissions behind the published figure.")
    ] = "unlimited",
    aggregation: Annotated[
        str, typer.Option(help="The gap's average: tasks, pairs, rows or whole-task.")
    ] = "tasks",
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="Keep these rows. May be repeated."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COL", help="Map a column, as in task_id=Puzzle. May be repeated."
        ),
    ] = None,
    tasks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The benchmark's task ids, one on each line."),
    ] = None,
    benchmark_commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="The benchmark's version, for the record.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**63 - 1, help="The bootstrap's seed.")
    ] = 20260826,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the results.")] = Path(
        "audit"
    ),
) -> None:
    """Recompute a benchmark's human baseline under the attempt budget that machines get."""
    from ...analysis import human_baseline

    filters: dict[str, list[str]] = {}
    for name, value in _pairs("--where", where):
        filters.setdefault(name, []).append(value)
    result = human_baseline.audit(
        file,
        budget=budget,
        published=published,
        published_budget=_budget(published_budget),
        aggregation=aggregation,
        where=filters,
        columns=dict(_pairs("--column", column)),
        tasks=tasks,
        benchmark_commit=benchmark_commit,
        seed=seed,
    )
    page = result.write(out)
    typer.echo(human_baseline.summary(result))
    typer.echo(printable(f"\nWrote {page}, with audit.json and task_rows.csv beside it."))


def _pairs(option: str, values: list[str] | None) -> list[tuple[str, str]]:
    parts = [value.partition("=") for value in values or ()]
    for name, equals, value in parts:
        if not (name.strip() and equals):
            raise InputError(f"{option} {name + equals + value!r}: write it as NAME=VALUE.")
    return [(name.strip(), value) for name, _, value in parts]


def _budget(text: str) -> int | None:
    try:
        return None if text.lower() == "unlimited" else int(text)
    except ValueError:
        raise InputError(f"--published-budget {text!r}: give a number, or 'unlimited'.") from None
