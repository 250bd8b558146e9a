"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, count, joined, table, tables, text, total

# The API demands a cap, and thinking counts against it.
DEFAULT_CAP = 4096
VERSION = "2026-10-21"
_FINISHES = {
    "max_tokens": Outcome.TRUNCATED,
    "model_context_window_exceeded": Outcome.TRUNCATED,
    "pause_turn": Outcome.TRUNCATED,
    "refusal": Outcome.REFUSED,
    "schema_enforcement_failed": Outcome.NO_VERDICT,
}


def sets_sampling(params: Mapping[str, Any]) -> bool:
    """`VERSION` refuses these three fields on every model, so they need the older one."""
    return bool(params.keys() & {"temperature", "top_p", "top_k"})


def _headers(key: str | None, params: Mapping[str, Any]) -> dict[str, str]:
    version = {"anthropic-version": "2023-06-01" if sets_sampling(params) else VERSION}
    return version | ({"x-api-key": key} if key else {})


def _body(fields: Json, prompt: Prompt) -> Json:
    messages = [{"role": "user", "content": prompt.user}]
    if prompt.system:
        return {**fields, "system": prompt.system, "messages": messages}
    return {**fields, "messages": messages}


def _read(payload: Json) -> Reply:
    usage, finish = table(payload.get("usage")), text(payload.get("stop_reason"))
    texts = {
        place: text(block.get("text")) or ""
        for place, block in enumerate(tables(payload.get("content")))
        if block.get("type") == "text"
    }
    outcome = _FINISHES.get(finish or "") if texts or finish else Outcome.BAD_REPLY
    visible, path = joined(texts, "$.content[%d].text")
    read = count(usage.get("cache_read_input_tokens"))
    written = count(usage.get("cache_creation_input_tokens"))
    return Reply(
        outcome,
        visible,
        finish,
        text(payload.get("model")),
        total(count(usage.get("input_tokens")), read, written),
        count(usage.get("output_tokens")),
        None,
        path if visible else None,
        read,
        written,
        written and count(table(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")),
    )


WIRE = Wire(
    path=lambda _: "v1/messages",
    headers=_headers,
    fields=lambda model, params: {"model": model, "max_tokens": DEFAULT_CAP, **params},
    body=_body,
    output_cap=lambda fields: count(fields["max_tokens"]),
    read=_read,
    schema_fields=lambda schema: {
        "output_config": {"format": {"type": "json_schema", "schema": schema}}
    },
)
