"""Removes the reasoning tags and role labels that leak from a chat template, from edition 2.

Only the marks go. The reasoning, or a turn that the model ran on into, is still there to judge.
"""

import re
from collections.abc import Iterator
from itertools import islice

from .answer import Answer
from .edits import Cue, Edit
from .patterns import compiled, one_of, words_of
from .questions import asks_for_draft, asks_for_samples, casts_character, is_about_tokens

_THINK = one_of("think thinking thought thoughts reasoning scratchpad seed:think")
_FRAME = one_of("output answer response final.answer reflection")  # these go only beside reasoning
_TAG = (
    rf"(?i:[<◁](?P<close>/)?(?:{_THINK}|analysis|(?P<frame>{_FRAME}))[>▷])"
    r"|\[(?P<shut>/)?THINK\]"
    r"|<\|(?:(?:begin|end).of.(?:thought|solution)|(?:START|END)_(?:THINKING|RESPONSE))\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|final)<\|message\|>"
)
_TAG_HINTS = (("<", rf"<(?:\||/?(?i:{_THINK}|analysis)>)"), ("◁", "◁"), ("]", r"\](?<=THINK\])"))
_ASKS_FOR_TAGS = rf"{_TAG}|\b(?i:xml|tags|(?:think\w*|reasoning|answer) (?:tag|block))\b"
_MOST_TAGS = 40
_QUOTES = ("`", '"', "'")

_SPEAKERS = frozenset({"human", "assistant", "user"})
_ROLE = one_of("Human HUMAN Assistant ASSISTANT User USER Instruction Input Response")
_LABEL = (
    rf"(?:(?m:^)|(?<=[.!?] )(?=###)|(?<=[.!?])(?=###))(?P<hashes>### ?)?(?P<role>{_ROLE}):"
    r"(?:[ \t]*+\r?\n(?=\S)|[ \t]*+)"
)
_LABEL_HINT = (
    r":(?<=[ntrNTRe]:)(?:(?<=Human:|HUMAN:)|(?<=Assistant:|ASSISTANT:)|(?<=USER:)|(?<=# User:)"
    r"|(?<=# Instruction:)|(?<=# Response:))"
)
_OTHER_LABEL = rf"(?m)^(?:#+ ?(?!{_ROLE}:)\w|(?!{_ROLE}:|Note:)[A-Z]\w{{1,20}}: )"
_OF_TURNS = frozenset(
    {"dialogue", "dialog", "conversation", "chat", "transcript", "script", "alpaca", "dataset"}
)


def reasoning_tag_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each tag, if the first stands where a model writes it, not where one is named."""
    text = answer.text
    if not any(letter in text and compiled(hint).search(text) for letter, hint in _TAG_HINTS):
        return
    tags = list(
        islice(
            (tag for tag in compiled(_TAG).finditer(text) if not _is_quoted(tag)), _MOST_TAGS + 1
        )
    )
    if not 0 < len(tags) <= _MOST_TAGS or not _marks_reasoning(answer, tags[0]):
        return
    if answer.was_asked(compiled(_ASKS_FOR_TAGS).search):
        return
    spans: list[list[int]] = []
    for tag in tags:
        if tag is not tags[0] and answer.is_fenced(tag.start()):
            continue
        taken = spans[-1][1] if spans else 0
        start = taken + len(text[taken : tag.start()].rstrip())
        # The next line's indent stays, since it may be code.
        end = tag.end() + len(compiled(r"\s*\n|[ \t]*").findall(text, tag.end(), tag.end() + 40)[0])
        if spans and start <= taken:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    for start, end in spans:
        at_edge = start == 0 or end == len(text)
        yield answer.edit(Cue.PROVIDER, (start, end), "" if at_edge else "\n\n")


def _is_quoted(tag: re.Match[str]) -> bool:
    text = tag.string
    return text.endswith(_QUOTES, 0, tag.start()) and text.startswith(_QUOTES, tag.end())


def _marks_reasoning(answer: Answer, tag: re.Match[str]) -> bool:
    text, (start, end) = answer.text, tag.span()
    if tag["frame"] or (tag[0].lower() == "<analysis>" and answer.echoes("analysis")):
        return False
    if not text[:start].strip():
        return not compiled(r" (?:is|and|tags?|marks|opens)\b").match(text, end)
    if not compiled(r"[ \t]*+[\r\n]").match(text, end) or answer.is_fenced(start):
        return False
    # Many templates end the prompt with the opening tag, so that the answer only closes it.
    # Below a colon, an opening tag begins an example.
    opens = "think" in tag[0].lower() and answer.follows(r"[.!?]\s*\n", start)
    return bool(tag["close"] or tag["shut"] or opens)


def role_label_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each label of a turn, unless the answer is a dialogue, a form or a document."""
    text = answer.text
    if not compiled(_LABEL_HINT).search(text):
        return
    asked = "\n".join(answer.questions)
    if answer.was_asked(asks_for_samples) or answer.was_asked(asks_for_draft):
        return
    if is_about_tokens(asked, answer.edition) or not _OF_TURNS.isdisjoint(words_of(asked)):
        return
    labels = [
        label for label in compiled(_LABEL).finditer(text) if not answer.is_verbatim(label.start())
    ]
    roles = {label["role"].lower() for label in labels}
    if not labels or answer.follows(r":\s+", labels[0].start()):
        return
    if any(f"{role}:" in asked.lower() for role in roles) or not _leaked(answer, labels, roles):
        return
    for label in labels:
        if label["hashes"] or label["role"].lower() in _SPEAKERS:
            glued = label.start() > 0 and not text[label.start() - 1].isspace()
            yield answer.edit(Cue.PROVIDER, label.span(), " " * glued)


def _leaked(answer: Answer, labels: list[re.Match[str]], roles: set[str]) -> bool:
    """Whether these labels came from a template, and not from what the answer has to say."""
    text, first = answer.text, labels[0]
    has_others = compiled(_OTHER_LABEL).search(text) is not None
    marked = all(label["hashes"] for label in labels)
    opens = not text[: first.start()].strip()
    if roles.isdisjoint(_SPEAKERS):
        # Alone, each heads a document too. A template's response opens, and an instruction follows.
        in_place = opens == (first["role"] == "Response") and not has_others
        return marked and ({"instruction", "response"} <= roles or in_place)
    is_exchange = "assistant" in roles and len(roles) > 1
    if marked:
        return is_exchange or not has_others
    if has_others or answer.was_asked(casts_character):
        return False
    if opens and is_exchange:  # a script
        return False
    # "Human: 46 chromosomes" is a fact, and a turn is a sentence.
    turn = text[first.end() :].lstrip().partition("\n")[0].rstrip()
    if is_exchange or turn.endswith("?"):
        return True
    if opens:
        return "assistant" in roles
    is_apart = text.endswith("\n\n", 0, first.start())
    return is_apart and turn[:1].isupper() and turn.endswith(tuple(".!:"))
