"""Puts a log's scores back onto the rows that the user gave."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import narwhals as nw
import orjson
import polars as pl

from ...store.reader import Reader, record_look
from ...store.rows import OVERALL
from ...transforms.editions import FIRST
from ...transforms.errors import InputError, suggestion
from ...transforms.readers import is_table, read_benchmark
from ...transforms.readers.reading import Request
from ...transforms.readers.tracing import Key, Traced, trace_benchmark, trace_file, trace_frame
from ...transforms.responses import Response
from . import schema


class Logged(NamedTuple):
    edition: int
    criteria: list[str]
    scores: dict[tuple[Key, str], float | None]
    judged: dict[Key, tuple[str, str, dict[str, Any]]]
    """Each response's question, answer and further columns, as the judges were given them."""

    @property
    def columns(self) -> set[str]:
        return {name for _, _, shown in self.judged.values() for name in shown}


def with_scores(
    rows: Any, name: str, chosen: schema.Benchmark, log: Path, arm: str | None, partial: bool
) -> Any:
    """`rows` is a frame, a list of dicts or a path. They are read just as the run read them."""
    logged = _read_log(log, arm, partial)
    request = Request(
        chosen.models, chosen.columns, logged.edition, chosen.reasoning, logged.columns
    )
    if not isinstance(rows, Path):
        traced = trace_frame(rows, name, request)
    elif is_table(rows):
        rows, traced = trace_file(rows, request)
    else:
        rows, traced = trace_benchmark(
            read_benchmark(
                rows,
                questions=chosen.questions,
                models=chosen.models,
                columns=chosen.columns,
                edition=logged.edition,
                reasoning=chosen.reasoning,
                wanted=logged.columns,
            )
        )
    return _with_columns(rows, _score_columns(traced, logged))


def _read_log(log: Path, arm: str | None, partial: bool) -> Logged:
    with Reader(log) as reader:
        settings = reader.settings()
        arms: list[str] = reader.named("own_arms")["arm"].to_list()
        arm = arm or next((name for name in ("blinded", "official") if name in arms), arms[0])
        if arm not in arms:
            raise InputError(f"{log} has no arm {arm!r}. {suggestion(arm, arms)}")
        is_look = bool(settings.get("lock")) and any(tally.pending for tally in reader.tallies())
        if is_look and not partial:
            raise InputError(
                f"{log} is of a frozen study that has not finished, and looking early weakens its "
                "tests. Finish the run first, or pass partial=True: the log will record the look."
            )
        scores = reader.named("own_scores", arm=arm).rows()
        responses = reader.named("own_responses").rows()
    if is_look:
        record_look(log)
    return Logged(
        settings.get("edition", FIRST),
        [criterion["name"] for criterion in settings.get("criteria", [{"name": OVERALL}])],
        {((model, id_, turn), name): score for model, id_, turn, name, score in scores},
        {
            (model, id_, turn): (question, answer, orjson.loads(shown or "{}"))
            for model, id_, turn, question, answer, shown in responses
        },
    )


def _score_columns(traced: Traced, logged: Logged) -> dict[str, list[float | None]]:
    """For each criterion, and each answer in a row, the score of every row."""
    current = set(_as_judged(traced.benchmark.responses, logged))
    keys: defaultdict[str, defaultdict[int, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for row, side, key in traced.sources:
        keys[side][row].append(key)

    def score(turns: Sequence[Key], criterion: str) -> float | None:
        found = [logged.scores.get((key, criterion)) for key in turns if key in current]
        known = [value for value in found if value is not None]
        return fmean(known) if known and len(known) == len(turns) else None

    columns: dict[str, list[float | None]] = {}
    for criterion in logged.criteria:
        for side, rows in keys.items():
            name = f"{criterion}_{side}" if side else criterion
            while name in traced.names or name in columns:
                name += "_score"
            columns[name] = [score(rows.get(row, ()), criterion) for row in range(traced.height)]
    return columns


def _as_judged(responses: Iterable[Response], logged: Logged) -> Iterable[Key]:
    """A row that was edited after the run must not get the score of what it used to say."""
    for response in responses:
        key = (response.model, response.question_id, response.turn)
        shown = {n: v if isinstance(v, str) else list(v) for n, v in response.columns.items()}
        if logged.judged.get(key) == (response.question, response.answer, shown):
            yield key


def _with_columns(rows: Any, columns: Mapping[str, Sequence[float | None]]) -> Any:
    """A copy of a frame or a list of dicts, with further columns."""
    if isinstance(rows, pl.DataFrame):
        return rows.with_columns(pl.Series(n, values, pl.Float64) for n, values in columns.items())
    frame: Any = nw.from_native(rows, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return [
            {**row, **{name: values[index] for name, values in columns.items()}}
            for index, row in enumerate(rows)
        ]
    backend = frame.implementation
    added = [nw.new_series(n, values, nw.Float64, backend=backend) for n, values in columns.items()]
    return frame.with_columns(added).to_native()  # pyright: ignore[reportUnknownVariableType, reportUnknownMemberType]
