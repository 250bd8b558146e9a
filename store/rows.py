"""The rows of the log's tables. A field's name is its column's, and that is how it is appended."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

OVERALL = "overall"
PROBE = "probe"


class Task(NamedTuple):
    """One prompt. `response` is a place in the plan, and a probe has no `criterion`."""

    response: int
    kind: str
    criterion: str | None
    arm: str
    opponent: str | None
    side: str | None


class Call(NamedTuple):
    """What every attempt repeats about its call, so that `calls` can be read without a join."""

    call_id: str
    kind: str
    model: str
    question_id: str
    turn: int
    arm_code: str
    repeat: int = 1
    side: str | None = None
    criterion: str | None = OVERALL
    opponent: str | None = None


class Attempt(NamedTuple):
    """One HTTP exchange, or one line of a batch, with the first reading of its verdict."""

    call: Call
    run_id: str
    sequence: int
    attempt: int
    judge: str
    family: str
    outcome: str
    parser_version: int
    score: float | None = None
    choice: str | None = None
    started: float | None = None
    latency_ms: float | None = None
    http_status: int | None = None
    error: str | None = None
    request: str | None = None
    response: str | None = None
    reply: str | None = None
    reply_path: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    charged_usd: float | None = None
    batch: str | None = None


class VerdictRow(NamedTuple):
    """A later reading of an attempt or, with no `run_id`, another tool's score."""

    call_id: str
    outcome: str
    score: float | None = None
    choice: str | None = None
    run_id: str | None = None
    sequence: int | None = None
    parser_version: int | None = None


class Label(NamedTuple):
    """A person's verdict. The digests are of the answers that the person saw, where known."""

    model: str
    question_id: str
    turn: int
    criterion: str
    opponent: str | None
    rater: str
    score: float | None
    choice: str | None = None
    note: str | None = None
    sampled: bool = False
    digest: str | None = None
    opponent_digest: str | None = None


class ArmRow(NamedTuple):
    arm: str
    arm_code: str
    identity: bool
    provider: bool
    self_reference: bool
    length: bool
    treatments: list[str] | None = None
    against: str | None = None


class JudgeRow(NamedTuple):
    judge: str
    family: str
    retired: bool = False


class ChoiceRow(NamedTuple):
    criterion: str
    choice: str
    value: float


class ResponseRow(NamedTuple):
    response: int
    model: str
    question_id: str
    turn: int
    category: str | None = None
    question: str | None = None
    answer: str | None = None
    characters: int | None = None
    model_family: str | None = None
    changes_identity: bool = False
    changes_provider: bool = False
    changes_self_reference: bool = False
    changes_length: bool = False
    shown: str | None = None


class EditRow(NamedTuple):
    model: str
    question_id: str
    turn: int
    cue: str
    start: int
    before: str
    after: str


class TreatedRow(NamedTuple):
    model: str
    question_id: str
    turn: int
    arm: str
    answer: str
    credited: str | None


class PlannedCall(NamedTuple):
    call_id: str
    judge: str
    send_index: int
    response: int
    kind: str
    arm: str
    side: str | None
    repeat: int
    criterion: str | None = OVERALL
    opponent: str | None = None


@dataclass(frozen=True)
class PlanRows:
    """A plan as the log keeps it. The iterables are read only if `digest` is new to the log."""

    digest: str
    reasks: int
    min_families: int
    settings: Mapping[str, Any]
    arms: Sequence[ArmRow]
    judges: Sequence[JudgeRow]
    responses: Iterable[ResponseRow]
    edits: Iterable[EditRow]
    calls: Iterable[PlannedCall]
    choices: Sequence[ChoiceRow] = ()
    treated: Iterable[TreatedRow] = ()


class Queued(NamedTuple):
    """A call that is still to be sent. `place` is its response's turn in this run."""

    position: int
    place: int
    attempts: int
    unusable: int
    task: Task
    call: Call

    @staticmethod
    def of(row: Sequence[Any]) -> "Queued":
        call = Call._make(row[6:])
        task = Task(row[4], call.kind, call.criterion, row[5], call.opponent, call.side)
        return Queued(row[0], row[1], row[2], row[3], task, call)


class Tally(NamedTuple):
    """Where one judge stands.

    `held_usd` counts against the budget for attempts that may have been billed at an unknown cost.
    `unpriced_attempts` were answered while the judge had no price, so `cost_usd` leaves them out.
    """

    judge: str
    family: str
    planned: int
    scored: int
    missing: int
    pending: int
    attempts: int
    cost_usd: float | None
    stop_reason: str | None
    stop_detail: str | None
    missing_reasons: list[str]
    held_usd: float = 0.0
    unpriced_attempts: int = 0


class History(NamedTuple):
    """What a judge did in earlier runs.

    `collapsed` says that a run ended on its collapse, and that it has given no score since.
    `held_usd` is what its gateway's errors hold against a budget. `recent` describes its last
    answers, in the order of sending.
    """

    has_answered: bool = False
    usages: int = 0
    most_output: int = 0
    priced: int = 0
    cost_usd: float = 0.0
    held_usd: float = 0.0
    collapsed: bool = False
    recent: Sequence[Mapping[str, Any]] = ()
    scored_criteria: Sequence[str] = ()
    missing_by_criterion: Mapping[str, int] = {}


class StoredReply(NamedTuple):
    """An attempt's body, with what it is read as so far."""

    call_id: str
    run_id: str
    sequence: int
    judge: str
    kind: str
    criterion: str | None
    side: str | None
    outcome: str
    score: float | None
    choice: str | None
    http_status: int | None
    response: str | None


class Batch(NamedTuple):
    """A batch whose results are not all in the log."""

    batch: str
    judge_digest: str
    judge: str
    intended: float
    remote_id: str | None
    lines: int


class BatchLine(NamedTuple):
    """All that is needed to log a line's result, even if the plan has changed meanwhile."""

    call: Call
    batch: str
    attempts: int
    request: str
    reserved_usd: float | None
