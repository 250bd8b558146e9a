"""A plot of estimates with their intervals, one under another on a shared axis."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ..wording import decimals_for, number, percent


class Point(NamedTuple):
    name: str
    estimate: float | None
    low: float | None
    high: float | None
    p: float | None = None
    rank: int | None = None
    note: str | None = None
    marked: bool | None = None

    @property
    def has_interval(self) -> bool:
        """One of no width is none: drawn, it would pass for a precise estimate."""
        return self.low != self.high


class Quantity(StrEnum):
    LEVEL = "level"
    RATE = "rate"  # A level between 0 and 1, written as a percentage.
    DIFFERENCE = "difference"  # Signed, and set against zero.
    SHARE = "share"  # A bar, with no interval.


_PERCENTAGES = (Quantity.RATE, Quantity.SHARE)


@dataclass(frozen=True)
class Forest:
    """Points on one axis, in groups. Beside titled groups, the untitled one is the whole.

    The axis takes in `reach`. With a `note_head`, the points' notes get a column.
    """

    axis: str
    quantity: Quantity
    groups: Mapping[str, list[Point]]
    reach: tuple[float, ...] = ()
    note_head: str = ""

    @cached_property
    def ticks(self) -> list[float]:
        """Round numbers, of which the first and the last are the ends of the axis."""
        from matplotlib.ticker import MaxNLocator  # Slow to import, and only a page needs it.

        ends = [x for points in self.groups.values() for p in points for x in p[1:4]]
        values = [x for x in (*ends, *self.reach) if x is not None]
        least, most = min(values), max(values)
        slack = 0.5 * (most - least < 1e-6 and self.quantity is not Quantity.SHARE)
        locator = MaxNLocator(5, steps=[1, 2, 5, 10])
        return [round(float(x), 9) for x in locator.tick_values(least - slack, most + slack)]

    @property
    def longest_name(self) -> int:
        names = [point.name for points in self.groups.values() for point in points]
        return max(map(len, [*names, *self.groups]))

    def place(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"

    def tick_text(self, tick: float) -> str:
        text = f"{tick * 100:g}%" if self.quantity in _PERCENTAGES else f"{tick:zg}"
        return text.replace("-", "−")

    @property
    def decimals(self) -> int:
        """A figure's numbers share their decimals where they can, so that they line up."""
        return 3 if self.ticks[-1] - self.ticks[0] < 0.45 else 2

    def text(self, value: float | None) -> str:
        if self.quantity in _PERCENTAGES:
            return percent(value)
        return number(value, self.quantity is Quantity.DIFFERENCE, self.decimals)

    def interval(self, point: Point) -> str:
        if point.estimate is None or self.quantity is Quantity.SHARE:
            return ""
        if point.low is None or point.high is None or not point.has_interval:
            return "" if point.note == "baseline" else "no interval"
        if self.quantity is Quantity.RATE:
            return f"{percent(point.low)} to {percent(point.high)}"
        decimals = decimals_for(point.low, point.high, self.decimals)
        return " to ".join(number(end, decimals=decimals) for end in (point.low, point.high))


def points_of(table: pl.DataFrame, name: str) -> list[Point]:
    """A table of estimates as points, each called by its column `name`."""
    return [Point(row[name], *map(row.get, Point._fields[1:])) for row in table.to_dicts()]
