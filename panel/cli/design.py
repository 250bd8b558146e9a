"""The commands that look at a study before it runs: plan, show, freeze and verify."""

from itertools import groupby
from typing import Annotated

from typer import Argument, Option

from ...transforms.errors import InputError
from ..summaries import blocks_of
from .target import StudyFile
from .terminal import print_blocks, say, say_json, suggest


def plan(
    study: StudyFile, json: Annotated[bool, Option("--json", help="Print JSON.")] = False
) -> None:
    """Count the calls, tokens, cost and time. It needs no key and sends nothing."""
    from .. import api

    estimate = api.plan(study)
    if json:
        say_json(estimate.to_dict())
        return
    print_blocks(blocks_of(estimate))
    say()
    suggest("run" if estimate.pending_calls else "report", study)


def show(
    study: StudyFile,
    model: Annotated[str, Argument(help="The model that wrote the response.")],
    question: Annotated[str, Argument(help="The question's id, or some of its words.")],
    turn: Annotated[
        int | None, Option(metavar="N", help="One turn only.", show_default="all")
    ] = None,
) -> None:
    """Show one response's prompt, and how each other arm differs from it."""
    from .. import api
    from .diffs import print_arms

    shown = api.show(study, model, question, turn=turn)
    for title, prompts in groupby(sorted(shown.prompts, key=lambda one: one[:3]), shown.title):
        print_arms(title, {prompt.arm: (prompt.system, prompt.user) for prompt in prompts})
    suggest("run", study, aside=True)


def freeze(
    study: StudyFile,
    amend: Annotated[
        str | None, Option(metavar="WHY", help="Append today's design to the lock, with a reason.")
    ] = None,
) -> None:
    """Fix the design before any score exists: write the lock, and a text to register."""
    from .. import api

    print_blocks(blocks_of(api.freeze(study, amend=amend)))
    if amend:
        say("The log and its report take this up at the next run.")
    suggest("run", study)


def verify(study: StudyFile) -> None:
    """Check that the study's files, settings and prompts are those that were frozen."""
    from ..planning.plan import Plan
    from ..planning.record import PlanRecord
    from ..study.freezing import checked_lock
    from ..study.loading import Source

    source = Source.load(study)
    if not (lock := checked_lock(PlanRecord(Plan(source)))):
        raise InputError(f"{study} has no lock file beside it. `blindpanel freeze` writes one.")
    say(f"{study} matches {lock.path}, frozen at {lock.frozen['at']} ({lock.sha256}).")
    for amendment in lock.amendments:
        say(f"Amended at {amendment['at']}: {amendment['why']}")
    suggest("status" if source.log.exists() else "run", study)
