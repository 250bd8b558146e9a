"""A plot of estimates with their intervals, one under another on a shared axis."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import polars as pl

from ..wording import number, percent


class Point(NamedTuple):
    name: str
    estimate: float | None
    low: float | None
    high: float | None
    p: float | None = None
    rank: int | None = None

    @property
    def has_interval(self) -> bool:
        """One of no width is none: drawn, it would pass for a precise estimate."""
        return self.low != self.high


class Quantity(StrEnum):
    LEVEL = "level"
    DIFFERENCE = "difference"  # Signed, and set against zero.
    SHARE = "share"  # A bar, with no interval.


@dataclass(frozen=True)
class Forest:
    """Points on one axis, in groups. Beside titled groups, the untitled one is the whole."""

    axis: str
    quantity: Quantity
    groups: Mapping[str, list[Point]]
    reach: tuple[float, ...] = ()

    @cached_property
    def ticks(self) -> list[float]:
        """Round numbers, of which the first and the last are the ends of the axis."""
        from matplotlib.ticker import MaxNLocator  # Slow to import, and only a page needs it.

        ends = [x for points in self.groups.values() for p in points for x in p[1:4]]
        values = [x for x in (*ends, *self.reach) if x is not None]
        least, most = min(values), max(values)
        slack = 0.5 * (most - least < 1e-3 and self.quantity is not Quantity.SHARE)
        locator = MaxNLocator(5, steps=[1, 2, 5, 10])
        return [round(float(x), 9) for x in locator.tick_values(least - slack, most + slack)]

    @property
    def longest_name(self) -> int:
        names = [point.name for points in self.groups.values() for point in points]
        return max(map(len, [*names, *self.groups]))

    def place(self, value: float) -> str:
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2%}"

    def tick_text(self, tick: float) -> str:
        text = f"{tick * 100:g}%" if self.quantity is Quantity.SHARE else f"{tick:zg}"
        return text.replace("-", "−")

    def text(self, value: float | None, *, end: bool = False) -> str:
        """All of a figure's numbers have the same decimals, so that they line up."""
        if self.quantity is Quantity.SHARE:
            return percent(value)
        decimals = 3 if self.ticks[-1] - self.ticks[0] < 0.45 else 2
        return number(value, self.quantity is Quantity.DIFFERENCE and not end, decimals)

    def interval(self, point: Point) -> str:
        if point.estimate is None or self.quantity is Quantity.SHARE:
            return ""
        ends = (self.text(value, end=True) for value in (point.low, point.high))
        return " to ".join(ends) if point.has_interval else "no interval"


def points_of(table: pl.DataFrame, name: str) -> list[Point]:
    """A table of estimates as points, each called by its column `name`."""
    return [Point(row[name], *map(row.get, Point._fields[1:])) for row in table.to_dicts()]
