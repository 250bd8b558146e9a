"""Regular expressions that cost nothing to import.

The rules keep theirs as text, and most answers never reach most of them. In every one, a repeat is
bounded or cannot be entered twice at the same place, so matching takes linear time.

Repeat a group as `(?>(?:...)*)`, never as `(?:...)*+`: before Python 3.11.5 that matches wrongly.
"""

import re
from collections.abc import Iterable
from functools import cache

_BEFORE_HINT, _AFTER_HINT = 80, 25  # the most characters of a match on either side of its hint


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """`pattern`, compiled on first use."""
    return re.compile(pattern)


def one_of(choices: str) -> str:
    """A group of the alternatives in `choices`. White space parts them, and `_` is a space."""
    return f"(?:{'|'.join(choices.split()).replace('_', ' ')})"


def occurs_near(pattern: str, text: str, hints: Iterable[str]) -> bool:
    """Whether `pattern` occurs in `text`, given that every match is short and holds a hint.

    A pattern with many choices costs a hundred times more for each character than `str.find`, so
    it is tried only around the hints.
    """
    for hint in hints:
        searched = 0
        while (place := text.find(hint, searched)) >= 0:
            # The window ends at a space, so that a word which it cut is not taken for a whole one.
            end = text.find(" ", place + _AFTER_HINT)
            end = len(text) + _AFTER_HINT if end < 0 else end
            if compiled(pattern).search(text, max(0, place - _BEFORE_HINT), end):
                return True
            searched = max(place + 1, end - _AFTER_HINT + 1)
    return False


def words_of(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    return compiled(r"[^\W_]+").findall(text.lower())
