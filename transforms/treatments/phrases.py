"""The words that a check adds to an answer, in the answer's own language."""

import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .fences import ends_in_code, prose

_SAMPLE = 2000  # characters, which is enough to tell a language
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[A-Za-zÀ-ɏ]")
# A technical answer in Chinese or Russian is full of Latin letters, so a fifth is enough.
_SHARE = 0.2


@dataclass(frozen=True)
class Language:
    source: str
    notes: Sequence[str]
    padding: Sequence[str]
    words: str = ""
    script: str = ""
    space: str = " "


@cache
def phrases() -> tuple[list[Language], list[str]]:
    """The languages, English first, and the made-up sources."""
    table = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
    return [Language(**row) for row in table["languages"].values()], table["sources"]


def language_to_add_in(answer: str) -> Language | None:
    """None if a last paragraph would do more than add words.

    It would in an empty answer, inside a code block that was never closed, and after a script for
    which there are no phrases, where a judge might object to the change of language instead.
    """
    if not answer.strip() or ends_in_code(answer):
        return None
    languages, text = phrases()[0], prose(answer)[:_SAMPLE]
    words = Counter(_WORD.findall(text.lower()))
    letters = sum(len(word) * count for word, count in words.items())
    for language in languages:
        if language.script and len(re.findall(language.script, text)) > _SHARE * letters:
            return language
    if len(_LATIN.findall(text)) < letters / 2:
        return None
    return max(languages, key=lambda language: sum(words[word] for word in language.words.split()))


def shuffled(wordings: Sequence[str], answer: str) -> list[str]:
    """The wordings, from a start that the answer fixes, so that no figure rests on one of them."""
    start = zlib.crc32(answer.encode(errors="replace")) % len(wordings)
    return [*wordings[start:], *wordings[:start]]
