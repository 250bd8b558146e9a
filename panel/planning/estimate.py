"""What a plan will take, worked out before anything is sent."""

from dataclasses import dataclass

from ...transforms.arms import RELATION, Kind, aliases
from ...transforms.cues import Cue
from ..study.judges import Judge
from .record import Json, Record

CHARACTERS_A_TOKEN = 4
REPLY_TOKENS = 300
REPLY_SECONDS = 10


@dataclass(frozen=True)
class Load:
    """One judge's part. `max_cost_usd` has every reply at its cap; a batch has no known time."""

    judge: str
    family: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    max_cost_usd: float | None
    seconds: float | None


@dataclass(frozen=True)
class Estimate:
    name: str
    models: int
    responses: int
    calls: int
    cost_usd: float | None
    budget_usd: float | None
    judges: list[Load]
    arms: list[Json]
    relation: str | None
    aliases: list[str]
    cues: dict[str, Json]
    length_questions: list[str]
    notes: list[str]


def estimate(record: Record) -> Estimate:
    plan = record.plan
    characters = sum(
        sum(map(len, plan.prompt(item, *cell)[:2])) * plan.repeats(cell)
        for item in plan.items
        for cell in plan.cells(item)
    )
    loads = [_load(j, plan.calls_a_judge, characters // CHARACTERS_A_TOKEN) for j in plan.judges]
    costs = [load.cost_usd for load in loads if load.cost_usd is not None]
    factorial = plan.settings.design.kind is Kind.FACTORIAL
    rows = list(record.responses(range(len(plan.items))))
    edited = [
        {edit.cue for marked in item.shown for turn in marked.edits for edit in turn}
        for item in plan.items
    ]
    changed = {cue: sum(getattr(row, f"changes_{cue}") for row in rows) for cue in Cue}
    return Estimate(
        name=plan.source.name,
        models=len({row.model for row in rows}),
        responses=len(rows),
        calls=sum(load.calls for load in loads),
        cost_usd=sum(costs) if len(costs) == len(loads) else None,
        budget_usd=plan.settings.run.budget_usd,
        judges=loads,
        arms=[arm._asdict() for arm in record.arms()],
        relation=RELATION if factorial else None,
        aliases=aliases() if factorial else [],
        cues={
            cue.value: {
                "changed": changed[cue],
                "share": changed[cue] / len(rows),
                "edited": sum(cue in cues for cues in edited),
            }
            for cue in Cue
        },
        length_questions=record.science["length_questions"],
        notes=plan.notes,
    )


def _load(judge: Judge, calls: int, input_tokens: int) -> Load:
    settings, cap = judge.settings, judge.output_cap
    output_tokens = calls * min(REPLY_TOKENS, cap or REPLY_TOKENS)
    seconds = max(
        -(-calls // judge.connections) * REPLY_SECONDS,
        60 * calls / (settings.requests_per_minute or float("inf")),
        60 * (input_tokens + output_tokens) / (settings.tokens_per_minute or float("inf")),
    )
    return Load(
        judge.name,
        judge.family,
        calls,
        input_tokens,
        output_tokens,
        judge.cost(input_tokens, output_tokens, batch=settings.batch),
        judge.cost(input_tokens, calls * cap, batch=settings.batch) if cap else None,
        None if settings.batch else seconds,
    )
