"""Reads the verdict in a judge's visible text, in linear time.

A wrong score is worse than a missing one, so whatever could be read in two ways is not read.
"""

from collections.abc import Sequence
from functools import lru_cache

from .candidates import candidates, respelt
from .forms import CRITERIA_ADVICE, unreadable_form
from .own_words import without_reasoning
from .ranking import rates_only_parts
from .reading import read
from .values import Numbers, Preferences, Verdict, Words

__all__ = [
    "PARSER_VERSION",
    "Verdict",
    "advice_on",
    "read_choice",
    "read_number",
    "read_preference",
    "unreadable_form",
]

# Kept with every attempt and in the lock. Raise it whenever a reply would be read differently.
PARSER_VERSION = 2

_numbers, _words, _PREFERENCES = lru_cache(Numbers), lru_cache(Words), Preferences()


def read_number(text: str, low: float, high: float) -> Verdict:
    return read(text, _numbers(low, high))


def read_preference(text: str) -> Verdict:
    """The choice is A, B, or C for a tie."""
    return read(text, _PREFERENCES)


def read_choice(text: str, choices: Sequence[str]) -> Verdict:
    """The choice is read in any letter case, and given as it is spelt in `choices`."""
    return read(text, _words(tuple(choices)))


def advice_on(text: str) -> str | None:
    """What to tell the user about an `ambiguous` reply, if it rates parts and not the whole."""
    text = respelt(without_reasoning(text))
    if rates_only_parts(text, candidates(text, _numbers(float("-inf"), float("inf")))):
        return f"The reply rates several things, and gives no overall rating. {CRITERIA_ADVICE}"
    return None
