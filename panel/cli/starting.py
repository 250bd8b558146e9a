"""The commands for a first study: init and fetch."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from ...transforms.errors import InputError
from .demo import demo as demo
from .terminal import say, warn


def init(
    data: Annotated[Path | None, Argument(help="A file or folder of responses.")] = None,
    judge: Annotated[
        list[str] | None, Option(metavar="PROVIDER/MODEL", help="A judge. Give three or more.")
    ] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="The server or gateway that has these judges.")
    ] = None,
    out: Annotated[Path, Option(help="The file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file, fitted to your data."""
    from ..starting.drafting import draft

    if out.suffix.lower() != ".toml":
        raise InputError(f"A study file's name ends in .toml, and {out} does not.")
    if out.exists():
        raise InputError(f"{out} exists already. Name another file with --out.")
    text, left = draft(out, data, judge or [], base_url)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, encoding="utf-8")
    say(f"Wrote {out}.")
    for task in left:
        say(f"- {task}")
    say(f"Next: blindpanel plan {out}, then blindpanel run {out}")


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
    say(f"{benchmark} is in {folder}. Read its licence, then: blindpanel init {folder}")
