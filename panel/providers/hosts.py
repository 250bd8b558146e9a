"""The providers that a judge's `model` can name. A new compatible host is one more row."""

from dataclasses import dataclass

from . import anthropic, gemini, openai
from .batches import anthropic as anthropic_batches
from .batches import gemini as gemini_batches
from .batches import openai as openai_batches
from .batches.api import BatchApi
from .limits import ANTHROPIC_HEADERS, OPENAI_HEADERS, LimitHeaders
from .wire import Wire


@dataclass(frozen=True)
class Host:
    url: str | None
    key_variables: tuple[str, ...] = ()
    url_variable: str | None = None
    wire: Wire = openai.WIRE
    limit_headers: LimitHeaders = OPENAI_HEADERS
    batches: type[BatchApi] | None = None
    # The host's own name for `max_tokens`.
    cap_field: str = "max_tokens"
    # Added to an address that is only a host name.
    root: str = ""
    header_variables: tuple[tuple[str, str], ...] = ()
    in_process: bool = False


_NEWER_CAP = "max_completion_tokens"

HOSTS = {
    "openai": Host(
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "OPENAI_BASE_URL",
        batches=openai_batches.Api,
        cap_field=_NEWER_CAP,
        header_variables=(
            ("OpenAI-Organization", "OPENAI_ORG_ID"),
            ("OpenAI-Project", "OPENAI_PROJECT_ID"),
        ),
    ),
    "anthropic": Host(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        anthropic.WIRE,
        ANTHROPIC_HEADERS,
        anthropic_batches.Api,
    ),
    "gemini": Host(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        gemini.WIRE,
        batches=gemini_batches.Api,
    ),
    # Azure's limit headers are not reliably by the minute, so its limits are learnt from 429s.
    "azure": Host(
        None,
        ("AZURE_OPENAI_API_KEY",),
        "AZURE_OPENAI_ENDPOINT",
        limit_headers=(),
        cap_field=_NEWER_CAP,
        root="openai/v1",
    ),
    # Groq's request header counts by the day.
    "groq": Host(
        "https://api.groq.com/openai/v1",
        ("GROQ_API_KEY",),
        limit_headers=("", OPENAI_HEADERS[1]),
        cap_field=_NEWER_CAP,
    ),
    "openrouter": Host("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "deepseek": Host("https://api.deepseek.com", ("DEEPSEEK_API_KEY",)),
    "mistral": Host("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",)),
    "xai": Host("https://api.x.ai/v1", ("XAI_API_KEY",)),
    "together": Host("https://api.together.ai/v1", ("TOGETHER_API_KEY",)),
    "vllm": Host("http://localhost:8000/v1", root="v1"),
    "llamacpp": Host("http://localhost:8080/v1", root="v1"),
    "ollama": Host("http://localhost:11434/v1", root="v1"),
    "hf": Host(None, in_process=True),
}
