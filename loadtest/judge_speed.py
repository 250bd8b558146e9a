"""The CPU that a judge's protocol costs a call: building the request, and reading the reply.

    python loadtest/judge_speed.py

That takes in looking for the key in the reply, and pricing it. Nothing is sent.
To measure the first release, put its checkout on PYTHONPATH.
"""

import os
import time

import orjson

from blindpanel.panel.providers.replies import read_reply
from blindpanel.transforms.templates import Prompt

try:
    from blindpanel.panel.study import judges, schema

    EDITION = [2]
except ImportError:
    from blindpanel.panel.design import judges, schema

    EDITION = []

PROMPT = Prompt("Be fair.", 'Rate this answer:\n"It is so, as I said."\n' * 75)
TEXT = 'It says "so", which is 90% right.\n' * 25 + "Rating: [[7]]"
REPLIES = {
    "openai/gpt-6.2-sol": {
        "model": "gpt-6.2-sol",
        "choices": [{"message": {"content": TEXT, "refusal": None}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 750, "completion_tokens": 200, "total_tokens": 950}
        | {"prompt_tokens_details": {"cached_tokens": 0}},
    },
    "anthropic/claude-sonnet-5-5": {
        "model": "claude-sonnet-5-5",
        "content": [{"type": "text", "text": TEXT}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 750, "output_tokens": 200, "cache_read_input_tokens": 0},
    },
    "gemini/gemini-4-neon": {
        "modelVersion": "gemini-4-neon",
        "candidates": [{"content": {"parts": [{"text": TEXT}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 750, "candidatesTokenCount": 200},
    },
}
CALLS, ROUNDS = 200, 100


def microseconds(model: str, keys: dict) -> float:
    """The best of many short rounds, which is the figure that other work disturbs least."""
    tables = {"benchmark": {"path": "none"}, "analysis": {"min_families": 1}}
    tables["judges"] = [{"model": model, "api_key_env": "DUMMY_KEY", **keys}]
    (judge,) = judges.judges_of(schema.Settings.model_validate(tables), {}, "", *EDITION)
    endpoint, body = judge.endpoint(), orjson.dumps(REPLIES[model]).decode()

    def call() -> None:
        judge.body(PROMPT)
        judge.charge(judge.read(200, endpoint.secrets.redact(body)), batch=False)

    def first_releases_call() -> None:
        judge.body(PROMPT)
        reply = read_reply(judge.host.wire, 200, endpoint.redact(body))
        judge.cost(reply.input_tokens, reply.output_tokens, batch=False)

    measured = call if EDITION else first_releases_call

    def one_round() -> float:
        began = time.process_time()
        for _ in range(CALLS):
            measured()
        return (time.process_time() - began) / CALLS * 1e6

    return min(one_round() for _ in range(ROUNDS))


if __name__ == "__main__":
    os.environ["DUMMY_KEY"] = "dummy-0123456789abcdefghijklmnopqrstuvwxyz"
    for model in REPLIES:
        typed = microseconds(model, {"price": {"input": 3, "output": 15}})
        listed = f", {microseconds(model, {}):.1f} with a listed one" if EDITION else ""
        print(f"{model}: {typed:.1f} µs with a typed price{listed}")
