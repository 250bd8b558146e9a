"""The reasoning that some models write before their answers, in <think> blocks and their like."""

import re
from dataclasses import replace

from ..responses import Exchange, Response

_WORDS = "think|thinking|thought|reasoning|scratchpad|seed:think"
_OPENS = (
    rf"<(?:{_WORDS})>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
)
_CLOSES = (
    rf"</(?:{_WORDS})>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
_MARK = re.compile(rf"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|(?P<fence>```|~~~)", re.IGNORECASE)
# A pattern that starts with one known character is searched far faster than _MARK is.
_ANGLED = re.compile(rf"<(?:/?(?i:{_WORDS})>|\|)")
_SQUARED = re.compile(r"\[/?(?i:THINK)\]")
_HARMONY_END = re.compile(r"<\|(?:return|end)\|>\s*\Z")


def without_reasoning(answer: str) -> str:
    """The answer alone. It is the very same text if it holds no reasoning.

    A tag counts where a model would write it, at the start of a line or a sentence, and not in
    code or where a sentence speaks of it. A block that is never closed takes the rest with it.
    """
    kept: list[str] = []
    start, closer, fenced, seen = 0, None, False, False
    for mark in _MARK.finditer(answer):
        if closer is not None:
            if mark["closes"] and closer == _word(mark[0]):
                start, closer = mark.end(), None
        elif mark["fence"]:
            fenced = not fenced
        elif fenced:
            continue
        elif mark["opens"]:
            before = answer[max(start, mark.start() - 40) : mark.start()].rstrip(" \t\ufeff")
            if not before or before[-1] in "\r\n.!?":
                kept.append(answer[start : mark.start()])
                closer = _word(mark[0])
            seen = True
        elif not seen and _ends_reasoning(answer, mark):
            # Many chat templates end the prompt with the opening tag, so the answer lacks it.
            start, seen = mark.end(), True
    if not kept and not start:
        return answer
    if closer is None:
        kept.append(_HARMONY_END.sub("", answer[start:]))
    return "".join(kept).strip()


def _has_a_mark(answer: str) -> bool:
    """A quick test that spares nearly every answer the full search."""
    return bool(
        ("<" in answer and _ANGLED.search(answer))
        or ("[" in answer and _SQUARED.search(answer))
        or "◁" in answer
    )


def _word(tag: str) -> str:
    """What an opening tag has in common with the one that closes it."""
    return "channel" if "channel" in tag else re.findall("[a-z]+", tag.lower())[-1]


def _ends_reasoning(answer: str, tag: re.Match[str]) -> bool:
    before, after = answer[tag.start() - 1 : tag.start()], answer[tag.end() : tag.end() + 1]
    return "channel" in tag[0] or before in "\r\n.!?" or after in ("\r", "\n")


def treat_reasoning(responses: list[Response], *, drop: bool) -> tuple[list[Response], list[str]]:
    """The responses as judges are to see them, and a note if any holds reasoning."""
    bare: dict[int, Exchange] = {}  # The turns of a conversation share their earlier exchanges.
    for response in responses:
        for exchange in response.exchanges if drop else response.exchanges[-1:]:
            if id(exchange) in bare or not _has_a_mark(exchange.answer):
                continue
            if (answer := without_reasoning(exchange.answer)) is not exchange.answer:
                bare[id(exchange)] = replace(exchange, answer=answer)
    if not bare:
        return responses, []
    changed = [bare[last] for r in responses if (last := id(r.exchanges[-1])) in bare]
    if drop:
        responses = [
            replace(r, exchanges=tuple(bare.get(id(e), e) for e in r.exchanges)) for r in responses
        ]
    if not changed:
        return responses, []
    note = f"{counted(len(changed), 'answer holds', 'answers hold')} reasoning, as in <think>, "
    if not drop:
        note += 'and judges see it. To judge the answers alone, set benchmark.reasoning = "drop".'
    else:
        note += "which is taken out."
        if emptied := sum(not exchange.answer for exchange in changed):
            note += f" In {emptied:,} no answer follows it, as when a model runs out of tokens."
    return responses, [note]


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
