"""OpenAI's chat completions, which most other hosts and local servers also speak."""

from typing import Any

import orjson

from ...store.outcomes import Outcome
from ...transforms.templates import Prompt
from .wire import Json, Reply, Wire, bearer, count, first, table, tables, text

_FINISHES = {
    "length": Outcome.TRUNCATED,
    "model_length": Outcome.TRUNCATED,
    "max_tokens": Outcome.TRUNCATED,
    "MAX_TOKENS": Outcome.TRUNCATED,
    "content_filter": Outcome.REFUSED,
    "error": Outcome.SERVER_ERROR,
    "aborted": Outcome.SERVER_ERROR,
    "abort": Outcome.SERVER_ERROR,
    "insufficient_system_resource": Outcome.SERVER_ERROR,
}
_ONLY_REASONING = (
    "the model finished, but the server put its whole reply in {}, from which no verdict is read. "
    "Mend the server's reasoning parser, or turn the model's thinking off"
)


def _body(fields: Json, prompt: Prompt) -> Json:
    user = {"role": "user", "content": prompt.user}
    messages = [{"role": "system", "content": prompt.system}, user] if prompt.system else [user]
    return {**fields, "messages": messages}


def _visible(content: Any) -> str:
    if not isinstance(content, str):
        parts = [part for part in tables(content) if part.get("type") == "text"]
        content = "".join(text(part.get("text")) or "" for part in parts)
    return without_thinking(content)


def without_thinking(content: str) -> str:
    """A server with no reasoning parser leaves the reasoning in the text, often short of a tag."""
    # Looking for one character is many times quicker than looking for several.
    if ">" not in content or "think>" not in content:
        return content
    if content.startswith("{") and _is_json(content):  # A structured reply may quote the tag.
        return content
    after = content.rpartition("</think>")[2].lstrip()
    return "" if after.startswith("<think>") else after


def _is_json(content: str) -> bool:
    try:
        orjson.loads(content)
    except orjson.JSONDecodeError:
        return False
    return True


def _read(payload: Json) -> Reply:
    choice, usage = first(payload.get("choices")), table(payload.get("usage"))
    message, finish = table(choice.get("message")), text(choice.get("finish_reason"))
    content, refusal = message.get("content"), text(message.get("refusal"))
    visible, error = refusal or _visible(content), None
    outcome = Outcome.REFUSED if refusal else _FINISHES.get(finish or "")
    if not outcome and (not visible or visible.isspace()):
        for field in ("reasoning", "reasoning_content"):
            if text(message.get(field)):
                outcome, error = Outcome.NO_VERDICT, _ONLY_REASONING.format(field)
    prompt, output = count(usage.get("prompt_tokens")), count(usage.get("completion_tokens"))
    if prompt is not None and output is not None:
        # xAI counts reasoning in the total alone.
        output = max(output, (count(usage.get("total_tokens")) or 0) - prompt)
    cache = table(usage.get("prompt_tokens_details"))
    return Reply(
        outcome if choice else Outcome.BAD_REPLY,
        visible,
        finish,
        text(payload.get("model")),
        prompt,
        output,
        error,
        "$.choices[0].message.content" if visible is content else None,
        count(cache.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")),
        count(cache.get("cache_write_tokens")),
    )


def _schema_fields(schema: Json) -> Json:
    named = {"name": "verdict", "schema": schema, "strict": True}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


WIRE = Wire(
    path=lambda _: "chat/completions",
    headers=bearer,
    # Some gateways stream unless told not to.
    fields=lambda model, params: {"model": model, "stream": False, **params},
    body=_body,
    output_cap=lambda fields: count(fields.get("max_completion_tokens", fields.get("max_tokens"))),
    read=_read,
    schema_fields=_schema_fields,
)
