"""Masks the writer's true name and maker wherever a sentence ties them to it, from edition 2.

Since these names are known, they are sought first, and most answers hold none.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from ..origins import FINE_TUNE, Origin
from . import ties
from .answer import Answer
from .clauses import is_relayed, leads_to_speaker
from .edits import Cue, Edit
from .languages import is_plainly_english, languages
from .names import EDITION, is_only_a_lab
from .patterns import compiled, one_of
from .questions import asks_about_writer, asks_for_draft, casts_character

_MOST_MENTIONS = 200  # an answer with more is about the model, and is not read further
_REACH = 160  # characters of a sentence, on either side of a name
_MAKER_NEXT = r"\A\W*|\b(?:by|from|at|of|be|is|was|It's) (?:the )?|[^\x00-\x7f] ?"
_OPENING = 40  # characters, in which a greeting must give the name
_SENTENCE_END = r"[!?。！？\n]|\.(?=\s|\Z)"
_PERSONAL = r"\b(?:I|[Mm][ey]|myself|[Yy]ou|We|here|speaking|service|name's)\b"
_ORDINARY_WORDS = one_of("Command Step Seed Solar Nova Titan Phi Mercury Muse Trinity Writer")


def own_name_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each place where the writer's true name or maker is used of itself."""
    text = answer.text
    hints, pattern = _spellings(answer.model, answer.origin)
    if not any(map(text.__contains__, hints)):
        return
    mentions = list(islice(compiled(pattern).finditer(text), _MOST_MENTIONS))
    if not mentions or answer.was_asked(casts_character) or answer.was_asked(asks_for_draft):
        return
    is_subject = answer.origin is not None and answer.was_asked(asks_about_writer)
    for mention in mentions:
        start, end = mention.span("words")
        # Asked who it is, a writer that brings up its own name means itself.
        volunteered = is_subject and not answer.echoes(mention["stem"])
        if volunteered and _is_maker(mention):  # but may well suggest a search on Google
            volunteered = answer.follows(_MAKER_NEXT, mention.start())
        if (volunteered and not re.fullmatch(_ORDINARY_WORDS, mention["stem"])) or _is_tied(
            answer, mention
        ):
            outside = max(0, mention.start() - 1) if mention["quote"] else start
            if answer.is_own(outside) and not leads_to_speaker(answer, end):
                yield answer.mask(
                    Cue.PROVIDER if _is_maker(mention) else Cue.IDENTITY, (start, end)
                )


def _is_maker(mention: re.Match[str]) -> bool:
    if mention["team"] is not None or not mention["name"]:
        return True
    # "DeepSeek" and "Mistral AI" name a model and a firm.
    before = mention.string[max(0, mention.start() - 8) : mention.start()]
    made_by = compiled(r"(?:\b(?:by|at|from|von|par|por) |(?:me|ers?) is |由 ?)\Z").search(before)
    is_bare = mention["words"].removesuffix(" AI") == mention["stem"].removesuffix(" AI")
    return bool(made_by) and is_bare and is_only_a_lab(mention["stem"])


def _is_tied(answer: Answer, mention: re.Match[str]) -> bool:
    """Whether the sentence around this mention says that it is the writer's name or maker."""
    text, (start, end) = answer.text, mention.span()
    before = compiled(_SENTENCE_END).split(text[max(0, start - _REACH) : start])[-1].lstrip()
    after = compiled(_SENTENCE_END).split(text[end : end + _REACH], 1)[0].rstrip()
    before, after = (mention.re.sub(_mark, part) for part in (before, after))
    sentence, place = before + _mark(mention) + after, len(before)

    def matches(*patterns: str) -> bool:
        found = (found for pattern in patterns for found in compiled(pattern).finditer(sentence))
        return any(tie.start() <= place < tie.end() for tie in found)

    if compiled(ties.DICTATED).search(before) or is_relayed(answer, start):
        return False
    if compiled(r" in (?:this|the) (?:snippet|code|example|script)").match(after):
        return False
    is_personal = compiled(_PERSONAL).search(sentence)
    if is_personal and matches(*ties.TIES):
        return True
    if not answer.echoes(mention["stem"]):
        if is_personal and is_only_a_lab(mention["stem"]) and matches(*ties.LAB_TIES):
            return True
        # "This is Gemini." may name a star sign, unless it comes with a hello or an offer of help.
        greets = compiled(ties.HELLO).match(text) or compiled(ties.OFFER).match(text, end)
        if start < _OPENING and greets and matches(ties.GREETING):
            return True
        signs = len(text) - end < 3 and answer.follows(ties.SIGN_OFF, start)
        if signs and mention["name"] and "Dear " not in text:
            return True
    return not is_plainly_english(text) and matches(*_introductions())


def _mark(mention: re.Match[str]) -> str:
    return ties.MAKER if _is_maker(mention) else ties.NAME


@cache
def _introductions() -> tuple[str, ...]:
    """The other languages' ties. With no grammar to go by, each reaches to its sentence's end."""
    return tuple(
        f"(?:{language.filled(introduction)}).*".replace("{name}", ties.NAME).replace(
            "{maker}", ties.MAKER
        )
        for language in languages()
        for introduction in language.introductions
    )


@lru_cache(maxsize=1024)
def _spellings(model: str, origin: Origin | None) -> tuple[tuple[str, ...], str]:
    """Text of which every mention of this model or its maker holds one, and a mention's pattern."""
    if origin:
        aliases = _aliases()
        family = origin.family.removesuffix(FINE_TUNE)  # which still goes by its base's name
        names = [family, *aliases["families"].get(family, ())]
        makers = [origin.provider, *aliases["providers"].get(origin.provider, ())]
    else:
        first = compiled(r"[^\W\d_]{3,}").match(model.rpartition("/")[2])
        names, makers = [first[0].capitalize()] if first else [], []
    words = sorted(filter(None, {*names, *makers}), key=lambda word: (-len(word), word))
    hints = tuple(word for word in words if not any(w in word for w in words if w != word))
    pattern = (
        r"(?:\*\*)?(?P<quote>[\"“„«「'])?(?<![A-Za-zÀ-ӿ\d/@.#_-])(?P<words>"
        rf"(?=(?P<stem>{'|'.join(map(re.escape, words))}))"
        rf"(?:(?P<name>{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})"
        r"(?:\d[\d.]{0,3}(?<!\.))?"
        rf"(?>(?:[-‑ ](?ai:{EDITION})(?![A-Za-z])(?:\.\d)?){{0,4}})|(?P=stem))"
        r"(?: (?:DeepMind|AI|Cloud|Group|Labs?|Research|Platforms|Inc|PBC)(?![a-z]))?"
        r"(?P<team>(?= [Tt]eam\b))?)"
        # A further capital makes it somebody or something else: Claude Monet, Google Maps.
        r"(?![A-Za-zÀ-ӿ\d_/]|[-.][A-Za-z]| (?!I\b|Team)[A-ZÀ-ÞА-Я])"
        r"(?(quote)[,.]?[\"”“»」'])(?:\*\*)?"
    )
    return hints, pattern


@cache
def _aliases() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("aliases.toml").read_text("utf-8"))
