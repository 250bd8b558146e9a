"""A batch's life, whatever the protocol: created, open for a time, then finished or expired."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aiohttp import web

from .behaviour import Fault, Json, Raw
from .service import SILENT, Service, fault_reply, withhold
from .wire import Rejected, Wire, json_reply


@dataclass(frozen=True, slots=True)
class Line:
    key: str
    model: str
    body: Json


@dataclass(frozen=True, slots=True)
class Result:
    key: str
    status: int
    body: Json


@dataclass(slots=True)
class Batch:
    id: str
    model: str  # of its first line, whose behaviour times the whole batch
    details: Json  # what the creating request said beside its lines
    created: float
    results: list[Result]  # shuffled
    ended: float | None = None
    finished: Sequence[Result] = ()
    expired: Sequence[Result] = ()

    @property
    def succeeded(self) -> int:
        return sum(result.status == 200 for result in self.finished)

    @property
    def failed(self) -> int:
        return len(self.finished) - self.succeeded


class Batches:
    """One protocol's batches."""

    def __init__(self, service: Service, wire: Wire, prefix: str, most_lines: int | None) -> None:
        self._service = service
        self._wire = wire
        self._prefix = prefix
        self._most_lines = most_lines
        self._batches: dict[str, Batch] = {}
        self._faults_met = Counter[str]()

    async def create(
        self,
        request: web.BaseRequest,
        lines: Sequence[Line],
        details: Json,
        describe: Callable[[Batch], Json],
        wire: Wire | None = None,
    ) -> Raw:
        """`wire` is that of the lines, where it is not that of the batch API."""
        wire = wire or self._wire
        if not lines or (self._most_lines and len(lines) > self._most_lines):
            raise Rejected(f"A batch cannot hold {len(lines)} requests.")
        if len({line.key for line in lines}) < len(lines):
            raise Rejected("The ids of a batch's requests must be unique.")
        for line in lines:  # before any is counted
            wire.read(line.body, request.headers)
        service, model = self._service, lines[0].model
        fault = self._creation_fault(model)
        if fault and fault not in SILENT:
            return fault_reply(self._wire, fault, model)

        results = [
            Result(line.key, *service.line(wire, line.model, line.body, request.headers))
            for line in lines
        ]
        service.random.shuffle(results)
        batch = Batch(
            f"{self._prefix}{next(service.numbers)}", model, details, time.time(), results
        )
        self._batches[batch.id] = batch
        service.counts[model].batches += 1
        if fault:
            await withhold(request, drop=fault is Fault.DROPPED)
        return json_reply(describe(batch))

    def get(self, batch_id: str) -> Batch:
        """The batch as it stands now."""
        batch = self._batches.get(batch_id)
        if batch is None:
            raise Rejected(f"There is no batch {batch_id}.", 404)
        behaviour, now = self._service.behaviour(batch.model), time.time()
        if batch.ended is None and now >= batch.created + behaviour.batch_s:
            done = round(len(batch.results) * behaviour.batch_finished)
            batch.ended = now
            batch.finished, batch.expired = batch.results[:done], batch.results[done:]
        return batch

    def page(self, after: str | None, size: int) -> tuple[list[Batch], bool]:
        """Some batches, newest first, and whether more follow."""
        ids = list(reversed(self._batches))
        rest = ids[ids.index(after) + 1 :] if after else ids
        return [self.get(batch_id) for batch_id in rest[:size]], len(rest) > size

    def _creation_fault(self, model: str) -> Fault | None:
        faults, met = self._service.behaviour(model).creation_faults, self._faults_met[model]
        if met >= len(faults):
            return None
        self._faults_met[model] += 1
        return faults[met]
