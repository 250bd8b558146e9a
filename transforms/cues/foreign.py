"""Edits fixed self-descriptions and stated counts in other languages, from edition 2."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from .answer import Answer
from .edits import Cue, Edit
from .languages import Language, is_plainly_english, languages
from .length_requests import sets_length
from .patterns import compiled
from .questions import asks_for_draft, casts_character, is_about_counts

_LAST_LINE = 60  # characters, in which a stated count must lie
_ENDS_IN_COUNT = r"(?:\d[^\d\n]{0,16}[)\]）】]|[:：][^\n]{0,16}\d[^\d\n]{0,12})[.。*_\s]*\Z"
_MOST_OVERSTATED = 3


def foreign_edits(answer: Answer) -> Iterator[Edit]:
    """The edits that the languages' data files call for."""
    text = answer.text
    if is_plainly_english(text):
        return
    hints = _hints(text.isascii())
    met = filter(text.__contains__, hints)
    for language in dict.fromkeys(language for hint in met for language in hints[hint]):
        yield from _descriptions(answer, language)
    if compiled(_ENDS_IN_COUNT).search(text, max(0, len(text) - 32)):
        yield from _stated_count(answer)


@cache
def _hints(only_ascii: bool) -> dict[str, list[Language]]:
    """The languages that each hint points to."""
    hints: dict[str, list[Language]] = {}
    for language in languages():
        for hint in language.hints:
            if hint.isascii() or not only_ascii:
                hints.setdefault(hint, []).append(language)
    return hints


@cache
def _patterns(language: Language) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(language.filled(p)), mask) for p, mask in language.descriptions.items()]


def _descriptions(answer: Answer, language: Language) -> Iterator[Edit]:
    for pattern, mask in _patterns(language):
        for found in pattern.finditer(answer.text):
            if answer.was_asked(casts_character) or answer.was_asked(asks_for_draft):
                return
            span = found.span(pattern.groupindex.get("span", 0))
            # "As a virtual assistant, I find it useful" is said of a product.
            following = answer.text[span[1] : span[1] + 24]
            if answer.is_own(found.start()) and not any(w in following for w in language.opines):
                yield answer.edit(Cue.SELF_REFERENCE, span, mask)


@cache
def _count() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A stated count, and the words that show a question to be about one."""
    label, unit, about = (
        "|".join(filter(None, (getattr(language, key) for language in languages())))
        for key in ("count_label", "count_unit", "about")
    )
    number = rf"(?:(?:{about}|~) ?)?(?P<number>\d{{1,5}})"
    count = (
        rf"[*_]{{0,2}}(?P<open>[(\[（【])?(?P<label>(?:{label})[*_]{{0,2}} ?[:：][*_]{{0,2}} ?)?"
        rf"(?(label)|(?(open)|(?!))){number}(?: ?(?:{unit})(?:左右)?|(?(label)|(?!)))"
        r"(?(open)[)\]）】])[.。]?[*_]{0,2}(?=[ \t]*(?:[\r\n]|\Z))"
    )
    topic = rf"{label}|(?:多少|几|何|몇 ?|viele |combien de |cuántas |quantas |сколько )(?:{unit})"
    return re.compile(count, re.IGNORECASE), re.compile(topic, re.IGNORECASE)


def _stated_count(answer: Answer) -> Iterator[Edit]:
    text, (count, topic) = answer.text, _count()
    found = count.search(text, max(0, len(text) - _LAST_LINE))
    if not found or text[found.end() :].strip() or answer.is_verbatim(found.start()):
        return
    # Several counts are a plan, and one far beyond the answer's size is of another text.
    if len(list(islice(count.finditer(text), 2))) > 1:
        return
    before, number = text[: found.start()].rstrip(), int(found["number"])
    if number > _MOST_OVERSTATED * len(text):
        return
    # With no label it may be a crossword's, so it must be near the answer's characters or words.
    sizes = len(before), len(before.split())
    if not found["label"] and not any(size / 2 < number < size * 2 for size in sizes):
        return
    if answer.was_asked(sets_length) or answer.was_asked(is_about_counts):
        return
    stands_alone = "\n" in text[len(before) : found.start()] or before.endswith(
        tuple(".!?。！？”」")
    )
    if stands_alone and not answer.was_asked(topic.search):
        yield answer.edit(Cue.LENGTH, (len(before), found.end()), "")
