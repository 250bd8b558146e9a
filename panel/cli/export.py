"""The export command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .target import Target, existing_log
from .terminal import say, suggest


def export(
    target: Target,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to write.", show_default="export/ beside the log"),
    ] = None,
    format: Annotated[
        Literal["csv", "parquet", "fastchat"],
        Option(help="Every view as CSV or Parquet, or the scored calls as FastChat judgments."),
    ] = "csv",
) -> None:
    """Write the log's tables for other tools."""
    from ... import analysis

    log = existing_log(target)
    paths = analysis.export(log, out or log.parent / "export", format)
    say(
        "\n".join(map(str, paths))
        or "Nothing was written: no call has a score, or no game has one in both orders."
    )
    suggest("report", target, aside=True)
