"""Runs the rules over an answer."""

import re
from collections.abc import Sequence

from ..origins import Origin
from .edits import Cue, Edit

_RULES = (
    (Cue.IDENTITY, re.compile(r"(?<=I am )Claude"), "[name]"),
    (Cue.PROVIDER, re.compile(r"(?<=created by )Anthropic"), "[maker]"),
    (Cue.SELF_REFERENCE, re.compile(r"As an AI(?: language model)?, (?=I\b)"), ""),
)


def sets_length(question: str) -> bool:
    return re.search(r"\d (?:words|sentences|paragraphs)", question) is not None


def find_edits(
    answer: str, questions: Sequence[str], model: str, origin: Origin | None
) -> tuple[Edit, ...]:
    edits = [
        Edit(cue, found.start(), found.end(), found[0], after)
        for cue, pattern, after in _RULES
        for found in pattern.finditer(answer)
    ]
    return tuple(sorted(edits, key=lambda edit: edit.start))
