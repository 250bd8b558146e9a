"""Group commits: gathers the lanes' attempts, and stores them off the event loop."""

import time

import anyio
import anyio.to_thread

from .log import Log
from .rows import Attempt

_GATHER_SECONDS = 0.12
# Sending pauses while an attempt has waited this long to be stored. That bounds both the memory
# in use and what a crash can make the user pay for twice.
_BEHIND_SECONDS = 0.25
# With long prompts, a tenth of a second's attempts can be hundreds of megabytes.
_MOST_CHARACTERS = 8_000_000
_NEVER = float("inf")


class Writer:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._gathered: list[Attempt] = []
        self._gathered_since, self._characters = 0.0, 0
        self._storing_since = _NEVER
        self._arrived = anyio.Event()
        self._stored = anyio.Event()
        self._turn = anyio.Lock()

    def add(self, attempt: Attempt) -> None:
        if not self._gathered:
            self._gathered_since = time.monotonic()
            self._arrived.set()
        self._gathered.append(attempt)
        self._characters += len(attempt.request or "") + len(attempt.response or "")

    @property
    def behind(self) -> bool:
        late = time.monotonic() - self._storing_since > _BEHIND_SECONDS
        return late or self._characters > _MOST_CHARACTERS

    async def caught_up(self) -> None:
        while self.behind:
            await self._stored.wait()

    async def serve(self) -> None:
        """Commit until cancelled. Raises WriteError when the log takes no more."""
        while True:
            await self._arrived.wait()
            await anyio.sleep(max(0, self._gathered_since + _GATHER_SECONDS - time.monotonic()))
            await self.flush()

    async def flush(self) -> None:
        """Store everything that has been added so far, even if cancelled."""
        with anyio.CancelScope(shield=True):
            async with self._turn:
                attempts, characters = self._gathered, self._characters
                self._gathered, self._characters = [], 0
                if attempts:
                    self._arrived = anyio.Event()
                    self._storing_since = self._gathered_since
                    await anyio.to_thread.run_sync(self._log.append, attempts, characters)
                    self._storing_since = _NEVER
                    self._stored.set()
                    self._stored = anyio.Event()
