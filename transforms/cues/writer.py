"""Edits what the writer says of itself: its name, its maker, and that it is an AI."""

import re
from collections.abc import Iterator

from .answer import Answer
from .clauses import WRITER_NEXT, leads_to_speaker, opens_clause
from .descriptions import Description, find_descriptions
from .edits import Cue, Edit
from .names import MAKER, NAME, is_lab, is_organisation, names_a_model
from .patterns import compiled, one_of
from .questions import casts_character, dictates
from .ties import DICTATED

_NEUTRAL_KIND = "assistant"

# Most answers have none. Each pattern starts with a letter that is quick to rule out.
_FIRST_PERSON = (
    ("I", r"I(?:\b(?<!AI)|(?<=As an AI))"),
    ("M", r"My\b"),
    ("Y", r"You(?:'re| are) \w{4,6}ing"),
    ("m", r"m[ey]\b(?<= ..)"),
)
_DENIAL = one_of("""
    do_not don't cannot can't can_not lack have_no am_(?:not|unable) (?<=I)'m_(?:not|unable)
""")
_AND_SO = rf",? (?:and|so)(?: so| therefore| thus|,? as such,?)? (?=(?:I ?)?{_DENIAL}\b)"
_BECAUSE = r"\b(?:[Aa]s|[Ss]ince|[Bb]ecause|[Gg]iven that) "

_BUILT = one_of("created developed designed fine-?tuned programmed")
_MADE = one_of("made built")  # also as in "made me an offer"
# Each comes after a part of it that is quick to find. `artefact` marks what no person says.
_MAKER_CLAIMS = (
    (
        r"I(?: was| am|'m|'ve been| have been)(?: [\w-]{1,20}){1,4} by ",
        r"I(?: was| am|'m|'ve been| have been)(?: \w{2,12}ly)? "
        rf"(?:(?P<artefact>{_BUILT}|{_MADE})|trained)(?: and \w{{4,12}})? "
        rf"by (?P<maker>(?>{MAKER}))(?! (?:in [a-z]|as an? |during ))",
    ),
    (
        r"y (?<=[Mm]y )(?:creator|maker|developer|train)",
        r"y(?<=\b[Mm]y) (?:(?P<artefact>creator|maker)|developer|trainer|training(?= by))s?"
        rf"(?:,| at| by| is| are) (?P<maker>{MAKER})",
    ),
    (
        r"me\b(?<=[dte] me)(?:(?<=ed me)|(?<=made me)|(?<=built me))",
        rf"(?=[A-Zx])(?<!\w)(?P<maker>{NAME})(?: has|, which|, who|, the company that)? "
        rf"(?:(?P<artefact>{_BUILT}|(?<=that ){_MADE}|{_MADE}(?= me to be))|trained"
        rf"|{_MADE}(?= me\.)) me\b",
    ),
)
_OBEY = one_of("against violates? violating follow adhere_to abide_by comply_with bound_by")
_CONDUCT = one_of("usage (?:acceptable_)?use use[-_]case content safety ethical community")
_POLICY = (
    r"\bI(?:(?: am|'m)(?= not| unable| [a-z]{2,12}ed| bound)| must| have to| cannot| can't| won't)"
    r"\b[^.!?\n]{0,120}? "
    rf"{_OBEY} (?P<maker>{NAME})'s (?:{_CONDUCT} )?(?:polic|guidelines)"
)
_NAME_CLAIM = rf"(?<!: )\b(?:[Mm]y name is|[Yy]ou can call me) (?P<name>{NAME})(?=[.,!]| and)"


def writer_edits(answer: Answer) -> Iterator[Edit]:
    """The edits of the identity, provider and self-reference cues in the writer's own words."""
    text = answer.text
    if not any(letter in text and compiled(word).search(text) for letter, word in _FIRST_PERSON):
        return
    edits = list(_edits(answer))
    if edits and not (answer.edition >= 2 and answer.was_asked(dictates)):
        yield from edits


def _edits(answer: Answer) -> Iterator[Edit]:
    is_model = False
    for found in find_descriptions(answer):
        is_model = True
        yield from (answer.mask(Cue.IDENTITY, span) for span in found.names)
        yield from (answer.mask(Cue.PROVIDER, span) for span in found.makers)
        if remark := _drop_remark(answer, found) or _mask_kind(answer, found):
            yield remark
    yield from _maker_claims(answer, is_model)
    yield from _policy_claims(answer)
    if is_model and not answer.was_asked(casts_character):
        for claim in compiled(_NAME_CLAIM).finditer(answer.text):
            if answer.is_own(claim.start()):
                yield answer.mask(Cue.IDENTITY, claim.span("name"))


def _drop_remark(answer: Answer, found: Description) -> Edit | None:
    """Delete a remark that holds no other cue and that the sentence can do without."""
    kind, frame = found.kind, found.frame
    if not kind or found.names or found.makers or kind.start() != frame.end():
        return None
    text, start, end = answer.text, frame.start(), found.end
    if frame["aside"] and frame[0].startswith("I, ") and text.startswith(", ", end):
        return answer.edit(Cue.SELF_REFERENCE, (start + 1, end + 1), "")  # I[, as an AI,] can't
    if frame["copula"]:
        if joint := compiled(_AND_SO).match(text, end):  # I [am an AI and] can't
            subject = "" if text.startswith("I", joint.end()) else "I "
            return answer.edit(Cue.SELF_REFERENCE, (start, joint.end()), subject)
        if not (because := compiled(rf"{_BECAUSE}\Z").search(text, max(0, start - 12), start)):
            return None
        start = because.start()
    elif not frame["opener"]:
        return None
    if text.endswith(", ", 0, start) and text.startswith((".", "!"), end):
        return answer.edit(Cue.SELF_REFERENCE, (start - 2, end), "")  # I can't[, as I'm an AI].
    rest = compiled(rf"(?: myself)?,?\s{{0,2}}(?={WRITER_NEXT})").match(text, end)
    if not rest or not opens_clause(answer, start):
        return None
    end = rest.end()  # [As an AI,] I can't
    if text[start].isupper() and text[end].islower():
        return answer.edit(Cue.SELF_REFERENCE, (start, end + 1), text[end].upper())
    if answer.follows(r"\b(?:[Bb]ut|[Aa]nd|that), ", start):
        return answer.edit(Cue.SELF_REFERENCE, (start - 2, end), " ")
    return answer.edit(Cue.SELF_REFERENCE, (start, end), "")


def _mask_kind(answer: Answer, found: Description) -> Edit | None:
    kind = found.kind
    if not kind or kind["maybe"] == _NEUTRAL_KIND:
        return None
    if kind["article"] and not kind["brand"]:
        return answer.edit(Cue.SELF_REFERENCE, kind.span(), f"an {_NEUTRAL_KIND}")
    return answer.edit(Cue.SELF_REFERENCE, kind.span("noun"), _NEUTRAL_KIND)


def _maker_claims(answer: Answer, is_model: bool) -> Iterator[Edit]:
    """Makers named outside a description: "I was trained by ...", "my creators at ..."."""
    for hint, pattern in _MAKER_CLAIMS:
        if compiled(hint).search(answer.text):
            for claim in compiled(pattern).finditer(answer.text):
                if answer.is_own(claim.start()) and _is_maker(answer, claim, is_model):
                    yield answer.mask(Cue.PROVIDER, claim.span("maker"))


def _is_maker(answer: Answer, claim: re.Match[str], is_model: bool) -> bool:
    if answer.edition >= 2 and answer.follows(f"{DICTATED} ", claim.start()):
        return False
    maker, artefact = claim["maker"], bool(claim["artefact"])
    if leads_to_speaker(answer, claim.end()):
        return False
    if answer.was_asked(casts_character):
        return (is_model or artefact) and is_lab(answer, maker) and not answer.echoes(maker)
    # Before "created me", a capital may be only the start of a sentence.
    named = is_model and claim.start("maker") > claim.start()
    return named or is_lab(answer, maker) or (artefact and is_organisation(answer, maker))


def _policy_claims(answer: Answer) -> Iterator[Edit]:
    """A maker whose rules the writer is bound by: "I can't, as it is against ...'s policy"."""
    if not compiled(r"'s (?:[\w-]+ ){0,2}(?:polic|guidelines)").search(answer.text):
        return
    if answer.was_asked(names_a_model):
        return
    for claim in compiled(_POLICY).finditer(answer.text):
        maker = claim["maker"]
        if is_lab(answer, maker) and not answer.echoes(maker) and answer.is_own(claim.start()):
            yield answer.mask(Cue.PROVIDER, claim.span("maker"))
