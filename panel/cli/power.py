"""The power command."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...transforms.errors import InputError
from .target import existing_log, study_file
from .terminal import say, say_json, suggest, table


def power(
    sources: Annotated[
        list[Path],
        Argument(help="A pilot's log or study file, or files of recorded FastChat judgments."),
    ],
    models: Annotated[
        int | None, Option(metavar="N", help="Models to score.", show_default="as source")
    ] = None,
    turns: Annotated[
        int | None, Option(metavar="N", help="Turns a question.", show_default="as source")
    ] = None,
    questions: Annotated[
        int | None, Option(metavar="N", help="Questions.", show_default="as source")
    ] = None,
    rho: Annotated[
        float, Option(help="The assumed correlation between arms, for a source with one arm.")
    ] = 0.5,
    shift: Annotated[
        float | None, Option(metavar="X", help="Count the questions that this shift needs.")
    ] = None,
    tau_bound: Annotated[
        float | None,
        Option(metavar="X", help="Say how often a study with no effect would clear this tau."),
    ] = None,
    criterion: Annotated[
        str | None, Option(metavar="NAME", help="Size only this criterion.", show_default="all")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Size a blinding study: the shift that it can detect, and the questions it needs."""
    from ... import analysis
    from ...analysis.power_result import described
    from ..importing import import_sources

    with tempfile.TemporaryDirectory() as scratch:
        if not any(source.suffix.lower() in (".duckdb", ".toml") for source in sources):
            log = Path(scratch) / "recorded.duckdb"
            import_sources(log, sources)
        elif len(sources) == 1:
            log = existing_log(sources[0])
        else:
            raise InputError("Give one log or study file, or else only files of judgments.")
        sized = analysis.power(
            log,
            models=models,
            turns=turns,
            questions=questions,
            rho=rho,
            shift=shift,
            tau_bound=tau_bound,
            criterion=criterion,
        )
    if json:
        say_json(sized.to_dict())
        return
    for block in described(sized):
        if isinstance(block, str):
            say(block)
        else:
            say()
            table(block.numbers, block.rows, right=range(len(block.numbers)))
            say()
    say()
    suggest("plan", study_file(sources[0]), why="with the study file set to that size")
