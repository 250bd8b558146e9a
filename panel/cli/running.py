"""The commands that send calls: run and merge."""

import gc
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from ...transforms.errors import InputError
from ..summaries import blocks_of, stop_lines
from .target import StudyFile
from .terminal import print_blocks, print_tallies, say, suggest, warn

if TYPE_CHECKING:
    from ..running.result import RunResult


def run(
    study: StudyFile,
    limit: Annotated[
        int | None, Option(metavar="N", help="Stop after the first N responses, as a paid trial.")
    ] = None,
    give_up: Annotated[
        bool, Option("--give-up", help="Settle calls that have only ever failed as missing.")
    ] = False,
    retry_missing: Annotated[
        bool, Option("--retry-missing", help="Send the missing calls again, and pay for them.")
    ] = False,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run one of N parts, into a log of its own.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the parts on this Dask cluster.")
    ] = None,
    metrics: Annotated[
        str | None, Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics, on loopback.")
    ] = None,
) -> None:
    """Have the judges score what is pending. The same command resumes."""
    from ..planning.record import WHOLE
    from ..running.driving import drive
    from ..running.progress import Progress
    from ..running.run import Options, Run
    from ..running.shards import parse_shard
    from ..study.loading import Source

    options = Options(limit, give_up, parse_shard(shard) if shard else WHOLE, retry_missing)
    progress = Progress()
    with ExitStack() as stack:
        if scheduler:
            if shard or metrics:
                raise InputError("--scheduler works without --shard and --metrics. Remove them.")
            from ..running.cluster import run_on_cluster

            result = run_on_cluster(study, scheduler, options, progress)
        else:
            if metrics:
                from ..running.metrics import serving_metrics

                stack.enter_context(serving_metrics(metrics, progress))
            # The plan lasts as long as the process, and a call leaves no cycles behind. So the
            # collector is kept from walking the plan, now and at exit, and seldom runs.
            gc.disable()
            try:
                planned = Run(Source.load(study), options, progress)
                gc.freeze()
            finally:
                gc.enable()
            gc.set_threshold(50_000)
            result = drive(planned)
    print_result(result)
    if limit:
        say(f"These counts are for the first {limit:,} responses.")
        suggest("run", study, *(["--shard", shard] if shard else []), why="for the rest")
    elif shard:
        suggest("merge", study, why="when every shard is done")
    else:
        suggest("report", study)


def merge(study: StudyFile) -> None:
    """Copy the shards' logs into the study's log. It is safe to repeat."""
    from .. import api
    from ..running.rereading import rereading_note

    merged = api.merge(study)
    if merged.reread:
        warn(rereading_note(merged.reread))
    print_blocks(blocks_of(merged))
    suggest("run" if any(tally.pending for tally in merged.tallies) else "report", study)


def print_result(result: "RunResult") -> None:
    """Exits unless the run finished."""
    if result.tallies:  # A cluster that was lost has given none.
        print_tallies(result.tallies)
    for line in stop_lines(result.tallies):
        warn(line)
    if result.exit_status:
        raise Exit(result.exit_status)
