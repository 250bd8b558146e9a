"""Brings FastChat's recorded judgments into a log, reading each verdict afresh."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..store.log import Log
from ..store.outcomes import Outcome
from ..store.rows import ArmRow, Attempt, PlanRows, ResponseRow
from ..transforms.errors import InputError
from ..transforms.origins import find_origin
from ..transforms.recorded import Recorded, read_recorded
from ..transforms.rubrics import TEN_POINTS, WIN_SHARE
from ..transforms.verdicts import PARSER_VERSION, Verdict
from .planning.plan import digest
from .study import schema
from .verdicts import CallKind, Parser
from .version import VERSION

_ARM = ArmRow("official", "recorded", False, False, False, False)
_FAILED = "$ERROR$"  # what FastChat writes for a judge that could not be reached
_ROWS_A_COMMIT = 2000


class _Call(NamedTuple):
    call_id: str
    kind: str
    repeat: int
    judge: str
    model: str
    question_id: str
    turn: int
    side: str | None

    @property
    def response(self) -> tuple[str, str, int]:
        return self.model, self.question_id, self.turn


def import_recorded(path: Path, files: Sequence[Path]) -> tuple[int, int, list[str]]:
    """Gives the number of judgments read, the number that were new, and notes for the user."""
    if path.suffix != ".duckdb":
        raise InputError(f"{path}: name the log first, ending in .duckdb, and then the files.")
    # Read everything first, so that a bad line stores nothing.
    baselines = Counter(row.baseline for file in files for row in read_recorded(file))
    if not baselines:
        raise InputError(f"{files[0]} holds no judgments. Check the path.")
    baseline = _the_one(set(baselines))
    with Log(path) as log:
        if (settings := log.settings()) and not settings["imported"]:
            raise InputError(f"{path} is a study's log. Import into a new one.")
        if settings:
            _the_one({baseline, settings["design"]["baseline"]})
        run_id, before = uuid.uuid4().hex[:12], log.attempts()
        attempts = _new_attempts(run_id, files, _calls(log))
        while some := list(islice(attempts, _ROWS_A_COMMIT)):
            log.append(some)
        calls = _calls(log)
        plan = _plan(path.stem, baseline, calls, list(_notes(log, calls)))
        log.adopt(plan)
        log.abandon([Outcome.SERVER_ERROR])
        if new := log.attempts() - before:
            log.begin_run(
                run_id, VERSION, {**plan.settings, "files": [file.name for file in files]}
            )
            log.end_run(run_id)
        return baselines.total(), new, plan.settings["notes"]


def _calls(log: Log) -> list[_Call]:
    return list(map(_Call._make, log.named("imported_calls")))


def _notes(log: Log, calls: list[_Call]) -> Iterator[str]:
    for judge in sorted({call.judge for call in calls}):
        if not _family(judge):
            yield f"The judge {judge} is of no known family, so it counts as its own."
    if conflicts := log.named("imported_conflicts"):
        model, question = conflicts[0]
        yield (
            f"In {len(conflicts):,} cases, such as {model} on question {question}, a judge's "
            "judgments of different prompts are averaged. If answers were made again, remove "
            "the old lines and import into a new log."
        )


def _the_one(baselines: set[str | None]) -> str | None:
    if len(baselines) == 1:
        return baselines.pop()
    if None in baselines:
        raise InputError("Single and pairwise judgments have different scales. Give each a log.")
    raise InputError(
        "A log compares models with one baseline, which FastChat calls model_2, and here there are "
        f"several: {', '.join(sorted(filter(None, baselines))[:5])}. Give each a log."
    )


def _new_attempts(run_id: str, files: Sequence[Path], known: list[_Call]) -> Iterator[Attempt]:
    """A further judgment of the same thing by the same judge is a repeat."""
    ids = {call.call_id for call in known}
    repeats = Counter((call.judge, *call.response, call.side) for call in known)
    for row in chain.from_iterable(map(read_recorded, files)):
        about = row.judge, row.model, row.question_id, row.turn, row.side
        call_id = digest(*about, row.rubric, row.prompt, row.reply, row.tstamp).hex()[:32]
        if call_id not in ids:
            ids.add(call_id)
            repeats[about] += 1
            yield _attempt(row, run_id, len(ids), call_id, repeats[about])


def _attempt(row: Recorded, run_id: str, sequence: int, call_id: str, repeat: int) -> Attempt:
    kind = CallKind.PAIRWISE if row.side else CallKind.SINGLE
    verdict = Verdict(Outcome.SERVER_ERROR)
    if row.reply.strip() != _FAILED:
        verdict = Parser(TEN_POINTS).scale_of(kind).read(row.reply, row.side)
    known: dict[str, Any] = {
        "run_id": run_id,
        "sequence": sequence,
        "call_id": call_id,
        "attempt": 1,
        "kind": kind.value,
        "judge": row.judge,
        "family": _family(row.judge) or row.judge,
        "model": row.model,
        "question_id": row.question_id,
        "turn": row.turn,
        "arm_code": _ARM.arm_code,
        "repeat": repeat,
        "side": row.side,
        "started": row.tstamp,
        "outcome": str(verdict.outcome),
        "request": row.prompt,
        "response": row.reply,
        "reply": row.reply,
        "score": verdict.score,
        "parser_version": PARSER_VERSION,
    }
    return Attempt._make(map(known.get, Attempt._fields))


def _family(model: str) -> str | None:
    origin = find_origin(model)
    return origin and origin.family


def _plan(name: str, baseline: str | None, calls: list[_Call], notes: list[str]) -> PlanRows:
    """The plan that would have led to these calls."""
    judges = sorted({call.judge for call in calls})
    families = {judge: _family(judge) or judge for judge in judges}
    places = {key: place for place, key in enumerate(sorted({call.response for call in calls}))}
    min_families = min(schema.Analysis().min_families, len(set(families.values())))
    repeats = max(call.repeat for call in calls)
    design = schema.Design.model_construct(kind="official", disclose=False, baseline=baseline)
    sent = {judge: iter(range(1, len(calls) + 1)) for judge in judges}
    return PlanRows(
        digest=digest(sorted(call.call_id for call in calls)).hex(),
        reasks=0,
        min_families=min_families,
        settings={
            "name": name,
            "seed": 0,
            "version": VERSION,
            "scale": WIN_SHARE if baseline else TEN_POINTS,
            "imported": True,
            "benchmark": {
                "name": name,
                "mt_bench": False,
                "rubric": "as recorded",
                "licence": None,
            },
            "design": dict(design) | {"repeats": repeats, "reasks": 0},
            "analysis": schema.Analysis(min_families=min_families).model_dump(),
            "judges": [
                {"name": j, "model": j, "family": f, "params": {}} for j, f in families.items()
            ],
            "hashes": {},
            "length_questions": [],
            "probe_families": [],
            "shard": None,
            "lock": None,
            "notes": notes,
        },
        arms=[_ARM],
        judges=list(families.items()),
        responses=(ResponseRow(n, *key, model_family=_family(key[0])) for key, n in places.items()),
        edits=(),
        calls=(
            (
                call.call_id,
                call.judge,
                next(sent[call.judge]),
                places[call.response],
                call.kind,
                _ARM.arm,
                call.side,
                call.repeat,
            )
            for call in calls
        ),
    )
