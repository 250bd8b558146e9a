"""Where a study stands, with no scores. It can be asked during a run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...store.errors import LogError
from ...store.reader import Reader
from ...store.rows import Batch, Tally
from ...transforms.errors import InputError
from ..summaries import Block, Summary, stop_lines, tally_notes, tally_table

if TYPE_CHECKING:
    from ..study.loading import Source


@dataclass(frozen=True)
class Status(Summary):
    """Where each judge stands.

    Attributes:
        name: The study's.
        running: Whether a run holds the log.
        complete: Whether no call is pending, of the log's plan or of the study file's.
        study_changed: What has changed in the study or its files since the last run, or None.
    """

    name: str
    running: bool
    complete: bool
    study_changed: str | None = field(repr=False)
    tallies: Sequence[Tally] = field(repr=False)
    batches: Sequence[Batch] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What `blindpanel status --json` prints."""
        return {
            "name": self.name,
            "running": self.running,
            "complete": self.complete,
            "judges": [tally._asdict() for tally in self.tallies],
            "open_batches": [
                {
                    "judge": b.judge,
                    "id": b.remote_id,
                    "calls": b.lines,
                    "since": _time(b).isoformat(),
                }
                for b in self.batches
            ],
            "study_changed": self.study_changed,
        }

    def _blocks(self) -> list[Block]:
        state = "running" if self.running else "finished" if self.complete else "not running"
        batches = [
            f"{batch.judge}: batch {batch.remote_id or '(not confirmed)'} of {batch.lines:,} calls "
            f"is open since {_time(batch)}."
            for batch in self.batches
        ]
        return [
            f"{self.name}: {state}",
            tally_table(self.tallies),
            *tally_notes(self.tallies),
            *batches,
            *stop_lines(self.tallies),
            *filter(None, [self.study_changed]),
        ]


def status_of(log: Path, study: "Path | Source | None") -> Status:
    with Reader(log) as reader:
        settings, tallies, batches = reader.settings(), reader.tallies(), reader.open_batches()
        running, last_run = reader.running, reader.last_run_started()
    change, pending = None, sum(tally.pending for tally in tallies)
    if study and not settings["imported"]:
        try:
            change, pending = _change(study, settings, last_run) or (None, pending)
        except (InputError, LogError) as error:
            change = f"The study could not be compared with its log. {error}"
    return Status(settings["name"], running, not pending, change, tallies, batches)


def _change(
    study: "Path | Source", logged: dict[str, Any], last_run: float
) -> tuple[str, int] | None:
    """A sentence, and the calls that are now pending, if the study has moved on."""
    from ..study.loading import Source

    source = Source.load(study) if isinstance(study, Path) else study
    # Planning takes seconds for a large study, so it is spared while no file has been touched.
    if isinstance(study, Path):
        stats = [path.stat() for path in _inputs(study, source) if path.exists()]
        if all(max(stat.st_mtime, stat.st_ctime) < last_run for stat in stats):
            return None
    from ..planning.estimate import pending_loads
    from ..planning.plan import Plan
    from ..planning.record import PlanRecord

    record = PlanRecord(Plan(source))
    now = record.science
    # The first release logged no criteria, and its one criterion is in the digest.
    was = {"criteria": now["criteria"]} | logged
    if record.digest == logged["study"] and _beside_calls(was) == _beside_calls(now):
        return None
    pending = sum(calls for calls, _ in pending_loads(record.plan))
    return (
        "The study has changed since the last run, and the counts above are of the older one. As "
        f"it now stands, {pending:,} calls are pending: `blindpanel plan` gives their cost, and "
        "`blindpanel run` takes up the change.",
        pending,
    )


def _beside_calls(settings: dict[str, Any]) -> list[object]:
    """What changes no call, and yet changes which are pending, or what a report says of them."""
    retired = [judge["name"] for judge in settings["judges"] if judge.get("retired")]
    return [retired, settings["design"]["reasks"], settings["analysis"], settings["criteria"]]


def _inputs(study: Path, source: "Source") -> Iterator[Path]:
    from ...transforms.rubrics import find_rubric

    settings, answers = source.settings, source.path(source.settings.benchmark.path)
    rubrics = [settings.benchmark.rubric, *(criterion.rubric for criterion in settings.criteria)]
    yield from (study, answers, *map(source.path, filter(None, rubrics)))
    yield from chain(answers.glob("*"), answers.glob("*/*"), filter(None, [find_rubric(answers)]))


def _time(batch: Batch) -> datetime:
    return datetime.fromtimestamp(batch.intended, UTC).replace(microsecond=0)
