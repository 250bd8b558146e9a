"""Google's Vertex, where Gemini and Claude each keep their own bodies under another address."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote

from . import anthropic, gemini
from .wire import Json, bearer

# An API key belongs to a project already, so its address names none.
API_KEY_URL = "https://aiplatform.googleapis.com/v1"


def url(project: str, region: str) -> str:
    if region == "global":
        host = "aiplatform.googleapis.com"
    elif region in ("us", "eu"):
        host = f"aiplatform.{region}.rep.googleapis.com"
    else:
        host = f"{region}-aiplatform.googleapis.com"
    return f"https://{host}/v1/projects/{quote(project, safe=':')}/locations/{region}"


def is_claude(model: str) -> bool:
    return model.rpartition("/")[2].lower().startswith("claude")


def _path(publisher: str, method: str, model: str) -> str:
    return f"publishers/{publisher}/models/{quote(model.rpartition('/')[2], safe='@')}:{method}"


def _claude_fields(_: str, params: Mapping[str, Any]) -> Json:
    version = "vertex-2023-10-16" if anthropic.sets_sampling(params) else anthropic.VERSION
    return {"anthropic_version": version, "max_tokens": anthropic.DEFAULT_CAP, **params}


GEMINI = replace(gemini.WIRE, path=partial(_path, "google", "generateContent"), headers=bearer)
CLAUDE = replace(
    anthropic.WIRE,
    path=partial(_path, "anthropic", "rawPredict"),
    headers=bearer,
    fields=_claude_fields,
)
