"""Chooses among a reply's candidates. Where two have an equal claim, it chooses neither."""

import re
from itertools import pairwise

from .candidates import LABELLED, Candidate, Standing
from .labels import Scope, is_named, scope_of
from .own_words import SECOND_THOUGHTS
from .values import AMBIGUOUS, NO_VERDICT, Verdict

_PARTS = (Standing.PLAIN_PART, Standing.PART)
# A short line, or the few words before a colon that start a line, a sentence or a JSON key.
_HEADING = re.compile(
    r"(?m)^[-#*\d.) ]{0,9}([^\W\d][^\n:.!?*]{0,40})\*{0,2}$"
    r"|(?:^|[.{,] ?)[-#*\d.)\" ]{0,9}([^\W\d][^\n:.,!?*\"]{0,40})[*\"]{0,2}(?::| [-–—] )"
)
_DECLINES = re.compile(r"(?i)\b(?:cannot|can['’]t|unable to|no overall|not possible to)\b")
_WILL_NOT_RATE = re.compile(
    r"(?i)\b(?:I cannot|I can['’]t|unable to|I will not) (?:rate|judge|assess|evaluate|score)\b"
)
_INTRODUCED = re.compile(r"\w \w{1,20}:\s{0,3}\n[^\n]{0,24}\Z")
_REASON_FOLLOWS = re.compile(r"(?i)[\W_]{0,12}(?:\Z|(?:reason|explan|justif|rationale|feedback))")


def choose(text: str, found: list[Candidate]) -> Verdict:
    found = _without_echoes(found)
    if not found:
        return NO_VERDICT
    standing = max(candidate.standing for candidate in found)
    best = [candidate for candidate in found if candidate.standing == standing]
    if standing is Standing.PLAIN_PART:
        return _from_plain_parts(text, best)
    chosen = best[-1] if len({c.verdict for c in best}) == 1 else _among_rivals(text, best)
    if not chosen:
        return AMBIGUOUS
    if standing not in LABELLED and _WILL_NOT_RATE.search(text, chosen.end):
        return NO_VERDICT
    if standing is Standing.UNLABELLED and any(
        c.standing in LABELLED and c.verdict != chosen.verdict for c in found
    ):
        return AMBIGUOUS  # Brackets in passing do not overrule "Score: 3".
    later = [candidate for candidate in found if candidate.start >= chosen.start]
    if any(_contests(text, chosen, previous, c) for previous, c in pairwise(later)):
        return AMBIGUOUS
    return chosen.verdict


def rates_only_parts(text: str, found: list[Candidate]) -> bool:
    if choose(text, found) != AMBIGUOUS:
        return False
    parts = {candidate.label for candidate in found if candidate.standing in _PARTS}
    labelled = [candidate for candidate in found if candidate.standing in LABELLED]
    return len(parts | set(filter(None, _headings(text, labelled)))) > 1


def _without_echoes(found: list[Candidate]) -> list[Candidate]:
    """Alternatives that are followed by one verdict were the judge listing its options."""
    last = max(
        (c.start for c in found if c.verdict != AMBIGUOUS and c.standing not in _PARTS), default=-1
    )
    return [c for c in found if c.verdict != AMBIGUOUS or c.start > last]


def _from_plain_parts(text: str, parts: list[Candidate]) -> Verdict:
    """A lone "Helpfulness score: 4" is the verdict only where a verdict would stand."""
    if len(parts) > 1:
        return AMBIGUOUS if len({part.verdict.score for part in parts} - {None}) > 1 else NO_VERDICT
    [part] = parts
    is_verdict = is_named(part.label) and _REASON_FOLLOWS.match(text, part.end)
    line = text[: part.start].rpartition("\n")[2].lstrip(" *#-").casefold()
    is_verdict = is_verdict and line.startswith(part.label) and not _DECLINES.search(text)
    return part.verdict if is_verdict else NO_VERDICT


def _among_rivals(text: str, rivals: list[Candidate]) -> Candidate | None:
    """A later verdict replaces one with the same label, unless each is that of its own section."""
    *_, previous, last = rivals
    if last.standing in _PARTS:
        return last if len({rival.label for rival in rivals}) == 1 else None
    if last.standing not in LABELLED:
        return None
    if SECOND_THOUGHTS.search(text, max(previous.end, last.start - 200), last.start):
        return last
    if _INTRODUCED.search(text, max(previous.end, last.start - 80), last.start):
        return None  # It may be an excerpt from the answer.
    if len({rival.label for rival in rivals}) > 1:
        finals = [rival for rival in rivals if "final" in rival.label]
        return last if finals == [last] else None
    headings = _headings(text, rivals)
    if scope_of(headings[-1]) is Scope.FINAL:
        return last
    in_sections = len({h for h in headings if scope_of(h) is Scope.PART}) > 1
    return None if in_sections or len({rival.verdict for rival in rivals}) > 2 else last


def _headings(text: str, rivals: list[Candidate]) -> list[str]:
    """For each, the first heading since the one before it."""
    headings, start = list[str](), 0
    for rival in rivals:
        named = (m[1] or m[2] for m in _HEADING.finditer(text, start, rival.start))
        headings.append(next((h for h in named if scope_of(h) in (Scope.PART, Scope.FINAL)), ""))
        start = rival.end
    return headings


def _contests(text: str, chosen: Candidate, previous: Candidate, later: Candidate) -> bool:
    """Whether a weaker candidate that comes later could be the judge's last word."""
    if later.verdict == chosen.verdict or later.standing is Standing.PLAIN_PART:
        return False
    if later.standing is Standing.PART:
        return chosen.standing is Standing.UNLABELLED
    if SECOND_THOUGHTS.search(text, max(previous.end, later.start - 200), later.start):
        return True
    if chosen.standing in (Standing.FINAL, Standing.PLAIN_FINAL):
        return later.standing is Standing.PLAIN_FINAL
    return later.standing >= Standing.PLAIN_SAID_FINAL and later.standing != Standing.UNLABELLED
