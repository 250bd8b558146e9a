"""`compare --run`: a run that sends two models' calls only until their comparison is decided."""

import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from anyio.to_thread import run_sync

from ...analysis.comparing.comparison import Comparison, PendingError, compare
from ...analysis.comparing.gate import Gate
from ...analysis.comparing.margins import Margin
from ...analysis.comparing.stops import Stop
from ...analysis.stats.gate import looks
from ...store.log import Log
from ...store.reader import Reader, stored_settings
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..planning.record import PlanRecord
from ..scheduler.stops import LATER, NEEDS_A_PERSON
from ..study.loading import Source
from ..study.lock import Lock
from ..summaries import stop_lines
from .driving import drive
from .progress import Progress
from .result import SIGNALLED
from .run import Options, Run
from .status import status_of

# The judges fall idle while a step's last replies come in, so a long study takes longer steps.
_MOST_STEPS = 50


def run_comparison(
    source: Source, base: str, new: str, margin: Margin, progress: Progress
) -> Comparison:
    """Raises PendingError, with the run's exit status, if the run ends short of a verdict."""
    result = drive(Run(source, Options(), progress, _Steering(base, new, margin, progress)))
    stops = stop_lines([tally for tally in result.tallies if tally.stop_reason != "decided"])
    unfinished = PendingError(
        "\n".join(["The run ended before there was a verdict.", *stops]),
        result.exit_status or LATER,
    )
    if result.exit_status > SIGNALLED:
        raise unfinished
    try:
        found = compare(result.log, base, new, margin)
    except PendingError:
        raise unfinished from None
    if result.exit_status == NEEDS_A_PERSON and not found.questions:
        raise unfinished
    return found


def check_has_run(study: Path, base: str, new: str, margin: Margin) -> None:
    """Raises PendingError unless the log holds the very calls about the two that the study plans.

    A gate must not pass yesterday's answers for today's.
    """
    log = study.with_suffix(".duckdb")
    begun = stored_settings(log) is not None
    if begun and not status_of(log, study).study_changed:
        return
    planned = _planned(Plan(Source.load(study)), base, new, margin)
    if begun and _call_ids(log, base, new, margin) == set(planned.calls["call_id"]):
        return
    state = "has changed since its last run" if begun else "has not been run"
    problem = (
        f"{study} {state}, so there is no verdict yet. Run it, or let `compare --run` send what "
        "the decision needs."
    )
    raise PendingError("\n".join([problem, *planned.warnings()]))


def _call_ids(log: Path, base: str, new: str, margin: Margin) -> set[str]:
    try:
        return set(Gate.of(log, base, new, margin).calls["call_id"])
    except InputError:  # A model or a criterion is new to the log.
        return set()


def _planned(plan: Plan, base: str, new: str, margin: Margin) -> Gate:
    """The comparison before any score. A scratch log lets it be checked with nothing written."""
    rows = replace(PlanRecord(plan).rows(None), edits=(), treated=())
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "plan.duckdb"
        with Log(path) as log:
            log.adopt(rows)
        return Gate.of(path, base, new, margin)


class _Steering:
    def __init__(self, base: str, new: str, margin: Margin, progress: Progress) -> None:
        self._asked, self._logger = (base, new, margin), progress.logger

    def order(self, plan: Plan) -> Sequence[int]:
        _check_can_stop(plan)
        gate = self._gate = _planned(plan, *self._asked)
        gate.check_overlap()
        for warning in gate.warnings():
            self._logger.warning("too few questions", note=warning)
        turns = {question: turn for turn, question in enumerate(gate.order)}
        wanted = set(gate.calls.select("model", "question_id", "turn").unique().rows())
        places = sorted(
            (turns[item.subject.response.question_id], place)
            for place, item in enumerate(plan.items)
            if item.subject.key in wanted
        )
        self._turns = [turn for turn, _ in places]
        return [place for _, place in places]

    async def steer(self, run: Run) -> None:
        cap = len(self._gate.order)
        due = looks(cap)
        finished, stop = await run_sync(self._look, run.path, 0)
        for goal in [*due[:: len(due) // _MOST_STEPS + 1], cap]:
            if goal > finished and not stop:
                await run.send_first(bisect_left(self._turns, goal))
                finished, stop = await run_sync(self._look, run.path, finished)
                if finished < goal:  # A judge has stopped, or some calls keep failing.
                    break
        if stop:
            run.conclude(stop.to_json())

    def _look(self, log: Path, after: int) -> tuple[int, Stop | None]:
        with Reader(log) as reader:
            scores = reader.named("compare_scores", base=self._gate.base, new=self._gate.new)
        return self._gate.look(scores, after)


def _check_can_stop(plan: Plan) -> None:
    source, whole = plan.source, "Run the whole study, and then compare without --run."
    if Lock.read(source):
        raise InputError(f"{source.place} is frozen, so it may not stop on its scores. {whole}")
    if shards := source.shard_logs():
        raise InputError(
            f"{shards[0]} is a shard of this study, and --run needs one queue for all its calls. "
            "Finish and merge the shards, and then compare without --run."
        )
    if batch := [judge.name for judge in plan.judges if judge.batch and not judge.retired]:
        raise InputError(
            f"{source.place}: judge {batch[0]} sends batches, whose replies come too late to stop "
            f"early on. {whole} Or take `batch` off that judge."
        )
