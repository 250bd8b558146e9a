"""Turns what a judge sent back into a row of the log: its outcome, its cost and its count."""

from dataclasses import dataclass

from ...store.outcomes import ANSWERED, FAILURES, HOPELESS, UNUSABLE, Outcome
from ...store.rows import Attempt, History
from ..providers.wire import Reply
from .advice import Advice
from .calls import OpenCall
from .costs import Costs
from .counts import Counts
from .job import Job, Judge

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


@dataclass(slots=True)
class RoundTrip:
    """How an attempt went on the wire. `billable` is false if it surely cost nothing."""

    started: float
    reserved_usd: float | None
    latency_ms: float | None = None
    status: int | None = None
    body: str | None = None
    billable: bool = True
    in_outage: bool = False
    batch: str | None = None

    @property
    def is_page(self) -> bool:
        """Whether a proxy or a firewall may have answered, since providers answer in JSON."""
        return self.body is not None and not self.body.lstrip().startswith(("{", "["))


@dataclass(slots=True)
class Result:
    """What an attempt came to. `charged_usd` counts against the budget."""

    outcome: Outcome
    text: str | None
    error: str | None
    charged_usd: float
    # The request was refused in words that do not say whether another one would do.
    refusal: bool = False
    is_page: bool = False


class AttemptLog:
    """`served` is the model that has answered for the judge so far, if one has."""

    def __init__(
        self, judge: Judge, job: Job, counts: Counts, history: History, served: str | None
    ) -> None:
        self.counts, self.history = counts, history
        self.costs, self.advice = Costs(judge, history), Advice(judge, job)
        self.has_answered = history.has_answered
        self._judge, self._job = judge, job
        self._served = {served} if served else set[str]()
        self._answers = 0

    def record(self, call: OpenCall, trip: RoundTrip, reply: Reply) -> Result:
        job, judge, task = self._job, self._judge, call.task
        outcome, error, score, choice = reply.outcome, reply.error, None, None
        served = reply.served_model
        if served and served not in self._served and (swap := self._new_model(served)):
            outcome, error = Outcome.SUBSTITUTED, swap
        elif (
            reply.input_tokens
            and call.prompt
            and (cause := self.advice.cut_prompt(call.prompt, reply.input_tokens))
        ):
            outcome, error = Outcome.TOO_LONG, cause
        elif outcome is None and task:
            word, score, choice = job.read(task, reply.text or "")
            outcome = _OUTCOMES[word]
        elif outcome is None:
            outcome = Outcome.NO_VERDICT  # It is read if its call ever comes back to the plan.
        elif reply.by_status and self.has_answered:
            outcome = _in_hindsight(outcome, trip)

        cost, charged = self._charge(outcome, trip, reply)
        self._count(call, outcome, error)
        job.writer.add(
            Attempt(
                call=call.call,
                run_id=job.run_id,
                sequence=next(job.sequence),
                attempt=call.attempts,
                judge=judge.name,
                family=judge.family,
                outcome=outcome.value,
                parser_version=job.parser_version if task else 0,
                score=score,
                choice=choice,
                started=trip.started,
                latency_ms=trip.latency_ms,
                http_status=trip.status,
                error=error,
                request=judge.stored(call.body),
                response=trip.body,
                reply=None if reply.text_path else reply.text,
                reply_path=reply.text_path,
                finish_reason=reply.finish_reason,
                served_model=served,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                cost_usd=cost,
                charged_usd=charged,
                batch=trip.batch,
            )
        )
        result = Result(outcome, reply.text, error, charged or 0)
        if outcome in (Outcome.REJECTED, Outcome.OVER_LIMIT) or (
            reply.by_status and trip.status == 403
        ):
            result.refusal, result.is_page = True, trip.is_page
        return result

    def _charge(
        self, outcome: Outcome, trip: RoundTrip, reply: Reply
    ) -> tuple[float | None, float | None]:
        """The attempt's cost, if it is known, and what counts against the budget."""
        priced, costs = trip.reserved_usd is not None, self.costs
        cost = self._judge.charge(reply, batch=bool(trip.batch)) if priced else None
        if outcome in ANSWERED or cost is not None:
            costs.learn(reply.output_tokens, cost)
            if self._job.budget and costs.passes_cap:
                self.advice.once(
                    "cap passed",
                    f"A reply was billed {costs.most_output:,} tokens, more than its cap. The "
                    "budget now reserves by the longest so far, and a still longer one could pass "
                    "it.",
                )
        if cost is not None:
            self.counts.cost_usd = (self.counts.cost_usd or 0) + cost
            return cost, cost
        if trip.reserved_usd is None:
            return None, None
        if trip.billable or outcome is Outcome.TRUNCATED:  # OpenAI can bill that, and send a 400.
            return None, costs.hold(outcome, trip.reserved_usd, in_outage=trip.in_outage)
        return None, 0

    def _count(self, call: OpenCall, outcome: Outcome, error: str | None) -> None:
        call.attempts += 1
        if outcome not in ANSWERED:
            call.failures += outcome in FAILURES
            self.counts.failures += 1
            return
        self.has_answered = True
        self._answers += 1
        call.answers += 1
        if outcome is Outcome.SCORED:
            call.settled = True
            self.counts.scored += 1
        else:
            call.unusable += outcome in UNUSABLE
            call.settled = outcome in HOPELESS or call.unusable > self._job.reasks
            self.counts.missing += call.settled
            self.advice.unscored(outcome, error, self._answers)

    def _new_model(self, served: str) -> str | None:
        """Take note of it. Where there must be one model, say why its verdict cannot count."""
        if self._served:
            change = f"{served} answered in place of {', '.join(sorted(self._served))}"
            if self._job.one_model:
                return change
            self.advice.warn("served model changed", change)
        elif not self._judge.is_served_as(served):
            self.advice.warn(
                "another model answers",
                f"{served} answered for {self._judge.model_id}. Unless that is an alias or a "
                "deployment's name, the provider has rerouted it, and its family or price may "
                "differ.",
            )
        self._served.add(served)
        return None


def _in_hindsight(outcome: Outcome, trip: RoundTrip) -> Outcome:
    """A judge that has answered has a good key and address, whatever a bare status suggests."""
    if trip.status == 403:
        return Outcome.REJECTED
    return Outcome.SERVER_ERROR if trip.status == 404 and trip.is_page else outcome
