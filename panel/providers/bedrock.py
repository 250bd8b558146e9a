"""Amazon Bedrock's Converse API."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import orjson

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .openai import without_thinking
from .wire import (
    Json,
    Reply,
    Wire,
    bearer,
    camel_case,
    count,
    joined,
    merged,
    table,
    tables,
    text,
    total,
)

_INFERENCE = ("maxTokens", "temperature", "topP", "stopSequences")
_TOP_LEVEL = (
    *("inferenceConfig", "additionalModelRequestFields", "additionalModelResponseFieldPaths"),
    *("guardrailConfig", "outputConfig", "performanceConfig", "promptVariables"),
    *("requestMetadata", "serviceTier", "toolConfig"),
)
_FINISHES = {
    "max_tokens": Outcome.TRUNCATED,
    "model_context_window_exceeded": Outcome.TRUNCATED,
    "guardrail_intervened": Outcome.REFUSED,
    "content_filtered": Outcome.REFUSED,
    "refusal": Outcome.REFUSED,
    "malformed_model_output": Outcome.NO_VERDICT,
    "malformed_tool_use": Outcome.NO_VERDICT,
}


def url(region: str) -> str:
    domain = "amazonaws.com.cn" if region.startswith("cn-") else "amazonaws.com"
    return f"https://bedrock-runtime.{region}.{domain}"


def _fields(_: str, params: Mapping[str, Any]) -> Json:
    """Converse has a place for the settings that all models share, and one for a model's own."""
    fields: Json = {}
    for key, value in params.items():
        name = camel_case(key)
        if name in _TOP_LEVEL:
            fields = merged(fields, {name: value})
        elif name in _INFERENCE:
            fields = merged(fields, {"inferenceConfig": {name: value}})
        else:
            fields = merged(fields, {"additionalModelRequestFields": {key: value}})
    return fields


def _body(fields: Json, prompt: Prompt) -> Json:
    messages = [{"role": "user", "content": [{"text": prompt.user}]}]
    if prompt.system:
        return {**fields, "system": [{"text": prompt.system}], "messages": messages}
    return {**fields, "messages": messages}


def _read(payload: Json) -> Reply:
    usage, finish = table(payload.get("usage")), text(payload.get("stopReason"))
    blocks = tables(table(table(payload.get("output")).get("message")).get("content"))
    texts = {place: said for place, block in enumerate(blocks) if (said := text(block.get("text")))}
    whole, path = joined(texts, "$.output.message.content[%d].text")
    visible = without_thinking(whole)
    read = count(usage.get("cacheReadInputTokens"))
    written = count(usage.get("cacheWriteInputTokens"))
    for_an_hour = [part for part in tables(usage.get("cacheDetails")) if part.get("ttl") == "1h"]
    return Reply(
        _FINISHES.get(finish or "") if blocks or finish else Outcome.BAD_REPLY,
        visible,
        finish,
        # Only a prompt router says which model answered.
        text(table(table(payload.get("trace")).get("promptRouter")).get("invokedModelId")),
        total(count(usage.get("inputTokens")), read, written),
        count(usage.get("outputTokens")),
        text_path=path if visible is whole else None,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=count(for_an_hour[0].get("inputTokens")) if for_an_hour else None,
    )


def _schema_fields(schema: Json) -> Json:
    structure = {"jsonSchema": {"name": "verdict", "schema": orjson.dumps(schema).decode()}}
    return {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}}


WIRE = Wire(
    # The id may be an ARN, whose colons and slashes are all part of one segment.
    path=lambda model: f"model/{quote(model, safe='')}/converse",
    headers=bearer,
    fields=_fields,
    body=_body,
    output_cap=lambda fields: count(table(fields.get("inferenceConfig")).get("maxTokens")),
    read=_read,
    schema_fields=_schema_fields,
)
