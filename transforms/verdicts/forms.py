"""Notices, before any call, a rubric that asks for its verdict in a form that cannot be read.

It speaks only on evidence. A rubric that names no form at all may still get readable replies.
"""

import re
from collections.abc import Sequence

from .labels import Scope, is_named, label_of
from .structured import scope_of_key
from .values import DECORATION, NUMBER, Numbers, Preferences, Values, Words

CRITERIA_ADVICE = (
    "A call has one verdict: ask for an overall one, or make each its own [[criteria]] table."
)

_SLOT = re.compile(r"\{\w{1,60}\}")
_BRACKETS = re.compile(r"\[\[([^\[\]\n]{1,60})\]\]")
_PLACEHOLDER = re.compile(
    r"(?i)\W{0,3}[nxyz#]?\W{0,3}"
    r"|.*(?:number|integer|value|mark|letter|option|label|your|\d ?(?:-|to) ?\d).*"
)
_KEY = re.compile(r"[\"']([A-Za-z][\w ]{0,40})[\"'] ?:")
_READABLE_LABEL = re.compile(
    r"(?i)\[RESULT\]|\b(?:rating|score|verdict|grade|winner)[*\"]{0,2}[:>]"
)
_WORD = r"[\"'`*]{0,2}[A-Za-z][\w-]{0,20}[\"'`*]{0,2}"
_WORDS_ASKED = re.compile(
    r"\b(?i:answer|respond|reply|output|say|return|write|end)(?: (?:with|only|just|either|exactly"
    rf"|one|a|single|the|word|of)){{0,5}}:? ((?:{_WORD}, ){{0,6}}{_WORD},?(?: or |/){_WORD})"
)
_OPPOSITES = re.compile(r"(?i)\b(?:yes|true|pass|correct|safe|good)\b|[\"'`]|^(?-i:[A-Z]{1,20})\b")
_RANGE = re.compile(
    r"(?i)\b(?:scale|score|rating|rate|grade|number|integer)\b[^.\n\d]{0,40}"
    rf"({NUMBER})(?: \([^()]{{1,40}}\))? ?(?:-|–|to|and) ?({NUMBER})"
    r"(?!\d| (?:words|sentences|lines|paragraphs|points? for))"
)


def unreadable_form(rubric_text: str, kind: str, options: Sequence[str]) -> str | None:
    """A sentence on why replies to this rubric would not be read, or None if they would be.

    `kind` is "single" or "pairwise", and `options` are the scale's.
    """
    text, values = _SLOT.sub("", rubric_text), _values(kind, options)
    if isinstance(values, Numbers):
        wanted = f"a number from {options[0]} to {options[-1]}, as in `Rating: [[n]]`"
    else:
        wanted = "one of " + ", ".join(f"`[[{option}]]`" for option in options)
    if asked := _other_form(text, values):
        return f"The rubric asks for {asked}, which cannot be read as a verdict. Ask for {wanted}."
    if not isinstance(values, Numbers):
        if not (values.spelling.search(text) or _BRACKETS.search(text)):
            return f"The rubric names none of the verdicts that can be read. Ask for {wanted}."
    elif stated := _other_range(text, options):
        return (
            f"The rubric asks for a number from {stated}, but its scale is {options[0]} to "
            f"{options[-1]}. Make `scale` and the wording agree."
        )
    if len(parts := _parts_asked(text)) > 1:
        return f"The rubric asks for several verdicts ({', '.join(parts[:4])}). {CRITERIA_ADVICE}"
    return None


def _values(kind: str, options: Sequence[str]) -> Values:
    if kind == "pairwise":
        return Preferences()
    try:
        return Numbers(float(options[0]), float(options[-1]))
    except ValueError:
        return Words(tuple(options))


def _other_form(text: str, values: Values) -> str | None:
    if examples := [inside.strip(DECORATION) for inside in _BRACKETS.findall(text)]:
        if any(values.read(e) or is_named(e) or _PLACEHOLDER.fullmatch(e) for e in examples):
            return None
        if any(values.spelling.search(e) for e in examples) and "/" in "".join(examples):
            return None  # As in [[PASS/FAIL]].
        if not _READABLE_LABEL.search(_BRACKETS.sub("", text).replace(": ", " ")):
            return " or ".join(f"`[[{example}]]`" for example in list(dict.fromkeys(examples))[:3])
    if "json" in text.lower() and (keys := list(dict.fromkeys(_KEY.findall(text)))):
        whole = any(scope_of_key(key) in (Scope.WHOLE, Scope.FINAL) for key in keys)
        if not whole and sum(map(is_named, keys)) != 1:
            return f"JSON with no `verdict` or `score`, but {', '.join(f'`{k}`' for k in keys[:4])}"
    if not _READABLE_LABEL.search(text) and not _RANGE.search(text):
        for match in _WORDS_ASKED.finditer(text):
            if _OPPOSITES.search(match[1]) and not values.spelling.search(match[1]):
                return match[1]
    return None


def _other_range(text: str, options: Sequence[str]) -> str | None:
    """The range that the rubric states, unless it also states the scale's own."""
    stated = [[end.replace(",", ".").replace("−", "-") for end in r] for r in _RANGE.findall(text)]
    ends = sorted(float(end) for pair in stated for end in pair)
    own = [float(options[0]), float(options[-1])]
    if not stated or [ends[0], ends[-1]] == own or own in [sorted(map(float, r)) for r in stated]:
        return None
    return f"{ends[0]:g} to {ends[-1]:g}"


def _parts_asked(text: str) -> list[str]:
    """The labels of the form's lines, if each is that of a part."""
    labels = [
        label_of(text[max(0, match.start() - 80) : match.start()])
        for match in _BRACKETS.finditer(text)
    ]
    same_placeholder = len(set(_BRACKETS.findall(text))) == 1
    if not same_placeholder or any(label.scope in (Scope.WHOLE, Scope.FINAL) for label in labels):
        return []
    return list(dict.fromkeys(label.words for label in labels if label.scope is Scope.PART))
