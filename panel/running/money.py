"""What a run may still spend, from what the study's logs say has been spent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...store.errors import NoLogError
from ...store.log import Log
from ...store.reader import Reader
from ..planning.plan import Plan
from ..planning.record import WHOLE, Shard


class _Spent(NamedTuple):
    """`run_id` is None for open batches."""

    run_id: str | None
    shard: str | None
    usd: float


def money_left(plan: Plan, log: Log, shard: Shard) -> float | None:
    """What this run may spend. A shard cannot see what the others have not yet merged."""
    if (budget := plan.settings.run.budget_usd) is None:
        return None
    merged: list[_Spent] = []
    if shard != WHOLE:
        with suppress(NoLogError), Reader(plan.source.log) as reader:
            merged = list(_priced(plan, reader.rows("spent")))
    runs = {spent.run_id for spent in merged}
    unmerged = sum(s.usd for s in _priced(plan, log.named("spent")) if s.run_id not in runs)
    outside = sum(s.usd for s in merged if not (s.shard or "").endswith(f"/{shard.of}"))
    own = sum(s.usd for s in merged if s.shard == str(shard))
    its_part = (budget - outside) / shard.of - own
    part_of_the_rest = (budget - sum(s.usd for s in merged)) / shard.of
    return min(its_part, part_of_the_rest) - unmerged


def _priced(plan: Plan, rows: Sequence[Any]) -> Iterator[_Spent]:
    judges = {judge.name: judge for judge in plan.judges}
    dearest = max(plan.judges, key=lambda judge: judge.cost(1, 1, batch=False) or 0)
    for run_id, shard, name, usd, inputs, outputs, caps in rows:
        judge = judges.get(name, dearest)
        late = judge.cost(inputs, outputs + caps * (judge.output_cap or 0), batch=run_id is None)
        yield _Spent(run_id, shard, usd + (late or 0))
