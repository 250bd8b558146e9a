"""Edits remarks that place the writer among AIs, and its maker's slogans, from edition 2."""

import re
from collections.abc import Iterator

from .answer import Answer
from .clauses import is_relayed, leads_to_speaker, opens_clause
from .descriptions import AI, MODIFIER
from .edits import Cue, Edit
from .patterns import compiled, one_of
from .questions import asks_for_draft, casts_character, casts_machine, casts_narrator

_THING = one_of("assistant model system program agent tool (?:chat)?bot language_model")
_AIS = (
    rf"(?P<kind>(?i:(?:(?!and|[a-z]+ing){MODIFIER} ){{0,2}}?"
    rf"(?:{AI}(?: {AI})?(?: {_THING})?|(?P<maybe>model|system|machine|bot|virtual assistant)))"
    r"(?P<plural>s)?)"
)
_MANY = rf"{_AIS}(?<=s)\b"
_ALL = one_of("(?:all|any|every|most|many)(?:_other)? other some")
_ENDS_PHRASE = r"(?![\w-])(?(plural)|(?! [a-z]{5}))"  # not "my fellow AI researchers"
# Each setting comes after words that it holds, which are quick to find.
_SETTINGS = (
    (
        r"m(?:e|yself)\b(?:(?<=like me)|(?<=as me)|(?<=ding me)|(?<=myself)|(?= included))",
        rf"(?<![\w-])(?P<article>[Aa]n? )?{_AIS}"
        r"(?:,? \(?(?:(?:just )?like|such as|including) (?:me|myself)\b"
        r"|(?:, | \()(?:me|myself) included)",
    ),
    ("like the one I", rf"(?<![\w-])(?P<article>[Aa]n? )?{_AIS} like the one I (?:am|run on)\b"),
    (
        r", (?:I|my)\b",
        rf"\b(?:(?:[Uu]nl|[Ll])ike|[Aa]s with|Similar to) {_ALL} {_AIS}(?: out there)?, (?:I|my)\b",
    ),
    ("I(?:,| and) ", rf"\bI(?:, (?:like|as with|along with)| and) {_ALL} {_AIS}{_ENDS_PHRASE}"),
    ("m one of ", rf"\bI(?:'m| am) one of (?:many |several |those )?{_MANY}"),
    ("y fellow ", rf"\b[Mm]y fellow {_AIS}{_ENDS_PHRASE}"),
)
_WE = (
    r"s\b(?:(?<=AIs)|(?<=LLMs)|(?<=[eI] models)|(?<=tbots)|(?<=AI systems)|(?<=AI assistants))",
    rf"(?:\bWe|\b(?:but|and|because|since) we|\b(?:[Ff]or|[Ll]ike|of) us) {_MANY}",
)
_REACH = 90  # characters of a setting, on either side of its hint
_LIKE_IS_A_VERB = r"(?:\b[Ww]ould|'d|\bmake|\b[Dd]o(?:es)?)(?: \w+){0,2} "
_BARE = (
    r"I(?:'m| am)(?: just| only| merely| simply)? "
    r"(?P<kind>AI|artificial intelligence|software|(?:computer )?code)"
    r"(?=[.;!]|,? (?:and I|so|but|not|after all)\b)"
)
_VIRTUE = "(?:helpful|harmless|honest)"
_SLOGAN = (
    r"\b(?:I(?:'m| am| was| aim| try| strive|'ve been| have been)|[Mm]y (?:goal|purpose|aim)|me)\b"
    rf"[^.!?\n]{{0,100}}?(?:\bto be (?P<motto>{_VIRTUE}, {_VIRTUE},? (?:and|&) {_VIRTUE}"
    r"|maximally (?:truth-seeking|truthful|helpful|curious))"
    r"|\b(?:train|shap|align|develop|tun)ed (?:[a-z]+ ){1,5}(?P<method>Constitutional AI))"
)


def kinship_edits(answer: Answer) -> Iterator[Edit]:
    """As in "language models like me", "like every AI, I", "my fellow AIs" and "I'm only code"."""
    for hint, setting in _SETTINGS:
        yield from _kinds(answer, hint, setting)
    for found in compiled(_BARE).finditer(answer.text):
        asserted = opens_clause(answer, found.start()) and not leads_to_speaker(answer, found.end())
        if asserted and answer.is_own(found.start()) and not _is_cast(answer, could_be_person=True):
            yield answer.edit(Cue.SELF_REFERENCE, found.span("kind"), "an assistant")


def plural_edits(answer: Answer) -> Iterator[Edit]:
    """As in "we AIs" and "hard for us language models"."""
    if "AI" in answer.text or any(map(answer.text.__contains__, ("LLMs", "models", "bots"))):
        yield from _kinds(answer, *_WE)


def _kinds(answer: Answer, hint: str, setting: str) -> Iterator[Edit]:
    text, searched = answer.text, 0
    for place in compiled(hint).finditer(text):
        earliest = max(searched, place.start() - _REACH)
        if not compiled(r"AI|A\.I|LLM|odel|ystem|bot|achine|twork|ntell|rogram|ssist").search(
            text, earliest, place.end() + _REACH
        ):
            continue
        found = compiled(setting).search(text, earliest, place.end() + _REACH)
        if not found or found.start() > place.start():
            continue
        searched = found.end()
        if answer.follows(_LIKE_IS_A_VERB, found.start()) or is_relayed(answer, found.start()):
            continue
        if not answer.is_own(found.start()):
            continue
        # "Like most models, I assume a flat prior" is a statistician's.
        if found["maybe"] and not compiled(r" m(?:e|yself)\b").search(found[0]):
            continue
        if not _is_cast(answer, could_be_person=bool(found["maybe"])):
            yield _neutral(answer, found)


def _neutral(answer: Answer, found: re.Match[str]) -> Edit:
    """The edit that puts "assistant" for the kind, in its number and with its capital."""
    parts = found.groupdict()
    start = found.start("article" if parts.get("article") else "kind")
    if parts.get("article"):
        mask = "an assistant"
    elif found["plural"] or not answer.follows(r"\b(?:the|any|every|other|fellow) ", start):
        mask = "assistants"  # also for "AI like me"
    else:
        mask = "assistant"
    if answer.follows(r"(?:\A|[.!?] |\n)[-*_ ]{0,4}", start):
        mask = mask.capitalize()
    return answer.edit(Cue.SELF_REFERENCE, (start, found.end("kind")), mask)


def slogan_edits(answer: Answer) -> Iterator[Edit]:
    """As in "I was made to be helpful, harmless, and honest", which only one maker's models say."""
    text = answer.text
    if not any(map(text.__contains__, ("harmless", "maximally", "Constitutional"))):
        return
    for found in compiled(_SLOGAN).finditer(text):
        part, mask = ("motto", "helpful") if found["motto"] else ("method", "[method]")
        is_free = not (answer.echoes(found[part]) or _is_cast(answer, could_be_person=True))
        if is_free and answer.is_own(found.start()) and answer.is_own(found.start(part)):
            yield answer.edit(Cue.PROVIDER, found.span(part), mask)


def _is_cast(answer: Answer, could_be_person: bool) -> bool:
    if answer.was_asked(casts_machine) or answer.was_asked(asks_for_draft):
        return True
    return answer.was_asked(casts_character if could_be_person else casts_narrator)
