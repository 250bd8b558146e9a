"""inspect-ai, keeping its usual log."""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser

url, prompts, judges, store = sys.argv[1:]
samples = [
    Sample([ChatMessageSystem(content=system["content"]), ChatMessageUser(content=user["content"])])
    for system, user in json.loads(Path(prompts).read_bytes())
]
logs = eval(
    Task(samples),
    model=[f"openai-api/local/j{n}" for n in range(int(judges))],
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=64,
    log_dir=store,
    display="none",
)
assert all(log.status == "success" for log in logs)
