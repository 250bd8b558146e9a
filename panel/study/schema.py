"""The keys of a study file, with their types and defaults."""

import re
from datetime import date
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from ...transforms.arms import Kind
from ...transforms.cues import Cue
from .judge_keys import Judge
from .table import Name, Names, Positive, Table, listed, word


def _dated(value: object) -> object:
    if isinstance(value, date) or re.fullmatch(r"\d{4}([-/.])\d\d?\1\d\d?", str(value).strip()):
        return date(*map(int, re.findall(r"\d+", str(value))[:3]))
    raise ValueError("write the date with its year first, as in 2026-12-31")


_Cues = Annotated[
    list[Annotated[Cue, BeforeValidator(word)]],
    BeforeValidator(listed),
    Field(min_length=1),
    AfterValidator(lambda cues: [cue for cue in Cue if cue in cues]),
]


class Licence(Table):
    terms: Annotated[str, Field(min_length=1)]
    source: Annotated[str, Field(min_length=1)]
    read: Annotated[date, BeforeValidator(_dated)]
    permits: Annotated[list[Annotated[str, BeforeValidator(word)]], BeforeValidator(listed)] = []


class Benchmark(Table):
    home = "under [benchmark]"

    path: Annotated[str, Field(min_length=1)]
    rubric: str | None = None
    models: Names | None = None
    questions: Names | None = None
    columns: dict[str, str] = {}
    licence: Licence | None = None


class Origin(Table):
    provider: Name
    family: Name


class Design(Table):
    home = "under [design]"

    kind: Annotated[Kind, BeforeValidator(word)] = Kind.PAIRED
    disclose: bool = True
    cues: _Cues = list(Cue)
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    reasks: Annotated[int, Field(ge=0, le=100)] = 1
    probe: Annotated[float, Field(ge=0, le=1)] = 0
    baseline: Name | None = None

    @field_validator("kind", mode="before")
    @classmethod
    def _is_about_arms(cls, kind: object) -> object:
        if word(kind) == "pairwise":
            raise ValueError('to compare models in pairs, set baseline = "MODEL" and not `kind`')
        return kind

    @model_validator(mode="after")
    def _whole_factorial(self) -> "Design":
        if self.kind is Kind.FACTORIAL and len(self.cues) < len(Cue):
            raise ValueError('a factorial varies all four cues. Remove `cues`, or use "paired"')
        return self


class Analysis(Table):
    home = "under [analysis]"

    prediction: str | None = None
    min_families: Annotated[int, Field(ge=1, le=1000)] = 3
    tau_bound: Annotated[float, Field(ge=-1, le=1)] | None = None
    thresholds: Annotated[list[float], BeforeValidator(listed)] = []


class Run(Table):
    home = "under [run]"

    budget_usd: Annotated[float, Field(ge=0)] | None = None
    timeout_s: Positive = 600
    patience_s: Annotated[float, Field(ge=0)] = 1800


class Settings(Table):
    home = "at the top of the file, above every table"

    name: Name | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    benchmark: Benchmark
    origins: dict[str, Origin] = {}
    design: Design = Design()
    analysis: Analysis = Analysis()
    run: Run = Run()
    judges: Annotated[list[Judge], Field(min_length=1)]
