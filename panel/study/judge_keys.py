"""The keys of a [[judges]] table."""

import re
from typing import Annotated, Self

import orjson
from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)
from yarl import URL

from ...transforms.errors import suggestion
from ..providers.examples import EXAMPLE_JUDGES
from ..providers.hosts import HOSTS
from ..providers.prices import Rates
from ..providers.wire import table
from .table import SPELLINGS, Name, Positive, Table

# A call is one stateless request with one whole reply, and the prompt is the study's own.
_OURS = ("model", "messages", "contents", "system", "systemInstruction", "stream")
_CLOUD_KEYS = {
    "sign_in": ("azure", "bedrock", "vertex"),
    "region": ("bedrock", "vertex"),
    "project": ("vertex",),
    "token_scope": ("azure",),
}
_OUR_HEADERS = ("host", "content-length", "content-type", "transfer-encoding")
_Rate = Annotated[float, Field(ge=0)]


class Price(Table):
    """US dollars for a million tokens. Cached tokens cost as other input, unless it says more."""

    input: _Rate
    output: _Rate
    cache_read: _Rate | None = None
    cache_write: _Rate | None = None

    def rates(self) -> Rates:
        read = self.input if self.cache_read is None else self.cache_read
        write = self.input if self.cache_write is None else self.cache_write
        return Rates(self.input, self.output, read, write, write)


class Judge(Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # A stop sequence may be a newline.

    home = "under a [[judges]]"
    advice = "What the provider should get goes in params = { ... }."

    model: Name
    name: Name | None = None
    family: Name | None = None
    params: dict[str, JsonValue] = {}
    variant: Name | None = None
    structured: bool = False
    fold_system: bool = False
    # The rest is operational: it may change between runs, and changes no call's identity.
    base_url: str | None = None
    api_key_env: str | None = None
    headers_env: dict[str, str] = {}
    sign_in: bool = False
    region: Name | None = None
    project: Name | None = None
    token_scope: Name | None = None
    max_connections: Annotated[int, Field(ge=1, le=20_000)] = 64
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None
    price: Price | None = None
    batch: bool = False
    retired: bool = False

    @field_validator("model")
    @classmethod
    def _names_a_provider(cls, model: str) -> str:
        provider, _, name = (part.strip() for part in model.partition("/"))
        if not name or "," in name:
            raise ValueError(f"write {model!r} as one PROVIDER/MODEL, as in {EXAMPLE_JUDGES[0]}")
        if provider.lower() not in HOSTS:
            meant = suggestion(SPELLINGS.get(provider.lower(), provider), HOSTS)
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
        return name if name is None else _variable_name(name)

    @field_validator("headers_env")
    @classmethod
    def _names_headers_and_variables(cls, headers: dict[str, str]) -> dict[str, str]:
        for header, name in headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_.-]+", header):
                raise ValueError('write each as "header-name" = "VARIABLE"')
            if header.lower() in _OUR_HEADERS:
                raise ValueError(f"blindpanel sets {header} itself. Remove it")
            _variable_name(name)
        return headers

    @model_validator(mode="after")
    def _suits_its_provider(self) -> Self:
        provider = self.model.partition("/")[0]
        for key, providers in _CLOUD_KEYS.items():
            if getattr(self, key) and provider not in providers:
                raise ValueError(f"{key} is only for {', '.join(providers)}. Remove it")
        if self.sign_in and self.api_key_env:
            raise ValueError("sign_in and api_key_env are two ways to get in. Keep one")
        for key in HOSTS[provider].wire.prompt_fields:
            if key in self.params:
                raise ValueError(f"blindpanel sets {key} itself. Remove it from params")
        return self


def _variable_name(name: str) -> str:
    looks_random = re.search(r"(?=.*[a-z])(?=.*\d)[^\W_]{16}", name)
    if looks_random or not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("give the name of an environment variable, never the key itself")
    return name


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
