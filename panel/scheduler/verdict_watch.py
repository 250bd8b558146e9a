"""Stops paying a judge that answers, but gives no scores.

One that has never scored a criterion is misconfigured, and a person has to look. One that scored
and then turns to empty or garbled replies has *collapsed*, which is an outage of another kind.
Its calls are to be opened again, and single trials wait for it to recover.

The evidence is a running sum (a CUSUM): a call whose first answer has no score adds one, and a
score takes off nine. So it grows only while over nine in ten fail, and half failing never counts.
"""

from collections import Counter

import anyio

from ...store.outcomes import ANSWERED, Outcome
from ...store.rows import History
from .attempts import Result
from .calls import OpenCall
from .stops import Stop
from .trials import Trials

REPLAYED_ANSWERS = 500  # of earlier runs, so that a restart in the midst of a collapse hides none
_ALL_MISSING = 50
_EVIDENCE, _SCORE_WEIGHT = 36, 9
# The calls about one response tend to fail together.
_RESPONSES = 6
_SCORES_TO_RECOVER = 3
_LONGEST_WAIT = 300  # These trials are paid for.
_QUOTED = 600


class VerdictWatch:
    """`suspects` are the calls that went unscored during the present trouble."""

    def __init__(self, history: History, patience_s: float) -> None:
        self.trials = Trials(_LONGEST_WAIT)
        self.suspects: set[str] = set()
        self._patience_s, self._collapsed_before = patience_s, history.collapsed
        self._scored = set(history.scored_criteria)
        self._missing = Counter(history.missing_by_criterion)
        self._evidence = self._scores_in_a_row = 0
        self._responses: set[object] = set()
        self._since, self._last = anyio.current_time(), "in an earlier run"
        for call_id, outcome in history.recent:
            if outcome == Outcome.SCORED:
                self._score()
            else:
                self._no_score(call_id, call_id)
        if not self._evidence:
            self.suspects.clear()

    @property
    def collapsed(self) -> bool:
        return self.trials.on

    @property
    def has_recovered(self) -> bool:
        """Whether `suspects` are now to be opened again."""
        return bool(self.suspects) and not self._evidence

    def note(self, call: OpenCall, result: Result, *, settled: bool) -> Stop | None:
        criterion, outcome = call.call.criterion, result.outcome
        if self.collapsed:
            self.trials.heard()
        if criterion is None or outcome not in ANSWERED:  # A probe says nothing of the rubric.
            return None
        if outcome is Outcome.SCORED:
            self._scored.add(criterion)
            self._collapsed_before = False
            if self._evidence:
                self._score()
            return None
        said = (result.text or result.error or "")[-_QUOTED:]
        self._last = f"{outcome}: {said!r}"
        if criterion not in self._scored:
            self._missing[criterion] += settled
            if self._missing[criterion] < _ALL_MISSING:
                return None
            about = "" if criterion == "overall" else f" for {criterion}"
            cause = f"Its first {_ALL_MISSING} calls{about} gave no score. One was {self._last}"
            return Stop("no_verdicts", cause)
        # A call that an earlier run tried, and that is being tried again, was likely to fail.
        new = call.attempts - call.failures <= 1 or self._collapsed_before
        if outcome is not Outcome.TOO_LONG and (self.collapsed or (new and call.answers == 1)):
            self._no_score(call.call.call_id, call.place)
        if not self.collapsed:
            return None
        give_up_at = self._since + self._patience_s
        self.trials.postpone(give_up_at)
        return self.stop() if self._collapsed_before or anyio.current_time() >= give_up_at else None

    def stop(self) -> Stop:
        cause = f"It used to give scores, and now gives almost none. One reply was {self._last}"
        return Stop("collapsed_again" if self._collapsed_before else "collapsed", cause)

    def _score(self) -> None:
        if not self.collapsed:
            self._evidence = max(0, self._evidence - _SCORE_WEIGHT)
            if not self._evidence:
                self.suspects.clear()
                self._responses.clear()
            return
        self._scores_in_a_row += 1
        self.trials.hasten()
        if self._scores_in_a_row == _SCORES_TO_RECOVER:
            self.trials.on, self._evidence = False, 0
            self._responses.clear()

    def _no_score(self, call_id: str, response: object) -> None:
        self.suspects.add(call_id)
        self._responses.add(response)
        self._evidence, self._scores_in_a_row = self._evidence + 1, 0
        if (
            not self.collapsed
            and self._evidence >= _EVIDENCE
            and len(self._responses) >= _RESPONSES
        ):
            self.trials.on, self._since = True, anyio.current_time()
