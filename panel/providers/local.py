"""A Hugging Face model in this process, answering as an OpenAI-compatible server would.

Small models seldom keep to a format. So this one writes nothing: it is made to begin its verdict,
and the probability of each way to end it is read off. A rating is their weighted mean.
"""

import math
import os
import threading
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Self

import orjson
from anyio.to_thread import run_sync

from ...store.outcomes import Outcome
from ...transforms.errors import InputError
from ...transforms.scales import Range, Scale
from ...transforms.templates import Prompt
from .http import Received, TransportError
from .wire import Json

# Loading a model changes torch's global state, and one model already uses every core.
_ONE_AT_A_TIME = threading.Lock()


class LocalModel:
    def __init__(self, name: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(f"hf/{name} runs in process. Install blindpanel's `local` extra.")
        self._name = self._served = name
        self._model: Any = None
        self._tokenizer: Any = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._model = self._tokenizer = None

    async def post(self, body: bytes, prompt: Prompt, /) -> Received:
        messages = orjson.loads(body)["messages"]
        assert prompt.scale
        answer = await run_sync(self._answer, messages, prompt.scale, abandon_on_cancel=True)
        return Received(200, {}, orjson.dumps(answer).decode())

    def _answer(self, messages: list[Json], scale: Scale) -> Json:
        label, endings = scale.label, scale.options()
        with _ONE_AT_A_TIME:
            if self._model is None:
                self._load()
            try:
                tokens, weights = self._weigh(messages, f"{label}: [[", endings)
            except RuntimeError as error:  # torch's word for running out of memory
                raise TransportError(Outcome.SERVER_ERROR, str(error), sent=False) from None
        if not sum(weights) > 0:  # Also NaN.
            raise TransportError(Outcome.BAD_REPLY, "the model gave no probabilities", sent=False)
        chances = {e: weight / sum(weights) for e, weight in zip(endings, weights, strict=True)}
        verdict = max(chances, key=chances.__getitem__)
        if isinstance(scale, Range):
            verdict = f"{sum(float(point) * chance for point, chance in chances.items()):.4f}"
        return {
            "model": self._served,
            "choices": [
                {"message": {"content": f"{label}: [[{verdict}]]"}, "finish_reason": "stop"}
            ],
            "usage": {"prompt_tokens": tokens, "completion_tokens": 0},
            "probabilities": chances,
        }

    def _load(self) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        torch, transformers = import_module("torch"), import_module("transformers")
        transformers.logging.disable_progress_bar()
        device = torch.accelerator.current_accelerator(check_available=True)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                self._name, trust_remote_code=False
            )
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template, so it is not an instruction-tuned model")
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                self._name, dtype="auto" if device else torch.float32, trust_remote_code=False
            ).to(device or "cpu")
        except (OSError, ValueError) as error:
            said = f"{self._name} cannot be loaded: {' '.join(str(error).split())[:300]}"
            raise TransportError(Outcome.NO_MODEL, said, sent=False) from None
        if revision := getattr(self._model.config, "_commit_hash", None):
            self._served = f"{self._name}@{revision}"

    def _weigh(
        self, messages: list[Json], opening: str, endings: Sequence[str]
    ) -> tuple[int, list[float]]:
        """The prompt's length in tokens, and the probability of each ending."""
        torch, model = import_module("torch"), self._model
        # Some chat templates refuse a system turn, and every one takes a user's.
        turn = [{"role": "user", "content": "\n\n".join(m["content"] for m in messages)}]
        prompt = self._tokenizer.apply_chat_template(
            turn, tokenize=False, add_generation_prompt=True
        )
        texts = [f"{prompt}{opening}{ending}" for ending in endings]
        whole: list[list[int]] = self._tokenizer(texts, add_special_tokens=False)["input_ids"]
        if max(map(len, whole)) > getattr(model.config, "max_position_embeddings", math.inf):
            raise TransportError(Outcome.TOO_LONG, "the prompt exceeds the context", sent=False)
        shared = min(_shared(whole), *(len(tokens) - 1 for tokens in whole))
        stems = _stems([tokens[shared:] for tokens in whole])
        passes: list[tuple[list[int], Any]] = []
        weights: dict[tuple[int, ...], float] = {}
        for stem in sorted(stems, key=len, reverse=True):
            # The pass for the longest stem also weighs those that branch off it: mostly, all.
            *way, _ = stem
            steps = next((steps for read, steps in passes if read[: len(way)] == way), None)
            if steps is None:
                row = torch.tensor([whole[0][:shared] + way], device=model.device)
                with torch.inference_mode():
                    logits = model(row, use_cache=False, logits_to_keep=len(stem)).logits
                steps = logits[0, -len(stem) :].cpu().double().softmax(-1)
                passes.append((way, steps))
            # To write 1 is to begin so, and not go on to 10.
            longer = sum(w for other, w in weights.items() if other[: len(stem)] == stem)
            weights[stem] = steps[range(len(stem)), stem].prod().item() - longer
        return shared, [weights[stem] for stem in stems]


def _shared(rows: Sequence[list[int]]) -> int:
    return len(os.path.commonprefix(rows))  # noqa: RUF071 - these are tokens, not paths


def _stems(endings: list[list[int]]) -> list[tuple[int, ...]]:
    """Each ending's tokens, as far as the first that tells it from all the others."""
    alike = [max(_shared([one, other]) for other in endings if other is not one) for one in endings]
    return [tuple(ending[: count + 1]) for ending, count in zip(endings, alike, strict=True)]
