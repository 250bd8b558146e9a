"""Shows how a run is going: bars for a person, JSON lines elsewhere. It never shows a score."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from html import escape
from importlib import import_module
from typing import Any

import anyio
import orjson
import structlog
from anyio.abc import TaskStatus
from structlog.typing import EventDict, FilteringBoundLogger

from ...transforms.text import printable, printable_json
from ..scheduler.counts import Counts
from ..summaries import duration

_LINE_SECONDS, _NOTEBOOK_SECONDS, _BAR_SECONDS = 10, 0.5, 0.25
_RATE_SECONDS = 60


class Progress:
    """`judges` has their counts once the run begins. With `shown` false, only warnings appear."""

    def __init__(self, *, shown: bool = True) -> None:
        self.judges: Sequence[Counts] = ()
        self.loop: asyncio.AbstractEventLoop | None = None
        self._shown = shown
        self._in_notebook = _in_notebook()
        self._for_a_person = sys.stderr.isatty() or self._in_notebook
        self._history = deque[tuple[float, list[int]]]()
        stamp = structlog.processors.TimeStamper("iso", key="at")
        as_json = structlog.processors.JSONRenderer(_json)
        self.logger: FilteringBoundLogger = structlog.wrap_logger(
            _Stderr(),
            [_sentence]
            if self._for_a_person
            else [structlog.processors.add_log_level, stamp, as_json],
            structlog.make_filtering_bound_logger("info" if shown else "warning"),
        )

    async def watch(self, judges: Sequence[Counts], *, task_status: TaskStatus[None]) -> None:
        """Until cancelled."""
        self.judges, self.loop = judges, asyncio.get_running_loop()
        self._paces()
        task_status.started()
        if self._shown and any(counts.pending for counts in judges):
            with suppress(OSError):  # A terminal that has been closed must not end a paid run.
                bars = self._notebook_bars if self._in_notebook else self._bars
                await (bars() if self._for_a_person else self._lines())

    async def _lines(self) -> None:
        try:
            while True:
                await anyio.sleep(_LINE_SECONDS)
                self._log_lines()
        finally:
            self._log_lines()

    def _log_lines(self) -> None:
        for counts, (rate, left) in zip(self.judges, self._paces(), strict=True):
            pace = {"calls_per_s": round(rate, 3), "seconds_left": left and round(left)}
            cost = {"cost_usd": counts.cost_usd and round(counts.cost_usd, 6)}
            self.logger.info("progress", **asdict(counts) | cost, pending=counts.pending, **pace)

    async def _bars(self) -> None:
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.fields[news]}", markup=False),
            console=Console(stderr=True, emoji=False),
            auto_refresh=False,
            redirect_stdout=False,
        ) as bars:
            tasks = [
                bars.add_task(printable(s.judge), total=s.planned, news="") for s in self.judges
            ]

            def draw() -> None:
                for task, counts, pace in zip(tasks, self.judges, self._paces(), strict=True):
                    done = counts.planned - counts.pending
                    bars.update(task, completed=done, news=_news(counts, *pace))

            try:
                while True:
                    draw()
                    bars.refresh()
                    await anyio.sleep(_BAR_SECONDS)
            finally:
                draw()

    async def _notebook_bars(self) -> None:
        """rich draws nothing in a notebook that lacks ipywidgets, so these are plain HTML."""
        handle = import_module("IPython.display").display(self._page(), raw=True, display_id=True)
        try:
            while True:
                await anyio.sleep(_NOTEBOOK_SECONDS)
                handle.update(self._page(), raw=True)
        finally:
            handle.update(self._page(), raw=True)

    def _page(self) -> dict[str, str]:
        rows, lines = list[str](), list[str]()
        for counts, pace in zip(self.judges, self._paces(), strict=True):
            done, judge = counts.planned - counts.pending, printable(counts.judge)
            news = f"{done:,}/{counts.planned:,}, {_news(counts, *pace)}"
            bar = f'<progress value="{done}" max="{counts.planned}"></progress>'
            rows.append(f"<div>{bar} {escape(judge)}: {escape(news)}</div>")
            lines.append(f"{judge}: {news}")
        page = f'<div class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</div>'
        return {"text/html": page, "text/plain": "\n".join(lines)}

    def _paces(self) -> list[tuple[float, float | None]]:
        """Each judge's calls a second of late, and the seconds left at that rate."""
        now, pending = time.monotonic(), [counts.pending for counts in self.judges]
        self._history.append((now, pending))
        while len(self._history) > 2 and self._history[1][0] < now - _RATE_SECONDS:
            self._history.popleft()
        then, before = self._history[0]
        rates = [
            max(0, b - p) / max(now - then, 1e-9) for b, p in zip(before, pending, strict=True)
        ]
        return [(r, p / r if r else None) for r, p in zip(rates, pending, strict=True)]


class _Stderr:
    """Looks the stream up each time, since the bars take it over while they are drawn."""

    def info(self, line: str) -> None:
        # A closed terminal or a full disk under the messages must not end a paid run.
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)

    warning = info


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _json(row: EventDict, **_: object) -> str:
    return printable_json(orjson.dumps(row).decode())


def _sentence(_logger: Any, _level: str, event: EventDict) -> str:
    judge = f" ({event['judge']})" if "judge" in event else ""
    return printable(f"{event['event'].capitalize()}{judge}: {event['note']}")


def _news(counts: Counts, rate: float, left: float | None) -> str:
    pace = f"{rate:,.0f}/s" if rate >= 10 else f"{rate * 60:,.0f}/min"
    state = f"{pace}, {duration(left)} left" if left else "waiting" if counts.pending else "done"
    parts = [f"stopped: {counts.stop_reason}" if counts.stop_reason else state]
    if counts.cost_usd is not None:
        parts.append(f"${counts.cost_usd:,.2f}")
    lost = {"missing": counts.missing, "failed": counts.failures}
    return ", ".join(parts + [f"{count:,} {word}" for word, count in lost.items() if count])
