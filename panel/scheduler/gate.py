"""Holds the lanes back, so that a caller can look at the scores before more is paid for."""

import math

import anyio


class Gate:
    """Only the responses before the place `open_to` may be sent."""

    def __init__(self, open_to: float = math.inf) -> None:
        self.open_to = open_to
        self._moved: anyio.Event | None = None

    def move(self, open_to: int) -> None:
        self.open_to = open_to
        if self._moved:
            self._moved.set()
            self._moved = None

    async def moved(self) -> None:
        self._moved = self._moved or anyio.Event()
        await self._moved.wait()
