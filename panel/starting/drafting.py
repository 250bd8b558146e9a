"""Writes a commented study file, fitted to the user's data."""

import os
from collections.abc import Sequence
from pathlib import Path

import jinja2
import orjson
from pydantic import ValidationError

from ...transforms.errors import InputError
from ...transforms.origins import find_origin
from ...transforms.readers import read_benchmark, read_columns
from ..planning.faults import origin_line
from ..study.complaints import complaints
from ..study.judge_keys import Judge
from ..study.schema import Analysis


def draft(
    study: Path, data: Path | None, judges: Sequence[str], base_url: str | None
) -> tuple[str, list[str]]:
    """The file's text, and what is left for the user to fill in."""
    for judge in judges:
        try:
            Judge(model=judge)
        except ValidationError as error:
            raise InputError(complaints(error, "--judge", "")) from None
    columns = read_columns(data) if data else None
    readable = data and not (columns and columns.missing)
    benchmark = read_benchmark(data) if data and readable else None
    models = sorted({response.model for response in benchmark.responses}) if benchmark else []
    unknown = [model for model in models if find_origin(model) is None]
    origins = [find_origin(judge.partition("/")[2]) for judge in judges]
    families = [
        o.family if o else j.partition("/")[2] for o, j in zip(origins, judges, strict=True)
    ]
    min_families = Analysis().min_families

    left = list(benchmark.notes) if benchmark else []
    if not data:
        left.append("Set benchmark.path to your responses.")
    if columns and (unread := [n for n in columns.names if n not in columns.recognised.values()]):
        read = ", ".join(f"{theirs!r} as {ours}" for ours, theirs in columns.recognised.items())
        left.append(f"Check the columns. Read: {read or 'none'}. Not read: {', '.join(unread)}.")
    if columns and columns.missing:
        left.append(
            f"Under [benchmark.columns], say which column is {' and '.join(columns.missing)}."
        )
    if unknown:
        left.append(f"Under [origins], say who made {', '.join(unknown)}: judges are told.")
    if len(set(families)) < min_families:
        left.append(f"Name judges of {min_families} families, or lower min_families.")
    if None in origins:
        left.append("Check the judges' families: one that is not known stands as its own.")

    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["toml"] = _toml
    template = Path(__file__).with_name("study.toml.jinja").read_text(encoding="utf-8")
    text = environment.from_string(template).render(
        name=data.resolve().stem if data else study.stem,
        path=Path(os.path.relpath(data, study.parent)).as_posix() if data else "responses.csv",
        responses=len(benchmark.responses) if benchmark else None,
        models=models,
        columns=columns,
        origins=[origin_line(model, "unknown", model) for model in unknown],
        judges=list(zip(judges, families, strict=True)),
        base_url=base_url,
    )
    return text, left


def _toml(value: object) -> str:
    return orjson.dumps(value).decode()  # JSON's strings and arrays are valid TOML.
