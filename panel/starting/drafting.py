"""Writes a commented study file, fitted to the user's data."""

import os
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import orjson

from ...transforms.arms import Kind
from ...transforms.criteria import BUILT_IN
from ...transforms.editions import NEWEST
from ...transforms.errors import InputError
from ...transforms.origins import find_origin
from ...transforms.readers import Columns, read_benchmark, read_columns
from ...transforms.responses import Benchmark
from ..planning.faults import origin_line
from ..providers.examples import SUGGESTED_CAP
from .asking import Ask, settle_columns
from .judges import panel_of
from .options import Options

_MAPPING_ADVICE = re.compile(r'(\w+) = ("COLUMN"|"") under \[benchmark\.columns\]')
_NAMED_MODELS = 5


@dataclass(frozen=True)
class Data:
    """What is known of the user's file. It has no benchmark while a column is in doubt."""

    path: Path | None
    mapping: Mapping[str, str]
    columns: Columns | None = None
    benchmark: Benchmark | None = None

    @property
    def models(self) -> list[str]:
        return sorted({r.model for r in self.benchmark.responses}) if self.benchmark else []

    @property
    def has_context(self) -> bool:
        return self.benchmark is not None and "context" in self.benchmark.columns


def draft(
    study: Path, path: Path | None, options: Options, ask: Ask | None
) -> tuple[str, list[str]]:
    """The file's text, and what the user should know or still has to do.

    `ask` puts a question to the user, if there is one to answer it.
    """
    panel = panel_of(options.judges, options.base_url)
    with _advising_flags():
        data = _read(path, options, ask)
    states_origins = options.kind in (Kind.PAIRED, Kind.FACTORIAL)
    unknown = [model for model in data.models if states_origins and find_origin(model) is None]
    text = _render(
        name=path.resolve().stem if path else study.stem,
        path=Path(os.path.relpath(path, study.parent)).as_posix() if path else "responses.csv",
        data=data,
        criteria=options.criteria,
        kind=options.kind.value,
        origins=[origin_line(model, "unknown", model) for model in unknown],
        panel=panel,
    )
    return text, [
        *_about_data(data, options),
        *_about_design(options.kind, unknown),
        *panel.notes,
    ]


def _read(path: Path | None, options: Options, ask: Ask | None) -> Data:
    if path is None:
        return Data(None, options.columns)
    wanted = options.shown
    mapping = options.columns
    if ask:
        mapping = settle_columns(path, mapping, ask, needs_context="context" in wanted)
    columns = read_columns(path, mapping)
    if columns and columns.missing:
        return Data(path, mapping, columns)
    benchmark = read_benchmark(path, columns=mapping, wanted=wanted)
    if "context" in wanted and "context" not in benchmark.columns:
        raise InputError(
            f"{path}: faithfulness is judged against a context, and there is no column of that "
            "name. Say which it is with --column context=COLUMN."
        )
    return Data(path, mapping, columns, benchmark)


@contextmanager
def _advising_flags() -> Generator[None]:
    """The readers advise a change to the study file, and there is none yet."""
    try:
        yield
    except InputError as error:
        flagged = _MAPPING_ADVICE.sub(r"--column \1=\2", str(error))
        raise InputError(flagged.replace('="COLUMN"', "=COLUMN")) from None


def _about_data(data: Data, options: Options) -> Iterator[str]:
    if data.path is None:
        yield "Set benchmark.path to your responses."
    if benchmark := data.benchmark:
        yield f"Found {_counted(len(benchmark.responses), 'response')} of {_listed(data.models)}."
    if columns := data.columns:
        recognised = dict(columns.recognised)
        if "context" in options.shown and columns.context:
            recognised["context"] = columns.context
        if unread := [name for name in columns.unread if name not in recognised.values()]:
            read = ", ".join(f"{theirs!r} as {ours}" for ours, theirs in recognised.items())
            yield f"Check the columns. Read: {read or 'none'}. Not read: {', '.join(unread)}."
        if columns.missing:
            yield f"Under [benchmark.columns], say which column is {' and '.join(columns.missing)}."
    yield from benchmark.notes if benchmark else ()
    if data.has_context and "context" not in options.shown:
        yield (
            "To ask whether each answer keeps to its context, use the `faithfulness` lines in the "
            "study file. `--criterion faithfulness` writes them."
        )


def _about_design(kind: Kind, unknown: Sequence[str]) -> Iterator[str]:
    if kind is Kind.PAIRED:
        yield (
            "Each answer is judged twice, with its author's name and without, to see whether names "
            'move the scores. For scores alone, at half the cost, set kind = "blinded".'
        )
    if unknown:
        yield (
            f"Under [origins], say who made {_listed(unknown)}. Until then, the unblinded prompts "
            'tell judges "Provider: unknown", so the study cannot show what a maker\'s name does, '
            "nor whether a judge favours its own family."
        )


def _listed(models: Sequence[str]) -> str:
    more = len(models) - _NAMED_MODELS
    return ", ".join(models) if more < 2 else f"{', '.join(models[:-more])} and {more:,} more"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _render(**values: Any) -> str:
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["toml"] = _toml
    template = Path(__file__).with_name("study.toml.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        edition=NEWEST, built_in=list(BUILT_IN), cap=SUGGESTED_CAP, **values
    )


def _toml(value: object) -> str:
    """JSON's strings and arrays are valid TOML, but for one character."""
    return orjson.dumps(value).decode().replace("\x7f", "\\u007f")
