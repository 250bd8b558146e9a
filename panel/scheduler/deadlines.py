"""Times out a lane's attempts by a clock that stands still while the process does.

After Ctrl-Z or a paused virtual machine, an ordinary timer would fire before the replies that had
arrived meanwhile were read, and they would be paid for again. One slow tick for the whole lane is
also cheaper than a timer for each attempt.
"""

import anyio

_LONGEST_TICK = 1


class Deadlines:
    def __init__(self, timeout_s: float) -> None:
        self._tick_s = min(_LONGEST_TICK, timeout_s / 10)
        self._ticks_allowed = timeout_s / self._tick_s
        self._ticks = 0
        self._began: dict[anyio.CancelScope, int] = {}

    def watch(self, attempt: anyio.CancelScope) -> None:
        self._began[attempt] = self._ticks

    def forget(self, attempt: anyio.CancelScope) -> None:
        del self._began[attempt]

    async def enforce(self) -> None:
        """Until cancelled. However long a tick really took, it counts as one."""
        while True:
            await anyio.sleep(self._tick_s)
            self._ticks += 1
            for attempt, began in self._began.items():  # The oldest come first.
                if self._ticks - began <= self._ticks_allowed:
                    break
                attempt.cancel()
