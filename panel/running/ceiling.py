"""Learns, from 429s alone, how many calls a second a provider takes.

The pace is set just under each estimate, stays near it for a while, then climbs ever faster in
case the limit has risen. Times are in seconds, and the caller supplies them.
"""

import math
from collections import deque
from typing import NamedTuple

_MINUTE = 60
# Fewer calls or less time than this measures nothing.
_FEW_CALLS, _MOMENT = 5, 0.5
# Refusals closer than this are the same spell of trouble.
_SPELL = 5
# Only a limit by the minute refuses everything for longer than this.
_BLACKOUT = 2
_LONGEST_PAUSE = 5
_MARGIN = 0.05
# How long the pace takes to come back to the estimate. A minute's window shows an excess late.
_SETTLE, _SETTLE_BY_THE_MINUTE = 10, 90
_FORGOTTEN = 7  # after so many settling times, the pace is thousands of times the estimate


class Ticket(NamedTuple):
    """An attempt's place among those sent, and when it left."""

    number: int
    time: float


class _Mark(NamedTuple):
    time: float
    accepted: int


class Ceiling:
    def __init__(self) -> None:
        self.rate: float | None = None
        self._set_at, self._settle = 0.0, float(_SETTLE)
        self._sent = self._refused = self._falls = 0
        self._last_refused = Ticket(-2, 0)
        self._refusing_since = 0.0
        self._anchor: _Mark | None = None
        self._marks = deque[_Mark](maxlen=int(_MINUTE / _MOMENT) + 1)
        self._next_mark = -math.inf

    def gap(self, now: float) -> float:
        """The time to leave between calls."""
        age = (now - self._set_at) / self._settle
        if self.rate is None or age > _FORGOTTEN:
            self.rate = None
            return 0
        return math.exp(-_MARGIN * (age - 1) ** 3) / self.rate

    def send(self, now: float) -> Ticket:
        if now >= self._next_mark:
            self._marks.append(_Mark(now, self._sent - self._refused))
            self._next_mark = now + _MOMENT
        self._sent += 1
        return Ticket(self._sent - 1, now)

    def refuse(self, ticket: Ticket, now: float, wait: float) -> float:
        """Learn from a 429 that asks for `wait`, and say how long to send nothing.

        A refusal comes back at once, so an earlier call that has not been refused was accepted.
        """
        here = _Mark(ticket.time, ticket.number - self._refused)
        self._refused += 1
        if ticket.number > self._last_refused.number + 1:
            self._refusing_since = ticket.time
            self._measure(here, now)
        self._last_refused = max(self._last_refused, ticket)
        blackout = now - self._refusing_since
        if blackout + wait > _BLACKOUT:
            start = next((m for m in self._marks if m.time >= now - _MINUTE), None)
            if start and here.accepted > start.accepted:
                span = min(_MINUTE, now + wait - self._marks[0].time)
                self._set((here.accepted - start.accepted) / span, now, _SETTLE_BY_THE_MINUTE)
        return wait or min(_LONGEST_PAUSE, 0.1 + blackout / 4)

    def _measure(self, here: _Mark, now: float) -> None:
        """The allowance was used up at both refusals, so what passed between them is the limit."""
        anchor = self._anchor
        if anchor is None or here.time - anchor.time > _SPELL:
            self._anchor, self._falls = here, 0
            earlier = [mark for mark in self._marks if _rate(mark, here)]
            if self.rate is not None:
                self._set(1 / max(self.gap(now), 1e-6), now, self._settle)
            elif earlier:
                self._set(_rate(earlier[-1], here), now, _SETTLE)
        elif rate := _rate(anchor, here):
            self._anchor = here
            self._falls = self._falls + 1 if self.rate and rate < self.rate * (1 - _MARGIN) else 0
            self._set(rate, now, _SETTLE)
            if self._falls == 3:  # Slowing down does not help, so it is not our pace.
                self.rate, self._falls = None, 0

    def _set(self, rate: float, now: float, settle: float) -> None:
        self.rate, self._set_at, self._settle = rate, now, settle


def _rate(earlier: _Mark, later: _Mark) -> float:
    calls, span = later.accepted - earlier.accepted, later.time - earlier.time
    return calls / span if calls >= _FEW_CALLS and span >= _MOMENT else 0
