"""The error for anything that the user can mend."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad input. The message names the place, the cause and the remedy."""

    exit_status = 2
    """That of a command which ends on it."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists some."""
    words = sorted(known)
    if nearest := difflib.get_close_matches(word.lower(), words, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(words[:20])}{', ...' if len(words) > 20 else ''}."
