"""The providers that a judge's `model` can name. A new compatible host is one more row."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from yarl import URL

from . import anthropic, bedrock, gemini, limits, openai, openai_responses, vertex
from .batches import anthropic as anthropic_batches
from .batches import gemini as gemini_batches
from .batches import openai as openai_batches
from .batches.api import BatchApi
from .wire import Wire

Cloud = Literal["bedrock", "vertex", "azure"]


@dataclass(frozen=True)
class Host:
    url: str | None
    key_variables: tuple[str, ...] = ()
    url_variable: str | None = None
    wire: Wire = openai.WIRE
    limit_headers: limits.LimitHeaders = limits.OPENAI_HEADERS
    batches: type[BatchApi] | None = None
    # The host's own name for `max_tokens`.
    cap_field: str = "max_tokens"
    # Added to an address that is only a host name.
    root: str = ""
    header_variables: tuple[tuple[str, str], ...] = ()
    in_process: bool = False
    # The cloud whose own library can sign in. It is also the name of the extra that installs it.
    cloud: Cloud | None = None
    # The host's id in genai-prices.
    priced_as: str | None = None


_NEWER_CAP = "max_completion_tokens"
_OPENAI = Host(
    "https://api.openai.com/v1",
    ("OPENAI_API_KEY",),
    "OPENAI_BASE_URL",
    batches=openai_batches.Api,
    cap_field=_NEWER_CAP,
    header_variables=(
        ("OpenAI-Organization", "OPENAI_ORG_ID"),
        ("OpenAI-Project", "OPENAI_PROJECT_ID"),
    ),
    priced_as="openai",
)

HOSTS = {
    "openai": _OPENAI,
    "openai-responses": replace(
        _OPENAI, wire=openai_responses.WIRE, batches=openai_batches.ResponsesApi
    ),
    "anthropic": Host(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        anthropic.WIRE,
        limits.ANTHROPIC_HEADERS,
        anthropic_batches.Api,
        header_variables=(("anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID"),),
        priced_as="anthropic",
    ),
    "gemini": Host(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        gemini.WIRE,
        batches=gemini_batches.Api,
        priced_as="google",
    ),
    "azure": Host(
        None,
        ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        "AZURE_OPENAI_ENDPOINT",
        limit_headers=limits.AZURE_HEADERS,
        cap_field=_NEWER_CAP,
        root="openai/v1",
        cloud="azure",
        priced_as="azure",
    ),
    "bedrock": Host(
        None,
        ("AWS_BEARER_TOKEN_BEDROCK",),
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        bedrock.WIRE,
        (),
        cloud="bedrock",
        priced_as="aws",
    ),
    "vertex": Host(None, wire=vertex.GEMINI, limit_headers=(), cloud="vertex", priced_as="google"),
    "groq": Host(
        "https://api.groq.com/openai/v1",
        ("GROQ_API_KEY",),
        limit_headers=limits.GROQ_HEADERS,
        cap_field=_NEWER_CAP,
        priced_as="groq",
    ),
    "openrouter": Host(
        "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), priced_as="openrouter"
    ),
    "deepseek": Host("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), priced_as="deepseek"),
    "mistral": Host(
        "https://api.mistral.ai/v1",
        ("MISTRAL_API_KEY",),
        limit_headers=limits.MISTRAL_HEADERS + limits.OPENAI_HEADERS,
        priced_as="mistral",
    ),
    "xai": Host("https://api.x.ai/v1", ("XAI_API_KEY",), priced_as="x-ai"),
    "together": Host("https://api.together.ai/v1", ("TOGETHER_API_KEY",), priced_as="together"),
    "vllm": Host("http://localhost:8000/v1", root="v1"),
    "llamacpp": Host("http://localhost:8080/v1", root="v1"),
    "ollama": Host("http://localhost:11434/v1", root="v1"),
    "hf": Host(None, in_process=True),
    "simulated": Host(None, in_process=True),
}
_OPENAI_CALL = re.compile(r"/(chat/completions|responses)$")


def host_of(provider: str, model: str) -> Host:
    host = HOSTS[provider]
    if host.cloud == "vertex" and vertex.is_claude(model):
        return replace(host, wire=vertex.CLAUDE)
    return host


def completed(host: Host, base: URL) -> URL:
    """An address as users copy it from a provider's console, as one that calls start from."""
    path = typed = base.raw_path.rstrip("/")
    if host.wire in (openai.WIRE, openai_responses.WIRE):
        path = _OPENAI_CALL.sub("", path)
    if host.root and not typed:
        path = f"/{host.root}"
    elif host.cloud == "azure" and path.endswith("/openai"):
        path += "/v1"
    return base if path == typed else base.with_path(path, encoded=True, keep_query=True)


def base_url_for(provider: str, url: str) -> str:
    """The `base_url` at which this provider's protocol is found on the server that `url` names.

    OpenAI's ends in /v1, whereas Anthropic's and Gemini's stop before the version. So one
    gateway's address has to be written differently for each of its judges.
    """
    host, base = HOSTS[provider], URL(url.strip())
    path = _OPENAI_CALL.sub("", base.raw_path.rstrip("/"))
    if host.wire in (anthropic.WIRE, gemini.WIRE, bedrock.WIRE):
        path = re.sub(r"/v1(beta)?(/messages|/models(/.*)?)?$|/model(/.*)?$", "", path)
    elif host.cloud == "vertex":
        path = path.partition("/publishers/")[0]
    elif not path:
        path = f"/{host.root or 'v1'}"
    return str(completed(host, base.with_path(path, encoded=True, keep_query=True)))
