"""The real pacer against the simulator's limits, for an hour on a simulated clock.

python loadtest/virtual_pacing.py
"""

import asyncio
import itertools
import math
import selectors
from collections.abc import Callable
from dataclasses import dataclass

from blindpanel.panel.providers.limits import Limits
from blindpanel.panel.scheduler.pacing import Pacer
from blindpanel.panel.simulator.limits import Window, make_window

REFUSAL_SECONDS = 0.05


class VirtualLoop(asyncio.SelectorEventLoop):
    """Instead of waiting for its next timer, it moves its clock there."""

    def __init__(self) -> None:
        self.now, loop = 1000.0, self

        class Skipping(selectors.SelectSelector):
            def select(self, timeout: float | None = None) -> list:
                loop.now += (timeout or 0) + 1e-6
                return []

        super().__init__(Skipping())

    def time(self) -> float:
        return self.now


@dataclass
class Count:
    accepted: int = 0
    refused: int = 0


def simulate(
    window_at: Callable[[float], Window],
    seconds: float,
    *,
    headers: bool = False,
    configured: float | None = None,
    latency: float = 2.0,
    connections: int = 64,
    lanes: int = 1,
    counted_from: float = 0,
) -> list[Count]:
    """`window_at` gives the limit in force so many seconds after a cold start."""
    loop = VirtualLoop()
    start = loop.time()

    async def worker(number: int, pacer: Pacer, turn: asyncio.Lock, count: Count) -> None:
        await asyncio.sleep(0.2 * math.log(number))
        while True:
            async with turn:
                await pacer.wait(3000)
            now, ticket = loop.time(), pacer.send()
            window = window_at(now - start)
            wait = window.retry_after(now)
            accepted = window.admit(now)
            if now - start >= counted_from:
                count.accepted += accepted
                count.refused += not accepted
            await asyncio.sleep(latency if accepted else REFUSAL_SECONDS)
            if headers:
                pacer.announce(Limits(window.limit))
            if not accepted:
                pacer.refused(ticket, math.ceil(wait) if headers else 0)

    async def main() -> list[Count]:
        counts, tasks = [Count() for _ in range(lanes)], []
        for count in counts:
            lane = Pacer(Limits(configured), 1, loop.time), asyncio.Lock(), count
            tasks += [loop.create_task(worker(n + 1, *lane)) for n in range(connections)]
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
        for ended in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(ended, Exception):
                raise ended
        return counts

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main())


def main() -> None:
    print("| Limit a minute | Window | Headers | Used | Refused |\n|---|---|---|---|---|")
    cases = itertools.product([10, 10_000], ["fixed", "sliding"], [True, False])
    for limit, kind, headers in cases:
        window = make_window(kind, limit)
        connections = max(64, limit // 10)
        [count] = simulate(lambda _, w=window: w, 3600, headers=headers, connections=connections)
        # The hour starts within a fixed window, and so touches 61 of them.
        used = count.accepted / (limit * (61 if kind == "fixed" else 60))
        refused = count.refused / (count.accepted + count.refused)
        print(f"| {limit:,} | {kind} | {'yes' if headers else 'no'} | {used:.1%} | {refused:.1%} |")


if __name__ == "__main__":
    main()
