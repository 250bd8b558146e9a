"""Serves a run's progress to Prometheus."""

import asyncio
from collections.abc import Generator, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Metric, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from ...transforms.errors import InputError
from .progress import Progress


class _Progress(Collector):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def collect(self) -> Iterator[Metric]:
        calls = GaugeMetricFamily("blindpanel_calls", "Planned calls.", labels=["judge", "status"])
        cost = GaugeMetricFamily("blindpanel_cost_usd", "Spent in all runs.", labels=["judge"])
        stopped = GaugeMetricFamily("blindpanel_stopped", "Stops.", labels=["judge", "reason"])
        failed = CounterMetricFamily("blindpanel_failures", "Failed attempts.", labels=["judge"])
        for counts in self._progress.judges:
            for status in ("scored", "missing", "pending"):
                calls.add_metric([counts.judge, status], getattr(counts, status))
            failed.add_metric([counts.judge], counts.failures)
            if counts.cost_usd is not None:
                cost.add_metric([counts.judge], counts.cost_usd)
            if counts.stop_reason:
                stopped.add_metric([counts.judge, counts.stop_reason], 1)
        yield from (calls, cost, stopped, failed)
        if loop := self._progress.loop:
            yield GaugeMetricFamily(
                "blindpanel_tasks", "Async tasks.", len(asyncio.all_tasks(loop))
            )


@contextmanager
def serving_metrics(address: str, progress: Progress) -> Generator[None]:
    """`address` is PORT, on loopback, or HOST:PORT."""
    host, _, port = address.rpartition(":")
    registry = CollectorRegistry()
    registry.register(_Progress(progress))
    try:
        server, _ = start_http_server(int(port), host.strip("[]") or "127.0.0.1", registry)
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(
            f"Metrics cannot be served at {address!r}: {error}. Give a free PORT or HOST:PORT."
        ) from None
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()
