"""What the viewer knows of a study: its progress, which is quick to read, and all its scores."""

import threading
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...analysis.analysing import results_of
from ...analysis.criterion_results import CriterionResults
from ...analysis.data import read_criteria
from ...analysis.settings import Settings
from ...store.reader import Reader, record_look
from ...store.rows import Batch, Tally
from ...transforms.errors import InputError
from .addresses import Address
from .index import Index
from .texts import Texts
from .watching import Watched


class Progress(NamedTuple):
    running: bool
    tallies: list[Tally]
    batches: list[Batch]
    outcomes: list[tuple[str, str, str, int]]
    """How many attempts there are of each judge, kind and outcome."""

    def total(self, field: str) -> Any:
        return sum(getattr(tally, field) or 0 for tally in self.tallies)

    @property
    def state(self) -> str:
        return "running" if self.running else "unfinished" if self.total("pending") else "finished"


@dataclass(frozen=True)
class Snapshot:
    """The figures are the report's own, from the same reading as the rows that they lead to."""

    read_at: datetime
    settings: Settings
    arms: dict[str, dict[str, Any]]
    texts: Texts
    indexes: dict[str, Index]
    results: dict[str, CriterionResults]


@dataclass(frozen=True)
class Visit:
    """All that a page is made from. `index` and `results` are those of the address's criterion."""

    address: Address
    log: Path
    progress: Progress
    snapshot: Snapshot
    index: Index
    results: CriterionResults
    behind: bool
    problem: Exception | None

    @property
    def arm(self) -> str:
        return self.address.one_of("arm", self.index.arms) or self.index.main_arm

    def calls_link(self, status: str, judge: str | None = None) -> str:
        """To the responses with such calls, under this criterion if it has any, or else another."""
        for index in (self.index, *self.snapshot.indexes.values()):
            if arm := next(iter(index.calls_by_arm(status, judge)), None):
                where = {"criterion": index.criterion.name, "arm": arm}
                return self.address.to("/responses", only=status, judge=judge, **where)
        return self.address.to("/responses", only=status)


class Study:
    def __init__(self, log: Path, partial: bool) -> None:
        self._log, self._partial = log.resolve(), partial
        self._looking, self._looked = threading.Lock(), False
        self._texts: Texts | None = None
        self.progress = Watched(self._log, self._read_progress)
        self.snapshot = Watched(self._log, self._read_snapshot)

    def visit(self, address: Address) -> Visit:
        progress, snapshot = self.progress.latest(), self.snapshot.latest()
        name = address.one_of("criterion", snapshot.indexes) or next(iter(snapshot.indexes))
        return Visit(
            address=address,
            log=self._log,
            progress=progress,
            snapshot=snapshot,
            index=snapshot.indexes[name],
            results=snapshot.results[name],
            behind=self.snapshot.behind,
            problem=self.snapshot.error,
        )

    def _read_progress(self) -> Progress:
        with Reader(self._log) as reader:
            settings = Settings.model_validate(reader.settings())
            tallies, batches = reader.tallies(), reader.open_batches()
            progress = Progress(reader.running, tallies, batches, reader.rows("viewer_outcomes"))
        self._permit(settings, complete=not progress.total("pending") and settings.shard is None)
        return progress

    def _read_snapshot(self) -> Snapshot:
        read_at = datetime.now()
        studied = [
            d for d in read_criteria(self._log).values() if d.scores.height or d.labels.height
        ]
        if not studied:
            raise InputError(f"{self._log} has no scoring call and no label, so nothing to show.")
        self._permit(studied[0].settings, studied[0].complete)
        with Reader(self._log) as reader:
            arms = reader.named("viewer_arms").rows_by_key("arm", named=True, unique=True)
            [(plan,)] = reader.rows("viewer_plan")
            if self._texts is None or self._texts.plan != plan:
                self._texts = Texts(reader, plan)
        results: dict[str, CriterionResults] = {}
        for data in studied:
            results[data.criterion.name] = results_of(data, next(iter(results.values()), None))
        indexes = {data.criterion.name: Index(data) for data in studied}
        return Snapshot(read_at, studied[0].settings, arms, self._texts, indexes, results)

    def _permit(self, settings: Settings, complete: bool) -> None:
        """This is asked at each reading, since an amendment can reopen a study that is on show."""
        if complete or settings.lock is None:
            return
        if not self._partial:
            raise InputError(
                f"{self._log}: this frozen study is unfinished, and an early look at its scores "
                "weakens its tests. Finish the run first, or pass --partial: the log will record "
                "that you looked."
            )
        with self._looking:
            if not self._looked:
                record_look(self._log)
                self._looked = True
