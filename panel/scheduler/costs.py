"""What one judge's calls may cost, from its prices and from what its replies have shown."""

from ...store.outcomes import Outcome
from ...store.rows import History
from .job import Judge

# Some providers bill reasoning beyond the cap. Then the longest reply so far is all that is known.
_MARGIN = 1.5
_PROVIDERS_FAULTS = (Outcome.SERVER_ERROR, Outcome.CONNECTION_ERROR, Outcome.BAD_REPLY)


class Costs:
    def __init__(self, judge: Judge, history: History) -> None:
        self.answers = history.usages
        self.most_output = history.most_output
        self._judge, self._cap = judge, judge.output_cap or 0
        self._priced, self._spent_usd = history.priced, history.cost_usd
        self._held_usd, self._failing = history.held_usd, False

    @property
    def passes_cap(self) -> bool:
        return 0 < self._cap < self.most_output

    def bound(self, request_bytes: int, *, batch: bool = False) -> float | None:
        """What to reserve for an attempt. No tokenizer makes more tokens than there are bytes."""
        output = self._cap if self.most_output <= self._cap else self.most_output * _MARGIN
        return self._judge.most_cost(request_bytes, output, batch=batch)

    def learn(self, output_tokens: int | None, cost_usd: float | None) -> None:
        self.answers, self._failing = self.answers + 1, False
        if output_tokens and output_tokens > self.most_output:
            self.most_output = output_tokens
        if cost_usd is not None:
            self._priced += 1
            self._spent_usd += cost_usd

    def hold(self, outcome: Outcome, reserved_usd: float, *, in_outage: bool) -> float:
        """What counts against the budget for an attempt that may have been billed, cost unknown.

        A lone timeout may be a reply that ran to its cap, so it keeps its whole reservation. A
        gateway's error or a broken reply seldom hides a finished call, and an outage brings them by
        the hundred. So only the first since an answer holds anything: the cost of a usual call, and
        never more in all than the judge has really cost.
        """
        usual = min(reserved_usd, self._spent_usd / self._priced) if self._priced else None
        if outcome not in _PROVIDERS_FAULTS:
            return usual if in_outage and usual is not None else reserved_usd
        held = 0 if self._failing else min(usual or 0, max(0, self._spent_usd - self._held_usd))
        self._held_usd, self._failing = self._held_usd + held, True
        return held
