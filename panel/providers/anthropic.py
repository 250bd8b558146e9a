"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, count, table, tables, text

# The API demands a cap, and thinking counts against it.
_DEFAULT_CAP = 4096
_FINISHES = {
    "max_tokens": Outcome.TRUNCATED,
    "model_context_window_exceeded": Outcome.TRUNCATED,
    "pause_turn": Outcome.TRUNCATED,
    "refusal": Outcome.REFUSED,
    "schema_enforcement_failed": Outcome.NO_VERDICT,
}


def _headers(key: str | None, params: Mapping[str, Any]) -> dict[str, str]:
    # The newer version refuses these three fields on every model.
    samples = params.keys() & {"temperature", "top_p", "top_k"}
    version = {"anthropic-version": "2023-06-01" if samples else "2026-10-21"}
    return version | ({"x-api-key": key} if key else {})


def _body(fields: Json, prompt: Prompt) -> Json:
    system = {"system": prompt.system} if prompt.system else {}
    return {**fields, **system, "messages": [{"role": "user", "content": prompt.user}]}


def _read(payload: Json) -> Reply:
    usage, finish = table(payload.get("usage")), text(payload.get("stop_reason"))
    blocks = [block for block in tables(payload.get("content")) if block.get("type") == "text"]
    return Reply(
        _FINISHES.get(finish or "") if blocks or finish else Outcome.BAD_REPLY,
        "".join([text(block.get("text")) or "" for block in blocks]),
        finish,
        text(payload.get("model")),
        count(
            usage.get("input_tokens"),
            usage.get("cache_creation_input_tokens"),
            usage.get("cache_read_input_tokens"),
        ),
        count(usage.get("output_tokens")),
    )


WIRE = Wire(
    path=lambda _: "v1/messages",
    headers=_headers,
    fields=lambda model, params: {"model": model, "max_tokens": _DEFAULT_CAP, **params},
    body=_body,
    output_cap=lambda fields: count(fields["max_tokens"]),
    read=_read,
)
