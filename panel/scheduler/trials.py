"""Lets one call at a time try a judge that is in trouble, each after a longer wait."""

import anyio

_FIRST_WAIT = 0.25


class Trials:
    """It holds nothing back unless it is `on`."""

    def __init__(self, longest_wait: float) -> None:
        self.on = False
        self._longest, self._wait = longest_wait, _FIRST_WAIT
        self._next, self._trying = 0.0, False
        self._news: anyio.Event | None = None

    async def turn(self) -> None:
        """Until the trouble is over, or it is time for a trial. One task calls this at a time."""
        while self.on:
            left = self._next - anyio.current_time()
            if left <= 0 and not self._trying:
                self._trying = True
                self._wait = min(self._longest, 2 * self._wait)
                return
            self._news = anyio.Event()
            with anyio.move_on_after(None if self._trying else left):
                await self._news.wait()

    def heard(self) -> None:
        """An attempt has ended."""
        self._trying = False
        if self._news:
            self._news.set()
            self._news = None

    def postpone(self, latest: float, earliest: float = 0) -> None:
        self._next = max(earliest, min(anyio.current_time() + self._wait, latest))

    def hasten(self) -> None:
        self._next, self._wait = 0, _FIRST_WAIT
