"""Turns what a judge sent back into a row of the log: its verdict, its cost and its count."""

from collections.abc import Iterator
from dataclasses import dataclass

from structlog.typing import FilteringBoundLogger

from ...store.outcomes import ANSWERED, FAILURES, HOPELESS, UNUSABLE, Outcome
from ...store.rows import Attempt, Tally
from ...store.writer import Writer
from ...transforms.verdicts import PARSER_VERSION
from ..providers.wire import Reply
from ..study.judges import Judge
from ..verdicts import Parser
from .calls import Call


@dataclass(slots=True)
class Standing:
    """One judge's counts as the run goes on. `failures` are this run's attempts with no answer."""

    judge: str
    planned: int
    scored: int
    missing: int
    cost_usd: float | None
    failures: int = 0
    stop_reason: str | None = None

    @staticmethod
    def of(tally: Tally) -> "Standing":
        return Standing(tally.judge, tally.planned, tally.scored, tally.missing, tally.cost_usd)

    @property
    def pending(self) -> int:
        return self.planned - self.scored - self.missing


@dataclass(slots=True)
class Trip:
    """How an attempt went on the wire. `billable` is false if it surely cost nothing."""

    started: float
    reserved_usd: float | None
    latency_ms: float | None = None
    status: int | None = None
    body: str | None = None
    billable: bool = True
    batch: str | None = None


@dataclass(frozen=True)
class Ledger:
    """What all the recorders of one run share."""

    run_id: str
    sequence: Iterator[int]
    writer: Writer
    parser: Parser
    reasks: int
    frozen: bool
    logger: FilteringBoundLogger


class Recorder:
    def __init__(
        self, judge: Judge, standing: Standing, served: str | None, ledger: Ledger
    ) -> None:
        self.standing = standing
        self._judge, self._ledger = judge, ledger
        self._served = {served} if served else set[str]()

    def bound(self, call: Call, *, batch: bool = False) -> float | None:
        """The most that an attempt can cost: no tokenizer makes more tokens than bytes."""
        judge = self._judge
        return judge.settings.price and judge.cost(
            len(call.body), judge.output_cap or 0, batch=batch
        )

    def record(self, call: Call, trip: Trip, reply: Reply) -> tuple[Reply, float]:
        """Log one attempt. Gives the reply with its final outcome, and the charge to the budget."""
        ledger, judge, standing = self._ledger, self._judge, self.standing
        outcome, text, finish_reason, served_model, input_tokens, output_tokens, error = reply[:7]
        if served_model and served_model not in self._served and (swap := self._meet(served_model)):
            outcome, error = Outcome.SUBSTITUTED, swap
        score = guess = None
        if outcome is None:
            outcome, score, guess = ledger.parser.read(call.kind, call.side, text or "")

        cost, charged = None, trip.reserved_usd
        if charged is not None:
            if input_tokens is not None and output_tokens is not None:
                cost = charged = judge.cost(input_tokens, output_tokens, batch=bool(trip.batch))
                standing.cost_usd = (standing.cost_usd or 0) + (cost or 0)
            elif not trip.billable:
                charged = 0

        call.attempts += 1
        if outcome is Outcome.SCORED:
            call.settled = True
            standing.scored += 1
        elif outcome in ANSWERED:
            call.unusable += outcome in UNUSABLE
            call.settled = outcome in HOPELESS or call.unusable > ledger.reasks
            standing.missing += call.settled
        else:
            call.failures += outcome in FAILURES
            standing.failures += 1

        ledger.writer.add(
            Attempt(
                ledger.run_id,
                next(ledger.sequence),
                call.call_id,
                call.attempts,
                call.kind,
                judge.name,
                judge.family,
                call.model,
                call.question_id,
                call.turn,
                call.arm_code,
                call.repeat,
                call.side,
                trip.started,
                trip.latency_ms,
                trip.status,
                outcome.value,
                error,
                call.body.decode(),
                trip.body,
                text,
                finish_reason,
                served_model,
                input_tokens,
                output_tokens,
                cost,
                charged,
                score,
                guess,
                PARSER_VERSION,
                trip.batch,
            )
        )
        return Reply(outcome, text, error=error), charged or 0

    def warn(self, event: str, note: str) -> None:
        self._ledger.logger.warning(event, judge=self._judge.name, note=note)

    def _meet(self, served: str) -> str | None:
        """Take note of a new served model. In a frozen study, say why its verdict cannot count."""
        if self._served:
            change = f"{served} answered in place of {', '.join(sorted(self._served))}"
            if self._ledger.frozen:
                return change
            self.warn("served model changed", change)
        self._served.add(served)
        return None
