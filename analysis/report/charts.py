"""Draws the report's figures for a paper."""

from dataclasses import replace
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..pages.figures import BLUE, INK, MUTED, ORANGE, RULE, canvas, label
from ..pages.forest import Forest, Quantity
from ..wording import number
from .plots import Move, Rankings

# More rows than this do not fit a printed page. The report's own page holds them all.
_MOST_ROWS = 40
_ROW_INCHES = 0.2
_FRAME_INCHES = 0.65
_COLOURS = {Move.NONE: RULE, Move.SOME: BLUE, Move.REVERSED: ORANGE}


def chart(plot: Forest | Rankings) -> Figure:
    return _forest(plot) if isinstance(plot, Forest) else _rankings(plot)


def _forest(forest: Forest) -> Figure:
    groups = {
        _titled(title, len(points)): points[:_MOST_ROWS] for title, points in forest.groups.items()
    }
    lines = sum(len(points) + 1.5 * bool(title) for title, points in groups.items())
    with canvas(_FRAME_INCHES + _ROW_INCHES * lines) as figure:
        axes = figure.subplots()
        y = 0.0
        for title, points in groups.items():
            if title:
                _margin(axes, y + 0.5, title, left=True, bold=True)
                y += 1.5
            whole = not title and len(groups) > 1
            colour = ORANGE if whole else BLUE
            places = y + np.arange(len(points))
            estimates, lows, highs = np.array([point[1:4] for point in points], dtype=float).T
            if forest.quantity is Quantity.SHARE:
                axes.barh(places, estimates, 0.6, color=colour)
            else:
                axes.hlines(places, lows, highs, color=colour, linewidth=1.4)
                fills = [colour if point.has_interval else "white" for point in points]
                axes.scatter(
                    estimates, places, 20, fills, edgecolors=colour, zorder=3, clip_on=False
                )
            for place, point in zip(places, points, strict=True):
                ends = f" ({span})" if (span := forest.interval(point)) else ""
                _margin(axes, place, label(point.name), left=True, bold=whole)
                _margin(axes, place, forest.text(point.estimate) + ends, left=False, colour=MUTED)
            y += len(points)
        if forest.quantity is Quantity.DIFFERENCE:
            axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1.5, clip_on=False)
        ticks = forest.ticks
        axes.set_xticks(ticks, map(forest.tick_text, ticks))
        axes.set(xlim=(ticks[0], ticks[-1]), ylim=(y - 0.3, -0.7), yticks=[], xlabel=forest.axis)
        axes.grid(axis="x")
        axes.spines["left"].set_visible(False)
    return figure


def _rankings(whole: Rankings) -> Figure:
    leaders = whole.unblinded[:_MOST_ROWS]
    names = {point.name for point in leaders}
    rankings = replace(
        whole, unblinded=leaders, blinded=[point for point in whole.blinded if point.name in names]
    )
    with canvas(0.4 + 0.24 * len(leaders)) as figure:
        axes = figure.subplots()
        for move, links in groupby(rankings.links, lambda link: link.move):
            # One line for all the links of a colour, broken by a NaN after each, draws far quicker.
            rows = [row for start, end, _ in links for row in (start, end, np.nan)]
            across = [0.13, 0.87, np.nan] * (len(rows) // 3)
            axes.plot(across, rows, "o-", color=_COLOURS[move], markersize=4.5)
        for left, points in (True, rankings.unblinded), (False, rankings.blinded):
            for row, point in enumerate(points):
                _margin(axes, row, f"{point.rank}. {label(point.name)}", left=left)
                mean = number(point.estimate, decimals=2)
                axes.text(0.05 if left else 0.95, row, mean, color=MUTED, ha="center", va="center")
        _margin(axes, -1, _titled("Unblinded", len(whole.unblinded)), left=True, bold=True)
        _margin(axes, -1, "Blinded", left=False, bold=True)
        axes.set(xlim=(0, 1), ylim=(len(leaders) - 0.5, -1.5))
        axes.set_axis_off()
    return figure


def _titled(title: str, rows: int) -> str:
    cut = f" (first {_MOST_ROWS} of {rows:,})" if rows > _MOST_ROWS else ""
    return (label(title) + cut).strip()


def _margin(
    axes: Axes, y: float, text: str, *, left: bool, bold: bool = False, colour: str = INK
) -> None:
    """Write beside the plot, level with `y`."""
    axes.text(
        -0.03 if left else 1.03,
        y,
        text,
        transform=axes.get_yaxis_transform(),
        horizontalalignment="right" if left else "left",
        verticalalignment="center",
        fontweight="bold" if bold else "normal",
        color=colour,
    )
