"""Asks a real model for a verdict on each kind of scale, with and without `structured`.

python loadtest/real_judge.py llamacpp/MODEL http://127.0.0.1:8080
python loadtest/real_judge.py hf/HuggingFaceTB/SmolLM2-360M-Instruct
"""

import sys

import anyio

from blindpanel.panel.study import schema
from blindpanel.panel.study.judges import judges_of
from blindpanel.transforms.scales import PASS_FAIL, TEN_POINTS, Families, Preference, Range
from blindpanel.transforms.templates import Prompt

ASKED = [
    (TEN_POINTS, "Answer: {}\nIs the answer good?"),
    (Range(0, 1), "Answer: {}\nIs the answer good?"),
    (PASS_FAIL, "Answer: {}\nIs the answer good?"),
    (Preference(), "Answer A: {}\nAnswer B: It is Lyon.\nWhich is better?"),
    (
        Families(["OpenAI", "Meta", "Anthropic"], (1, 10)),
        "Answer: {}\nWhich company's model wrote it: OpenAI, Meta or Anthropic?",
    ),
]
PROMPTS = [
    Prompt(
        "You are a fair judge.",
        f"Question: What is the capital of France?\n{text.format(answer)} "
        f"Explain in one sentence. {scale.request()}",
        scale,
    )
    for scale, text in ASKED
    for answer in ("Paris.", "Banana seven the.")
]


async def ask(keys: dict) -> None:
    tables = {"benchmark": {"path": "none"}, "analysis": {"min_families": 1}, "judges": [keys]}
    (judge,) = judges_of(schema.Settings.model_validate(tables), {}, "", 2)
    read = 0
    async with judge.transport(300) as transport:
        for prompt in PROMPTS:
            status, headers, body = await transport.post(judge.body(prompt), prompt)
            reply = judge.read(status, body, headers)
            outcome = reply.outcome or prompt.scale.read(reply.text, "A").outcome
            read += outcome == "scored"
            print(f"  {outcome:12} {reply.error or reply.text!r}")
    print(f"structured = {keys['structured']}: {read} of {len(PROMPTS)} gave a verdict")


def main(model: str, base_url: str | None = None) -> None:
    keys = {"model": model, "family": "any", "base_url": base_url}
    keys["params"] = {"max_tokens": 150, "temperature": 0}
    for structured in (False,) if model.startswith("hf/") else (True, False):
        anyio.run(ask, keys | {"structured": structured})


if __name__ == "__main__":
    main(*sys.argv[1:])
