"""The power command."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...transforms.errors import InputError
from .target import existing_log
from .terminal import say, say_json

if TYPE_CHECKING:
    from ...analysis import Power


def power(
    sources: Annotated[
        list[Path],
        Argument(help="A pilot's log or study file, or files of recorded FastChat judgments."),
    ],
    models: Annotated[int | None, Option(help="Models to score.", show_default="as source")] = None,
    turns: Annotated[int | None, Option(help="Turns a question.", show_default="as source")] = None,
    questions: Annotated[int | None, Option(help="Questions.", show_default="as source")] = None,
    rho: Annotated[
        float, Option(help="The assumed correlation between arms, for a source with one arm.")
    ] = 0.5,
    shift: Annotated[
        float | None, Option(help="Count the questions that this shift needs.")
    ] = None,
    tau_bound: Annotated[
        float | None, Option(help="Say how often a study with no effect would clear this bound.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Size a study: the shift that it can detect, and the questions that a shift needs."""
    from ... import analysis
    from ..importing import import_recorded

    with tempfile.TemporaryDirectory() as scratch:
        if not any(source.suffix.lower() in (".duckdb", ".toml") for source in sources):
            log = Path(scratch) / "recorded.duckdb"
            import_recorded(log, sources)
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
        )
    if json:
        say_json(sized)
    else:
        say("\n".join(_power_lines(sized)))


def _power_lines(sized: "Power") -> list[str]:
    from ...analysis.wording import counted

    source = "a pilot" if sized.rho is None else f"one arm, assuming a correlation of {sized.rho:g}"
    lines = [
        f"From {source}, the difference between arms has variance "
        f"{sized.question_variance:.3g} by question and {sized.residual_variance:.3g} by response.",
        f"With {counted(sized.models, 'model')}, {counted(sized.turns, 'turn')} and "
        f"{sized.questions:,} questions, a shift of {sized.detectable_shift:.3g} is detected 80% "
        "of the time.",
    ]
    if not sized.residual_variance:
        lines.append("All the variance counts as the question's, so more models show no gain here.")
    if sized.questions_needed:
        lines.append(f"A shift of {sized.shift:g} needs {sized.questions_needed:,} questions.")
    if sized.null_lower_bound is not None:
        lines.append(
            "If blinding does nothing, tau's lower bound for the source's models is typically "
            f"{sized.null_lower_bound:.2f} (simulated)."
        )
    if sized.null_unchanged is not None:
        lines.append(f"It exceeds {sized.tau_bound:g} in {sized.null_unchanged:.0%} of studies.")
    return lines
