"""Times the reading of a verdict, in CPU time: on usual replies, and on long hostile ones.

python loadtest/verdict_speed.py
"""

import time
import timeit

from blindpanel.transforms.scales import TEN_POINTS

PROSE = "The answer covers 3 points well and is accurate throughout. " * 14
HOSTILE = ["[", "[[rating]]", "1 ", "Rating: ", '"', "<think>", "```", "> a\n", "\n", "a: 1\n"]


def seconds(reply: str, times: int) -> float:
    timer = timeit.Timer(lambda: TEN_POINTS.read(reply), timer=time.process_time)
    return min(timer.repeat(3, times)) / times


if __name__ == "__main__":
    for ending in ("Rating: [[7]]", "I would rate it 7 out of 10."):
        print(f"{ending}: {seconds(PROSE + ending, 500) * 1e6:.1f} µs")
    for size in (50_000, 200_000):
        worst = max(seconds(piece * (size // len(piece)), 1) for piece in HOSTILE)
        print(f"{size:,} hostile characters: {worst:.2f} s at worst")
