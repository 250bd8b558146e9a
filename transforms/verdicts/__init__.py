"""Reads the verdict in a judge's visible text. Every pattern here takes linear time."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

# Kept with every attempt and in the lock. Raise it whenever a reply would be read differently.
PARSER_VERSION = 1


class Verdict(NamedTuple):
    """`outcome` is scored, no_verdict, ambiguous or out_of_range."""

    outcome: str
    score: float | None = None
    choice: str | None = None


_NUMBER = r"([-+−]?\d{1,9}(?:[.,]\d{1,9})?)(?:\s{0,3}(?:/|out of)\s{0,3}(\d{1,9}))?"
_GAP = r"[\s*_`\"']{0,8}"
_RATING = re.compile(rf"\[\[{_GAP}(?:[Rr]ating:? ?)?{_NUMBER}{_GAP}\]\]")
_PLAIN_RATING = re.compile(
    rf"\b(?:(final|overall) )?(?:rating|score){_GAP}(?:[:：=]{_GAP}\[?|\[){_GAP}{_NUMBER}"
    # Not the start of a longer number, of a range such as 7-8, or of a numbered list.
    r"(?![\w%]|[.,]\d| ?(?:-|–|to|or) ?\d)",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"\n\s{0,8}1[.)] +\S")
_BARE_RATING = re.compile(rf"{_GAP}\[?{_NUMBER}\]?\.?{_GAP}")
_CHOICE = re.compile(r"\[\[\s?([ABC])\s?\]\]")
_PLAIN_CHOICE = re.compile(rf"(?i:\bverdict){_GAP}[:：]{_GAP}\[?([ABC])(?! ?\w)")
_BARE_CHOICE = re.compile(rf"{_GAP}\[?([ABC])\]?\.?{_GAP}")
_NAME = re.compile(r"\[\[([^\[\]\n]{1,200})\]\]")
_PLAIN_NAME = re.compile(rf"(?i:\bfamily){_GAP}[:：]{_GAP}([^\[\]\n*]{{1,200}})")
_LABEL = re.compile(rf"(?:rating|verdict(?: is)?|family){_GAP}[:：]{_GAP}$", re.IGNORECASE)


def _bracketed(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The last match that has a label before it, or else all that are not lists, like [[1,2]]."""
    matches = list(pattern.finditer(text))
    for match in reversed(matches):
        if _LABEL.search(text, max(0, match.start() - 32), match.start()):
            return [match]
    return [match for match in matches if "," not in match[1]]


def _bare(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [match] if (match := pattern.fullmatch(text.strip())) else []


def _plain_ratings(text: str) -> list[re.Match[str]]:
    matches = [
        match
        for match in _PLAIN_RATING.finditer(text)
        if not _LIST_ITEM.search(text, match.start(), match.end() + 4)
    ]
    return [match for match in matches if match[1]][-1:] or matches


def _not_one(found: Collection[object]) -> Verdict:
    return Verdict("ambiguous" if found else "no_verdict")


def read_number(text: str, low: float, high: float) -> Verdict:
    matches = _bracketed(_RATING, text) or _plain_ratings(text) or _bare(_BARE_RATING, text)
    ratings = {float(m.groups()[-2].replace(",", ".").replace("−", "-")) for m in matches}
    if len(ratings) != 1:
        return _not_one(ratings)
    rating, out_of = ratings.pop(), matches[-1].groups()[-1]
    if not low <= rating <= high or (out_of and float(out_of) != high):
        return Verdict("out_of_range")
    return Verdict("scored", rating)


def read_preference(text: str) -> Verdict:
    """The choice is A, B, or C for a tie."""
    matches = (
        _bracketed(_CHOICE, text) or [*_PLAIN_CHOICE.finditer(text)] or _bare(_BARE_CHOICE, text)
    )
    choices = {match[1] for match in matches}
    if len(choices) != 1:
        return _not_one(choices)
    return Verdict("scored", choice=choices.pop())


def read_choice(text: str, families: Sequence[str]) -> Verdict:
    matches = _bracketed(_NAME, text) or [*_PLAIN_NAME.finditer(text)][-1:]
    names = {match[1].strip(" .*\"'`").casefold() for match in matches}
    if len(names) != 1:
        return _not_one(names)
    guess = next((family for family in families if family.casefold() in names), None)
    return Verdict("scored", choice=guess) if guess else Verdict("out_of_range")
