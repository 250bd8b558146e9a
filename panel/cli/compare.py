"""The compare command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from ...transforms.errors import InputError
from .target import Target, existing_log
from .terminal import say, say_json, suggest, table, warn

if TYPE_CHECKING:
    from ...analysis import Comparison
    from ...analysis.sections.section import Table


def compare(
    target: Target,
    base: Annotated[str, Argument(help="The model that is in use.")],
    new: Annotated[str, Argument(help="The model that might replace it.")],
    margin: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]X",
            help="The largest drop that you could accept, in points of the scale: for the "
            "criterion NAME, or for all the rest. It may be repeated.",
        ),
    ] = None,
    run: Annotated[
        bool, Option("--run", help="Send the two models' calls, and stop once it is decided.")
    ] = False,
    format: Annotated[
        Literal["text", "markdown", "json"], Option(help="Markdown suits a pull request.")
    ] = "text",
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    partial: Annotated[
        bool, Option("--partial", help="Look at an unfinished frozen study. The log records it.")
    ] = False,
) -> None:
    """Is NEW worse than BASE? A gate for CI.

    Exit status: 0 a pass, 5 worse, 6 undecided with a margin, 3 their calls are pending.
    """
    from ...analysis.comparing.comparison import PendingError

    if json and format == "markdown":
        raise InputError("Give --json or --format markdown, not both.")
    margins = _margins(margin or [])
    try:
        found = (
            _run(target, base, new, margins) if run else _read(target, base, new, margins, partial)
        )
    except PendingError as error:
        warn(str(error))
        raise Exit(error.exit_status) from None
    if json or format == "json":
        say_json(found.to_dict())
    elif format == "markdown":
        print(found.to_markdown(), end="")
    else:
        _print(found)
        say()
        suggest("view", target, *(["--partial"] if partial else []), why="to read the answers")
    raise Exit(found.exit_status)


def _run(study: Path, base: str, new: str, margins: dict[str, float]) -> "Comparison":
    from ..running.comparing import run_comparison
    from ..running.progress import Progress
    from ..study.loading import Source

    return run_comparison(Source.load(study), base, new, margins, Progress())


def _read(
    target: Path, base: str, new: str, margins: dict[str, float], partial: bool
) -> "Comparison":
    from ... import analysis

    if (log := existing_log(target)) != target:
        from ..running.comparing import check_has_run

        check_has_run(target, base, new, margins)
    return analysis.compare(log, base, new, margins, partial=partial)


def _margins(texts: list[str]) -> dict[str, float]:
    from ...analysis.comparing.margins import OTHERS

    margins: dict[str, float] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if (name or OTHERS) in margins:
            raise InputError(f"--margin is given twice for {name or 'all criteria'}. Keep one.")
        try:
            margins[name or OTHERS] = float(value)
        except ValueError:
            raise InputError(
                f"--margin {text}: {value!r} is not a number. Give points of the scale, as in "
                "--margin 0.3, or --margin safety=0.05 for five points of a pass rate."
            ) from None
    return margins


def _print(found: "Comparison") -> None:
    from ...analysis.comparing import wording

    def show(shown: "Table") -> None:
        heads = [*shown.names, *shown.numbers]
        table(heads, shown.rows, right=range(len(shown.names), len(heads)))

    differences, drops = wording.differences(found), wording.drops(found)
    say(f"{found}\n")
    show(differences)
    say(differences.note)
    for line in (*wording.advice(found), *found.notes):
        say(f"\n{line}")
    if drops.rows:
        say(f"\n{drops.title}:")
        show(drops)
