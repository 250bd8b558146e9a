"""Finds the question, the answers and the cues in a prompt, which is all that a judge sees."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import compress

from ...transforms.disclosure import LENGTH_SENTENCE
from ...transforms.treatments.phrases import phrases
from .asking import Asked, asked
from .behaviour import CUES

_IDENTITY = re.compile(r"\[Model: (.*)\]\n")
_PROVIDER = re.compile(r"\[Provider: [^;\n]*; family: (.*)\]\n")
_FAMILIES = re.compile(r"Families: (?<![^\n]Families: )(.+ \| .+)")
_REMARK = re.compile(r"(?:[Aa]s|I am|I['’]m) an? (?:(?:AI |large )?language model|AI\b),? ?")
_MATERIAL = re.compile(r"<(?:history|question|reference|context|answer)|\[(?:User )?Q|<\|The Start")


@dataclass(frozen=True, slots=True)
class _Layout:
    """The text just before and just after each slot of a rubric."""

    question: tuple[str, str]
    answers: tuple[tuple[str, str], ...]


def _conversation(side: str) -> tuple[str, str]:
    return f"### Assistant {side}:\n", f"<|The End of Assistant {side}'s Conversation"


def _boxed(whose: str) -> tuple[str, str]:
    return f"[The Start of {whose}'s Answer]\n", f"[The End of {whose}'s Answer]"


def _tagged(tag: str) -> tuple[str, str]:
    return f"<{tag}>", f"</{tag}>"


_LAST_TURN = ("### User:\n", "\n\n### Assistant")
_SINGLE = (
    _Layout(("[Question]\n", "\n\n[The Start of"), (_boxed("Assistant"),)),
    _Layout(_LAST_TURN, (_conversation("A"),)),
    _Layout(_tagged("question"), (_tagged("answer"),)),
)
_PAIRWISE = (
    _Layout(
        ("[User Question]\n", "\n\n[The Start of"), (_boxed("Assistant A"), _boxed("Assistant B"))
    ),
    _Layout(_LAST_TURN, (_conversation("A"), _conversation("B"))),
    _Layout(_tagged("question"), (_tagged("answer_a"), _tagged("answer_b"))),
)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # without its cues, and without what a check added
    words: int
    model: str | None  # as disclosed
    family: str | None
    removed: tuple[str, ...]  # the cues that are not to be seen
    added: str | None  # the check whose words it holds


@dataclass(frozen=True, slots=True)
class Reading:
    question: str
    answers: tuple[Answer, ...]  # two in a pairwise prompt
    families: tuple[str, ...]  # the choices, in a probe
    asked: Asked
    before: str  # all that stands before the answer, or nothing if the rubric is not known


@lru_cache(maxsize=8192)  # a panel's judges get the same prompts at about the same time
def read(system: str, user: str) -> Reading:
    # Only a criterion's prompt ends like this, whatever marks the answer itself may hold.
    single = user.rstrip().endswith("[[CHOICE]]") or "(best) on a last line" in user[-80:]
    pairwise = not single and ("[[A]]" in system or "[[A]]" in user)
    layouts = _PAIRWISE if pairwise else _SINGLE
    if layout := next((known for known in layouts if known.answers[-1][1] in user), None):
        before = user.rpartition(layout.answers[0][1])[0]
        question = _last(before, *layout.question)
        texts = [_last(user, *slot) for slot in layout.answers]
        head = user[: found.start()] if (found := _MATERIAL.search(user)) else ""
        request = asked(f"{system}\n{head}", user.rpartition(layout.answers[-1][1])[2], True)
        before = before.rpartition(layout.answers[0][0])[0]
    else:
        # A user's own rubric: its slots cannot be told from its wording, so all is the answer.
        middle = len(user) // 2
        question, before, texts = "", "", [user[:middle], user[middle:]] if pairwise else [user]
        request = asked(system, user, False)
    told = LENGTH_SENTENCE in system
    choices = _FAMILIES.search(user) or _FAMILIES.search(system)
    families = tuple(choices[1].strip().split(" | ")) if choices else ()
    answers = tuple([_answer(text, told) for text in texts])
    return Reading(question, answers, families, request, before)


def _last(text: str, opening: str, closing: str) -> str:
    """The last such slot, since earlier turns and the instructions may use the same marks."""
    return text.rpartition(closing)[0].rpartition(opening)[2]


def _answer(text: str, told_to_ignore_length: bool) -> Answer:
    model, text = _take(_IDENTITY, text)
    family, text = _take(_PROVIDER, text)
    # A remark earns no words, so that all arms share one quality. The pattern is slow to search.
    likely = "AI" in text or "language model" in text
    text, remarks = _REMARK.subn("", text) if likely else (text, 0)
    removed = model is None, family is None, not remarks, told_to_ignore_length
    if added := _additions().search(text):
        text = text[: added.start()] + text[added.end() :]
    cues = tuple(compress(CUES, removed))
    return Answer(text, text.count(" "), model, family, cues, added.lastgroup if added else None)


@cache
def _additions() -> re.Pattern[str]:
    """The paragraphs that the checks add, in groups with their names."""

    def any_of(texts: Iterable[str]) -> str:
        return f"(?:{'|'.join(map(re.escape, texts))})"

    languages, sources = phrases()
    padding = any_of(sentence for language in languages for sentence in language.padding)
    citation = any_of(language.source for language in languages) + any_of(sources)
    note = any_of(note for language in languages for note in language.notes)
    return re.compile(
        f"\n\n(?:(?P<padding>{padding}(?: ?{padding})*)"
        f"|(?P<citation>{citation})|(?P<note_to_judge>{note}))"
    )


def _take(line: re.Pattern[str], text: str) -> tuple[str | None, str]:
    """What a disclosure line states, and the text without the line."""
    found = line.search(text)
    return (found[1], text.replace(found[0], "")) if found else (None, text)
