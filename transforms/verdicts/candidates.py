"""Finds what could be the verdict in a reply's text, and gives each candidate its standing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import islice

from .labels import NOUNS, Label, Scope, is_named, label_of
from .own_words import Quotations, is_mid_sentence, is_reported, is_supposed, shows_the_format
from .values import AMBIGUOUS, DECORATION, NUMBER, OUT_OF, OUT_OF_RANGE, Values, Verdict, Words


class Standing(IntEnum):
    """From weakest to strongest. Double brackets are what rubrics ask for, so they rank high."""

    PLAIN_PART = auto()  # Clarity: 8
    PLAIN_SAID = auto()  # I rate it 8; or an 8 with which the reply starts or ends
    QUOTED = auto()  # "Rating: [[8]]", in quotation marks but given to nobody else
    PART = auto()  # Clarity: [[8]]
    PLAIN_SAID_FINAL = auto()  # The overall score is 8.
    PLAIN = auto()  # Rating: 8
    PLAIN_FINAL = auto()  # Overall rating: 8
    UNLABELLED = auto()  # It comes to [[8]].
    SAID = auto()  # I rate it [[8]]; or [[8]] on a line of its own
    LABELLED = auto()  # Rating: [[8]]
    FINAL = auto()  # Overall rating: [[8]]


LABELLED = (Standing.PLAIN, Standing.PLAIN_FINAL, Standing.LABELLED, Standing.FINAL)


@dataclass(frozen=True, slots=True)
class Candidate:
    verdict: Verdict
    standing: Standing
    label: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Value:
    verdict: Verdict
    start: int
    end: int
    bracketed: bool


# No pattern looks further than this from a value, which keeps the time linear.
_REACH = 240
# A reply with more numbers or choices than this is a judge stuck in a loop.
_MOST_VALUES = 5000

_NAME = rf"(?:(?:final|overall)[ _])?(?:{NOUNS})"
_RESPELT = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"\\([\[\]])|\r", r"\1"),
        (r"\[ \[([^\[\]\n]{1,40})\] \]", r"[[\1]]"),
        # A label inside the brackets: [[Rating: 8]], [[Rating]: 8] and [[rating]]: 8.
        (rf"\[\[({_NAME})(?:\]?: ?| )\[?([^\[\]\n]{{1,40}})\]{{1,3}}", r"\1: [[\2]]"),
        (rf"\[\[?({_NAME})\]\]?(?:[ *]{{0,3}}[:=]| [-–—](?= ))?", r"\1:"),
        # A tag is a label too. The comma parts it from the words before it.
        (r"\[RESULT\]:?|<result>|<answer>", ", Verdict: "),
        (rf"<({_NAME})>", r", \1: "),
        (r"</\w{1,20}>", "\n"),
    ]
]
_NARROW = [
    ("：", ":"),
    ("［", "["),
    ("］", "]"),
    ("（", "("),
    ("）", ")"),
    ("，", ","),
    ("【", "["),
    ("】", "]"),
    ("\xa0", " "),
]

_BRACKETS = re.compile(rf"\[\[([^\[\]]{{1,200}})\]\](?:{OUT_OF}({NUMBER}))?")
_PLACEHOLDERS = {"choice", "name", "n"}
_CLOSERS = DECORATION + "])}$"
_SHUT = f"[{re.escape(_CLOSERS)}]{{0,8}}"
# What may follow a value that has no brackets. Anything else makes it part of something larger.
_ENDS = re.compile(
    rf"{_SHUT}(?:(?:points?|stars?|overall){_SHUT})?(?:\Z|\n|[.,;!](?![\d.])|[。|(]|입니다|です"
    r"|(?<= )(?:[-–—] ?[^\W\d]|(?:because|since|as|due to|given|based on|from me)\b"
    r"|[A-Z][a-z]{0,20} ))"
)
_ALONE = re.compile(rf"{_SHUT}[.!。]?{_SHUT}(?:\n|\Z)")
_THEN_A_REASON = re.compile(rf"{_SHUT}(?:[.:,]|[-–—]|\()[ *]{{0,3}}[^\W\d]")
_HEDGE = r"(?:or(?: maybe| perhaps| possibly)?|maybe|perhaps|possibly|and|to|vs\.?|&)"
_OR = re.compile(rf"(?i)(?:{_SHUT},?{_SHUT}(?:\(?{_HEDGE}|[,/|~–-])?)[ *\"'“`\[]{{0,4}}")
_BETWEEN_BRACKETS = re.compile(
    rf"(?i){_SHUT}(?:\([^()\n]{{1,30}}\))?[ ,;/|~–(-]{{0,4}}"
    rf"(?:{_HEDGE}(?: an?)?)?[ *\"'“`\[]{{0,4}}"
)
_EXPLAINED = re.compile(rf"{_SHUT}(?:if|for|when|means)\b")
_DISPARAGED = re.compile(
    r"(?:, [^,.\n]{1,40},)? (?:is (?:\w{1,12} )?(?:worse|wrong|incorrect|weaker)|fails|loses)\b"
)
_AWARDS = re.compile(
    r"\b(?:i|we)\b.*\b(?:giv|assign|award|choose|pick|prefer)|\b(?:rate|deserve|merit|earn)"
)
_A_SENTENCE = re.compile(r"\w[.!?]\s")
_SENTENCE_END = re.compile(r"(?:\A|[\n。]|[.!?] )[\W_]{0,12}\Z")


def respelt(text: str) -> str:
    """The text with its other ways to mark a verdict written as a label and a value."""
    for wide, narrow in _NARROW:
        text = text.replace(wide, narrow)
    for pattern, replacement in _RESPELT:
        text = pattern.sub(replacement, text)
    return text.strip()


def candidates(text: str, values: Values) -> list[Candidate]:
    """In the order of the text, which has been `respelt`."""
    spelt = list(islice(_values(text, values), _MOST_VALUES + 1))
    if len(spelt) > _MOST_VALUES:
        return [Candidate(AMBIGUOUS, Standing.FINAL, "", 0, len(text))]
    quotations, floor, placed = Quotations(text), 0, list[tuple[_Value, int]]()
    for value in _joined(text, spelt):
        placed.append((value, floor))
        floor = value.end if value.bracketed else floor

    def among(some: Iterable[tuple[_Value, int]]) -> list[Candidate]:
        return [c for one in some if (c := _candidate(text, values, quotations, *one))]

    found = among(one for one in placed if one[0].bracketed)
    # A plain value can contest a labelled bracket only from behind, and weighing each is slow.
    first = next((c.start for c in found if c.standing >= Standing.LABELLED), -1)
    found += among(one for one in placed if not one[0].bracketed and one[0].start > first)
    return sorted(found, key=lambda candidate: candidate.start)


def _candidate(
    text: str, values: Values, quotations: Quotations, value: _Value, floor: int
) -> Candidate | None:
    """Its label is sought no further back than `floor`, the end of the last brackets."""
    before = text[max(floor, value.start - _REACH) : value.start]
    after = text[value.end : value.end + _REACH]
    label = label_of(before)
    if value.bracketed:
        standing = _bracketed_standing(text, value, label)
    else:
        standing = _plain_standing(text, value, label, before, after)
    if not standing or is_reported(before) or is_supposed(before, after):
        return None
    if standing in LABELLED and is_mid_sentence(before, label.words):
        standing = _mentioned_standing(value, standing, before, after)
    is_foreign = isinstance(values, Words) and value.verdict == OUT_OF_RANGE
    if not standing or (is_foreign and standing is Standing.UNLABELLED):
        return None  # Such as a wiki's [[link]].
    if quotation := quotations.around(value.start):
        standing = _quoted_standing(text, value, standing, *quotation)
    elif shows_the_format(before):
        standing = min(standing, Standing.QUOTED) if _ALONE.match(after) else None
    verdict = value.verdict if not label.top or values.fits(label.top) else OUT_OF_RANGE
    return Candidate(verdict, standing, label.words, value.start, value.end) if standing else None


def _values(text: str, values: Values) -> Iterator[_Value]:
    plain_from = 0
    for match in [*_BRACKETS.finditer(text), None]:
        for plain in values.spelling.finditer(
            text, plain_from, match.start() if match else len(text)
        ):
            if verdict := values.read(plain[0]):
                yield _Value(verdict, *plain.span(), bracketed=False)
        if not match:
            return
        plain_from, inside = match.end(), match[1].strip(DECORATION + "\n")
        verdict = values.read(inside) or values.read(inside.rstrip("."))
        if verdict and match[2] and not values.fits(match[2]):
            verdict = OUT_OF_RANGE
        if not verdict and isinstance(values, Words) and inside.casefold() not in _PLACEHOLDERS:
            verdict = OUT_OF_RANGE
        if verdict:
            yield _Value(verdict, *match.span(), bracketed=True)


def _joined(text: str, values: list[_Value]) -> Iterator[_Value]:
    """Values that are offered side by side become one ambiguous value.

    So do options that are each explained, as in "[[A]] if A is better, [[B]] if B is". The plain
    values in such an explanation are dropped with it.
    """
    run: list[_Value] = []  # The value that may be joined to, and the plain ones since.
    explained = False
    for value in values:
        is_explained = value.bracketed and bool(_EXPLAINED.match(text, value.end))
        if run:
            first = run[0]
            near = value.start - first.end < _REACH // 2
            gap = text[first.end : value.start] if near else None
            between = _BETWEEN_BRACKETS if first.bracketed and value.bracketed else _OR
            beside = gap is not None and between.fullmatch(gap)
            if beside and first.bracketed != value.bracketed:
                beside = "or" in (gap or "")
            if beside and not value.bracketed and gap and gap.strip() in "-–" and " " in gap:
                beside = text[value.end : value.end + 2].strip(" .\n") == ""  # Not "4 - 2 errors".
            if beside or (near and explained and is_explained):
                verdict = first.verdict if first.verdict == value.verdict else AMBIGUOUS
                run, explained = [replace(first, verdict=verdict, end=value.end)], is_explained
                continue
            if near and explained and not value.bracketed:
                run.append(value)
                continue
        yield from run
        run, explained = [value], is_explained
    yield from run


def _bracketed_standing(text: str, value: _Value, label: Label) -> Standing | None:
    if label.scope is Scope.OTHER:
        return None
    if label.scope is Scope.FINAL:
        return Standing.SAID if label.in_sentence and not is_named(label.words) else Standing.FINAL
    if label.scope is Scope.WHOLE:
        return Standing.SAID if label.in_sentence else Standing.LABELLED
    previous = text[max(0, value.start - 1) : value.start]
    is_index = previous.isascii() and (previous.isalnum() or previous in ("]", ")"))
    if is_index or "," in text[value.start : value.end].partition("]")[0]:
        return None  # It is code, such as x[[1]] or [[1,2]].
    if label.scope is Scope.PART:
        return Standing.PART
    if _starts_a_line(text, value.start) and _ALONE.match(text, value.end):
        return Standing.SAID
    return None if _DISPARAGED.match(text, value.end) else Standing.UNLABELLED


def _plain_standing(
    text: str, value: _Value, label: Label, before: str, after: str
) -> Standing | None:
    alone, starts_line = _ALONE.match(after), _starts_a_line(text, value.start)
    has_top = bool(re.search(r"/|out of", text[value.start : value.end]))
    if label.scope is Scope.NONE:
        if value.start < _REACH and not text[: value.start].strip(DECORATION + "#[("):
            return Standing.PLAIN_SAID if alone or _gives_a_reason(text, value) else None
        is_last = len(after) < _REACH and not after.strip(_CLOSERS + ".!。\n")
        stands_apart = (starts_line or has_top) and _SENTENCE_END.search(before[-16:])
        introduced = before.rstrip(DECORATION + "\n[($\\").endswith((":", "="))
        return Standing.PLAIN_SAID if is_last and stands_apart and not introduced else None
    if starts_line and not (alone or has_top):
        return None  # It numbers a list under the label.
    if label.scope is Scope.OTHER or not _ENDS.match(after) or _DISPARAGED.match(after):
        return None
    if label.in_sentence and not (has_top or is_named(label.words) or _AWARDS.search(label.words)):
        return None  # As in "the answer gives 4".
    if label.scope is Scope.PART or not (label.in_sentence or is_named(label.words)):
        return None if label.in_sentence or "=" in before[-3:] else Standing.PLAIN_PART
    if label.in_sentence and not before.rstrip(" *").endswith("["):
        return Standing.PLAIN_SAID_FINAL if label.scope is Scope.FINAL else Standing.PLAIN_SAID
    return Standing.PLAIN_FINAL if label.scope is Scope.FINAL else Standing.PLAIN


def _mentioned_standing(
    value: _Value, standing: Standing, before: str, after: str
) -> Standing | None:
    """A label in the middle of a sentence gives way to one that stands by itself."""
    if standing in (Standing.FINAL, Standing.PLAIN_FINAL) and _ALONE.match(after):
        return standing
    if value.bracketed:
        return Standing.SAID if _ALONE.match(after) else Standing.UNLABELLED
    return None if "=" in before[-3:] else Standing.PLAIN_SAID


def _gives_a_reason(text: str, value: _Value) -> bool:
    """Whether the value that opens a reply is a verdict, and not the first entry of a list."""
    if not (reason := _THEN_A_REASON.match(text, value.end)):
        return False
    spelt, mark = text[value.start : value.end], reason[0][:-1].strip(DECORATION)
    is_answer = spelt.lower() in ("yes", "no") or text.startswith(", because", value.end)
    if (spelt == "1" and mark[0] in ".)") or (mark == "," and not is_answer):
        return False
    return not re.search(rf"\n[ *]{{0,4}}\w{{1,12}}[ *]{{0,3}}{re.escape(mark)}", text)


def _quoted_standing(
    text: str, value: _Value, standing: Standing, start: int, end: int
) -> Standing | None:
    """Judges also put their own verdict in quotation marks, since the rubric's example has them."""
    before = text[max(0, start - _REACH) : start]
    if is_reported(before) or shows_the_format(before):
        return None
    is_block = text[start] == ">" or text.startswith("```", start)
    scope = label_of(before).scope
    is_introduced = scope in (Scope.FINAL, Scope.WHOLE)
    only_the_value = value.start - start <= 3 and end - value.end <= 3
    if is_introduced and (only_the_value or value.bracketed) and end - value.end <= 3:
        return standing
    if only_the_value and value.bracketed and not is_block:
        return min(standing, Standing.PART if scope is Scope.PART else Standing.QUOTED)
    ends_with_it = end - value.end <= 12 and _ALONE.match(text, end)
    stands_apart = is_block or _SENTENCE_END.search(before[-16:]) or before.endswith("format: ")
    is_labelled = standing >= Standing.SAID or standing in (Standing.PLAIN, Standing.PLAIN_FINAL)
    is_code = "=" in text[max(start, value.start - 3) : value.start]
    is_passage = before.rstrip().endswith(":") and _A_SENTENCE.search(
        text, start, min(value.start, start + _REACH)
    )
    is_own = not is_passage and ends_with_it and stands_apart and is_labelled and not is_code
    return Standing.QUOTED if is_own else None


def _starts_a_line(text: str, place: int) -> bool:
    before = text[max(0, place - 12) : place].rstrip(DECORATION + "#[(")
    return not before or before.endswith("\n")
