"""The rows of the log's tables: tuples in column order, so that they append as they are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Attempt(NamedTuple):
    """One HTTP exchange, or one line of a batch."""

    run_id: str
    sequence: int
    call_id: str
    attempt: int
    kind: str
    judge: str
    family: str
    model: str
    question_id: str
    turn: int
    arm_code: str
    repeat: int
    side: str | None
    started: float | None
    latency_ms: float | None
    http_status: int | None
    outcome: str
    error: str | None
    request: str | None
    response: str | None
    reply: str | None
    finish_reason: str | None
    served_model: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    charged_usd: float | None
    score: float | None
    guess: str | None
    parser_version: int
    batch: str | None


class ArmRow(NamedTuple):
    arm: str
    arm_code: str
    identity: bool
    provider: bool
    self_reference: bool
    length: bool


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


class EditRow(NamedTuple):
    model: str
    question_id: str
    turn: int
    cue: str
    start: int
    before: str
    after: str


# call_id, judge, send_index, response, kind, arm, side, repeat. A plan can have millions.
PlannedRow = tuple[str, str, int, int, str, str, str | None, int]


@dataclass(frozen=True)
class PlanRows:
    """A plan as the log keeps it. The iterables are read only if `digest` is new to the log."""

    digest: str
    reasks: int
    min_families: int
    settings: Mapping[str, Any]
    arms: Sequence[ArmRow]
    judges: Sequence[tuple[str, str]]
    responses: Iterable[ResponseRow]
    edits: Iterable[EditRow]
    calls: Iterable[PlannedRow]


class Pending(NamedTuple):
    """A call that is still to be sent."""

    send_index: int
    call_id: str
    response: int
    kind: str
    arm: str
    side: str | None
    repeat: int
    attempts: int
    unusable: int


class Tally(NamedTuple):
    """Where one judge stands."""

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

    batch: str
    call_id: str
    attempts: int
    kind: str
    model: str
    question_id: str
    turn: int
    arm_code: str
    repeat: int
    side: str | None
    request: str
    reserved_usd: float | None
