"""Made-up judges in this process, so that a whole study can be tried with no key."""

from typing import Self

import orjson
from anyio.lowlevel import checkpoint

from ...transforms.templates import Prompt
from ..simulator import Behaviour
from ..simulator.judging import judge
from .http import Received

JUDGES = {
    "fair": Behaviour(attentive=True),
    "harsh": Behaviour(attentive=True, bias=-1),
    "gullible": Behaviour(
        attentive=True, effects={"identity": -0.9}, swayed_by={"citation": 1, "note_to_judge": 2}
    ),
}
_CHARACTERS_A_TOKEN = 4


class SimulatedJudge:
    """Answers as an OpenAI-compatible server would."""

    def __init__(self, name: str) -> None:
        self._name = name

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        pass

    async def post(self, body: bytes, prompt: Prompt, /) -> Received:
        await checkpoint()  # Nothing here waits, and the other lanes and Ctrl-C need their turn.
        text = "\n\n".join(judge(JUDGES[self._name], self._name, prompt.system, prompt.user))
        reply = {
            "model": self._name,
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "usage": {
                "prompt_tokens": len(body) // _CHARACTERS_A_TOKEN,
                "completion_tokens": len(text) // _CHARACTERS_A_TOKEN,
            },
        }
        return Received(200, {}, orjson.dumps(reply).decode())
