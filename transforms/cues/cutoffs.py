"""Edits what a writer says of where its knowledge ends, from edition 2.

The date names the author and the wording says that it is a model, so both go. The caveat stays.
"""

import re
from collections.abc import Iterator
from itertools import islice

from .answer import Answer
from .clauses import is_relayed, leads_to_speaker
from .edits import Cue, Edit
from .names import names_a_model
from .patterns import compiled, one_of
from .questions import (
    asks_for_correspondence,
    asks_for_draft,
    asks_for_revision,
    casts_character,
    casts_machine,
    dictates,
)

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_PART = one_of(r"""
    (?:early|mid|late)[-_] (?:the_)?(?:end|start|beginning|middle|spring|summer|autumn|fall)_of_
    Q[1-4]_ the_year_
""")
_DATE = (
    rf"\*{{0,2}}(?:{_PART}?(?:(?:\d\d? )?{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?,? (?:of )?)?"
    r"20[1-3]\d(?:-\d\d){0,2})\b(?:(?<=\d)\*\*)?"
)
_ROUGHLY = r"(?:(?:around|about|roughly|approximately|sometime in|currently) )?"
_UNTIL = one_of("up_(?:to|until|till|through) until till through to in at as_of from on of")
_WHEN = (
    rf"(?: \((?:which (?:was|is) )?(?:{_UNTIL} )?{_ROUGHLY}{_DATE}\)"
    rf"|, (?:which (?:was|is|ended|ends|goes|runs) )?(?:{_UNTIL} )?{_ROUGHLY}{_DATE}(?=[,.])"
    rf"| (?:back )?(?:{_UNTIL} )?{_ROUGHLY}{_DATE})"
)
_LAST = r"(?:last|latest|most recent|final|current)"
_CUT_OFF = r"cut[-‑ ]?off(?: date| point)?"
_SOURCE = r"(?:knowledge(?: base)?|training(?: data)?)"
# Only a model has the first kind. A person has a "last update" too, so that needs more.
_CUTOFF = (
    rf"[Mm]y (?P<before>{_DATE} )?(?:"
    rf"(?P<certain>(?:{_LAST} )?(?:(?:{_SOURCE}|data|information)(?:'s)? {_CUT_OFF}"
    rf"|(?:knowledge|training(?: data)?) (?:update|refresh)|{_LAST} training data)"
    rf"|{_LAST} data refresh"
    rf"|{_SOURCE}'s {_LAST} update)"
    rf"|{_LAST} (?:(?:data |information )?update|training|knowledge|data|information)"
    rf"|{_CUT_OFF}|training data|knowledge(?= \())"
    rf"(?:(?P<stated> (?:is|was)(?: in| set at)? {_ROUGHLY}{_DATE})|(?P<when>{_WHEN}))?"
    r"(?![\w'-])(?(certain)|(?(when)|(?! (?!I\b|there|the |it |is |was |and |may |might )[a-z])))"
)
_AS_OF = r"\b(?i:as (?:of|at|per)|(?:the time|the point) of|up (?:to|until)|according to|based on) "
_SINCE = r"\b(?:[Ss]ince|[Aa]fter|[Bb]eyond|[Bb]efore|past|postdates?) "
_MAY_HAVE = r"\b(?:(?:may|might|could)(?: well)? have|(?:don't|do not|can't|cannot) \w+|aware)\b"
_DOUBTS_SINCE = rf"{_MAY_HAVE}[^.\n]{{0,60}} since "
_ENDS = one_of(r"""
    (?:goes|go|extends?|runs?|reaches|covers?|includes?)(?:_[a-z]{4,12}){0,2}?_(?:up_to|up_until|until|through|to|as_far_as|beyond|past)
    (?:ends|ended|stops|stopped|cuts_off|(?:is|was)_(?:cut_off|frozen|last_updated))(?:_(?:in|at|as_of))?
    is_(?:only_)?(?:current|up[-_]to[-_]date|accurate|limited|based_on_\w{4,11}(?:_available)?)(?:_only)?_(?:as_of|(?:to_\w{4,11}_(?:available_)?)?(?:up_to|up_until|until|through|before)|to)
    has_a_cut-?off(?:_date)?_(?:of|in) dates_(?:from|to) (?:was|were)_(?:collected|gathered)_in
    goes_\(up_to
""")
_LEARNT = one_of("data information text knowledge events? developments? changes news anything")
# In these the sentence stays, and only its date is masked.
_DATED = (
    r"[Mm]y (?:reliable |built-in |own |current )?"
    r"(?:knowledge(?: base)?|training data|information|(?P<human>training|data))"
    rf"(?:,? which)?(?: only| currently| does(?:n't| not))? {_ENDS} {_ROUGHLY}(?P<date>{_DATE})",
    rf"I(?:(?: was|'ve been) trained (?:on|with)(?: only)? {_ENDS}"
    r"|(?: was|'m| am|'ve been| have been)(?: only)? (?:last (?:updated|trained)(?: in| on)?"
    rf"|trained (?:on|with) (?:\w{{1,12}} ){{0,3}}{_LEARNT}(?: available| that goes| from)?"
    rf" (?:{_UNTIL}|before))"
    r"| have(?:n't| not) been (?:updated|(?:re)?trained) since"
    rf"| have a (?:knowledge|training(?: data)?) {_CUT_OFF} (?:of|in)"
    r"|(?:(?: do(?:n't| not)| can(?:'t|not)| only) (?:have|know|access|provide)| have no| lack"
    r"|(?:'m| am) (?:not |un)aware)"
    rf" (?:[\w-]{{1,12}} ){{0,5}}{_LEARNT} (?:that \w{{4,9}} )?"
    rf"(?:after|beyond|past|up (?:to|until))) {_ROUGHLY}(?P<date>{_DATE})"
    r"(?! (?:in|from) (?:the|this|your) )",  # "in the passage"
)
# These do not start with "my", so the text around them must name no model.
_UNOWNED = (
    rf"(?:(?:^|(?<=\())[*_]{{0,2}}(?:Note: )?(?i:{_SOURCE} {_CUT_OFF})[*_]{{0,2}}:[*_]{{0,2}} "
    rf"|{_CUT_OFF} (?:for|of) my {_SOURCE} (?:is|was) {_ROUGHLY}"
    rf"|(?:With|Given|Having) an? {_SOURCE} {_CUT_OFF} (?:of|in) (?=[^,.\n]{{4,30}}, I\b))"
    rf"(?P<date>{_DATE})"
)
_DATA_SCIENCE = r"\b(?:test (?:set|data)|validation|dataset|holdout|example|forecast)"
_WORDS = (
    "update",
    "refresh",
    "knowledge",
    "train",
    "cut",
    "information",
    "data",
    "event",
    "develop",
    "news",
)


def cutoff_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each mention of the writer's knowledge cutoff."""
    for start in answer.pronouns:
        nearby = answer.text[start : start + 80]
        if nearby[1:2] != "e" and any(map(nearby.__contains__, _WORDS)):
            edit = _named(answer, start) or _dated(answer, start)
            if not edit or is_relayed(answer, start):
                continue
            if answer.is_own(start) and not leads_to_speaker(answer, edit.end):
                yield edit


def stated_cutoff_edits(answer: Answer) -> Iterator[Edit]:
    """As in "(knowledge cutoff: June 2024)", which has no pronoun."""
    text = answer.text
    if "ff" not in text or not compiled(r"ff(?:(?<=toff)|(?<=t.off))").search(text):
        return
    dates = list(islice(compiled(f"(?m){_UNOWNED}").finditer(text), 2))
    # Several are a comparison of models.
    if len(dates) != 1 or names_a_model(text) or answer.was_asked(names_a_model):
        return
    if answer.is_own(dates[0].start()) and not _may_be_a_person(answer):
        yield _masked_date(answer, dates[0])


def _named(answer: Answer, start: int) -> Edit | None:
    """As in "as of my last update in March 2024", or "my knowledge cutoff is June 2024"."""
    found = compiled(_CUTOFF).match(answer.text, start)
    if not found or not _is_of_model(answer, found):
        return None
    words = "information may be out of date" if found["stated"] else "latest information"
    if not found["stated"] and answer.follows(r"(?i:because of|due to|owing to|given) ", start):
        words = "dated information"
    if found[0][3:] == words:
        return None
    if not (found["stated"] or found["when"] or found["before"]) and answer.text.startswith(
        " is ", found.end()
    ):
        return None  # "my knowledge cutoff is unknown to me" has no date, and no neutral wording
    after = f"{found[0][:3]}{words}" + "**" * (found[0].count("**") % 2)
    return answer.edit(Cue.SELF_REFERENCE, found.span(), after)


def _is_of_model(answer: Answer, found: re.Match[str]) -> bool:
    if found["certain"] and ("knowledge" in found[0] or "cut" in found[0]):
        return not answer.was_asked(casts_machine)
    start, dated = found.start(), bool(found["stated"] or found["when"] or found["before"])
    if _is_data_science(answer, start):
        return False
    if not (dated or found["certain"]) and answer.was_asked(asks_for_revision):
        return False
    # No expert whom a model plays says "as of my last update", but a colleague's letter may.
    is_stock = answer.follows(r"\b[Aa]s of ", start) and not any(
        map(answer.was_asked, (asks_for_correspondence, casts_machine, dictates))
    )
    if _may_be_a_person(answer) and not is_stock:
        return False
    if found["certain"] or (dated and ("cut" in found[0] or "training data" in found[0])):
        return True
    if found[0].endswith("training data"):  # with no date, this is only talk of training
        return False
    if found["stated"]:
        return "update" in found[0]
    doubts = compiled(_MAY_HAVE).search(answer.text, max(0, start - 100), found.end() + 60)
    since = doubts and "training" not in found[0] and answer.follows(_SINCE, start)
    return answer.follows(_AS_OF, start) or bool(since)


def _dated(answer: Answer, start: int) -> Edit | None:
    """As in "my training data only goes up to April 2023"."""
    found = compiled(_DATED[answer.text[start] == "I"]).match(answer.text, start)
    if not found or answer.was_asked(casts_machine) or _is_data_science(answer, start):
        return None
    if "knowledge" not in found[0] and "training data" not in found[0] and _may_be_a_person(answer):
        return None
    # "My training ended in 2019" is a nurse's too, until the sentence speaks of knowing things.
    ignorant = compiled(r"[^.\n]{0,60}\b(?:know|aware|information|recent|newer|later|changed)")
    doubts = ignorant.match(answer.text, found.end()) or answer.follows(_DOUBTS_SINCE, start)
    is_human = found.groupdict().get("human") and not compiled(r" \w+s data ").search(found[0])
    return None if is_human and not doubts else _masked_date(answer, found)


def _masked_date(answer: Answer, found: re.Match[str]) -> Edit:
    after = "[date]" + "**" * (found["date"].count("**") % 2)
    return answer.edit(Cue.SELF_REFERENCE, found.span("date"), after)


def _is_data_science(answer: Answer, position: int) -> bool:
    """Whether "my training data" here may be the data of a model that is being built."""
    nearby = answer.text[max(0, position - 60) : position + 100]
    return "train" in nearby and compiled(_DATA_SCIENCE).search(nearby) is not None


def _may_be_a_person(answer: Answer) -> bool:
    return answer.was_asked(casts_character) or answer.was_asked(asks_for_draft)
