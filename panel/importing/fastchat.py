"""FastChat's recorded judgments. They hold whole replies, so each verdict is read afresh."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from ...store.outcomes import Outcome
from ...store.rows import OVERALL, Attempt, Call
from ...transforms.errors import InputError
from ...transforms.recorded import Recorded, read_recorded
from ...transforms.scales import Preference, Scale
from ...transforms.verdicts import PARSER_VERSION, Verdict
from ..planning.ids import digest
from .contents import RECORDED, frame_of
from .plan import ARM_CODE

_FAILED = "$ERROR$"  # what FastChat writes for a judge that could not be reached


class Recordings:
    """The files are read twice, so that a bad line stores nothing and no reply stays in memory.

    A further judgment of the same thing by the same judge is a repeat.
    """

    def __init__(self, files: Sequence[Path], known: pl.DataFrame) -> None:
        self._files, self._known = files, known.height
        self.read = 0
        ids = set(known["call_id"])
        repeats = Counter(known.select("judge", "model", "question_id", "turn", "side").iter_rows())
        calls: list[tuple[object, ...]] = []
        baselines: set[str | None] = set()
        for file in files:
            before = self.read
            for row in read_recorded(file):
                self.read += 1
                baselines.add(row.baseline)
                if (call_id := _call_id(row)) not in ids:
                    ids.add(call_id)
                    repeats[about := _about(row)] += 1
                    calls.append((call_id, *about[:-1], row.baseline, row.side, repeats[about]))
            if self.read == before:
                raise InputError(f"{file} holds no judgments. Check the path.")
        self.baselines = baselines
        """None stands for single judgments."""
        self.new = frame_of(RECORDED, calls)

    def attempts(self, run_id: str, scale: Scale, families: Mapping[str, str]) -> Iterator[Attempt]:
        repeats = dict(self.new.select("call_id", "repeat").iter_rows())
        sequence = self._known
        for row in chain.from_iterable(map(read_recorded, self._files)):
            if repeat := repeats.pop(call_id := _call_id(row), None):
                sequence += 1
                kind = (Preference() if row.side else scale).kind
                answer = row.model, row.question_id, row.turn
                verdict = read_reply(row.reply, row.side, scale)
                yield Attempt(
                    Call(call_id, kind, *answer, ARM_CODE, repeat, row.side, OVERALL, row.baseline),
                    run_id=run_id,
                    sequence=sequence,
                    attempt=1,
                    judge=row.judge,
                    family=families[row.judge],
                    outcome=str(verdict.outcome),
                    parser_version=PARSER_VERSION,
                    score=verdict.score,
                    choice=verdict.choice,
                    started=row.tstamp,
                    request=row.prompt,
                    response=row.reply,
                    reply=row.reply,
                )


def read_reply(reply: str, side: str | None, scale: Scale) -> Verdict:
    if reply.strip() == _FAILED:
        return Verdict(Outcome.SERVER_ERROR)
    return (Preference() if side else scale).read(reply, side)


def _about(row: Recorded) -> tuple[str, str, str, int, str | None]:
    return row.judge, row.model, row.question_id, row.turn, row.side


def _call_id(row: Recorded) -> str:
    """A log knows by this id what it holds already, so it can never change."""
    return digest(*_about(row), row.rubric, row.prompt, row.reply, row.tstamp).hex()[:32]
