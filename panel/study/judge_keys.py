"""The keys of a [[judges]] table."""

import re
from typing import Annotated

import orjson
from pydantic import (
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
)
from yarl import URL

from ...transforms.errors import suggestion
from ..providers.hosts import HOSTS
from ..providers.wire import table
from .table import SPELLINGS, Name, Positive, Table

# A call is one stateless request with one whole reply, and the prompt is the study's own.
_OURS = ("model", "messages", "contents", "system", "systemInstruction", "stream")


class Price(Table):
    """US dollars for a million tokens."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Judge(Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # A stop sequence may be a newline.

    home = "under a [[judges]]"
    advice = "What the provider should get goes in params = { ... }."

    model: Name
    name: Name | None = None
    family: Name | None = None
    params: dict[str, JsonValue] = {}
    # The rest is operational: it may change between runs, and changes no call's identity.
    base_url: str | None = None
    api_key_env: str | None = None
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
            raise ValueError(f"write {model!r} as one PROVIDER/MODEL, as in openai/gpt-5")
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
        looks_random = name and re.search(r"(?=.*[a-z])(?=.*\d)[^\W_]{16}", name)
        if name is not None and (looks_random or not re.fullmatch(r"[A-Za-z_]\w*", name)):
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
