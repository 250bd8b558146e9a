"""The keys of a study file, with their types and defaults."""

import re
from datetime import date
from typing import Annotated, Any, cast

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError
from yarl import URL

from ...transforms.arms import Kind
from ...transforms.cues import Cue
from ...transforms.errors import suggestion
from ..providers.hosts import HOSTS
from ..providers.wire import table

_SPELLINGS = {"license": "licence", "google": "gemini"}
# A call is one stateless request with one whole reply, and the prompt is the study's own.
_OURS = ("model", "messages", "contents", "system", "systemInstruction", "stream")


def _word(value: object) -> object:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def _dated(value: object) -> object:
    if isinstance(value, date) or re.fullmatch(r"\d{4}([-/.])\d\d?\1\d\d?", str(value).strip()):
        return date(*map(int, re.findall(r"\d+", str(value))[:3]))
    raise ValueError("write the date with its year first, as in 2026-12-31")


_Name = Annotated[str, Field(min_length=1, max_length=500)]
_Names = Annotated[list[_Name], BeforeValidator(_listed), Field(min_length=1)]
_Positive = Annotated[float, Field(gt=0)]
_Cues = Annotated[
    list[Annotated[Cue, BeforeValidator(_word)]],
    BeforeValidator(_listed),
    Field(min_length=1),
    AfterValidator(lambda cues: [cue for cue in Cue if cue in cues]),
]


class _Table(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known: dict[str, Any] = {}
        for typed, value in cast(dict[str, Any], given).items():
            key = _SPELLINGS.get(str(_word(typed)), str(_word(typed)))
            if key in known or key not in cls.model_fields:
                why = "is given twice. Keep one." if key in known else _unknown(key, cls)
                raise PydanticCustomError("key", "{why}", {"key": typed, "why": why})
            known[key] = value
        return known


class Licence(_Table):
    terms: Annotated[str, Field(min_length=1)]
    source: Annotated[str, Field(min_length=1)]
    read: Annotated[date, BeforeValidator(_dated)]
    permits: Annotated[list[Annotated[str, BeforeValidator(_word)]], BeforeValidator(_listed)] = []


class Benchmark(_Table):
    path: Annotated[str, Field(min_length=1)]
    rubric: str | None = None
    models: _Names | None = None
    questions: _Names | None = None
    columns: dict[str, str] = {}
    licence: Licence | None = None


class Origin(_Table):
    provider: _Name
    family: _Name


class Design(_Table):
    kind: Annotated[Kind, BeforeValidator(_word)] = Kind.PAIRED
    disclose: bool = True
    cues: _Cues = list(Cue)
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    reasks: Annotated[int, Field(ge=0, le=100)] = 1
    probe: Annotated[float, Field(ge=0, le=1)] = 0
    baseline: _Name | None = None

    @field_validator("kind", mode="before")
    @classmethod
    def _is_about_arms(cls, kind: object) -> object:
        if _word(kind) == "pairwise":
            raise ValueError('to compare models in pairs, set baseline = "MODEL" and not `kind`')
        return kind

    @model_validator(mode="after")
    def _whole_factorial(self) -> "Design":
        if self.kind is Kind.FACTORIAL and len(self.cues) < len(Cue):
            raise ValueError('a factorial varies all four cues. Remove `cues`, or use "paired"')
        return self


class Analysis(_Table):
    prediction: str | None = None
    min_families: Annotated[int, Field(ge=1, le=1000)] = 3
    tau_bound: Annotated[float, Field(ge=-1, le=1)] | None = None
    thresholds: Annotated[list[float], BeforeValidator(_listed)] = []


class Run(_Table):
    budget_usd: Annotated[float, Field(ge=0)] | None = None
    timeout_s: _Positive = 600
    patience_s: Annotated[float, Field(ge=0)] = 1800


class Price(_Table):
    """US dollars for a million tokens."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Judge(_Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # A stop sequence may be a newline.

    model: _Name
    name: _Name | None = None
    family: _Name | None = None
    params: dict[str, JsonValue] = {}
    # The rest is operational: it may change between runs, and changes no call's identity.
    base_url: str | None = None
    api_key_env: str | None = None
    max_connections: Annotated[int, Field(ge=1, le=20_000)] = 64
    requests_per_minute: _Positive | None = None
    tokens_per_minute: _Positive | None = None
    price: Price | None = None
    batch: bool = False

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str) -> str:
        provider, _, name = (part.strip() for part in model.partition("/"))
        if not name or "," in name:
            raise ValueError(f"write {model!r} as one PROVIDER/MODEL, as in openai/gpt-5")
        if provider.lower() not in HOSTS:
            meant = suggestion(_SPELLINGS.get(provider.lower(), provider), HOSTS)
            raise ValueError(
                f"{provider!r} is not a provider. {meant} Any other OpenAI-compatible server is "
                "`openai`, with a base_url"
            )
        return f"{provider.lower()}/{name}"

    @field_validator("params")
    @classmethod
    def _leaves_the_call_alone(cls, params: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key, value in (params | table(params.get("generationConfig"))).items():
            if key in _OURS or (key in ("n", "candidateCount", "candidate_count") and value != 1):
                raise ValueError(f"blindpanel sets {key} itself. Remove it")
        try:
            sendable = orjson.loads(orjson.dumps(params)) == params
        except orjson.JSONEncodeError:
            sendable = False
        if not sendable:
            raise ValueError("a number here is too large for JSON, or not finite. Change it")
        return params

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        return url if url is None else str(address(url))

    @field_validator("api_key_env")
    @classmethod
    def _is_not_the_key(cls, name: str | None) -> str | None:
        looks_random = name and re.search(r"(?=.*[a-z])(?=.*\d)[^\W_]{16}", name)
        if name is not None and (looks_random or not re.fullmatch(r"[A-Za-z_]\w*", name)):
            raise ValueError("give the name of an environment variable, never the key itself")
        return name


class Settings(_Table):
    name: _Name | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    benchmark: Benchmark
    origins: dict[str, Origin] = {}
    design: Design = Design()
    analysis: Analysis = Analysis()
    run: Run = Run()
    judges: Annotated[list[Judge], Field(min_length=1)]


_HOMES: dict[str, type[_Table]] = {
    "at the top of the file, above every table": Settings,
    "under [benchmark]": Benchmark,
    "under [design]": Design,
    "under [analysis]": Analysis,
    "under [run]": Run,
    "under a [[judges]]": Judge,
}


def _unknown(key: str, table: type[_Table]) -> str:
    home = next((home for home, other in _HOMES.items() if key in other.model_fields), None)
    advice = f"It belongs {home}." if home else suggestion(key, table.model_fields)
    if table is Judge:
        advice += " What the provider should get goes in params = { ... }."
    return f"is not a known key here. {advice}"


def address(text: str) -> URL:
    """The error never repeats `text`, which may hold a password."""
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("give an address that starts with http:// or https://")
    if url.user or url.password:
        raise ValueError("an address cannot hold a password. Name a key with api_key_env")
    return url
