"""Runs a study's shards on an existing Dask cluster, over a folder that its workers share."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty
from typing import Any

from ...store.errors import LogError, NoLogError
from ...store.reader import Reader
from ...store.rows import Tally
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..planning.record import PlanRecord, Shard
from ..scheduler.stops import LATER, exit_status
from ..study.freezing import checked_lock
from ..study.loading import Source
from .driving import Inbox, drive, is_echo, signals_into
from .progress import Progress
from .result import SIGNALLED, RunResult
from .run import Options, Run
from .shards import log_path, merge, split_of

_CONNECT_SECONDS, _POLL_SECONDS = 15, 0.5
# So many signals go to the shards. With one more, the client leaves without their results.
_PASSED_ON = 2
_ADDED_UP = ("planned", "scored", "missing", "pending", "attempts", "held_usd", "unpriced_attempts")


def run_on_cluster(study: Path, address: str, options: Options, progress: Progress) -> RunResult:
    """One shard a worker, or as many as an earlier run had. Dask reruns a lost worker's shard."""
    source = Source.load(study)
    checked_lock(PlanRecord(Plan(source)))
    with _connect(address) as client:
        logs = sorted(source.shard_logs(), key=lambda path: path.stat().st_mtime)
        count = int(split_of(logs[-1])) if logs else max(2, len(client.nthreads()))
        note = f"{count} shards. `blindpanel status {log_path(source, Shard(1, count))}` shows one."
        progress.logger.info("sent to the cluster", note=note)
        name, parts = uuid.uuid4().hex, [Shard(n + 1, count) for n in range(count)]
        futures = [
            client.submit(_run_shard, study.resolve(), replace(options, shard=s), name, pure=False)
            for s in parts
        ]
        results, number = _gather(client, futures, name, source.settings.run.patience_s, progress)
    if results is None:
        return RunResult(source.log, SIGNALLED + number if number else LATER, [])
    ran = any(isinstance(result, RunResult) for result in results)
    if ran and not any(map(_has_open_batches, source.shard_logs())):
        merge(source)
    if errors := [result for result in results if isinstance(result, Exception)]:
        raise errors[0]
    by_judge = zip(*(result.tallies for result in results), strict=True)
    return RunResult.of(source.log, list(map(_total, by_judge)), number)


def _has_open_batches(log: Path) -> bool:
    with suppress(NoLogError), Reader(log) as reader:
        return bool(reader.open_batches())
    return False


def _total(shards: Sequence[Tally]) -> Tally:
    """One judge's counts over the shards, with the gravest reason to stop."""
    costs = [tally.cost_usd for tally in shards if tally.cost_usd is not None]
    gravest = max(shards, key=lambda tally: tally.pending and exit_status(tally.stop_reason))
    return gravest._replace(
        cost_usd=sum(costs) if costs else None,
        missing_reasons=sorted({reason for tally in shards for reason in tally.missing_reasons}),
        **{name: sum(getattr(tally, name) for tally in shards) for name in _ADDED_UP},
    )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install blindpanel's `dask` extra.") from None
    logging.getLogger("distributed.client").disabled = True  # It logs a loss as a traceback.
    try:
        return Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Check it.") from None


def _gather(
    client: Any, futures: Sequence[Any], name: str, patience_s: float, progress: Progress
) -> tuple[list[Any] | None, int | None]:
    """The shards' results, or None if the cluster cannot give them, and the first signal."""
    from distributed import Event, KilledWorker

    inbox, signals, last_staffed = Inbox(), list[int](), time.monotonic()
    for future in futures:
        future.add_done_callback(lambda _: inbox.put(None))  # pyright: ignore[reportUnknownLambdaType]
    try:
        with signals_into(inbox):
            while not all(future.done() for future in futures):
                with suppress(Empty):
                    number = inbox.get(timeout=_POLL_SECONDS)
                    if number and not is_echo(number, signals):
                        signals.append(number)
                        Event(f"{name}-{len(signals)}", client).set()
                if len(signals) > _PASSED_ON:
                    raise ConnectionError("its workers do not answer")
                if client.nthreads():
                    last_staffed = time.monotonic()
                elif signals or time.monotonic() - last_staffed > patience_s:
                    raise ConnectionError("it has no worker left")
        results = client.gather(futures)
    except Exception as error:
        lost = isinstance(error, OSError | CancelledError | KilledWorker)
        if not lost and client.status == "running":
            raise
        note = (
            f"The Dask cluster cannot go on: {str(error).rstrip('.')}. Any shard that still runs "
            "will stop by itself, and the shards' logs keep what was answered. Run again later."
        )
        progress.logger.warning("cluster lost", note=note)
        results = None
    return results, signals[0] if signals else None


def _run_shard(study: Path, options: Options, name: str) -> RunResult | Exception:
    """On a worker. The events that `name` stands for pass on the user's signals."""
    import distributed

    inbox, ended = Inbox(), threading.Event()
    client, worker = distributed.get_client(), distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def relay() -> None:
        with suppress(Exception):  # Dask has many for a lost scheduler, which `watch` deals with.
            for count in range(1, _PASSED_ON + 1):
                while not distributed.Event(f"{name}-{count}", client).is_set():
                    if ended.wait(_POLL_SECONDS):
                        return
                inbox.put(signal.SIGINT)

    def watch() -> None:
        """Dask cannot end a thread, so a task that nobody wants any more would go on paying."""
        while not ended.wait(_POLL_SECONDS):
            if task.state == "cancelled" or worker.status.name.startswith("clos"):
                inbox.put(signal.SIGHUP)
                return

    for helper in (relay, watch):
        threading.Thread(target=helper, daemon=True).start()
    try:
        return drive(Run(Source.load(study), options, Progress(shown=False)), inbox)
    except (InputError, LogError) as error:
        return error
    finally:
        ended.set()
