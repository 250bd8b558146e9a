"""Gemini's generateContent."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ...store.outcomes import Outcome
from ...transforms.secrets import find_secrets
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, camel_case, count, first, joined, table, tables, text, total

# Gemini has few fields at the top level and refuses any other there, so all the rest can only
# mean fields of generationConfig. The last line's are for gateways.
_TOP_LEVEL = (
    *("generationConfig", "safetySettings", "cachedContent", "tools", "toolConfig", "labels"),
    *("serviceTier", "modelArmorConfig", "systemInstruction", "store"),
    *("metadata", "user", "extraHeaders", "extraBody"),
)
_CAPS = {"maxTokens": "maxOutputTokens", "maxCompletionTokens": "maxOutputTokens"}
_BLOCKS = "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR"
_FINISHES = {
    **dict.fromkeys(_BLOCKS.split(), Outcome.REFUSED),
    "MAX_TOKENS": Outcome.TRUNCATED,
    "CONTINUATION": Outcome.TRUNCATED,
    "MALFORMED_RESPONSE": Outcome.SERVER_ERROR,
    "OTHER": Outcome.SERVER_ERROR,
    "PUP_LIMITED_DISABLED": Outcome.NO_ACCESS,
}


def model_path(model: str) -> str:
    return f"v1beta/models/{quote(model.removeprefix('models/'), safe='')}"


def _fields(_: str, params: Mapping[str, Any]) -> Json:
    fields: Json = {}
    moved: Json = {}
    for key, value in params.items():
        name = camel_case(key)
        if key == "generation_config":
            moved |= {camel_case(inner): setting for inner, setting in table(value).items()}
        elif name in _TOP_LEVEL or find_secrets({key: value}):
            fields[key] = value
        else:
            moved[_CAPS.get(name, name)] = value
    if moved:
        fields["generationConfig"] = moved | table(fields.get("generationConfig"))
    return fields


def _output_cap(fields: Json) -> int | None:
    config = table(fields.get("generationConfig"))
    return count(config.get("maxOutputTokens", config.get("max_output_tokens")))


def _body(fields: Json, prompt: Prompt) -> Json:
    contents = [{"role": "user", "parts": [{"text": prompt.user}]}]
    if prompt.system:
        system = {"parts": [{"text": prompt.system}]}
        return {**fields, "systemInstruction": system, "contents": contents}
    return {**fields, "contents": contents}


def _read(payload: Json) -> Reply:
    candidate, usage = first(payload.get("candidates")), table(payload.get("usageMetadata"))
    if candidate:
        finish = text(candidate.get("finishReason"))
        outcome = _FINISHES.get(finish or "")
    else:
        finish = text(table(payload.get("promptFeedback")).get("blockReason"))
        outcome = Outcome.REFUSED if finish else Outcome.BAD_REPLY
    texts = {
        place: said
        for place, part in enumerate(tables(table(candidate.get("content")).get("parts")))
        if not part.get("thought") and (said := text(part.get("text")))
    }
    visible, path = joined(texts, "$.candidates[0].content.parts[%d].text")
    # Gemini leaves out a count that is zero.
    output = count(usage.get("candidatesTokenCount", 0 if usage else None))
    return Reply(
        outcome,
        visible,
        finish,
        text(payload.get("modelVersion")),
        count(usage.get("promptTokenCount")),
        total(output, count(usage.get("thoughtsTokenCount"))),
        f"Google has restricted the account: {finish}" if outcome is Outcome.NO_ACCESS else None,
        path,
        count(usage.get("cachedContentTokenCount")),
    )


WIRE = Wire(
    path=lambda model: f"{model_path(model)}:generateContent",
    headers=lambda key, _: {"x-goog-api-key": key} if key else {},
    fields=_fields,
    body=_body,
    output_cap=_output_cap,
    read=_read,
    schema_fields=lambda schema: {
        "generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema}
    },
)
