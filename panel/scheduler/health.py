"""Tells a judge that is failing from a call that is, and says when to give the judge up.

One call's failures say little, so a judge is `down` only when calls about several responses have
failed with no answer between. Refusals come back at once while answers take seconds, so a sound
judge that dislikes some prompts can refuse dozens in a row. For them it takes many more.
"""

import anyio

from ...store.outcomes import ANSWERED, BLOCKING, Outcome
from .attempts import Result
from .calls import OpenCall
from .stops import Stop
from .trials import Trials

MOST_FAILURES, MOST_REFUSALS = 5, 2  # of one call, in one run
_A_FEW, _MANY = 3, 50
_LONGEST_WAIT = 15


class Health:
    def __init__(self, patience_s: float, *, has_answered: bool) -> None:
        self.trials = Trials(_LONGEST_WAIT)
        self._patience_s, self._has_answered, self._answered_now = patience_s, has_answered, False
        self._failing_since: float | None = None
        self._failed_responses: set[int] = set()
        self._refused_calls = self._hopeless_trials = 0

    @property
    def down(self) -> bool:
        return self.trials.on

    def note(self, call: OpenCall, result: Result, wait: float, in_flight: int) -> Stop | None:
        """Take in what an attempt came to, and give the reason to stop if there now is one."""
        if result.outcome not in ANSWERED:
            self.trials.heard()
            return self._failed(call, result, wait, in_flight)
        self._has_answered = self._answered_now = True
        if self._failing_since is not None:
            self.trials.on, self._failing_since = False, None
            self.trials.hasten()
            self.trials.heard()
            self._refused_calls = self._hopeless_trials = 0
            self._failed_responses.clear()
        return None

    def _failed(self, call: OpenCall, result: Result, wait: float, in_flight: int) -> Stop | None:
        now, outcome, error = anyio.current_time(), result.outcome, result.error or ""
        if self._failing_since is None:
            self._failing_since = now
        self.trials.on = self.down or self._is_outage(call, result)
        self._hopeless_trials = self._hopeless_trials + 1 if self._is_hopeless(result) else 0
        # After a refusal, the calls in flight may yet be answered.
        certain = self._hopeless_trials >= _A_FEW and not (result.refusal and in_flight)
        if certain or outcome is Outcome.SUBSTITUTED:
            return Stop(outcome.value, error)

        give_up_at = self._failing_since + self._patience_s
        self.trials.postpone(give_up_at, now + wait)
        waiting = (self.down and not self._hopeless_trials) or outcome is Outcome.RATE_LIMITED
        if waiting and now >= give_up_at:
            reason = "rejected" if result.refusal and not result.is_page else "unavailable"
            return Stop(reason, f"It only failed for {self._patience_s:g} s. Last: {error}")
        if wait > self._patience_s:
            return Stop("unavailable", f"It asks for a wait of {wait:,.0f} s. {error}")
        return None

    def _is_outage(self, call: OpenCall, result: Result) -> bool:
        """A call that has failed before, in this run or often in earlier ones, is not counted."""
        outcome = result.outcome
        own = result.refusal and self._has_answered and not result.is_page
        new = 1 if result.refusal and self._has_answered else MOST_FAILURES
        if own or outcome is Outcome.OVER_LIMIT:
            self._refused_calls += call.attempts == 1
        elif outcome is not Outcome.RATE_LIMITED and call.failures == 1 and call.attempts <= new:
            self._failed_responses.add(call.place)
        return (
            outcome in BLOCKING
            or len(self._failed_responses) >= _A_FEW
            or self._refused_calls >= _MANY
        )

    def _is_hopeless(self, result: Result) -> bool:
        """Whether this is a failure that waiting is unlikely to mend."""
        if result.outcome in BLOCKING or result.outcome is Outcome.OVER_LIMIT:
            return self.down
        was_sound = self._answered_now or (self._has_answered and result.is_page)
        return self.down and result.refusal and not was_sound
