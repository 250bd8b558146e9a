"""The commands that look at a study before it runs: plan, show, freeze and verify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ...transforms.errors import InputError, suggestion
from .target import StudyFile
from .terminal import ABSENT, dollars, say, say_json, table, warn

if TYPE_CHECKING:
    from ..planning.estimate import Estimate
    from ..planning.record import Record


def plan(
    study: StudyFile, json: Annotated[bool, Option("--json", help="Print JSON.")] = False
) -> None:
    """Count the calls, tokens, cost and time. It needs no key and sends nothing."""
    from ..planning.estimate import estimate

    (say_json if json else _print_estimate)(estimate(_record(study)))


def show(
    study: StudyFile,
    model: Annotated[str, Argument(help="The model that wrote the response.")],
    question: Annotated[str, Argument(help="The question's id, or some of its words.")],
    turn: Annotated[int | None, Option(help="One turn only.", show_default="all")] = None,
) -> None:
    """Show one response's prompt, and how each other arm differs from it."""
    from .diffs import print_arms

    plan = _record(study).plan
    items = plan.items
    asked = {r.question_id: r.question for r in plan.benchmark.responses if r.turn == 1}
    if question not in asked and not question.isdecimal():
        question = next((i for i, text in asked.items() if question in text), question)
    for field, wanted in [("model", model), ("question_id", question), ("turn", turn)]:
        known = {str(getattr(item.marked.response, field)) for item in items}
        if wanted is None:
            continue
        if str(wanted) not in known:
            advice = suggestion(str(wanted), known)
            if field == "question_id":
                advice += " Some words of the question also do."
            raise InputError(f"The study scores no response whose {field} is {wanted!r}. {advice}")
        items = [item for item in items if getattr(item.marked.response, field) == wanted]
    for item in sorted(items, key=lambda item: item.marked.response.turn):
        prompts = {cell: plan.prompt(item, *cell) for cell in plan.scoring_cells}
        shown = {cell.arm: prompt for cell, prompt in prompts.items() if cell.side != "B"}
        print_arms(f"{model}, question {question}, turn {item.marked.response.turn}", shown)


def freeze(
    study: StudyFile,
    amend: Annotated[
        str | None, Option(metavar="WHY", help="Append today's design to the lock, with a reason.")
    ] = None,
) -> None:
    """Fix the design before any score exists: write the lock, and a text to register."""
    from ..study import freezing

    record = _record(study)
    lock, warnings = freezing.freeze(record, amend)
    for warning in [*record.plan.notes, *warnings]:
        warn(f"Warning: {warning}")
    say(f"{'Amended' if amend else 'Frozen'}: {lock.path} ({lock.sha256})")
    for change in lock.amendments[-1]["changes"] if amend else ():
        say(f"  {change}")
    say(f"To lodge with it: {freezing.registration_path(record)}")
    if amend:
        say(f"The log and its report take this up at the next `blindpanel run {study}`.")


def verify(study: StudyFile) -> None:
    """Check that the study's files, settings and prompts are those that were frozen."""
    from ..study.lock import checked_lock

    if not (lock := checked_lock(_record(study))):
        raise InputError(f"{study} has no lock file beside it. `blindpanel freeze` writes one.")
    say(f"{study} matches {lock.path}, frozen at {lock.frozen['at']} ({lock.sha256}).")
    for amendment in lock.amendments:
        say(f"Amended at {amendment['at']}: {amendment['why']}")


def _record(study: Path) -> "Record":
    from ..planning.plan import Plan
    from ..planning.record import Record
    from ..study.loading import Source

    return Record(Plan(Source.load(study)))


def _print_estimate(plan: "Estimate") -> None:
    from ..planning.estimate import CHARACTERS_A_TOKEN, REPLY_SECONDS, REPLY_TOKENS
    from ..running.progress import duration

    for note in plan.notes:
        warn(f"Warning: {note}")
    say(f"{plan.name}: {plan.calls:,} calls on {plan.responses:,} responses.\n")
    loads = plan.judges
    columns = {
        "judge": [load.judge for load in loads],
        "family": [load.family for load in loads],
        "calls": [f"{load.calls:,}" for load in loads],
        "tokens in": [f"{load.input_tokens:,}" for load in loads],
        "tokens out": [f"{load.output_tokens:,}" for load in loads],
        "cost": [dollars(load.cost_usd) for load in loads],
        "at the cap": [dollars(load.max_cost_usd) for load in loads],
        "time": [ABSENT if load.seconds is None else duration(load.seconds) for load in loads],
    }
    known = {head: cells for head, cells in columns.items() if set(cells) != {ABSENT}}
    table(list(known), zip(*known.values(), strict=True), right=range(2, len(known)))
    total = (
        "unknown without every judge's price" if plan.cost_usd is None else dollars(plan.cost_usd)
    )
    budget = "" if plan.budget_usd is None else f", against a budget of {dollars(plan.budget_usd)}"
    say(f"\nTotal cost: {total}{budget}.")
    say(
        f"These are estimates: {CHARACTERS_A_TOKEN} characters a token, replies of {REPLY_TOKENS} "
        f"tokens in {REPLY_SECONDS} s, no retries. They include any calls already in the log.\n"
    )
    table(
        ["arm", *(f"{letter} {cue}" for letter, cue in zip("ABCD", plan.cues, strict=True))],
        [
            *(
                [arm["arm"], *("removed" if arm[c] else "shown" for c in plan.cues)]
                for arm in plan.arms
            ),
            ["prompts changed", *(f"{cue['share']:.1%}" for cue in plan.cues.values())],
            ["with text edits", *(f"{cue['edited']:,}" for cue in plan.cues.values())],
        ],
    )
    if len(plan.arms) > 1 and not any(cue["changed"] for cue in plan.cues.values()):
        warn("Warning: no cue changes any prompt, so the arms are the same.")
    if plan.relation:
        say(f"\n{plan.relation}, so {', '.join(plan.aliases)}.")
    if plan.length_questions:
        say("\nD skips the questions that set a length, even by a word such as 'briefly':")
        say(", ".join(plan.length_questions))
