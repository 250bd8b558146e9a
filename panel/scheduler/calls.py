"""The calls that a judge still has to answer, read from the log a page at a time."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import anyio
import anyio.to_thread

from ...store.rows import Call, Queued, Task
from .job import Job, Judge

_PAGE = 2048


@dataclass(slots=True)
class OpenCall:
    """A call that a lane is working on. It has no `task` if it left the plan while in a batch.

    `attempts` and `unusable` count earlier runs' too. The other counts are of this run. It is
    `new` unless it had been tried before the lane took it up.
    """

    call: Call
    task: Task | None
    place: int
    attempts: int
    unusable: int = 0
    prompt: Any = None
    body: bytes = b""
    answers: int = 0
    failures: int = 0
    refusals: int = 0
    settled: bool = False
    new: bool = field(init=False)

    def __post_init__(self) -> None:
        self.new = not self.attempts

    @staticmethod
    def of(queued: Queued) -> "OpenCall":
        return OpenCall(queued.call, queued.task, queued.place, queued.attempts, queued.unusable)


class Feed:
    def __init__(self, job: Job, judge: Judge) -> None:
        self._job, self._judge = job, judge
        self._page = deque[Queued]()
        self._returned = deque[OpenCall]()
        self._after, self._more = 0, True
        self._turning = anyio.Lock()

    @property
    def empty(self) -> bool:
        return not (self._page or self._more or self._returned)

    @property
    def at_the_gate(self) -> bool:
        waiting = bool(self._page) and self._page[0].place >= self._job.gate.open_to
        return waiting and not self._returned

    async def take(self) -> OpenCall | None:
        """None if the feed is empty, or is at the gate."""
        while not self._page and self._more:
            await self._turn_page()
        if self._page and self._page[0].place < self._job.gate.open_to:
            call = OpenCall.of(self._page.popleft())
        elif self._returned:
            call = self._returned.popleft()
        else:
            return None
        assert call.task
        call.prompt = self._job.render(call.task)
        call.body = self._judge.body(call.prompt)
        return call

    async def take_response(self) -> list[OpenCall]:
        """All the calls about the next response."""
        calls: list[OpenCall] = []
        while call := await self.take():
            calls.append(call)
            await self._turn_page()
            if not self._page or self._page[0].place != call.place:
                break
        return calls

    def put_back(self, calls: Iterable[OpenCall]) -> None:
        """They come again after all the others. There may be many, so their text is let go."""
        for call in calls:
            call.prompt, call.body = None, b""
            self._returned.append(call)

    async def _turn_page(self) -> None:
        if self._page or not self._more:
            return
        async with self._turning:
            if self._page or not self._more:
                return
            name, after = self._judge.name, self._after
            page = await anyio.to_thread.run_sync(self._job.queue.page, name, after, _PAGE)
            self._page.extend(page)
            self._more = len(page) == _PAGE
            self._after = page[-1].position if page else after
