"""Reads what a study points to: its responses, and the rubric of each criterion."""

from collections.abc import Collection
from dataclasses import replace

from ...transforms.criteria import OVERALL, Criterion
from ...transforms.errors import InputError
from ...transforms.readers import read_benchmark, read_frame
from ...transforms.readers.reasoning import without_reasoning
from ...transforms.responses import Benchmark, Response
from ...transforms.rubrics import OwnWords, Rubric, find_rubric
from ..study import schema
from ..study.loading import Source


def read_materials(source: Source, edition: int) -> tuple[Benchmark, dict[str, Rubric]]:
    settings = source.settings
    design, listed = settings.design, settings.criteria or [schema.Criterion(name=OVERALL)]
    criteria = [_criterion(source, given) for given in listed]
    shown = [column for criterion in criteria for column in criterion.columns]
    benchmark = _benchmark(source, edition, {*shown, *design.check_columns})
    if settings.benchmark.reasoning == "drop" and design.check_columns:
        bare = (_without_reasoning(one, design.check_columns) for one in benchmark.responses)
        benchmark = replace(benchmark, responses=tuple(bare))
    rubrics = {one.name: one.rubric(benchmark, pairwise=design.pairwise) for one in criteria}
    return benchmark, rubrics


def _without_reasoning(response: Response, names: Collection[str]) -> Response:
    """A check's column stands in for the answer, so it loses its reasoning as the answer did."""
    columns = {
        name: without_reasoning(text) if name in names and isinstance(text, str) else text
        for name, text in response.columns.items()
    }
    return replace(response, columns=columns)


def _criterion(source: Source, given: schema.Criterion) -> Criterion:
    place, chosen = f"{source.place}: the criterion {given.name}", source.settings.benchmark
    criterion = Criterion(given.name, place, given.ask, scale=given.scale, show=given.show)
    if given.template:
        words = OwnWords(place, given.system or "", given.template, given.scale)
        return Criterion(given.name, place, words=words)
    if named := given.rubric or (given.is_studys_own and chosen.rubric):
        return criterion.with_file(source.path(named))
    if given.is_studys_own and source.frame is None:
        found = find_rubric(source.path(chosen.path))
        return criterion.with_file(found) if found else criterion
    return criterion


def _benchmark(source: Source, edition: int, wanted: Collection[str]) -> Benchmark:
    chosen, baseline = source.settings.benchmark, source.settings.design.baseline
    if baseline and chosen.models and baseline not in chosen.models:
        raise InputError(
            f"{source.place}: the baseline {baseline!r} is not in benchmark.models. Add it there."
        )
    request = chosen.model_dump(include={"models", "questions", "columns", "reasoning"})
    if source.frame is not None:
        return read_frame(source.frame, name=source.name, edition=edition, wanted=wanted, **request)
    return read_benchmark(source.path(chosen.path), edition=edition, wanted=wanted, **request)
