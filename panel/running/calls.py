"""The calls that a judge still has to answer, read from the log a page at a time."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import anyio
import anyio.to_thread

from ...store.log import Log
from ...store.rows import BatchLine, Pending
from ..planning.plan import Plan
from ..study.judges import Judge

_PAGE = 2048


@dataclass(slots=True)
class Call:
    """A call in hand. `response` is its response's place in the plan; `failures` are this run's."""

    call_id: str
    kind: str
    model: str
    question_id: str
    turn: int
    arm_code: str
    repeat: int
    side: str | None
    body: bytes
    attempts: int
    response: int = 0
    unusable: int = 0
    prompt: Any = None
    failures: int = 0
    settled: bool = False

    def line(self, batch: str, reserved_usd: float | None) -> BatchLine:
        about = self.kind, self.model, self.question_id, self.turn, self.arm_code, self.repeat
        request = self.body.decode()
        return BatchLine(
            batch, self.call_id, self.attempts, *about, self.side, request, reserved_usd
        )

    @staticmethod
    def of(line: BatchLine, failures: int) -> "Call":
        about = line.kind, line.model, line.question_id, line.turn, line.arm_code, line.repeat
        body = line.request.encode()
        return Call(line.call_id, *about, line.side, body, line.attempts, failures=failures)


class Feed:
    def __init__(self, plan: Plan, judge: Judge, log: Log) -> None:
        self._plan, self._judge, self._log = plan, judge, log
        self._page = deque[Pending]()
        self._returned = deque[Call]()
        self._after, self._more = 0, True
        self._turning = anyio.Lock()

    @property
    def empty(self) -> bool:
        return not (self._page or self._more or self._returned)

    async def take(self) -> Call | None:
        while not self._page and self._more:
            await self._turn_page()
        if self._page:
            return self._render(self._page.popleft())
        return self._returned.popleft() if self._returned else None

    async def take_response(self) -> list[Call]:
        """All the calls about the next response."""
        calls: list[Call] = []
        while call := await self.take():
            calls.append(call)
            await self._turn_page()
            if not self._page or self._page[0].response != call.response:
                break
        return calls

    def put_back(self, call: Call) -> None:
        """It comes again after all the others."""
        self._returned.append(call)

    async def _turn_page(self) -> None:
        if self._page or not self._more:
            return
        async with self._turning:
            if self._page or not self._more:
                return
            name, after = self._judge.name, self._after
            page = await anyio.to_thread.run_sync(self._log.page, name, after, _PAGE)
            self._page.extend(page)
            self._more = len(page) == _PAGE
            self._after = page[-1].send_index if page else after

    def _render(self, pending: Pending) -> Call:
        _, call_id, place, kind, arm, side, repeat, attempts, unusable = pending
        response = self._plan.items[place].marked.response
        return Call(
            call_id,
            kind,
            response.model,
            response.question_id,
            response.turn,
            self._plan.arm_codes[arm],
            repeat,
            side,
            self._judge.body(prompt := self._plan.recent_prompt(place, kind, arm, side)),
            attempts,
            place,
            unusable,
            prompt,
        )
