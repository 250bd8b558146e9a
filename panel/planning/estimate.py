"""What a plan will take, worked out before anything is sent."""

from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from ...store.errors import NoLogError
from ...store.reader import Reader
from ...transforms.arms import RELATION, Kind, aliases
from ...transforms.cues import Cue
from ...transforms.editions import NEWEST
from ...transforms.errors import InputError
from ..study.judges import Judge
from ..summaries import ABSENT, Block, Summary, Table, dollars, duration
from .ids import call_id
from .plan import Plan
from .record import Json, PlanRecord

_CHARACTERS_A_TOKEN = 4
_REPLY_TOKENS = 300
_REPLY_SECONDS = 10


class Volume(NamedTuple):
    calls: int
    characters: int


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
    pending_calls: int
    pending_cost_usd: float | None
    price: str


@dataclass(frozen=True, repr=False)
class Estimate(Summary):
    """What a study will take. A cost is None unless every judge has a price.

    Attributes:
        calls: All of the study's. `cost_usd` is their likely cost.
        pending_calls: Those that the next run would send. `pending_cost_usd` is their likely cost.
        judges: The same for each judge, with its tokens, time and price.
        notes: What you should know before you run it.
    """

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
    pending_calls: int
    pending_cost_usd: float | None
    edition: int
    criteria: list[str] = field(default_factory=list[str])
    checks: dict[str, int] = field(default_factory=dict[str, int])

    def to_dict(self) -> Json:
        """What `blindpanel plan --json` prints."""
        return asdict(self)

    def __repr__(self) -> str:
        cost = "" if self.pending_cost_usd is None else f" at {dollars(self.pending_cost_usd)}"
        pending = f"{self.pending_calls:,} pending{cost}"
        return f"<Estimate {self.name!r}: {self.calls:,} calls, {pending}>"

    def _blocks(self) -> list[Block]:
        asked = f", for {', '.join(self.criteria)}" if self.criteria != ["overall"] else ""
        checks = ", ".join(f"{name} ({count:,})" for name, count in self.checks.items())
        return [
            *(f"Warning: {note}" for note in self.notes),
            f"{self.name}: {self.calls:,} calls on {self.responses:,} responses{asked}.",
            *self._on_money(),
            *(self._on_arms() if len(self.arms) > 1 else ()),
            *([f"Checks, with the responses that each changes: {checks}."] if checks else ()),
        ]

    def _on_money(self) -> Iterator[Block]:
        loads, begun = self.judges, self.pending_calls < self.calls
        columns = {
            "judge": [load.judge for load in loads],
            "family": [load.family for load in loads],
            "calls": [f"{load.calls:,}" for load in loads],
            "tokens in": [f"{load.input_tokens:,}" for load in loads],
            "tokens out": [f"{load.output_tokens:,}" for load in loads],
            "cost": [dollars(load.cost_usd) for load in loads],
            "at the cap": [dollars(load.max_cost_usd) for load in loads],
            "time": [ABSENT if load.seconds is None else duration(load.seconds) for load in loads],
            "pending": [f"{load.pending_calls:,}" if begun else ABSENT for load in loads],
            "to pay": [dollars(load.pending_cost_usd if begun else None) for load in loads],
        }
        known = {head: cells for head, cells in columns.items() if set(cells) != {ABSENT}}
        yield Table(list(known), list(zip(*known.values(), strict=True)), range(2, len(known)))
        yield from (f"{load.judge}: {load.price}" for load in loads)
        budget = (
            "" if self.budget_usd is None else f", against a budget of {dollars(self.budget_usd)}"
        )
        yield f"Total cost: {_priced(self.cost_usd)}{budget}."
        if begun:
            to_pay = _priced(self.pending_cost_usd)
            yield f"Still pending: {self.pending_calls:,} calls. Their cost: {to_pay}."
        yield (
            f"These are estimates: {_CHARACTERS_A_TOKEN} characters a token, replies of "
            f"{_REPLY_TOKENS} tokens in {_REPLY_SECONDS} s, no retries."
        )

    def _on_arms(self) -> Iterator[Block]:
        cues = self.cues.values()
        yield Table(
            ["arm", *(f"{letter} {cue}" for letter, cue in zip("ABCD", self.cues, strict=True))],
            [
                *(
                    [a["arm"], *("removed" if a[c] else "shown" for c in self.cues)]
                    for a in self.arms
                ),
                ["prompts changed", *(f"{cue['share']:.1%}" for cue in cues)],
                ["with text edits", *(f"{cue['edited']:,}" for cue in cues)],
            ],
        )
        if not any(cue["changed"] for cue in cues):
            yield "Warning: no cue changes any prompt, so the arms are the same."
        if self.relation:
            yield f"{self.relation}, so {', '.join(self.aliases)}."
        if self.length_questions:
            yield "D skips the questions that set a length, even by a word such as 'briefly':"
            yield ", ".join(self.length_questions)


def estimate(record: PlanRecord) -> Estimate:
    plan, items = record.plan, record.plan.items
    whole, pending = _volume(plan, plan.judges[0], ()), pending_loads(plan)
    loads = [_load(judge, whole, left) for judge, left in zip(plan.judges, pending, strict=True)]
    loads = [replace(load, price=plan.source.worded(load.price)) for load in loads]
    factorial = plan.settings.design.kind is Kind.FACTORIAL
    changed = list(map(sum, zip(*(record.changed(item.shown) for item in items), strict=True)))
    edited = [
        {edit.cue for subject in item.shown for turn in subject.edits for edit in turn}
        for item in items
    ]
    arms = [{cell.arm for cell in tasks.cells} for tasks in plan.tasks] if plan.check_arms else []
    return Estimate(
        name=plan.source.name,
        models=len({item.subject.response.model for item in items}),
        responses=len(items),
        calls=sum(load.calls for load in loads),
        cost_usd=_total([load.cost_usd for load in loads]),
        budget_usd=plan.settings.run.budget_usd,
        judges=loads,
        arms=record.matrix(),
        relation=RELATION if factorial else None,
        aliases=aliases() if factorial else [],
        cues={
            cue.value: {
                "changed": count,
                "share": count / len(items),
                "edited": sum(cue in cues for cues in edited),
            }
            for cue, count in zip(Cue, changed, strict=True)
        },
        length_questions=record.science["length_questions"],
        notes=[*record.notes, *_on_newer_edition(plan)],
        pending_calls=sum(load.pending_calls for load in loads),
        pending_cost_usd=_total([load.pending_cost_usd for load in loads]),
        edition=plan.edition,
        criteria=list(plan.rubrics),
        checks={arm.name: sum(arm.name in some for some in arms) for arm in plan.check_arms},
    )


def pending_loads(plan: Plan) -> list[Volume]:
    """What the next run would send to each judge, given the study's log and its shards'."""
    paid: set[str] = set()
    for log in [plan.source.log, *plan.source.shard_logs()]:
        try:
            with Reader(log) as reader:
                paid.update(
                    row[0] for row in reader.rows("paid_calls", reasks=plan.settings.design.reasks)
                )
        except NoLogError:
            continue
    return [Volume(0, 0) if judge.retired else _volume(plan, judge, paid) for judge in plan.judges]


def _volume(
    plan: Plan, judge: Judge, paid: Collection[str], sent: Collection[bytes] = ()
) -> Volume:
    """The judge's calls, less those that are `paid`, and those of the tasks that are `sent`."""
    calls = characters = 0
    for tasks in plan.tasks:
        for cell, task, size in zip(*tasks, strict=True):
            repeats = range(1, plan.repeats(cell) + 1) if task not in sent else ()
            due = (
                sum(call_id(task, judge.digest, n) not in paid for n in repeats)
                if paid
                else len(repeats)
            )
            calls, characters = calls + due, characters + due * size
    return Volume(calls, characters)


def _on_newer_edition(plan: Plan) -> Iterator[str]:
    if plan.edition >= NEWEST:
        return
    try:
        newer = Plan(plan.source, NEWEST)
    except InputError as error:
        yield f"The study stays on edition {plan.edition}. The newest would refuse it: {error}"
        return
    old, new = ({task for tasks in one.tasks for task in tasks.ids} for one in (plan, newer))
    if old != new:
        volume = _volume(newer, newer.judges[0], (), old)
        cost = _total([_cost(judge, volume) for judge in newer.judges if not judge.retired])
        dropped = f", and drop {len(old) - len(new):,}" if len(old) > len(new) else ""
        yield (
            f"The study stays on edition {plan.edition}, so nothing is paid for again. With "
            f"edition = {NEWEST}, its newer rules would change {len(new - old):,} of {len(old):,} "
            f"prompts{dropped}. Their cost: {_priced(cost)}."
        )


def _tokens(judge: Judge, volume: Volume) -> tuple[int, int]:
    reply = min(_REPLY_TOKENS, judge.output_cap or _REPLY_TOKENS)
    return volume.characters // _CHARACTERS_A_TOKEN, volume.calls * reply


def _cost(judge: Judge, volume: Volume, reply_tokens: int | None = None) -> float | None:
    """By the mean call, since some prices rise with the length of a prompt."""
    if not volume.calls:
        return 0
    inputs, outputs = (tokens / volume.calls for tokens in _tokens(judge, volume))
    each = judge.cost(inputs, reply_tokens or outputs, batch=judge.batch)
    return each and each * volume.calls


def _load(judge: Judge, whole: Volume, pending: Volume) -> Load:
    (inputs, outputs), (requests, tokens, *_) = _tokens(judge, whole), judge.limits
    seconds = max(
        -(-whole.calls // judge.connections) * _REPLY_SECONDS,
        60 * whole.calls / (requests or float("inf")),
        60 * (inputs + outputs) / (tokens or float("inf")),
    )
    cap = judge.output_cap if judge.cap_covers_reasoning else None
    return Load(
        judge=judge.name,
        family=judge.family,
        calls=whole.calls,
        input_tokens=inputs,
        output_tokens=outputs,
        cost_usd=_cost(judge, whole),
        max_cost_usd=_cost(judge, whole, cap) if cap else None,
        seconds=None if judge.batch else seconds,
        pending_calls=pending.calls,
        pending_cost_usd=_cost(judge, pending),
        price="retired" if judge.retired else judge.price_line(),
    )


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))


def _priced(usd: float | None) -> str:
    return "unknown without every judge's price" if usd is None else dollars(usd)
