"""The keys of a study file, with their types and defaults."""

import re
from datetime import date
from typing import Annotated, Literal, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    field_validator,
    model_validator,
)

from ...transforms.arms import Kind
from ...transforms.criteria import BUILT_IN, OVERALL
from ...transforms.cues import Cue
from ...transforms.editions import FIRST, NEWEST
from ...transforms.errors import suggestion
from ...transforms.readers.further import slot_name
from ...transforms.scales import Scale, scale_of
from ...transforms.treatments import CHECKS, COLUMN, FIRST_CHECKS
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


def _built_in_spelling(name: str) -> str:
    return str(word(name)) if word(name) in (OVERALL, *BUILT_IN) else name


def _named(given: object) -> object:
    return {"name": given} if isinstance(given, str) else given


def _check(given: object) -> "str | ColumnCheck":
    if isinstance(given, dict | ColumnCheck):
        return ColumnCheck.model_validate(given)
    if word(given) not in CHECKS:
        advice = suggestion(str(given), CHECKS)
        raise ValueError(
            f'{given!r} is not a check. {advice} For a text of your own: {{ column = "NAME" }}'
        )
    return str(word(given))


def _checks(given: object) -> list["str | ColumnCheck"]:
    entries = listed([given] if isinstance(given, dict) else given)  # pyright: ignore[reportUnknownArgumentType]
    if not isinstance(entries, list):
        raise ValueError('give a list, as in checks = ["padding"], or "all"')
    spelt = [
        FIRST_CHECKS if word(entry) == "all" else [entry] for entry in cast(list[object], entries)
    ]
    return list(dict.fromkeys(_check(entry) for some in spelt for entry in some))


def _opponents(given: object) -> int | str | None:
    if given is None or word(given) == "all" or (type(given) is int and given >= 1):
        return cast(int | str | None, word(given))
    raise ValueError('give how many opponents each model meets on a question, such as 2, or "all"')


_Text = Annotated[str, Field(min_length=1, max_length=100_000)]
_Column = Annotated[Name, AfterValidator(slot_name)]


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
    reasoning: Annotated[Literal["keep", "drop"], BeforeValidator(word)] = "keep"


class Criterion(Table):
    home = "in a [[criteria]] table"

    name: Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_built_in_spelling)]
    ask: _Text | None = None
    template: _Text | None = None
    system: str | None = None
    rubric: _Text | None = None
    scale: Annotated[Scale, PlainValidator(scale_of)] | None = None
    show: Annotated[list[_Column], BeforeValidator(listed)] = []

    @property
    def is_studys_own(self) -> bool:
        return self.name == OVERALL and not (self.ask or self.template or self.rubric)

    @model_validator(mode="after")
    def _has_one_wording(self) -> "Criterion":
        given = [key for key in ("ask", "template", "rubric") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"{self.name} has both `{given[0]}` and `{given[1]}`. Keep one")
        if not given and self.name not in (OVERALL, *BUILT_IN):
            raise ValueError(
                f"{self.name!r} is not built in. {suggestion(self.name, [OVERALL, *BUILT_IN])} For "
                'one of your own, add what to ask: ask = "Is the answer polite?"'
            )
        if self.rubric and not self.rubric.lower().endswith((".toml", ".jsonl")):
            raise ValueError(
                "`rubric` names a .toml file. Give the words themselves as `ask`, or the whole "
                "prompt as `template`"
            )
        if self.system and not self.template:
            raise ValueError("`system` goes with a `template`. Add one, or remove it")
        if self.show and (self.template or self.rubric):
            raise ValueError(f"in place of `show`, put the slot {{{self.show[0]}}} in the template")
        if self.is_studys_own and (self.scale or self.show):
            raise ValueError("`overall` is the study's own rubric. To change it, add an `ask`")
        if {"model", "answer", "response"} & set(self.show):
            raise ValueError("`show` cannot give judges the model's name, or its answer unblinded")
        return self


class ColumnCheck(Table):
    column: _Column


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
    opponents: Annotated[int | str | None, BeforeValidator(_opponents)] = None
    checks: Annotated[list[str | ColumnCheck], BeforeValidator(_checks)] = []
    check_share: Annotated[float, Field(gt=0, le=1)] = 1

    @property
    def pairwise(self) -> bool:
        return bool(self.baseline or self.opponents)

    @property
    def discloses(self) -> bool:
        return self.disclose and self.kind in (Kind.PAIRED, Kind.FACTORIAL)

    @property
    def check_columns(self) -> list[str]:
        return [check.column for check in self.checks if isinstance(check, ColumnCheck)]

    @property
    def named_checks(self) -> list[tuple[str, str]]:
        """Each check's arm and its treatment."""
        return [
            (c, c) if isinstance(c, str) else (c.column, COLUMN + c.column) for c in self.checks
        ]

    @field_validator("kind", mode="before")
    @classmethod
    def _is_about_arms(cls, kind: object) -> object:
        if word(kind) == "pairwise":
            raise ValueError(
                'to compare models in pairs, set opponents = 2 or baseline = "MODEL", and not '
                "`kind`"
            )
        return kind

    @model_validator(mode="after")
    def _fits_together(self) -> "Design":
        if self.kind is Kind.FACTORIAL and len(self.cues) < len(Cue):
            raise ValueError('a factorial varies all four cues. Remove `cues`, or use "paired"')
        if self.baseline and self.opponents:
            raise ValueError(
                "models play either one `baseline` or each other, as `opponents`. Keep one"
            )
        for column in {*CHECKS, "official", "blinded", "unblinded"}.intersection(
            self.check_columns
        ):
            raise ValueError(f"a check takes its column's name, and {column!r} is taken. Rename it")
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

    edition: Annotated[int, Field(ge=FIRST)] | None = None
    name: Name | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    benchmark: Benchmark
    origins: dict[str, Origin] = {}
    criteria: Annotated[
        list[Annotated[Criterion, BeforeValidator(_named)]], Field(max_length=100)
    ] = []
    design: Design = Design()
    analysis: Analysis = Analysis()
    run: Run = Run()
    judges: Annotated[list[Judge], Field(min_length=1)]

    @field_validator("edition")
    @classmethod
    def _is_known(cls, edition: int | None) -> int | None:
        if edition and edition > NEWEST:
            raise ValueError(f"this blindpanel knows editions up to {NEWEST}. Upgrade it")
        return edition

    @field_validator("criteria")
    @classmethod
    def _have_own_names(cls, criteria: list[Criterion]) -> list[Criterion]:
        names = [criterion.name.casefold() for criterion in criteria]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two are named {twice!r}. Rename one")
        return criteria
