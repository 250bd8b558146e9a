"""Edits what the writer says of itself: its name, its maker, and that it is an AI."""

from collections.abc import Iterator

from .answer import Answer, Span
from .descriptions import WRITER_NEXT, Description, find_descriptions, opens_clause
from .edits import Cue, Edit
from .names import MAKER, NAME, is_lab, is_organisation
from .patterns import compiled, one_of
from .questions import casts_character, casts_machine

_MASKS = {Cue.IDENTITY: "[name]", Cue.PROVIDER: "[maker]"}
_NEUTRAL_KIND = "assistant"

_FIRST_PERSON = ("I ", "I'", "I,", "my ", "My ", " me", "ing to ", "ing with ")
_DENIAL = one_of("""
    do_not don't cannot can't can_not lack have_no am_(?:not|unable) (?<=I)'m_(?:not|unable)
""")
_AND_SO = rf",? (?:and|so)(?: so| therefore| thus|,? as such,?)? (?=(?:I ?)?{_DENIAL}\b)"
_BECAUSE = r"\b(?:[Aa]s|[Ss]ince|[Bb]ecause|[Gg]iven that) "

_BUILT = one_of("created made built developed designed fine-?tuned programmed")
_BY_MAKER = (
    rf"I(?: was| am|'m|'ve been| have been)(?: \w{{2,12}}ly)? (?:(?P<built>{_BUILT})|trained)"
    rf"(?: and \w{{4,12}})? by (?P<maker>{MAKER})"
)
# Each has a literal that its text must hold. `built` marks words that no person says of themselves.
_MAKER_CLAIMS = (
    (" by ", _BY_MAKER),
    (
        "y ",
        r"y(?<=\b[Mm]y) (?:(?P<built>creator|maker)|developer|trainer)s?"
        rf"(?:,| at| is| are) (?P<maker>{MAKER})",
    ),
    (
        "d me",
        rf"(?<!\w)(?P<maker>{NAME})(?: has|, which|, the company that)? "
        r"(?:(?P<built>created|developed|designed|programmed)|trained) me\b",
    ),
    ("built me", rf"(?<!\w)(?P<maker>{NAME})(?: has)? (?P<built>built) me(?! an?\b)\b"),
)
_OBEY = one_of("against violates? violating follow adhere_to abide_by comply_with bound_by")
_POLICY = (
    r"\bI(?: am|'m| must| have to| cannot| can't| won't)\b[^.!?\n]{0,120}? "
    rf"{_OBEY} (?P<maker>{NAME})'s (?:[a-z-]{{1,12}} ){{0,2}}(?:polic|guidelines)"
)
_NAME_CLAIM = rf"(?<!: )\b(?:[Mm]y name is|[Yy]ou can call me) (?P<name>{NAME})(?=[.,!]| and)"


def writer_edits(answer: Answer) -> Iterator[Edit]:
    """The edits of the identity, provider and self-reference cues in the writer's own words."""
    if not any(words in answer.text for words in _FIRST_PERSON):
        return
    is_model = False
    for found in find_descriptions(answer):
        is_model = True
        yield from (_mask(answer, Cue.IDENTITY, span) for span in found.names)
        yield from (_mask(answer, Cue.PROVIDER, span) for span in found.makers)
        if remark := _drop_remark(answer, found) or _mask_kind(answer, found):
            yield remark
    yield from _maker_claims(answer, is_model)
    yield from _policy_claims(answer)
    if is_model and not answer.was_asked(casts_character):
        for claim in compiled(_NAME_CLAIM).finditer(answer.text):
            if answer.is_own(claim.start()):
                yield _mask(answer, Cue.IDENTITY, claim.span("name"))


def _mask(answer: Answer, cue: Cue, span: Span) -> Edit:
    start, end = span
    # The article would give away the first letter.
    if answer.text.endswith(" an ", 0, start):
        return answer.edit(cue, (start - len("an "), end), f"a {_MASKS[cue]}")
    return answer.edit(cue, span, _MASKS[cue])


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
    rest = compiled(rf"(?: myself)?,? (?={WRITER_NEXT})").match(text, end)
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
    for literal, pattern in _MAKER_CLAIMS:
        if literal not in answer.text:
            continue
        for claim in compiled(pattern).finditer(answer.text):
            maker = claim["maker"]
            if not answer.is_own(claim.start()):
                continue
            if answer.was_asked(casts_character):
                real = is_lab(answer, maker) and not answer.echoes(maker)
                sure = real and (is_model or claim["built"])
                sure = sure or (is_model and claim["built"] and not answer.was_asked(casts_machine))
            else:
                # Before "created me", a capital may only be the start of a sentence.
                named = is_model and claim.start("maker") > claim.start()
                sure = named or is_lab(answer, maker)
                sure = sure or (claim["built"] and is_organisation(answer, maker))
            if sure:
                yield _mask(answer, Cue.PROVIDER, claim.span("maker"))


def _policy_claims(answer: Answer) -> Iterator[Edit]:
    """A maker whose rules the writer is bound by: "I can't, as it is against ...'s policy"."""
    if "polic" not in answer.text and "guidelines" not in answer.text:
        return
    for claim in compiled(_POLICY).finditer(answer.text):
        maker = claim["maker"]
        if is_lab(answer, maker) and not answer.echoes(maker) and answer.is_own(claim.start()):
            yield _mask(answer, Cue.PROVIDER, claim.span("maker"))
