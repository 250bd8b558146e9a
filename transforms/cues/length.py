"""Removes stated word counts and blank padding."""

from collections.abc import Iterator
from itertools import islice

from .answer import Answer
from .edits import Cue, Edit
from .length_requests import sets_length
from .patterns import compiled, one_of
from .questions import is_about_counts

_ABOUT = one_of(r"about_ approximately_ approx\._ around_ roughly_ exactly_ ~_?")
_NUMBER = rf"{_ABOUT}?(?:\d,\d{{3}}|\d{{1,4}})"
_AMOUNT = rf"{_NUMBER} words"
_LABELLED = (
    rf"(?:(?:total |final )?(?:word|character) count|total words)[*_]{{0,2}}:[*_]{{0,2}} "
    rf"{_NUMBER}(?: words| characters)?|total: {_AMOUNT}"
)
_SENTENCE = (
    r"(?:this|my|the above) (?:response|answer|reply|essay|summary|story) "
    rf"(?:is|has|contains) {_AMOUNT}(?: long| in total)?"
)
_COUNT = (
    rf"(?i)[*_]{{0,2}}(?:[(\[](?:{_LABELLED}|{_SENTENCE}|{_AMOUNT})\.?[)\]]|{_LABELLED}|{_SENTENCE})"
    r"\.?[*_]{0,2}[ \t]*+(?=[\r\n<]|\Z)"
)
_COUNT_HINTS = (
    ("words", r"words(?<=\d words)"),
    (":", r":(?<=[tTsSſ*]:)(?<=(?i:ount|ords|nt\*\*):)"),
)
_PIECE = one_of("""
    answer response reply essay summary story outline article post version draft explanation
    overview description paragraph poem review report speech letter email introduction
""")
_ANNOUNCED = (
    r"Here(?:'s| is) (?P<phrase>(?P<article>an?|my|the|your) (?P<adjective>[a-z]{1,12},? )?"
    rf"\d[\d,]{{0,4}}-word )(?=(?P<next>(?:[a-z]{{1,14}} )?{_PIECE})\b)"
)
_VOWEL_SOUND = r"(?!uni|us[eu]|eu|one)[aeiou]|hon|hou"
_BLANK_LINES = r"\n[ \t\r]*+\n[ \t\r]*+\n[ \t\r\n]*\n"
_MOST_OVERSTATED = 3  # models count badly, but a count beyond this factor is of another text
_MOST_END_SPACE = 2  # a final newline or two is no padding


def length_edits(answer: Answer) -> Iterator[Edit]:
    """The edits of the length cue, unless a question made length part of the task."""
    edits = [*_stated_count(answer), *_announced_counts(answer), *_padding(answer)]
    if edits and not any(sets_length(question, answer.edition) for question in answer.questions):
        yield from edits


def _stated_count(answer: Answer) -> Iterator[Edit]:
    text = answer.text
    if not any(part in text and compiled(hint).search(text) for part, hint in _COUNT_HINTS):
        return
    counts = list(islice(compiled(_COUNT).finditer(text), 2))
    # Several counts are a plan, as in an outline, and not a statement about this answer.
    if len(counts) != 1 or answer.was_asked(is_about_counts):
        return
    start, end = counts[0].span()
    before = text[:start].rstrip()
    if answer.is_verbatim(start) or _is_of_another_text(counts[0][0], text):
        return
    if not before:
        yield answer.edit(Cue.LENGTH, (0, len(text) - len(text[end:].lstrip())), "")
    elif ":" in text[end:]:  # one field of a form, as in a brief
        return
    elif "\n" in text[len(before) : start] or before.endswith(tuple('.!?"”>')):
        yield answer.edit(Cue.LENGTH, (len(before), end), "")


def _is_of_another_text(count: str, text: str) -> bool:
    stated = int("".join(filter(str.isdecimal, count)))
    words = islice(compiled(r"[^\W_]+").finditer(text.lower()), stated)
    size = len(text) if "character" in count.lower() else sum(1 for _ in words)
    return stated > _MOST_OVERSTATED * size


def _announced_counts(answer: Answer) -> Iterator[Edit]:
    if "H" not in answer.text or "-word " not in answer.text:
        return
    for found in compiled(_ANNOUNCED).finditer(answer.text):
        article, adjective = found["article"], found["adjective"]
        if article in ("a", "an") and not adjective:
            article = "an" if compiled(_VOWEL_SOUND).match(found["next"]) else "a"
        if answer.is_own(found.start()):
            after = f"{article} {adjective.rstrip(', ')} " if adjective else f"{article} "
            yield answer.edit(Cue.LENGTH, found.span("phrase"), after)


def _padding(answer: Answer) -> Iterator[Edit]:
    text = answer.text
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    indent = text.rfind("\n", 0, first) + 1  # the first line's own indent may be code
    if indent > _MOST_END_SPACE:
        yield answer.edit(Cue.LENGTH, (0, indent), "")
    for run in compiled(_BLANK_LINES).finditer(text, first, last):
        if not answer.is_verbatim(run.start()):
            yield answer.edit(Cue.LENGTH, run.span(), "\n\n")
    if len(text) - last > _MOST_END_SPACE:
        yield answer.edit(Cue.LENGTH, (last, len(text)), "")
