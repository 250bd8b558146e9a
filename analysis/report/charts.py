"""The report's figures."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..pages.figures import BLUE, INK, MUTED, ORANGE, RULE, canvas, label
from ..results import Results
from ..stats.cue_effects import CueEffects
from ..stats.panel import BLINDED, UNBLINDED
from ..stats.ranking import Ranking
from ..stats.shift import Shift
from ..wording import ABSENT, number

NAMES = ("shift", "rankings", "leaderboard", "cues", "agreement", "missing")
# More rows than this do not fit a printed page. The tables hold them all.
MOST_ROWS = 40
_ROW_INCHES = 0.215
_FRAME_INCHES = 0.65


def charts(results: Results) -> Iterator[tuple[str, Figure]]:
    """The figures that have something to show, by name."""
    measure = "win rate" if results.position else "score"
    if results.h1 and results.h1.responses:
        yield "shift", _shift(results.h1, measure)
    if results.leaderboard["rank"].count():
        if results.h2:
            yield "rankings", _rankings(results.leaderboard, results.h2)
        else:
            board = results.leaderboard.head(MOST_ROWS).rename({"model": "name"})
            yield "leaderboard", _forest({"": board}, f"Mean {measure}", zero=False)
    if results.h3 and results.h3.effects["estimate"].count():
        yield "cues", _cues(results.h3, measure)
    if results.h4.alpha["estimate"].count():
        alphas = {"": results.h4.alpha.rename({"arm": "name"})}
        yield "agreement", _forest(alphas, "Krippendorff's alpha", zero=False, span=(0, 1))
    if results.failures.height:
        yield "missing", _missing(results.failures, results.arms["arm"].to_list())


def _shift(h1: Shift, measure: str) -> Figure:
    def largest(table: pl.DataFrame) -> pl.DataFrame:
        kept = table.top_k(MOST_ROWS, by=pl.col("estimate").abs())
        return kept.with_columns(name=pl.first()).sort("estimate", "name", nulls_last=True)

    groups = {
        "": pl.DataFrame([{"name": "All responses", **asdict(h1.overall)}]),
        "By model": largest(h1.by_model),
        "By judge": largest(h1.by_judge),
        "By category": largest(h1.by_category),
    }
    # A group of one only repeats the whole.
    groups = {title: table for title, table in groups.items() if not title or table.height > 1}
    return _forest(groups, f"Shift in {measure}: blinded minus unblinded")


def _cues(h3: CueEffects, measure: str) -> Figure:
    groups = {"All responses": h3.effects, "Where the prompt changed": h3.where_changed}
    named = {title: table.rename({"cue": "name"}) for title, table in groups.items()}
    return _forest(named, f"Effect on the {measure} of removing the cue")


def _forest(
    groups: Mapping[str, pl.DataFrame],
    axis: str,
    *,
    zero: bool = True,
    span: tuple[float, ...] = (),
) -> Figure:
    """A point and an interval for each `name`, under its group's title if that has one."""
    lines = sum(table.height + 1.5 * bool(title) for title, table in groups.items())
    with canvas(_FRAME_INCHES + _ROW_INCHES * lines) as figure:
        axes = figure.subplots()
        y = 0.0
        for title, table in groups.items():
            if title:
                _margin(axes, y + 0.5, title, left=True, bold=True)
                y += 1.5
            colour = ORANGE if not title and len(groups) > 1 else BLUE
            places = [y + step for step in range(table.height)]
            points, lows, highs = (
                table[key].cast(pl.Float64).to_numpy() for key in ("estimate", "low", "high")
            )
            axes.hlines(places, lows, highs, color=colour, linewidth=1.4)
            axes.plot(points, places, "o", color=colour, markersize=4.5)
            for place, row in zip(places, table.iter_rows(named=True), strict=True):
                ends = (
                    "" if row["low"] is None else f"  [{number(row['low'])}, {number(row['high'])}]"
                )
                value = ABSENT if row["estimate"] is None else number(row["estimate"], zero) + ends
                _margin(axes, place, label(row["name"]), left=True, bold=colour == ORANGE)
                _margin(axes, place, value, left=False, colour=MUTED)
            y += table.height
        if zero:
            axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
        axes.update_datalim([(x, 0) for x in span])
        axes.autoscale_view()
        axes.set(ylim=(y - 0.3, -0.7), yticks=[], xlabel=axis)
        axes.locator_params(axis="x", nbins=6)
        axes.grid(axis="x")
        axes.spines["left"].set_visible(False)
    return figure


def _rankings(leaderboard: pl.DataFrame, h2: Ranking) -> Figure:
    ranked = leaderboard.drop_nulls("rank")
    leaders = ranked.filter(arm=UNBLINDED).head(MOST_ROWS)
    before, after = (
        ranked.filter(arm=arm).join(leaders, "model", how="semi", maintain_order="left")
        for arm in (UNBLINDED, BLINDED)
    )
    arrivals = {row["model"]: (place, row) for place, row in enumerate(after.to_dicts())}
    reversed_models = {model for pair in h2.reversed_pairs for model in pair}
    with canvas(0.4 + 0.26 * before.height) as figure:
        axes = figure.subplots()
        for start, first in enumerate(before.to_dicts()):
            end, second = arrivals[first["model"]]
            clear = first["model"] in reversed_models
            colour = ORANGE if clear else RULE if first["rank"] == second["rank"] else BLUE
            axes.plot([0, 1], [start, end], "o-", color=colour, markersize=4.5, zorder=2 + clear)
            name = label(first["model"])
            _margin(
                axes, start, f"{first['rank']}. {name}   {number(first['estimate'])}", left=True
            )
            _margin(
                axes, end, f"{number(second['estimate'])}   {second['rank']}. {name}", left=False
            )
        _margin(axes, -1, "Unblinded", left=True, bold=True)
        _margin(axes, -1, "Blinded", left=False, bold=True)
        axes.set(xlim=(-0.03, 1.03), ylim=(before.height - 0.5, -1.5))
        axes.set_axis_off()
    return figure


def _missing(failures: pl.DataFrame, arms: list[str]) -> Figure:
    shares = failures.group_by("judge", "arm").agg(pl.sum("share"))
    judges = shares["judge"].unique().sort().head(MOST_ROWS).to_list()
    colours = {UNBLINDED: ORANGE, BLINDED: BLUE}
    height = 0.75 / len(arms)
    with canvas(_FRAME_INCHES + 0.35 + len(judges) * (0.25 + 0.06 * len(arms))) as figure:
        axes = figure.subplots()
        for step, arm in enumerate(arms):
            share = dict(shares.filter(arm=arm).select("judge", "share").rows())
            axes.barh(
                [place + (step + 0.5) * height - 0.375 for place in range(len(judges))],
                [share.get(judge, 0) for judge in judges],
                height * 0.85,
                color=colours.get(arm, RULE),
                label=arm if arm in colours else "other arms" if step == 1 else None,
            )
        if len(arms) > 1:
            figure.legend(loc="outside upper right", ncols=3)
        axes.set_yticks(range(len(judges)), map(label, judges))
        axes.set(ylim=(len(judges) - 0.5, -0.5), xlabel="Calls without a score")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")
    return figure


def _margin(
    axes: Axes, y: float, text: str, *, left: bool, bold: bool = False, colour: str = INK
) -> None:
    """Write beside the plot, level with `y`."""
    axes.text(
        -0.02 if left else 1.02,
        y,
        text,
        transform=axes.get_yaxis_transform(),
        horizontalalignment="right" if left else "left",
        verticalalignment="center",
        fontweight="bold" if bold else "normal",
        color=colour,
    )
