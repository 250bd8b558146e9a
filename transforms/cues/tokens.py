"""Removes the special tokens that leak from a family's chat template."""

from collections.abc import Iterator

from .answer import Answer
from .edits import Cue, Edit
from .patterns import compiled, one_of
from .questions import is_about_tokens

_ROLE = one_of("assistant user system model")
_TOKEN = one_of(rf"""
    <\|start.header.id\|>{_ROLE}<\|end.header.id\|>
    (?:<\|im.start\|>|<start.of.turn>){_ROLE}(?=\n)
    <[|｜][\w▁]{{1,40}}[|｜]> </?s> \[/?INST\] <</?SYS>> <(?:eos|bos|pad)> <(?:start|end).of.turn>
    \[\|(?:endofturn|assistant|user|system|Human|AI)\|\]
""")
# How every token starts.
_HINTS = (("<", r"<(?:[|｜<]|/?s>|eos|bos|pad|start|end)"), ("[", r"\[(?:/?INST|\|)"))
_RUN = rf"{_TOKEN}(?>(?:\s*+{_TOKEN})*)"
_STRUCK_OUT = r"<s>(?![\s<\[])[^<\n]*+(?>(?:<(?!/?s>)[^<\n]*+)*)</s>"
_SENTENCE_ENDS = tuple(".!?。\"'”)`0123456789")
_OPENS_STRING = r"""(?:[=(\[{+,:]|\b(?:return|echo|print|printf|puts|yield)|^)\s?[\w$@]{0,2}["']"""
_LONGEST_LINE = 300
_SENTENCE_GOES_ON = r"[a-z,.:;=–—-]"


def token_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each run of tokens that stands between sentences rather than in one."""
    text = answer.text
    if not any(first in text and compiled(hint).search(text) for first, hint in _HINTS):
        return
    if any(is_about_tokens(question, answer.edition) for question in answer.questions):
        return
    quoted = set(compiled(_TOKEN).findall("\n".join(answer.questions)))
    previous = 0
    for run in compiled(rf"(?P<html>{_STRUCK_OUT})|{_RUN}(?=(?P<right>\s*+))").finditer(text):
        start, end = run.span()
        lead, previous = text[previous:start], end
        if run["html"] or answer.is_verbatim(start) or run[0] in quoted:
            continue
        if answer.edition >= 2 and _is_in_string(text, start, end):
            continue
        left, right = lead[len(lead.rstrip()) :], run["right"]
        first, last = start == len(left), run.end("right") == len(text)
        closed = first or "\n" in left or lead.rstrip().endswith(_SENTENCE_ENDS)
        if last or "\n" in right:
            between = closed or not left
        else:
            between = closed and not compiled(_SENTENCE_GOES_ON).match(text, run.end("right"))
        if not between:
            continue
        # The white space of one side goes too, so that no gap is left where the token was.
        if not last and (first or ("\n" in left and "\n" not in right)):
            yield answer.edit(Cue.PROVIDER, (start, run.end("right")), "")
        else:
            yield answer.edit(Cue.PROVIDER, (start - len(left), end), "" if last or right else " ")


def _is_in_string(text: str, start: int, end: int) -> bool:
    """Whether quotation marks enclose this place in a line that looks like code."""
    before = text[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
    after = text[end : end + _LONGEST_LINE].partition("\n")[0]
    enclosed = any(quote in before and quote in after for quote in "\"'")
    return enclosed and compiled(_OPENS_STRING).search(before) is not None
