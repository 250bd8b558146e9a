"""OpenAI's chat completions, which most other hosts and local servers also speak."""

from collections.abc import Mapping
from typing import Any

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, count, first, table, tables, text

_FINISHES = {
    "length": Outcome.TRUNCATED,
    "model_length": Outcome.TRUNCATED,
    "content_filter": Outcome.REFUSED,
    "error": Outcome.SERVER_ERROR,
    "aborted": Outcome.SERVER_ERROR,
    "abort": Outcome.SERVER_ERROR,
    "insufficient_system_resource": Outcome.SERVER_ERROR,
}


def _headers(key: str | None, _: Mapping[str, Any]) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _body(fields: Json, prompt: Prompt) -> Json:
    messages = [{"role": "user", "content": prompt.user}]
    if prompt.system:
        messages.insert(0, {"role": "system", "content": prompt.system})
    return {**fields, "messages": messages}


def _visible(content: object) -> str:
    if not isinstance(content, str):
        parts = [part for part in tables(content) if part.get("type") == "text"]
        content = "".join(text(part.get("text")) or "" for part in parts)
    if "think>" not in content:
        return content
    # A server with no reasoning parser leaves the reasoning here, often with a tag missing.
    after = content.rpartition("</think>")[2].lstrip()
    return "" if after.startswith("<think>") else after


def _read(payload: Json) -> Reply:
    choice, usage = first(payload.get("choices")), table(payload.get("usage"))
    message, finish = table(choice.get("message")), text(choice.get("finish_reason"))
    refusal = text(message.get("refusal"))
    outcome = Outcome.REFUSED if refusal else _FINISHES.get(finish or "")
    prompt, output = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    if prompt is not None and output is not None:
        # xAI counts reasoning in the total alone.
        output = max(output, (count(usage.get("total_tokens")) or 0) - prompt)
    return Reply(
        outcome if choice else Outcome.BAD_REPLY,
        refusal or _visible(message.get("content")),
        finish,
        text(payload.get("model")),
        prompt,
        output,
    )


WIRE = Wire(
    path=lambda _: "chat/completions",
    headers=_headers,
    # Some gateways stream unless told not to.
    fields=lambda model, params: {"model": model, "stream": False, **params},
    body=_body,
    output_cap=lambda fields: count(fields.get("max_completion_tokens", fields.get("max_tokens"))),
    read=_read,
)
