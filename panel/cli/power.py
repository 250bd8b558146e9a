"""The power command."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...transforms.errors import InputError
from ..summaries import ABSENT
from .target import existing_log, study_file
from .terminal import say, say_json, suggest, table

if TYPE_CHECKING:
    from ...analysis import Power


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
    for name, one in sized.criteria.items():
        if len(sized.criteria) > 1:
            say(f"{name}:")
        _print(one)
        say()
    if sized.by_rho:
        say(
            "The correlation is that between an answer's scores in the two arms. The steadier the "
            "judges, the higher it is. A pilot with both arms measures it."
        )
    for note in sized.notes:
        say(note)
    suggest("plan", study_file(sources[0]), why="to price a study of that size")


def _print(sized: "Power") -> None:
    from ...analysis.stats.sample_size import MOST_SIMULATED_MODELS
    from ...analysis.wording import counted

    source = "a pilot" if sized.rho is None else f"one arm, assuming a correlation of {sized.rho:g}"
    say(
        f"From {source}, the difference between arms has variance "
        f"{sized.question_variance:.3g} by question and {sized.residual_variance:.3g} by response."
    )
    if not sized.residual_variance:
        say("All the variance counts as the question's, so more models show no gain here.")
    size = f"{counted(sized.models, 'model')}, {counted(sized.turns, 'turn')}"
    say(f"With {size} and {sized.questions:,} questions:\n")
    columns = [
        ("correlation", "rho", "g"),
        ("shift detected", "detectable_shift", ".3g"),
        (f"questions for {sized.shift or 0:g}", "questions_needed", ","),
        ("tau's lower bound", "null_lower_bound", ".2f"),
        (f"above {sized.tau_bound or 0:g}", "null_unchanged", ".0%"),
    ]
    columns = [column for column in columns if getattr(sized, column[1]) is not None]
    rows = [
        [
            ABSENT if (v := getattr(row, key)) is None else format(v, form)
            for _, key, form in columns
        ]
        for row in sized.by_rho or [sized]
    ]
    table([head for head, *_ in columns], rows, right=range(len(columns)))
    say("\nA shift of that size is detected 80% of the time.")
    if sized.null_lower_bound is not None:
        say(
            "Tau is the agreement of the two arms' rankings. Its typical lower bound is simulated "
            f"for {min(sized.models, MOST_SIMULATED_MODELS)} models, spread as the source's are, "
            "when blinding does nothing."
        )
