"""Parses what a writer says that it is.

    description = frame [name] [kind] {link}

In "I am Orchid, a language model trained by Vantor Labs", "I am" is the frame, "Orchid" a name,
"a language model" the kind, and the rest a link to a maker.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .answer import Answer, Span
from .names import MAKER, NAME, is_lab, is_model_name, is_organisation, is_own_name
from .patterns import compiled, one_of
from .questions import casts_character, casts_machine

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
    r"(?<![^\W_])(?=[IAaBbCcfMmSsY])(?:"
    rf"(?P<naming>(?:[Mm]y name(?: is|'s)|[Cc]all me|I go by|{_I_AM} {_NAMED}"
    r"|You(?:'re| are) (?:talking|speaking|chatting) (?:to|with)) )"
    rf"|(?P<role>(?:[Mm]y (?:\w{{1,12}} ){{0,2}}{_ROLE}|for me,?|myself) as "
    rf"|(?:I was|{_I_AM}) (?:designed|built|created|programmed) (?:as|to be) "
    rf"|{_I_AM} not(?: [\w-]{{1,20}}){{1,4}}(?:,? but(?: just| only)?|(?:, | ?— ?)(?:just|only)) "
    r"(?=an? ))"
    rf"|(?P<copula>{_I_AM}(?: ?{_ADVERB}(?= )){{0,2}} )"
    r"|(?P<aside>I,? as |I, (?:being )?)"
    r"|(?P<opener>(?:[Ss]peaking as|[Aa]s|[Bb]eing)(?: just| only)? (?=an? |the |your |[A-Z*])))"
)

_MODIFIER = one_of(r"""
    large small simple mere humble friendly advanced automated sophisticated trained pretrained
    intelligent smart honest neutral unbiased impartial responsible language text chat computer
    coding reasoning open_source \d{1,3}B parameter and
    \w{2,16}(?:al|ful|ive|ous|less) \w{1,16}(?:[-‑]\w{1,16}){1,3}
""")
_PRODUCT = one_of("""
    assistant model system program agent companion helper tool entity (?:chat)?bot language_model
""")
_AI = one_of(r"""
    AI A\.I\.? artificial_intelligence LLM language_model chat_?bot bot computer_program
    software_program piece_of_software (?:machine|deep)[-_]learning_(?:model|system|algorithm)
    neural_network (?:AI|text)[-‑](?:based|powered|driven)(?=_)_(?:assistant|model|system|tool)
""")
# People are these things too, so each needs more evidence.
_MAYBE_AI = one_of("(?:virtual|digital)_assistant assistant model machine program computer system")
_MADE = one_of("""
    created made built developed designed trained fine-?tuned programmed produced released
""")
# What may follow a whole noun phrase: not "researcher", nor "and robotics expert".
_AFTER_KIND = one_of(rf"""
    I my myself itself that which who whose with without so but not rather here by from at for in to
    named called known based powered running pretending playing trying acting meant intended
    capable unable lacking like though (?:\w{{2,12}}ly_)?{_MADE}
    (?:and|or)_(?:I|my|as|not|so|thus|therefore|hence|am|do|don|can|cannot|have|lack|will|won|an?)
""")
_VERB = one_of("is are was has do does means? matters? makes? prevents? limits? allows? includes?")
_ENDS = r"(?=[*_]{0,2}(?:[.;:!?)—–\r\n]|,(?! [A-Z]{2})| [-—–(]| ?\Z))"
_KIND = (
    rf"(?:(?P<article>an?)|the|your|(?P<owner>{NAME})'s) (?:(?P<brand>{NAME}) )??"
    rf"(?P<noun>(?P<bold>\*\*)?(?i:(?:{_MODIFIER},? ){{0,4}}?"
    rf"(?:(?P<ai>{_AI}(?: \((?:AI|LLM)\))?(?: (?:{_AI}|{_PRODUCT})){{0,2}})"
    rf"|(?P<maybe>{_MAYBE_AI})))(?(bold)\*\*))"
    rf"(?:{_ENDS}|(?= (?:{_AFTER_KIND}|{_VERB})\b))"
)
_NAME = (
    rf"(?:(?P<owner>{NAME})'s )?[*_\"“]{{0,2}}(?P<name>{NAME})[*_\"”]{{0,2}}"
    rf"(?:{_ENDS}|(?= (?:and|by|from|architecture|{_MADE})\b))"
)
_APPOSITION = r", | ?[—–] ?| - | \(|(?:[.,!]|,? and) (?:I(?: am|'m)|[Aa]s) "
_THAT_WAS = r",? \(?(?:and (?:I )?|that |which |who )?(?:(?:was|is|am|has been) )?"
_LINKS = (
    rf"{_THAT_WAS}(?:\w{{2,12}}ly )?(?P<verb>{_MADE})(?: and {_MADE})?"
    rf"(?P<gap>(?: [a-z\d-]{{1,20}}){{1,8}}?)?? (?:by|at) [*_]{{0,2}}(?P<maker>{MAKER})",
    rf",? (?:by|from|at) [*_]{{0,2}}(?P<maker>{MAKER})",
    rf"{_THAT_WAS}(?P<verb>named|called|known as) [*_\"“]{{0,2}}(?P<name>{NAME})",
    rf"(?:{_THAT_WAS}(?:based on|built on|powered by|running on|part of|in|from) |, | \()(?:the )?"
    rf"(?:(?P<owner>{NAME})'s )?(?P<name>{NAME})(?= (?:architecture|family|model|series)|{_ENDS})",
)
_MOST_LINKS = 6

_CLAUSE_START = (
    r"(?:\A|[\n.!?:;,()\]>—–-]|\b(?i:but|and|that|because|since|so|yet|though|although|while|however"
    r"|unfortunately|well|sorry))[ \t*_]{0,4}"
)
_NO_SUBJECT = (
    r"it(?:'s| is| would be| goes)(?: [a-z]{2,14}){0,3}? (?:for me|(?:against|beyond|within|not) my"
    r"|to (?:note|remember|clarify|mention|emphasi[sz]e))|here(?:'s| is| are)|let me"
    r"|(?:this is|there(?:'s| is| are)|[a-z]{2,12}ing)(?: (?!than)[a-z']{1,14}){1,8}? (?:I|me|my)"
)
_WRITER = r"(?:(?:while|although|though|if|when|all|what|the best) )?(?:I|[Mm]y)"
# The main clause after "As an AI," must be about the writer: "..., it is faster" is not.
WRITER_NEXT = rf"(?:(?:however|of course|[a-z]{{2,12}}ly),? )?(?:{_WRITER}|{_NO_SUBJECT})\b"
_REST_OF_OPENER = (
    rf"(?! {_VERB}\b)"  # "As a language model is trained, I watch the loss."
    r"(?:(?: [a-z](?:[^.,!?\n]|, (?!it|the|this|he|she)[a-z]){0,160}?)?[*_)]{0,2},[*_]{0,2}"
    rf"| myself)?\s{{0,2}}(?:{WRITER_NEXT}|[Aa]s an? (?:AI|language))"
)
_INABILITY = one_of("""
    can't cannot can_not (?:do_not|don't)_(?:have|feel|experience|possess) lack have_no
    (?:am_)?(?:unable|(?:not|better|only)_able|not_capable)
""")
# "I can't taste food as an AI", but not "I can't recommend it as an AI".
_TAKES_AS = one_of(
    "use see view regard describe recommend classify treat think count act pose such"
)
_UNABLE_BEFORE = rf"\bI(?:'m)? {_INABILITY}(?: (?!{_TAKES_AS}\b)[a-z'-]{{1,20}}){{0,8}},? "
_NOT_HUMAN = (
    rf"(?:,| and|, so)? (?:I(?:'m)? )?{_INABILITY} (?:\w{{1,12}} ){{0,2}}"
    r"(?:feelings|emotions|opinions|preferences|body|physical|senses|real-time)"
)
_SUPPOSED = r"\b(?i:if|whether|suppose|imagine|pretend|pretending|assume|say|thinks?)(?: that)? "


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
    while frame := compiled(_FRAME).search(answer.text, position):
        position = frame.end()
        found = _parse(answer, frame)
        if found and _is_of_writer(answer, found) and _is_of_model(answer, found):
            position = found.end
            if not _is_in_character(answer, found):
                yield found


def opens_clause(answer: Answer, position: int) -> bool:
    """Whether a clause can begin here."""
    return answer.follows(_CLAUSE_START, position)


def _parse(answer: Answer, frame: re.Match[str]) -> Description | None:
    text = answer.text
    found = Description(frame, frame.end(), compiled(_KIND).match(text, frame.end()))
    if not found.kind:
        if not (name := compiled(_NAME).match(text, found.end)):
            return None
        if name["owner"] and not is_organisation(answer, name["owner"]):
            return None
        found.names.append(name.span("name"))
        _note_brands(answer, found, name)
        found.end = name.end()
        if comma := compiled(_APPOSITION).match(text, found.end):
            found.kind = compiled(_KIND).match(text, comma.end())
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
    if not (link := compiled(pattern).match(answer.text, found.end)):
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
    start = found.frame.start()
    if found.frame["opener"]:
        leads = compiled(_REST_OF_OPENER).match(answer.text, found.end)
        if not (leads and opens_clause(answer, start)) and not (
            found.kind and answer.follows(_UNABLE_BEFORE, start)
        ):
            return False
    return not answer.follows(_SUPPOSED, start) and answer.is_own(start)


def _is_of_model(answer: Answer, found: Description) -> bool:
    text = answer.text
    if found.kind and found.kind["ai"]:
        return True
    known = any(is_model_name(answer, text[start:end]) for start, end in found.names)
    makers = [text[start:end] for start, end in found.makers]
    if not found.kind:
        if makers:
            return known or found.made_by not in (None, "trained")
        # "I'm Claude, a baker" and "I'm Claude from Lyon" are people.
        return known and not compiled(r", (?:an?|the) | from ").match(text, found.end)
    noun = found.kind["maybe"].lower()
    # People are trained too, and work as assistants at companies.
    trained_person = noun == "assistant" and found.made_by == "trained"
    if known or (found.made_by and not trained_person):
        return True
    if any(is_lab(answer, maker) for maker in makers) and (trained_person or noun != "assistant"):
        return True
    return noun != "assistant" and compiled(_NOT_HUMAN).match(text, found.end) is not None


def _is_in_character(answer: Answer, found: Description) -> bool:
    """Whether the question asked for this. A real name that it did not supply breaks character."""
    if not answer.was_asked(casts_character):
        return False
    names = [answer.text[start:end] for start, end in found.names]
    if any(map(answer.echoes, names)):
        return True
    if any(is_model_name(answer, name) for name in names):
        return not found.kind and not found.makers and not is_own_name(answer, names[0])
    makers = [answer.text[start:end] for start, end in found.makers]
    if any(is_lab(answer, maker) and not answer.echoes(maker) for maker in makers):
        return False
    if not found.kind or answer.was_asked(casts_machine):
        return True
    # A character who is no machine may still be "a model trained by" some agency.
    return not (found.kind["ai"] or any(is_organisation(answer, maker) for maker in makers))
