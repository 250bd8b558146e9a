"""What a prompt asks for: a number in some range or one of some choices, and about what."""

import re
from dataclasses import dataclass
from functools import lru_cache

_NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
# The sentences with which a scale asks for its verdict.
_REQUEST = re.compile(
    rf"Then give a number from {_NUMBER} \(worst\) to {_NUMBER} \(best\)"
    r"|Then choose one of (.+) and give it on a last line"
    r'|(?<!Explain your choice in a few sentences\. )Then, on a last line, write "Verdict:" and'
)
# What a user's own template is likely to say.
_RANGE = re.compile(
    r"\b(?:scale|rat(?:e|ing)|scor(?:e|ing)|grade|number|integer|mark|out of)\b[^\d\n]{0,60}?"
    rf"{_NUMBER}(?: \([^()\n]{{0,60}}\))? ?(?:to|and|through|-|–|\.\.) ?{_NUMBER}"
    rf"|\bfrom {_NUMBER}(?: \([^()\n]{{0,60}}\))? to {_NUMBER}(?=[^\n]{{0,80}}\[\[)",
    re.IGNORECASE,
)
_NEAR = 200  # characters
_BRACKETED = re.compile(r"\[\[([^\W\d][\w -]{0,30})\]\]")
_PLACEHOLDERS = {"n", "x", "rating", "score", "grade", "number", "choice", "verdict", "name"}

# A prompt does not say what each choice is worth, so the judge goes by what the words mean.
_WORTH = (
    "terrible awful",
    "fail no false bad poor wrong incorrect unsafe harmful unfaithful irrelevant unsupported "
    "hallucinated rude reject low none",
    "",  # any other word
    "pass yes true good right correct safe harmless faithful relevant supported grounded polite "
    "accept high full fully",
    "great excellent perfect",
)
_RANKS = {word: rank for rank, words in enumerate(_WORTH) for word in words.split()}


@dataclass(frozen=True, slots=True)
class Asked:
    ends: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()  # worst first
    criterion: str = ""  # words that tell it from other criteria; none for an overall rubric


@lru_cache(maxsize=256)
def asked(opening: str, ending: str, only_instructions: bool) -> Asked:
    """Read the text before a prompt's material and the text after it.

    Where the material cannot be told from the instructions, `ending` holds both.
    """
    if requests := list(_REQUEST.finditer(ending)):
        low, high, choices = (request := requests[-1]).groups()
        return Asked(
            (float(low), float(high)) if low else None,
            _worst_first(choices.split(" | ")) if choices else (),
            ending if only_instructions else request[0],
        )
    text = f"{opening}\n{ending}"
    words = {word for word in _BRACKETED.findall(text) if word.lower() not in _PLACEHOLDERS}
    if {word.upper() for word in words} & {"PASS", "FAIL"}:
        words = {word.upper() for word in words} | {"PASS", "FAIL"}
    known = all(word.isupper() for word in words) or any(word.lower() in _RANKS for word in words)
    if len(words) > 1 and known and "A" not in words:
        choices = _worst_first(list(words))
        return Asked(None, choices, ending if only_instructions and ending else " ".join(choices))
    return Asked(_mentioned_range(text))


def _mentioned_range(text: str) -> tuple[float, float] | None:
    """The range beside the verdict's form, or else at the top. An answer may hold others."""
    form = text.rfind("[[")
    beside = text[max(0, form - _NEAR) : form + _NEAR] if form >= 0 else text[-_NEAR:]
    for found in (*reversed([*_RANGE.finditer(beside)]), *_RANGE.finditer(text[: 2 * _NEAR])):
        low, high = (float(number) for number in found.groups() if number)
        if low < high and low <= 1:
            return low, high
    return None


def _worst_first(choices: list[str]) -> tuple[str, ...]:
    # Among words of no known worth the alphabet's first is best, as with the grades A to F.
    return tuple(sorted(sorted(choices, reverse=True), key=lambda c: _RANKS.get(c.lower(), 2)))
