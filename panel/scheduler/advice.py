"""Warns, once each and early, of what a judge's replies show to be wrong with its settings."""

import re
from collections.abc import Sequence

from ...store.outcomes import Outcome
from ..providers.examples import SUGGESTED_CAP
from .job import Job, Judge

_RUN = re.compile(r"(.)\1+", re.DOTALL)
# Real text has two to five characters a token. Gateways report constant or partial counts, so only
# a count that is also as large as a context window proves a cut.
_CHARACTERS_A_TOKEN, _SMALLEST_WINDOW = 10, 1000
_SOME, _COMMON = 5, 0.2


class Advice:
    def __init__(self, judge: Judge, job: Job) -> None:
        self._judge, self._job = judge, job
        self._given: set[str] = set()
        self._truncated = 0

    def warn(self, event: str, note: str) -> None:
        self._job.logger.warning(event, judge=self._judge.name, note=note)

    def once(self, event: str, note: str) -> None:
        if event not in self._given:
            self._given.add(event)
            self.warn(event, note)

    def cut_prompt(self, texts: Sequence[str], input_tokens: int) -> str | None:
        """Why a verdict cannot count, if the server has read only part of the prompt."""
        if input_tokens * _CHARACTERS_A_TOKEN >= len(texts[0]) + len(texts[1]):
            return None
        # A long run of one character can be a single token.
        characters = len(_RUN.sub(r"\1", texts[0] + texts[1]))
        if input_tokens * _CHARACTERS_A_TOKEN >= characters:
            return None
        counted = (
            f"The server counted {input_tokens:,} tokens in a prompt of {characters:,} characters"
        )
        if input_tokens < _SMALLEST_WINDOW:
            self.once("low token count", f"{counted}. If that is true, it cuts prompts short.")
            return None
        cause = (
            f"{counted}, so it has cut the prompt. Raise its context length (in Ollama, num_ctx or "
            "OLLAMA_CONTEXT_LENGTH), and run with --retry-missing."
        )
        self.once("prompt cut", cause)
        return cause

    def unscored(self, outcome: Outcome, error: str | None, answers: int) -> None:
        """`answers` is how many the judge has given in this run."""
        if outcome is Outcome.NO_VERDICT and error:
            self.once("no verdict", error)
        self._truncated += outcome is Outcome.TRUNCATED
        if self._truncated >= max(_SOME, _COMMON * answers):
            cap = f"{self._judge.output_cap:,} tokens" if self._judge.output_cap else "its limit"
            self.once(
                "replies cut off",
                f"{self._truncated:,} of {answers:,} replies ended at {cap}, and were paid for. "
                f"Raise max_tokens in params (a judge that reasons may need {SUGGESTED_CAP:,}), or "
                "lower its reasoning effort. Either makes its calls new ones, so do it early.",
            )
