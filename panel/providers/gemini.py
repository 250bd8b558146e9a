"""Gemini's generateContent."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, count, first, table, tables, text

# Gemini refuses these at the top level, so each can only mean its field in generationConfig.
_GENERATION = {
    "max_tokens": "maxOutputTokens",
    "max_output_tokens": "maxOutputTokens",
    "top_p": "topP",
    "top_k": "topK",
    **{k: k for k in ("maxOutputTokens", "temperature", "topP", "topK", "seed", "thinkingConfig")},
}
_BLOCKS = "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION"
_FINISHES = {
    **dict.fromkeys(_BLOCKS.split(), Outcome.REFUSED),
    "MAX_TOKENS": Outcome.TRUNCATED,
    "CONTINUATION": Outcome.TRUNCATED,
    "MALFORMED_RESPONSE": Outcome.SERVER_ERROR,
    "OTHER": Outcome.SERVER_ERROR,
    "PUP_LIMITED_DISABLED": Outcome.BAD_KEY,
}


def model_path(model: str) -> str:
    return f"v1beta/models/{quote(model.removeprefix('models/'), safe='')}"


def _fields(_: str, params: Mapping[str, Any]) -> Json:
    fields = {key: value for key, value in params.items() if key not in _GENERATION}
    if moved := {_GENERATION[key]: value for key, value in params.items() if key in _GENERATION}:
        fields["generationConfig"] = moved | table(fields.get("generationConfig"))
    return fields


def _body(fields: Json, prompt: Prompt) -> Json:
    system = {"systemInstruction": {"parts": [{"text": prompt.system}]}} if prompt.system else {}
    return {**fields, **system, "contents": [{"role": "user", "parts": [{"text": prompt.user}]}]}


def _read(payload: Json) -> Reply:
    candidate, usage = first(payload.get("candidates")), table(payload.get("usageMetadata"))
    if candidate:
        finish = text(candidate.get("finishReason"))
        outcome = _FINISHES.get(finish or "")
    else:
        finish = text(table(payload.get("promptFeedback")).get("blockReason"))
        outcome = Outcome.REFUSED if finish else Outcome.BAD_REPLY
    parts = tables(table(candidate.get("content")).get("parts"))
    # Gemini leaves out a count that is zero.
    output = usage.get("candidatesTokenCount", 0 if usage else None)
    return Reply(
        outcome,
        "".join([text(part.get("text")) or "" for part in parts if not part.get("thought")]),
        finish,
        text(payload.get("modelVersion")),
        count(usage.get("promptTokenCount")),
        count(output, usage.get("thoughtsTokenCount")),
    )


WIRE = Wire(
    path=lambda model: f"{model_path(model)}:generateContent",
    headers=lambda key, _: {"x-goog-api-key": key} if key else {},
    fields=_fields,
    body=_body,
    output_cap=lambda fields: count(table(fields.get("generationConfig")).get("maxOutputTokens")),
    read=_read,
)
