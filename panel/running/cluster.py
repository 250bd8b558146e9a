"""Runs a study's shards on an existing Dask cluster, over a folder that its workers share."""

import signal
import threading
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...store.errors import LogError
from ...store.reader import Reader
from ...store.rows import Tally
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..planning.record import PlanRecord, Shard
from ..scheduler.stops import exit_status
from ..study.freezing import checked_lock
from ..study.loading import Source
from .driving import Inbox, drive, next_signal, signals_into
from .progress import Progress
from .result import RunResult
from .run import Options, Run
from .shards import log_path, merge, split_of

_CONNECT_SECONDS = 15


def run_on_cluster(study: Path, address: str, options: Options, progress: Progress) -> RunResult:
    """One shard a worker, or as many as an earlier run had. Dask reruns a lost worker's shard."""
    source = Source.load(study)
    checked_lock(PlanRecord(Plan(source)))
    with _connect(address) as client:
        logs = sorted(source.shard_logs(), key=lambda path: path.stat().st_mtime)
        count = int(split_of(logs[-1])) if logs else max(2, len(client.nthreads()))
        note = f"{count} shards. `blindpanel status {log_path(source, Shard(1, count))}` shows one."
        progress.logger.info("sent to the cluster", note=note)
        results, signals = _gather(client, study.resolve(), options, count)
    ran = any(isinstance(result, RunResult) for result in results)
    if ran and not any(map(_has_open_batches, source.shard_logs())):
        merge(source)
    if errors := [result for result in results if isinstance(result, Exception)]:
        raise errors[0]
    by_judge = zip(*(result.tallies for result in results), strict=True)
    return RunResult.of(source.log, list(map(_total, by_judge)), signals[0] if signals else None)


def _has_open_batches(log: Path) -> bool:
    with Reader(log) as reader:
        return bool(reader.open_batches())


def _total(shards: Sequence[Tally]) -> Tally:
    """One judge's counts over the shards, with the gravest reason to stop."""
    counts = (
        "planned",
        "scored",
        "missing",
        "pending",
        "attempts",
        "held_usd",
        "unpriced_attempts",
    )
    costs = [tally.cost_usd for tally in shards if tally.cost_usd is not None]
    gravest = max(shards, key=lambda tally: tally.pending and exit_status(tally.stop_reason))
    return gravest._replace(
        cost_usd=sum(costs) if costs else None,
        missing_reasons=sorted({reason for tally in shards for reason in tally.missing_reasons}),
        **{name: sum(getattr(tally, name) for tally in shards) for name in counts},
    )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install blindpanel's `dask` extra.") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Check it.") from None


def _gather(client: Any, study: Path, options: Options, count: int) -> tuple[list[Any], list[int]]:
    from distributed import Event

    name, inbox, signals = uuid.uuid4().hex, Inbox(), list[int]()
    parts = [replace(options, shard=Shard(n + 1, count)) for n in range(count)]
    futures = [client.submit(_run_shard, study, part, name, pure=False) for part in parts]
    for future in futures:
        future.add_done_callback(lambda _: inbox.put(None))  # pyright: ignore[reportUnknownLambdaType]
    with signals_into(inbox):
        for _ in futures:
            while number := next_signal(inbox):
                signals.append(number)
                Event(f"{name}-{len(signals)}", client).set()
    return client.gather(futures), signals


def _run_shard(study: Path, options: Options, name: str) -> RunResult | Exception:
    """On a worker. The events that `name` stands for pass on the user's signals."""
    import distributed

    inbox, ended, client = Inbox(), threading.Event(), distributed.get_client()

    def relay() -> None:
        for count in (1, 2):
            while not distributed.Event(f"{name}-{count}", client).is_set():
                if ended.wait(0.5):
                    return
            inbox.put(signal.SIGINT)

    threading.Thread(target=relay, daemon=True).start()
    try:
        return drive(Run(Source.load(study), options, Progress(shown=False)), inbox)
    except (InputError, LogError) as error:
        return error
    finally:
        ended.set()
