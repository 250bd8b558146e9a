"""lm-evaluation-harness's chat client, keeping each reply in its cache."""

import json
import sys
from pathlib import Path

from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM
from lm_eval.models.api_models import JsonChatStr
from lm_eval.models.openai_completions import LocalChatCompletion

url, prompts, judges, store = sys.argv[1:]
chats = [JsonChatStr(json.dumps(messages)) for messages in json.loads(Path(prompts).read_bytes())]
for n in range(int(judges)):
    model = LocalChatCompletion(
        base_url=f"{url}/chat/completions", model=f"j{n}", num_concurrent=64, max_gen_toks=4096
    )
    asked = [Instance("generate_until", {}, (chat, {"until": []}), 0) for chat in chats]
    assert all(CachingLM(model, f"{store}/j{n}.db").generate_until(asked))
