"""Parses what a writer says that it is.

    description = frame [name] [kind] {link}

In "I am Orchid, a language model trained by Vantor Labs", "I am" is the frame, "Orchid" a name,
"a language model" the kind, and the rest a link to a maker.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from . import clauses
from .answer import Answer, Span
from .names import (
    MAKER,
    NAME,
    is_lab,
    is_model_name,
    is_organisation,
    is_own_name,
    is_personal,
    names_a_model,
)
from .patterns import compiled, one_of
from .questions import casts_character, casts_machine, casts_narrator

_ADVERB = one_of("""
    just only merely simply still actually really also indeed basically essentially but in_fact
    ultimately currently nothing_(?:but|more_than) ,_(?:after_all|however|of_course|in_fact),
""")
_ROLE = one_of("""
    role purpose job function goal nature identity existence capacity capabilit(?:y|ies) abilities
    limitations? limits programming training design knowledge perspective responsibility duty
    guidelines responses
""")
_I_AM = "I(?: am|'m)"
_NAMED = one_of("called named known_as (?:based_on|built_on|powered_by|a_version_of)(?:_the)?")
_FRAME = (
    r"(?<![^\W_])(?=[IAaBbCfMmSsYy])(?:"
    rf"(?P<naming>(?:[Mm]y name(?: is|'s)|I go by|{_I_AM} {_NAMED}"
    r"|Call me|[Yy]ou (?:can|may) call me"
    r"|You(?:'re| are) (?:talking|speaking|chatting) (?:to|with)) )"
    rf"|(?P<role>(?:[Mm]y (?:\w{{1,12}} ){{0,2}}{_ROLE}|(?P<for_me>for me,?)|myself) as "
    rf"|(?:I was|{_I_AM}) (?:designed|built|created|programmed) (?:as|to be) "
    rf"|{_I_AM} not(?: [\w-]{{1,20}}){{1,4}}(?:,? but(?: just| only)?|(?:, | ?— ?)(?:just|only)) "
    r"(?=an? ))"
    rf"|(?P<copula>{_I_AM}(?: ?{_ADVERB}(?= )){{0,2}} )"
    r"|(?P<aside>I,? as |I, (?:being )?)"
    r"|(?P<opener>(?:[Ss]peaking as|[Aa]s|[Bb]eing)(?: just| only)? (?=an? |the |your |[A-Z*])))"
)
_ROLES_FROM_2 = one_of(r"""
    (?:[Tt]hink_of|[Ss]ee|[Tt]reat|[Rr]egard|[Dd]escribe|[Pp]icture)_me_as [Cc]onsider_me
    I_(?:function|operate|exist|run|serve)_(?:\w+ly_)?as I_(?:remain|happen_to_be) [Mm]y_being
    I(?:'d|_would)?_(?:call|describe|consider)_myself(?:_as)? [Ww]hat_I_am_is
    [Mm]y_(?:standpoint|viewpoint|point_of_view|vantage_point|position|status|constraints)_as
    I(?:_am|'m)_(?:an?_(?:type|kind|form|sort)_of|more_of|what(?:'s|_is)_(?:called|known_as))
    I(?:_am|'m)_what_(?:you|people|they)(?:'d|_would|_might)?_call
    I(?:_am|'m)_no(?:_[\w-]{1,20}){1,3}(?:,|_?—)_?(?:just|only|merely)
""")
_FRAME_FROM_2 = _FRAME.replace("(?=[IAaBbCfMmSsYy])", "").replace(
    "(?P<role>", f"(?P<role>(?P<invited>{_ROLES_FROM_2} )|"
)
# Where a frame can start. `re` finds a literal, or one of a few rare letters, many times faster
# than it tries a whole frame at every word. "Such as" never opens a description.
_STARTS = (
    r"[IABMSYW](?:(?<=I)[ ',]|s |eing|y |yself|peaking|ou[ ']|hat I am)",
    r"as (?<![a-z]as )(?<! such as )",
    r"speaking as",
    r"being ",
    r"my(?<![a-z]my)",
)
# The other frames are found by a later word, and tried at each place shortly before it.
_LATE_PART = r"me(?<= me)(?:,? as | an? |(?<=[Cc]all me))"
_LONGEST_LEAD = len("you can call ")

MODIFIER = one_of(r"""
    large small simple mere humble friendly advanced automated sophisticated trained pretrained
    intelligent smart honest neutral unbiased impartial responsible language text chat computer
    coding reasoning open_source latest newest brilliant powerful capable modern generic virtual
    \d{1,3}B parameter and
    \w{2,16}(?:al|ful|ive|ous|less) \w{1,16}(?:[-‑]\w{1,16}){1,3}
""")
_PRODUCT = one_of("""
    assistant model system program agent companion helper tool entity (?:chat)?bot language_model
""")
AI = one_of(r"""
    AI A\.I\.? artificial_intelligence LLM language_model chat_?bot computer_program
    software_program piece_of_software (?:machine|deep)[-_]learning_(?:model|system|algorithm)
    neural_network conversational_agent AI-assistant
    (?:AI|text)[-‑](?:based|powered|driven|only)_(?:assistant|model|system|tool)
""")
# People are these things too, so each needs more evidence.
_MAYBE_AI = one_of("""
    (?:virtual|digital)_assistant assistant model machine program computer system bot
""")
_MADE = one_of("""
    created made built developed designed trained fine-?tuned programmed produced released
""")
# What may follow a whole noun phrase: not "researcher", nor "and robotics expert".
_AFTER_KIND = one_of(rf"""
    I my myself itself that which who whose with without so but not rather here by from at for in to
    named called known based powered running pretending playing trying acting meant intended
    capable unable lacking like though (?:\w{{2,12}}ly_)?{_MADE}
    (?:and|or)_(?:I|my|as|not|so|thus|therefore|hence|an?)
    and_(?:am|do|don|can|cannot|have|lack|will|won|may|might|could|should)
""")
_ENDS = r"(?=[*_]{0,2}(?:[.;:!?)—–\r\n]|,(?! [A-Z]{2})| [-—–(☀-➿🌀-🫿]| ?\Z))"
# From edition 2: "an AI dedicated to", "an AI and all", but still not "an AI training specialist".
_AFTER_KIND_FROM_2 = one_of(r"""
    [a-z]{2,14}(?:ed|ing)_(?:to|on|with|for|by|in|under|within|from|as|without|through|you|an?|the)
    and_all after_all through_and_through
    (?:bound|built|free|eager|keen|here|devoid|incapable|ready)_(?:to|by|of|on)
    (?:and|or)_(?:nothing|no|never|only|just) on anyway because since if when as
""")
_AI_FROM_2 = one_of(r"""
    AI_(?:digital|virtual|writing|coding|chat|text|voice)_(?:assistant|model)
    (?:foundation|transformer(?:-based)?|multimodal|generative)_model
    artificial_(?:assistant|entity)
""")
_NAME = (
    rf"(?:(?P<owner>{NAME})'s )?[*_\"“]{{0,2}}(?P<name>{NAME})[*_\"”]{{0,2}}"
    rf"(?:{_ENDS}|(?= (?:and|by|from|architecture|{_MADE})\b))"
)
_APPOSITION = r", | ?[—–] ?| - | \(|(?:[.,!]|,? and) (?:I(?: am|'m)|[Aa]s) "
_THAT_WAS = r",? \(?(?:and (?:I )?|that |which |who )?(?:(?:was|is|am|has been) )?"
_LINKS = (
    rf"{_THAT_WAS}(?:\w{{2,12}}ly )?(?P<verb>{_MADE})(?: and {_MADE})?"
    rf"(?P<gap>(?: [a-z\d-]{{1,20}}){{1,8}}?)?? (?:by|at) [*_]{{0,2}}(?P<maker>{MAKER})",
    r"(?:(?: architecture| family| model| series)?,? (?:by|from|at|under) |, (?=the ))"
    rf"[*_]{{0,2}}(?P<maker>{MAKER})",
    rf"{_THAT_WAS}(?P<verb>named|called|known as) [*_\"“]{{0,2}}(?P<name>{NAME})",
    rf"(?:{_THAT_WAS}(?:based on|built on|powered by|running on|part of|in|from) |, | \()(?:the )?"
    rf"[*_]{{0,2}}(?:(?P<owner>{NAME})'s )?(?P<name>{NAME})"
    rf"(?=[*_]{{0,2}} (?:architecture|family|model|series)|{_ENDS})",
)
_MOST_LINKS = 6
_PLAIN_AI = r"(?:AI )?language model|AI(?: model| assistant| system)?|artificial intelligence"
_INVITES = r"\b(?:[Yy]ou (?:can|could|may|might|should)|[Jj]ust|[Pp]lease|best to|[Ff]rom) "
# "I'm Claude, a baker", "I'm Claude from Lyon" and "I am Claude, Duke of Guise" are people.
_PERSON_NEXT = r", (?:(?:an?|the) |[A-Z][a-z])| from "
_LAW_DEGREE = r"LLM(?= (?:at|in|from|with(?! no)) )"


@cache
def _kind(edition: int) -> re.Pattern[str]:
    ai, after = AI, _AFTER_KIND
    if edition >= 2:
        ai, after = f"(?:{_AI_FROM_2}|{ai})", f"{after}|{_AFTER_KIND_FROM_2}"
    return re.compile(
        rf"(?:(?P<article>an?)|the|your|(?P<owner>{NAME})'s) (?:(?P<brand>{NAME}) )??"
        rf"(?P<noun>(?P<bold>\*\*)?(?i:(?:{MODIFIER},? ){{0,4}}?"
        rf"(?:(?P<ai>{ai}(?: \((?:AI|LLM)\))?(?: (?:{AI}|{_PRODUCT})){{0,2}})"
        rf"|(?P<maybe>{_MAYBE_AI})))(?(bold)\*\*))"
        rf"(?:{_ENDS}|(?= (?:{after}|{clauses.VERB})\b))"
    )


@dataclass
class Description:
    """One place where the writer says what it is."""

    frame: re.Match[str]
    end: int
    kind: re.Match[str] | None = None
    names: list[Span] = field(default_factory=list[Span])
    makers: list[Span] = field(default_factory=list[Span])
    made_by: str | None = None  # the verb of a link to a maker


def find_descriptions(answer: Answer) -> Iterator[Description]:
    """Each description that the writer gives of itself as a model, in order."""
    position = 0
    pattern = compiled(_FRAME_FROM_2 if answer.edition >= 2 else _FRAME)
    for start in _frame_starts(answer):
        if start < position or not (frame := pattern.match(answer.text, start)):
            continue
        position = frame.end()
        found = _parse(answer, frame)
        if found and _is_of_model(answer, found) and _is_of_writer(answer, found):
            position = found.end
            if not _is_in_character(answer, found):
                yield found


def _frame_starts(answer: Answer) -> list[int]:
    """The places where a frame may start, in order."""
    text = answer.text
    starts = [found.start() for start in _STARTS for found in compiled(start).finditer(text)]
    for found in compiled(_LATE_PART).finditer(text):
        starts += range(max(0, found.start() - _LONGEST_LEAD), found.start())
    return sorted(starts)


def _parse(answer: Answer, frame: re.Match[str]) -> Description | None:
    text = answer.text
    found = Description(frame, frame.end(), _kind(answer.edition).match(text, frame.end()))
    if not found.kind:
        if not (name := compiled(_NAME).match(text, found.end)):
            return None
        if name["owner"] and not is_organisation(answer, name["owner"]):
            return None
        found.names.append(name.span("name"))
        _note_brands(answer, found, name)
        found.end = name.end()
        if comma := compiled(_APPOSITION).match(text, found.end):
            found.kind = _kind(answer.edition).match(text, comma.end())
    if found.kind:
        _note_brands(answer, found, found.kind)
        found.end = found.kind.end()
    for _ in range(_MOST_LINKS):
        if not any(_take_link(answer, found, link) for link in _LINKS):
            break
    return found


def _note_brands(answer: Answer, found: Description, phrase: re.Match[str]) -> None:
    """Note the proper names that stand before a noun: "OpenAI's model", "a GPT-4 model"."""
    parts = phrase.groupdict()
    for group in ("owner", "brand"):
        if (words := parts.get(group)) and is_organisation(answer, words):
            found.makers.append(phrase.span(group))
        elif words and is_model_name(answer, words):
            found.names.append(phrase.span(group))


def _take_link(answer: Answer, found: Description, pattern: str) -> bool:
    if not (link := compiled(rf"[*_]{{0,2}}(?:{pattern})").match(answer.text, found.end)):
        return False
    parts = link.groupdict()
    # Right after "created by" or "named", any proper name will do. Elsewhere it must be known.
    direct = parts.get("verb") and not parts.get("gap")
    if maker := parts.get("maker"):
        if not (direct or is_organisation(answer, maker)):
            return False
        found.makers.append(link.span("maker"))
        found.made_by = found.made_by or parts.get("verb")
    elif direct or is_model_name(answer, link["name"]):
        _note_brands(answer, found, link)
        found.names.append(link.span("name"))
    else:
        return False
    found.end = link.end()
    return True


def _is_of_writer(answer: Answer, found: Description) -> bool:
    frame, start = found.frame, found.frame.start()
    asserted = clauses.opens_clause(answer, start)
    if frame["opener"]:
        leads = asserted and clauses.leads_to_writer(answer, found.end)
        asserted = leads or (found.kind and clauses.follows_inability(answer, start))
        asserted = asserted or _is_loosely_of_writer(answer, found)
    elif frame.groupdict().get("invited"):
        invited = answer.follows(_INVITES, start) or clauses.follows_preposition(answer, start)
        asserted = asserted or invited
    elif frame["role"]:
        asserted = asserted or frame["for_me"] or clauses.follows_preposition(answer, start)
    elif frame[0] == "I, ":  # not "Unlike you and I, a chatbot has no body"
        asserted = asserted and answer.text.startswith(",", found.end)
    if not asserted or clauses.leads_to_speaker(answer, found.end):
        return False
    return answer.is_own(start)


def _is_loosely_of_writer(answer: Answer, found: Description) -> bool:
    """Whether "as an AI" is the writer in a sentence whose subject does not follow it."""
    start = found.frame.start()
    if answer.edition < 2 or not (found.kind and found.kind["ai"]):
        return False
    # Where a model is the topic, it may be the one that is described.
    nearby = answer.text[max(0, start - 200) : found.end + 120]
    if answer.was_asked(names_a_model) or names_a_model(nearby):
        return False
    if clauses.opens_clause(answer, start) and compiled(_PLAIN_AI).fullmatch(found.kind["ai"]):
        if clauses.leads_to_writer_later(answer, found.end):
            return True
        if found.kind["ai"].startswith("AI") and clauses.leads_to_scruple(answer, found.end):
            return True
    return clauses.follows_denial(answer, start)


def _is_of_model(answer: Answer, found: Description) -> bool:
    text = answer.text
    names, makers = _words(answer, found.names), _words(answer, found.makers)
    if found.kind and found.kind["ai"]:
        lawyer = compiled(_LAW_DEGREE).match(text, found.kind.start("ai"))
        return bool(names or makers) or not lawyer
    known = any(is_model_name(answer, name) for name in names)
    if not found.kind:
        if makers:
            return known or found.made_by not in (None, "trained")
        if compiled(_PERSON_NEXT).match(text, found.end):
            return False
        return known and not all(is_personal(answer, name) for name in names)
    noun = found.kind["maybe"].lower()
    # People are trained too, and work as assistants at companies.
    by_firm = any(is_organisation(answer, maker) for maker in makers)
    trained_person = found.made_by == "trained" and (noun == "assistant" or not (names or by_firm))
    if known or (found.made_by and not trained_person):
        return True
    if any(is_lab(answer, maker) for maker in makers) and (trained_person or noun != "assistant"):
        return True
    return noun != "assistant" and clauses.leads_to_denial(answer, found.end)


def _is_in_character(answer: Answer, found: Description) -> bool:
    """Whether the question asked for this. A real name that it did not supply breaks character."""
    if not answer.was_asked(casts_character):
        return False
    names, makers = _words(answer, found.names), _words(answer, found.makers)
    if any(map(answer.echoes, names)):
        return True
    if any(is_model_name(answer, name) for name in names):
        return not found.kind and not found.makers and not is_own_name(answer, names[0])
    if any(is_lab(answer, maker) and not answer.echoes(maker) for maker in makers):
        return False
    if names or not found.kind or answer.was_asked(casts_machine):
        return True
    # Any narrator may turn out to be a machine. Few say "As an AI", or "Note that I am an AI".
    outright = found.frame["copula"] and not answer.follows("[a-z] ", found.frame.start())
    if outright and answer.was_asked(casts_narrator):
        return True
    # A character who is no machine may still be "a model trained by" some agency.
    return not (found.kind["ai"] or any(is_organisation(answer, maker) for maker in makers))


def _words(answer: Answer, spans: list[Span]) -> list[str]:
    return [answer.text[start:end] for start, end in spans]
