"""The public functions, which the commands call. They import late, so that `status` is quick."""

import os
import signal
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..store.reader import Target, log_of
from .running.result import SIGNALLED, Merged, RunResult
from .running.status import Status, status_of

if TYPE_CHECKING:
    from ..analysis import Comparison
    from ..analysis.comparing.margins import Margin
    from .planning.estimate import Estimate
    from .planning.plan import Plan
    from .planning.showing import Prompts
    from .running.run import Run
    from .study.freezing import Frozen
    from .study.loading import Source, Study


def plan(study: "Study | str | os.PathLike[str]") -> "Estimate":
    """Count a study's calls, tokens, cost and time. It needs no key and sends nothing.

    Args:
        study: A Study, or the path of a study file.

    Raises:
        InputError: The study or its responses cannot be used. The message gives the remedy.
    """
    from .planning.estimate import estimate
    from .planning.record import PlanRecord

    with (source := _source(study)).own_wording():
        return estimate(PlanRecord(_plan(source)))


def show(
    study: "Study | str | os.PathLike[str]",
    model: str,
    question: str | int,
    *,
    turn: int | None = None,
) -> "Prompts":
    """Give the prompts about one response, for each criterion and arm. It sends nothing.

    Args:
        study: A Study, or the path of a study file.
        model: The model that wrote the response.
        question: The question's id, or some of its words.
        turn: One turn of the conversation, from 1. By default, all.
    """
    from .planning.showing import prompts_about

    with (source := _source(study)).own_wording():
        return prompts_about(_plan(source), model, str(question), turn)


def freeze(study: "Study | str | os.PathLike[str]", *, amend: str | None = None) -> "Frozen":
    """Fix a study's design before any score exists: write its lock, and a text to register.

    Args:
        study: A Study, or the path of a study file. It needs a record of its benchmark's licence.
        amend: The reason for a change. Today's design is then appended to the lock.
    """
    from .planning.record import PlanRecord
    from .study import freezing

    with (source := _source(study)).own_wording():
        return freezing.freeze(PlanRecord(_plan(source)), amend)


def run(
    study: "Study | str | os.PathLike[str]",
    *,
    limit: int | None = None,
    give_up: bool = False,
    retry_missing: bool = False,
    shard: str | None = None,
    progress: bool = True,
) -> RunResult:
    """Send a study's pending calls. Calling it again resumes. It works in a notebook.

    Args:
        study: A Study, or the path of a study file.
        limit: Stop after so many responses, as a paid trial.
        give_up: Settle as missing the calls that have only ever failed.
        retry_missing: Make the missing calls pending again, and pay for them once more.
        shard: "I/N", to run one of N parts into a log of its own. `merge` joins them.
        progress: Show how it is going. Warnings are shown either way.

    Raises:
        InputError: The study cannot be run. Nothing has been sent.
        LogError: The log is in use, damaged or cannot be written.
        KeyboardInterrupt: After Ctrl-C, once all that came back has been stored.
    """
    from .running.driving import drive

    result = drive(_prepare(study, limit, give_up, retry_missing, shard, progress))
    if result.exit_status > SIGNALLED:
        signal.raise_signal(result.exit_status - SIGNALLED)
    return replace(result, limit=limit)


async def run_async(
    study: "Study | str | os.PathLike[str]",
    *,
    limit: int | None = None,
    give_up: bool = False,
    retry_missing: bool = False,
    shard: str | None = None,
    progress: bool = True,
) -> RunResult:
    """As `run`, with its arguments, on your asyncio loop. Cancelling it stores what came back."""
    from anyio import CancelScope
    from anyio.to_thread import run_sync

    prepared = await run_sync(_prepare, study, limit, give_up, retry_missing, shard, progress)
    await run_sync(prepared.__enter__)
    try:
        return replace(RunResult.of(prepared.path, await prepared.send()), limit=limit)
    finally:
        with CancelScope(shield=True):
            await run_sync(prepared.__exit__)


def run_comparison(
    study: "Study | str | os.PathLike[str]",
    base: str,
    new: str,
    margin: "Margin" = None,
    *,
    progress: bool = True,
) -> "Comparison":
    """Send two models' calls until it is decided whether `new` is worse than `base`, and no more.

    Args:
        study: A Study, or the path of a study file. It may not be frozen, or use shards or batches.
        base: The model that is in use.
        new: The model that might replace it.
        margin: The largest drop that you could accept, in points of the scale: a number, or a dict
            of them by criterion, in which "*" stands for the rest.
        progress: Show how it is going. Warnings are shown either way.

    Raises:
        InputError: The study, a model or a margin is wrong, and nothing has been sent. Or the run
            ended short of a verdict: the message says why, and calling this again resumes.
        KeyboardInterrupt: After Ctrl-C, once all that came back has been stored.
    """
    from .running import comparing
    from .running.progress import Progress

    try:
        return comparing.run_comparison(_source(study), base, new, margin, Progress(shown=progress))
    except comparing.PendingError as error:
        if error.exit_status > SIGNALLED:
            signal.raise_signal(error.exit_status - SIGNALLED)
        raise


def status(target: Target) -> Status:
    """Say where each judge stands, with no scores. It works during a run.

    Args:
        target: A Study, a study file, a log, or anything with a `log` attribute. Given a study, it
            also says whether that has changed since the last run.
    """
    if isinstance(target, str | os.PathLike):
        study = Path(target) if log_of(target) != Path(target) and Path(target).exists() else None
        return status_of(log_of(target), study)
    from .study.loading import Study

    return status_of(log_of(target), _source(target) if isinstance(target, Study) else None)


def merge(study: "Study | str | os.PathLike[str]") -> Merged:
    """Copy the logs of a study's shards into its own log. It is safe to repeat.

    Args:
        study: A Study, or the path of a study file. The shards' logs lie beside its log.
    """
    from .running import shards

    with (source := _source(study)).own_wording():
        return shards.merge(source)


def _source(study: "Study | str | os.PathLike[str]") -> "Source":
    from .study.loading import source_of

    return source_of(study)


def _plan(source: "Source") -> "Plan":
    from .planning.plan import Plan

    return Plan(source)


def _prepare(
    study: "Study | str | os.PathLike[str]",
    limit: int | None,
    give_up: bool,
    retry_missing: bool,
    shard: str | None,
    progress: bool,
) -> "Run":
    from .planning.record import WHOLE
    from .running.progress import Progress
    from .running.run import Options, Run
    from .running.shards import parse_shard

    options = Options(limit, give_up, parse_shard(shard) if shard else WHOLE, retry_missing)
    return Run(_source(study), options, Progress(shown=progress))
