"""The audit's arithmetic. Results are percentages."""

import math
import random
from collections.abc import Iterable, Iterator
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .result import Aggregation, Interval

RESAMPLES = 10_000

_Z = NormalDist().inv_cdf(0.975)


def scores(frame: pl.DataFrame, rules: Iterable[pl.Expr], aggregation: Aggregation) -> list[float]:
    """The human score under each rule, which says whether a row is solved."""
    solved = {f"rule {index}": rule.cast(pl.UInt8) for index, rule in enumerate(rules)}
    frame, columns = frame.with_columns(**solved), pl.col(list(solved))
    match aggregation:
        case Aggregation.TASKS:
            units = frame.group_by("task_id").agg(columns.mean())
        case Aggregation.PAIRS:
            units = frame.group_by("task_id", "test_index").agg(columns.mean())
        case Aggregation.ROWS:
            units = frame
        case Aggregation.WHOLE_TASK:
            units = frame.group_by("task_id", "session_id").agg(columns.min())
    # Groups come in any order, and sorting keeps the last digit from depending on it.
    return [100 * float(np.sort(units[name].to_numpy()).mean()) for name in solved]


def wilson(percentage: float, trials: int) -> Interval:
    share, weight = percentage / 100, _Z**2 / trials
    centre = share + weight / 2
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = (centre - half) / (1 + weight), (centre + half) / (1 + weight)
    return 100 * max(low, 0), 100 * min(high, 1)


def bootstrap(shares: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """Each resample's means, for an array with a row for each rule and a column for each task."""
    draws = _draws(shares.shape[1], seed)
    return 100 * np.array([shares.take(drawn, axis=1).mean(axis=1) for drawn in draws]).T


def percentile_interval(means: NDArray[np.float64]) -> Interval:
    ordered, tail = np.sort(means), RESAMPLES // 40
    return float(ordered[tail]), float(ordered[-tail - 1])


def _draws(tasks: int, seed: int) -> Iterator[NDArray[np.uint32]]:
    """What `random.Random(seed).randrange(tasks)` draws, a resample at a time.

    The published intervals depend on those draws. `randrange` takes the top bits of a 32-bit
    word and rejects what is too large, which numpy does many times faster.
    """
    generator = random.Random(seed)
    spare = np.empty(0, np.uint32)
    for _ in range(RESAMPLES):
        while len(spare) < tasks:
            words = np.frombuffer(generator.randbytes(8 * tasks), "<u4")
            words = words >> np.uint32(32 - tasks.bit_length())
            spare = np.concatenate([spare, words[words < tasks]])
        yield spare[:tasks]
        spare = spare[tasks:]
