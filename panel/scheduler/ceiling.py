"""Learns, from 429s alone, how many calls a second a provider takes.

The pace is set just under each estimate, stays near it for a while, then climbs faster in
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
_FALLS = 3
# How long the pace takes to come back to the estimate. A minute's window shows an excess late.
_SETTLE, _LONGEST_SETTLE, _SETTLE_CALLS = 8, 90, 20
# In settling times: when the climb stops steepening, and when it is a thousandfold.
_STEEPEST, _FORGOTTEN = 3, 15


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
            self.rate, self._settle = None, _SETTLE
            return 0
        bend = min(age, _STEEPEST) - 1
        return math.exp(-_MARGIN * bend**2 * (bend + 3 * (age - 1 - bend))) / self.rate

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
            start = next((mark for mark in self._marks if mark.time >= now - _MINUTE), here)
            span = min(_MINUTE, now + wait - self._marks[0].time)
            if calls := max(0, here.accepted - start.accepted):
                self._set(calls / span, now, max(self._settle, 2 * (blackout + wait)))
        return wait or min(_LONGEST_PAUSE, 0.1 + blackout / 4)

    def _measure(self, here: _Mark, now: float) -> None:
        """The allowance was used up at both refusals, so what passed between them is the limit."""
        anchor, pace = self._anchor, 1 / gap if (gap := self.gap(now)) else math.inf
        if anchor is None or here.time - anchor.time > max(_SPELL, 3 * _FEW_CALLS * gap):
            self._anchor, self._falls = here, 0
            recent = next(filter(None, (_rate(m, here) for m in reversed(self._marks))), math.inf)
            if (rate := min(pace, recent)) < math.inf:
                self._set(rate, now, self._settle)
        elif rate := _rate(anchor, here):
            self._anchor = here
            self._falls = self._falls + 1 if self.rate and rate < self.rate * (1 - _MARGIN) else 0
            self._set(rate, now, self._settle * 0.8)
            if self._falls == _FALLS:  # Slowing down does not help, so it is not our pace.
                self.rate, self._falls = None, 0

    def _set(self, rate: float, now: float, settle: float) -> None:
        self.rate, self._set_at = rate, now
        self._settle = min(_LONGEST_SETTLE, max(_SETTLE, settle, _SETTLE_CALLS / rate))


def _rate(earlier: _Mark, later: _Mark) -> float:
    calls, span = later.accepted - earlier.accepted, later.time - earlier.time
    return calls / span if calls >= _FEW_CALLS and span >= _MOMENT else 0
