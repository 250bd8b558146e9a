"""OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .openai import without_thinking
from .wire import Json, Reply, Wire, bearer, count, merged, table, tables, text


def _fields(model: str, params: Mapping[str, Any]) -> Json:
    # Unless told not to, OpenAI keeps the exchange for 30 days or more.
    fields = {"model": model, "store": False, **params}
    # Chat Completions' names are refused here, so each can only mean its counterpart.
    for name in ("max_completion_tokens", "max_tokens"):
        if name in fields:
            fields.setdefault("max_output_tokens", fields.pop(name))
    if effort := fields.pop("reasoning_effort", None):
        return merged({"reasoning": {"effort": effort}}, fields)
    return fields


def _body(fields: Json, prompt: Prompt) -> Json:
    if prompt.system:
        return {**fields, "instructions": prompt.system, "input": prompt.user}
    return {**fields, "input": prompt.user}


def _read(payload: Json) -> Reply:
    texts: list[str] = []
    path = refusal = None
    for place, item in enumerate(tables(payload.get("output"))):
        if item.get("type") == "message" and item.get("phase") != "commentary":
            for inner, part in enumerate(tables(item.get("content"))):
                if part.get("type") == "refusal":
                    refusal = text(part.get("refusal")) or "refused"
                elif part.get("type") == "output_text" and (said := text(part.get("text"))):
                    texts.append(said)
                    path = f"$.output[{place}].content[{inner}].text"
    status = text(payload.get("status"))
    reason = text(table(payload.get("incomplete_details")).get("reason"))
    if refusal or reason == "content_filter":
        outcome = Outcome.REFUSED
    elif status == "incomplete":
        outcome = Outcome.TRUNCATED
    elif status in ("failed", "cancelled"):
        outcome = Outcome.SERVER_ERROR
    else:
        outcome = None if status == "completed" or (texts and not status) else Outcome.BAD_REPLY
    visible, usage = refusal or without_thinking("".join(texts)), table(payload.get("usage"))
    cache = table(usage.get("input_tokens_details"))
    return Reply(
        outcome,
        visible,
        reason or status,
        text(payload.get("model")),
        count(usage.get("input_tokens")),
        count(usage.get("output_tokens")),
        text_path=path if texts == [visible] else None,
        cache_read_tokens=count(cache.get("cached_tokens")),
        cache_write_tokens=count(cache.get("cache_write_tokens")),
    )


WIRE = Wire(
    path=lambda _: "responses",
    headers=bearer,
    fields=_fields,
    body=_body,
    output_cap=lambda fields: count(fields.get("max_output_tokens")),
    read=_read,
    schema_fields=lambda schema: {
        "text": {
            "format": {"type": "json_schema", "name": "verdict", "schema": schema, "strict": True}
        }
    },
    prompt_fields=("input", "instructions", "previous_response_id", "conversation", "background"),
)
