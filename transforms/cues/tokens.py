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
_RUN = rf"{_TOKEN}(?:\s*+{_TOKEN})*+"
_STRUCK_OUT = r"<s>(?![\s<\[])[^<\n]*+(?:<(?!/?s>)[^<\n]*+)*+</s>"
_HINTS = ("s>", "<|", "<｜", "INST]", "SYS>", "<pad>", "_turn>", "[|")


def token_edits(answer: Answer) -> Iterator[Edit]:
    """An edit for each run of tokens that stands between sentences rather than in one."""
    text = answer.text
    if not any(hint in text for hint in _HINTS) or answer.was_asked(is_about_tokens):
        return
    previous = 0
    for run in compiled(rf"{_STRUCK_OUT}|(?P<first>(?={_TOKEN})){_RUN}").finditer(text):
        start, end = run.span()
        lead, previous = text[previous:start], end
        if run["first"] is None or answer.is_verbatim(start) or answer.echoes(run[0]):
            continue
        left = lead[len(lead.rstrip()) :]
        after = compiled(r"\s*+").match(text, end)
        right = after[0] if after else ""
        first, last = start == len(left), end + len(right) == len(text)
        closes = first or "\n" in left or lead.rstrip().endswith(tuple(".!?\"'”)`"))
        opens = "\n" in right or text[end + len(right) : end + len(right) + 1].isalnum()
        continues = "\n" not in right and text[end + len(right) : end + len(right) + 1].islower()
        if not (last or (closes and opens and not continues) or (not left and "\n" in right)):
            continue
        # The white space of one side goes too, so that no gap is left where the token was.
        if last or (not first and _breadth(left) <= _breadth(right)):
            glued = not (last or right)
            yield answer.edit(Cue.PROVIDER, (start - len(left), end), " " if glued else "")
        else:
            yield answer.edit(Cue.PROVIDER, (start, end + len(right)), "")


def _breadth(space: str) -> tuple[int, int]:
    return space.count("\n"), len(space)
