"""Regular expressions that cost nothing to import.

The rules keep theirs as text, and most answers never reach most of them. In every one, a repeat is
bounded or cannot be entered twice at the same place, so matching takes linear time.

Repeat a group as `(?>(?:...)*)`, never as `(?:...)*+`: before Python 3.11.5 that matches wrongly.
"""

import re
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """`pattern`, compiled on first use."""
    return re.compile(pattern)


def one_of(choices: str) -> str:
    """A group of the alternatives in `choices`. White space parts them, and `_` is a space."""
    return f"(?:{'|'.join(choices.split()).replace('_', ' ')})"


def words_of(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    return compiled(r"[^\W_]+").findall(text.lower())
