"""Times out a lane's attempts by a clock that stands still while the process does.

After Ctrl-Z or a paused virtual machine, an ordinary timer would fire before the replies that had
arrived meanwhile were read, and they would be paid for again. One slow tick for the whole lane is
also cheaper than a timer for each attempt. It cancels the task itself, as `asyncio.timeout` does,
because a cancel scope for each attempt would be a tenth of the event loop's work.
"""

import asyncio
from typing import Any

import anyio

_LONGEST_TICK = 1


class Deadlines:
    def __init__(self, timeout_s: float) -> None:
        self._tick_s = min(_LONGEST_TICK, timeout_s / 10)
        self._ticks_allowed = timeout_s / self._tick_s
        self._ticks = 0
        self._loop = asyncio.get_running_loop()
        self._began: dict[asyncio.Task[Any], int] = {}

    def watch(self) -> asyncio.Task[Any]:
        """Start the clock for the task that calls this."""
        task = asyncio.current_task(self._loop)
        assert task
        self._began[task] = self._ticks
        return task

    def excuse(self, task: asyncio.Task[Any]) -> bool:
        """If the task has been cancelled for being late, take that back and say so.

        A cancel scope that struck at the same moment will strike again.
        """
        if late := task not in self._began:
            task.uncancel()
        return late

    def forget(self, task: asyncio.Task[Any]) -> None:
        self._began.pop(task, None)

    async def enforce(self) -> None:
        """Until cancelled. However long a tick really took, it counts as one."""
        while True:
            await anyio.sleep(self._tick_s)
            self._ticks += 1
            for task, began in list(self._began.items()):  # The oldest come first.
                if self._ticks - began <= self._ticks_allowed:
                    break
                self.forget(task)
                task.cancel()
