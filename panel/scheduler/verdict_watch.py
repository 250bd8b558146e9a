"""Stops paying a judge that answers, but gives no scores.

One that has never scored a criterion is misconfigured, and a person has to look. One that scored
and then turns to empty or garbled replies has *collapsed*, which is an outage of another kind.
Its calls are to be opened again, and single trials wait for it to recover.

The evidence is a running sum (a CUSUM): a call whose first answer has no score adds one, and a
score takes off nine. So it grows only while over nine in ten fail, and half failing never counts.

An empty reply comes back much sooner than a reasoned one, so the last good replies arrive among
the first bad ones. A score therefore vouches only for the calls that were sent before it.
"""

from collections import Counter

import anyio

from ...store.outcomes import ANSWERED, Outcome
from ...store.rows import History
from .attempts import Result
from .calls import OpenCall
from .stops import Stop
from .trials import Trials

REPLAYED_ANSWERS = 1000  # of earlier runs, so that a restart in the midst of a collapse hides none
ALL_MISSING = 50
_EVIDENCE, _SCORE_WEIGHT = 36, 9
# The calls about one response tend to fail together.
_RESPONSES = 6
_SCORES_TO_RECOVER = 3
_LONGEST_WAIT = 300  # These trials are paid for.
_QUOTED = 600


class VerdictWatch:
    """`to_reopen` are the calls of a collapse that has ended. The lane takes them out.

    The judge is `on_probation` from a run that ended on its collapse until its next score.
    """

    def __init__(self, history: History, patience_s: float) -> None:
        self.trials = Trials(_LONGEST_WAIT)
        self.to_reopen: list[str] = []
        self.on_probation = history.collapsed
        self._patience_s = patience_s
        self._scored = set(history.scored_criteria)
        self._missing = Counter(history.missing_by_criterion)
        self._evidence = self._scores_in_a_row = 0
        self._suspects: dict[str, float] = {}  # unscored calls, and when each was first sent
        self._responses: set[object] = set()
        self._since, self._last = anyio.current_time(), "in an earlier run"
        for answer in history.recent:
            if answer["scored"]:
                self._score(answer["sent"])
            elif answer["criterion"] in self._scored:
                self._suspects.setdefault(answer["call_id"], answer["sent"])
                if answer["first"]:
                    self._no_score(answer["response"])

    @property
    def collapsed(self) -> bool:
        return self.trials.on

    def note(self, call: OpenCall, result: Result, sent: float, *, settled: bool) -> Stop | None:
        criterion, outcome = call.call.criterion, result.outcome
        if self.collapsed:
            self.trials.heard()
        if criterion is None or outcome not in ANSWERED:  # A probe says nothing of the rubric.
            return None
        if outcome is Outcome.SCORED:
            self._scored.add(criterion)
            self.on_probation = False
            if self._suspects or self._evidence:
                self._score(sent)
            return None
        said = (result.text or result.error or "")[-_QUOTED:]
        self._last = f"{outcome}: {said!r}"
        if criterion not in self._scored:
            self._missing[criterion] += settled
            return self.never_scored(criterion) if settled else None
        if outcome is not Outcome.TOO_LONG:
            self._suspects.setdefault(call.call.call_id, sent)
            # A call that is being given a second chance was likely to fail, whatever the judge.
            if self.collapsed or (call.answers == 1 and (call.new or self.on_probation)):
                self._no_score(call.place)
        if not self.collapsed:
            return None
        give_up_at = self._since + self._patience_s
        self.trials.postpone(give_up_at)
        return self.stop() if self.on_probation or anyio.current_time() >= give_up_at else None

    def never_scored(self, criterion: str) -> Stop | None:
        if criterion in self._scored or self._missing[criterion] < ALL_MISSING:
            return None
        about = "" if criterion == "overall" else f" for {criterion}"
        cause = f"Its first {ALL_MISSING} calls{about} gave no score. One was {self._last}"
        return Stop("no_verdicts", cause)

    def stop(self) -> Stop:
        cause = f"It used to give scores, and now gives almost none. One reply was {self._last}"
        return Stop("collapsed_again" if self.on_probation else "collapsed", cause)

    def end_collapse(self) -> None:
        """The judge has recovered, or the lane ends."""
        self.to_reopen += self._suspects
        self._suspects, self._evidence, self.trials.on = {}, 0, False
        self._responses.clear()

    def _score(self, sent: float) -> None:
        if not self.collapsed:
            self._evidence = max(0, self._evidence - _SCORE_WEIGHT)
            if not self._evidence:
                self._suspects = {call: at for call, at in self._suspects.items() if at > sent}
                self._responses.clear()
        elif sent >= min(self._suspects.values()):
            self._scores_in_a_row += 1
            self.trials.hasten()
            if self._scores_in_a_row == _SCORES_TO_RECOVER:
                self.end_collapse()

    def _no_score(self, response: object) -> None:
        self._responses.add(response)
        self._evidence, self._scores_in_a_row = self._evidence + 1, 0
        enough = self._evidence >= _EVIDENCE and len(self._responses) >= _RESPONSES
        if enough and not self.collapsed:
            self.trials.on, self._since = True, anyio.current_time()
