"""A reply's way to its verdict: set aside what is not the judge's own, find candidates, rank."""

import re

from .candidates import candidates, respelt
from .own_words import MAY_OPEN_REASONING, is_reported, without_reasoning
from .ranking import choose
from .structured import appended_object, json_object, read_object
from .values import NO_VERDICT, Values, Verdict

# The end of a sentence or a paragraph, and then the requested form as the last words.
_USUAL_ENDING = re.compile(
    r"(?:[.!)](?<!e\.g\.)\s{1,4}|[^\s*`>]\*{0,2} {0,2}\n\s{0,3})(?:#{1,4} )?(?:\*\*)?"
    r"((?:Final )?(?:Rating|[Vv]erdict|Family)):(?:\*\*)? \[\[([^\[\]]{1,40})\]\][*.\s]{0,6}\Z"
)
# How far before its brackets an ending starts: most often, and at most.
_USUAL_REACH, _LONGEST_REACH = len(".\n\nRating: "), 30


def read(text: str, values: Values) -> Verdict:
    """Nearly every reply has one pair of double brackets, at its end, and needs no ranking.

    Nothing can outrank that verdict, and nothing follows it that could close a quotation. It is
    the judge's own unless a block quotation or unclosed reasoning runs up to it. The same holds
    where it comes straight after the only other one, under the same label, and so replaces it.
    """
    first, last = text.find("[["), text.rfind("[[")
    if (
        (ending := _ending(text, last, len(text)))
        and (verdict := values.usual.get(ending[2]) or values.read(ending[2]))
        and (first == last or _is_restated(text, first, ending))
        and not text.startswith(("[", "◁", ">", "{", " ", "\n", "Thinking...", "analysis"))
        and not (">" in text and ("\n>" in text or MAY_OPEN_REASONING.search(text)))
    ):
        return verdict
    return read_in_full(text, values)


def _ending(text: str, brackets: int, end: int) -> re.Match[str] | None:
    found = _USUAL_ENDING.match(text, brackets - _USUAL_REACH, end)
    found = found or _USUAL_ENDING.search(text, brackets - _LONGEST_REACH, end)
    if not found or found.start(2) != brackets + 2:
        return None
    is_introduced = found[0][0] == ":"
    return None if is_introduced and is_reported(text[max(0, brackets - 240) : brackets]) else found


def _is_restated(text: str, first: int, ending: re.Match[str]) -> bool:
    earlier = _ending(text, first, ending.start(1))
    return earlier is not None and earlier[1] == ending[1]


def read_in_full(text: str, values: Values) -> Verdict:
    # An object is tried first, since its texts may hold anything, markers of reasoning too.
    if (reply := json_object(text)) is None:
        text = without_reasoning(text)
        reply = json_object(text)
    if reply is not None:
        if verdict := read_object(reply, values):
            return verdict
        text = "\n".join(value for value in reply.values() if isinstance(value, str))
    plain = respelt(text)
    verdict = choose(plain, candidates(plain, values))
    if verdict == NO_VERDICT and (reply := appended_object(text)):
        return read_object(reply, values) or verdict
    return verdict
