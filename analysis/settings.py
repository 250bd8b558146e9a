"""The study's settings, as its log keeps them. The analysis never opens the study file."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from ..transforms.arms import Kind
from ..transforms.scales import PASS_FAIL


class _Stored(BaseModel):
    # What the analysis does not read still belongs in results.json.
    model_config = ConfigDict(frozen=True, extra="allow")


class Licence(_Stored):
    terms: str
    source: str
    read: str


class Benchmark(_Stored):
    name: str
    mt_bench: bool
    rubric: str
    licence: Licence | None


class Design(_Stored):
    kind: Kind
    disclose: bool
    cues: list[str]
    repeats: int
    baseline: str | None
    opponents: int | str | None = None


class Analysis(_Stored):
    prediction: str | None
    min_families: int
    tau_bound: float | None
    thresholds: list[float]


class Judge(_Stored):
    name: str
    model: str
    family: str
    params: dict[str, Any]
    retired: bool = False


class Criterion(_Stored):
    name: str
    scale: tuple[float, float]
    wording: str | None = None
    choices: dict[str, float] = {}

    @property
    def is_pass_fail(self) -> bool:
        return {word.lower(): value for word, value in self.choices.items()} == PASS_FAIL.values


class Amendment(_Stored):
    at: str
    why: str
    changes: list[str]


class Pilot(_Stored):
    file: str
    sha256: str


class Lock(_Stored):
    frozen_at: str
    sha256: str
    pilot: Pilot | None
    power: dict[str, Any] | None
    amendments: list[Amendment]


class Settings(_Stored):
    name: str
    seed: int
    version: str
    scale: tuple[float, float]
    imported: bool
    benchmark: Benchmark
    design: Design
    analysis: Analysis
    judges: list[Judge]
    hashes: dict[str, str]
    length_questions: list[str]
    shard: str | None
    notes: list[str]
    lock: Lock | None
    origins: dict[str, dict[str, str | None] | None] = {}
    criteria: list[Criterion] = []

    def all_criteria(self) -> list[Criterion]:
        """A log that lists none has one: the study's own rubric."""
        return self.criteria or [Criterion(name="overall", scale=self.scale)]
