"""Tells a judge that is failing from a call that is, and says when to give the judge up."""

import anyio

from ...store.outcomes import ANSWERED, BLOCKING, Outcome
from ..providers.wire import Reply
from ..verdicts import CallKind
from .calls import Call
from .stops import Stop

MOST_FAILURES = 5  # of one call, in one run
_A_FEW = 3
_ALL_MISSING = 50
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 15
_QUOTED = 600


class Health:
    """While the judge is `down`, one call at a time tries it, each after a longer wait."""

    def __init__(self, patience_s: float, *, has_scored: bool, missing: int) -> None:
        self.down = False
        self._patience_s, self._has_scored = patience_s, has_scored
        self._failing_since: float | None = None
        self._failed_responses: set[int] = set()
        self._refusals, self._missing = 0, missing
        self._backoff, self._next_try, self._trying = _FIRST_BACKOFF, 0.0, False
        self._news: anyio.Event | None = None

    async def wait(self) -> None:
        """Until the judge is up, or it is time to try it. One task calls this at a time."""
        while self.down:
            left = self._next_try - anyio.current_time()
            if left <= 0 and not self._trying:
                self._trying = True
                self._backoff = min(_LONGEST_BACKOFF, 2 * self._backoff)
                return
            self._news = anyio.Event()
            with anyio.move_on_after(None if self._trying else left):
                await self._news.wait()

    def note(self, call: Call, reply: Reply, wait: float = 0, in_flight: int = 0) -> Stop | None:
        """Take in what an attempt came to, and give the reason to stop if there now is one."""
        if self._news:
            self._news.set()
            self._news, self._trying = None, False
        if reply.outcome in ANSWERED:
            if self._failing_since is not None:
                self.down, self._trying, self._failing_since = False, False, None
                self._refusals, self._backoff = 0, _FIRST_BACKOFF
                self._failed_responses.clear()
            return self.unscored(call, reply) if call.settled else None
        self._trying = False
        return self._failed(call, reply, wait, in_flight)

    def unscored(self, call: Call, reply: Reply) -> Stop | None:
        """Count an answer, and give the reason to stop if many have come and none has scored."""
        if not self._has_scored and call.kind != CallKind.PROBE:
            self._has_scored = reply.outcome is Outcome.SCORED
            self._missing += 1
        if self._has_scored or self._missing < _ALL_MISSING:
            return None
        said = (reply.text or reply.error or "")[-_QUOTED:]
        cause = f"Its first {_ALL_MISSING} calls gave no score. One was {reply.outcome}: {said!r}"
        return Stop("no_verdicts", cause)

    def _failed(self, call: Call, reply: Reply, wait: float, in_flight: int) -> Stop | None:
        now, outcome, error = anyio.current_time(), reply.outcome, reply.error or ""
        assert outcome
        if self._failing_since is None:
            self._failing_since = now
        # A call that has failed before, in this run or often in earlier ones, says little.
        fresh = call.failures == 1 and call.attempts <= MOST_FAILURES
        if fresh and outcome is not Outcome.RATE_LIMITED and not self.down:
            self._failed_responses.add(call.response)
        self.down = self.down or outcome in BLOCKING or len(self._failed_responses) >= _A_FEW
        refusal = self.down and (outcome in BLOCKING or outcome is Outcome.REJECTED)
        self._refusals = self._refusals + 1 if refusal else 0
        # Rejections come back faster than answers, so the calls in flight may yet succeed.
        certain = self._refusals >= _A_FEW and (outcome in BLOCKING or not in_flight)
        if certain or outcome is Outcome.SUBSTITUTED:
            return Stop(outcome.value, error)

        give_up_at = self._failing_since + self._patience_s
        self._next_try = max(now + wait, min(now + self._backoff, give_up_at))
        waiting = (self.down and not refusal) or outcome is Outcome.RATE_LIMITED
        if waiting and now >= give_up_at:
            return Stop("unavailable", f"It only failed for {self._patience_s:g} s. Last: {error}")
        if wait > self._patience_s:
            return Stop("unavailable", f"It asks for a wait of {wait:,.0f} s. {error}")
        return None
