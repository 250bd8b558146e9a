"""The designs that cannot be run on the user's responses, each refused with its remedy."""

from collections.abc import Mapping, Sequence

import orjson

from ...transforms.errors import InputError, suggestion
from ...transforms.origins import Origin
from ...transforms.responses import Benchmark
from ...transforms.rubrics import Rubric
from ..study.loading import Source


def check_design(
    source: Source,
    benchmark: Benchmark,
    rubrics: Mapping[str, Rubric],
    origins: Mapping[str, Origin | None],
) -> None:
    design, place = source.settings.design, source.place
    if design.baseline and design.baseline not in origins:
        raise InputError(
            f"{place}: the baseline {design.baseline!r} is not among the benchmark's models. "
            f"{suggestion(design.baseline, origins)}"
        )
    unknown = [model for model, origin in origins.items() if origin is None]
    if unknown and (design.discloses or design.probe):
        other_way = ' Or, if you only want scores: kind = "blinded" under [design].'
        lines = "\n".join(origin_line(model, "...", "...") for model in unknown)
        raise InputError(
            f"{place}: judges are {'told' if design.discloses else 'asked'} who made each model, "
            f"and that is not known for these.{other_way if not design.probe else ''} Add, and "
            f"fill in:\n\n[origins]\n{lines}"
        )
    for column in design.check_columns:
        if column not in benchmark.columns:
            advice = suggestion(column, benchmark.columns) if benchmark.columns else "Add one."
            raise InputError(
                f"{place}: a check needs the column {column!r}, and there is none. {advice}"
            )
    for name, rubric in rubrics.items():
        for column in rubric.columns:
            if not any(column in response.columns for response in benchmark.responses):
                raise InputError(
                    f"{place}: the criterion {name} shows judges the column {column!r}, which is "
                    "empty in every row. Fill it, or show another."
                )


def check_some_games(source: Source, some: bool) -> None:
    if not some:
        asked = (
            "the baseline's questions" if source.settings.design.baseline else "the same questions"
        )
        raise InputError(f"{source.place}: no other model answers {asked}. Add one.")


def check_probe(source: Source, families: Sequence[str]) -> None:
    if len(families) == 1:
        raise InputError(
            f"{source.place}: the probe asks which family wrote an answer, and every model here is "
            f"{families[0]}. Remove `probe`, or add a model of another family."
        )


def check_distinct(source: Source, criteria: Sequence[str | None], ids: Sequence[bytes]) -> None:
    """A criterion's name is no part of an id, so two with one prompt would share their calls."""
    first: dict[bytes, str | None] = {}
    for criterion, identity in zip(criteria, ids, strict=True):
        if (other := first.setdefault(identity, criterion)) != criterion:
            raise InputError(
                f"{source.place}: the criteria {other} and {criterion} give judges the same "
                "prompt. Remove one; to ask twice, set repeats."
            )


def origin_line(model: str, provider: str, family: str) -> str:
    name, maker, line = (orjson.dumps(text).decode() for text in (model, provider, family))
    return f"{name} = {{ provider = {maker}, family = {line} }}"
