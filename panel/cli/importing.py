"""The command that brings verdicts and labels from elsewhere into a log."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...transforms.errors import InputError
from ..summaries import blocks_of
from .terminal import print_blocks, say_json, suggest


def import_(
    target: Annotated[
        Path, Argument(help="The .duckdb log to make or add to, or for labels a study file.")
    ],
    files: Annotated[
        list[Path],
        Argument(help="Tables of verdicts, sheets, or FastChat's, AlpacaEval's or Arena-Hard's."),
    ],
    human: Annotated[bool, Option("--human", help="Every row is a person's label.")] = False,
    sampled: Annotated[
        bool, Option("--sampled", help="The labelled questions were drawn at random.")
    ] = False,
    scale: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]LOW..HIGH",
            help="The scale of the scores, or of one criterion's. It may be pass_fail.",
        ),
    ] = None,
    responses: Annotated[
        Path | None, Option(metavar="FILE", help="The answers that were judged.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Read other tools' verdicts, or people's labels, into a log. It is safe to repeat."""
    from ..importing import import_sources

    scales: dict[str | None, str] = {}
    for text in scale or ():
        name, _, ends = text.rpartition("=")
        if scales.setdefault(name or None, ends) != ends:
            raise InputError(
                f"--scale is given twice for {name or 'all criteria'}. Name each one's criterion, "
                "as in --scale clarity=1..5."
            )
    done = import_sources(target, files, human, sampled, scales, responses)
    if json:
        say_json(done.to_dict())
    else:
        print_blocks(blocks_of(done))
        suggest("report", target)
