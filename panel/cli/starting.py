"""The commands for a first study: init and fetch."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, prompt

from ...transforms.errors import InputError
from .terminal import say, suggest, table, warn

if TYPE_CHECKING:
    from ..starting.asking import Question

_GLIMPSE = 50


def init(
    data: Annotated[Path | None, Argument(help="A file or folder of answers.")] = None,
    judge: Annotated[
        list[str] | None,
        Option(
            metavar="PROVIDER/MODEL",
            help="A judge. Three families are best. simulated/fair needs no key.",
        ),
    ] = None,
    criterion: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=QUESTION]",
            help="What to judge: a built-in name such as faithfulness, or your own, as in "
            "'tone=Is the answer polite?'. Repeat it for several.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="OURS=THEIRS", help="Which column is which, as in response=pred."),
    ] = None,
    kind: Annotated[
        str,
        Option(
            "--kind",
            metavar="KIND",
            help="blinded: scores only. paired: with names and without. factorial: cue by cue. "
            "official: as published.",
        ),
    ] = "paired",
    base_url: Annotated[
        str | None, Option(metavar="URL", help="The server or gateway that has these judges.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file, fitted to your data."""
    from ..starting.drafting import draft
    from ..starting.options import Options

    if out.suffix.lower() != ".toml":
        raise InputError(f"A study file's name ends in .toml, and {out} does not.")
    if out.exists():
        raise InputError(f"{out} exists already. Name another file with --out.")
    options = Options.parse(judge or [], criterion or [], column or [], kind, base_url)
    attended = sys.stdin.isatty() and sys.stdout.isatty()
    text, notes = draft(out, data, options, _ask if attended else None)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8")
    say(f"Wrote {out}.")
    for note in notes:
        say(f"- {note}")
    suggest("plan", out, why="when the file is right, to see what it would cost")


def _ask(question: "Question") -> str:
    """The column that the person picks, by its number or its name, or "" for none."""
    numbered = {str(number): name for number, name in enumerate(question.columns, 1)}
    rows = [[n, name, _glimpse(question.columns[name])] for n, name in numbered.items()]
    if question.optional:
        numbered["0"] = ""
        rows.append(["0", "(none)", ""])
    say(question.text)
    table(["", "column", "first value"], rows, right=[0])
    answers = {name.casefold(): name for name in question.columns} | numbered
    default = next((n for n, name in numbered.items() if name == question.default), None)
    while (typed := prompt("Number or name", default).strip().casefold()) not in answers:
        say(f"Type a number up to {len(question.columns)}, or Ctrl-C to stop.")
    say()
    return answers[typed]


def _glimpse(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _GLIMPSE else f"{line[: _GLIMPSE - 3]}..."


def fetch(
    benchmark: Annotated[Literal["mt-bench"], Argument(help="What to download.")],
    folder: Annotated[Path, Argument(help="Where to put it.")],
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A served copy of such a folder, to use instead.")
    ] = None,
) -> None:
    """Download a benchmark's questions, rubrics and answers, and check their hashes."""
    import anyio

    from ..starting.fetching import FetchError, fetch_mt_bench

    try:
        differing = anyio.run(fetch_mt_bench, folder, mirror)
    except FetchError as error:
        warn(f"Error: {error} Run this again later: whole files are kept.")
        raise Exit(3) from None
    for name in differing:
        warn(f"Warning: {name} differs from the copy that blindpanel was tested with.")
    say(f"{benchmark} is in {folder}. Read its licence.")
    suggest("init", folder)
