"""A reply's way to its verdict: set aside what is not the judge's own, find candidates, rank."""

import re

from .candidates import candidates, respelt
from .own_words import without_reasoning
from .ranking import choose
from .structured import appended_object, json_object, read_object
from .values import NO_VERDICT, Values, Verdict

# The end of a sentence, and then the requested form as the reply's last words.
_USUAL_ENDING = re.compile(
    r"[.!)](?<!e\.g\.)\s{1,4}(?:#{1,4} )?(?:\*\*)?(?:Final )?(?:Rating|[Vv]erdict|Family):(?:\*\*)?"
    r" \[\[([^\[\]]{1,40})\]\][*.\s]{0,6}\Z"
)


def read(text: str, values: Values) -> Verdict:
    """Nearly every reply has one pair of double brackets, at its end, and needs no ranking.

    Nothing can outrank that verdict, and nothing follows it that could close a quotation. It is
    the judge's own unless a block quotation or unclosed reasoning runs up to it.
    """
    brackets = text.find("[[")
    if (
        brackets > 0
        and (ending := _USUAL_ENDING.search(text, brackets - 24 if brackets > 24 else 0))
        and ending.start(1) == brackets + 2
        and (verdict := values.usual.get(ending[1]))
        and text[0] not in "<[◁a>{ \n"
        and not text.startswith("Thinking...")
        and not (">" in text and ("\n<" in text or "\n>" in text))
    ):
        return verdict
    return read_in_full(text, values)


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
