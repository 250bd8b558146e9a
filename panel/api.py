"""Runs a study from Python."""

import os
import signal

from anyio import CancelScope
from anyio.to_thread import run_sync

from .planning.record import WHOLE
from .running.driving import drive
from .running.progress import Progress
from .running.result import SIGNALLED, RunResult
from .running.run import Options, Run
from .running.shards import parse_shard
from .study.loading import Study, source_of


def run(
    study: Study | str | os.PathLike[str],
    *,
    limit: int | None = None,
    give_up: bool = False,
    shard: str | None = None,
    progress: bool = True,
) -> RunResult:
    """Send the study's pending calls, as `blindpanel run` does. It works in a notebook.

    Bad input raises InputError or LogError. Ctrl-C commits, and then raises KeyboardInterrupt.
    """
    result = drive(_prepare(study, limit, give_up, shard, progress))
    if result.exit_status > SIGNALLED:
        signal.raise_signal(result.exit_status - SIGNALLED)
    return result


async def run_async(
    study: Study | str | os.PathLike[str],
    *,
    limit: int | None = None,
    give_up: bool = False,
    shard: str | None = None,
    progress: bool = True,
) -> RunResult:
    """As `run`, on the caller's asyncio loop. Cancelling it commits what has come back."""
    prepared = await run_sync(_prepare, study, limit, give_up, shard, progress)
    await run_sync(prepared.__enter__)
    try:
        return RunResult.of(prepared.path, await prepared.send())
    finally:
        with CancelScope(shield=True):
            await run_sync(prepared.__exit__)


def _prepare(
    study: Study | str | os.PathLike[str],
    limit: int | None,
    give_up: bool,
    shard: str | None,
    progress: bool,
) -> Run:
    options = Options(limit, give_up, parse_shard(shard) if shard else WHOLE)
    return Run(source_of(study), options, Progress(shown=progress))
