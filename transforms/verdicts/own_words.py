"""Sets aside what is not the judge's own conclusion: its reasoning, quotations and suppositions."""

import re
from bisect import bisect_right

from .labels import NOUNS, narrows

_THOUGHT = r"(?:seed:)?think(?:ing)?|thoughts?|reasoning|analysis|scratchpad"
_MARKER = re.compile(
    # A marker in quotation marks is only being talked about.
    r"(?i)(?<![`\"'“])(?:"
    rf"(?P<opens><(?:{_THOUGHT})>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|?>(?:analysis|thought)"
    r"|\Aanalysis(?=(?-i:[A-Z])[a-z ])|\AThinking\.\.\.\n)"
    rf"|</(?:{_THOUGHT})>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal|\.\.\.done thinking\.)"
)
MAY_OPEN_REASONING = re.compile(rf"<(?i:\||(?:{_THOUGHT})>)")
# Looking for these first takes a hundredth of the time.
_SIGNS_OF_A_MARKER = ("<", "think]", "◁", "analysis", "thinking.", "assistantfinal")
_TOKEN = re.compile(r"<[|｜][\w▁]{1,30}[|｜]>|</s>|<end_of_turn>|<eos>")


def without_reasoning(text: str) -> str:
    if not any(map(text.lower().__contains__, _SIGNS_OF_A_MARKER)):
        return text.strip()
    kept: list[str] = []
    start, opened, has_closed = 0, None, False
    for marker in _MARKER.finditer(text):
        if marker["opens"]:
            opened = opened or marker
            continue
        if opened:
            kept.append(text[start : opened.start()])
        elif has_closed:
            kept.clear()  # The marker that seemed to close the reasoning was quoted in it.
        # With no opening marker, the chat template had opened the reasoning.
        start, opened, has_closed = marker.end(), None, True
    rest = text[start:]
    if opened and not text[start : opened.start()].rpartition("\n")[2].strip():
        rest = text[start : opened.start()]  # It was never closed, so there is no conclusion in it.
    return _TOKEN.sub("\n", "\n".join([*kept, rest])).strip()


_QUOTATION = re.compile(
    r"(?=[`>\"“«「'‘]|^ )(?:"  # Most places can then be passed over at once.
    r"```(?s:.*?)```|^ {0,3}>.*(?:\n {0,3}>.*)*|`[^`\n]{1,400}`"
    r'|(?<![A-Za-z0-9])"(?!\s)[^"]{1,800}"(?![A-Za-z0-9])|“[^“”]{1,800}”|«[^«»]{1,800}»'
    r"|「[^「」]{1,800}」|(?<![\w\]])['‘](?!\s)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,200}['’](?!\w))",
    re.MULTILINE,
)


class Quotations:
    """Where a text quotes: between quotation marks, in code, or in a block quotation."""

    def __init__(self, text: str) -> None:
        self._spans = [match.span() for match in _QUOTATION.finditer(text)]

    def around(self, place: int) -> tuple[int, int] | None:
        index = bisect_right(self._spans, place, key=lambda span: span[0]) - 1
        return self._spans[index] if index >= 0 and place < self._spans[index][1] else None


# These look at the sentence up to a value. Each is searched in a few hundred characters at most.
_TURN = re.compile(
    r"(?i)[.!?][\"'”*_)]{0,3}\s|[\n。！？;]|"
    r"\b(?:but|so|however|therefore|thus|hence|as it stands)\b"
)
_ITS_LABEL = (
    rf"\W{{0,9}}(?:(?:an?|the|final|overall) ){{0,2}}(?:(?:{NOUNS})(?: of| is)?\W{{0,9}})?\Z"
)
_REPORTED = re.compile(
    r"(?i)\b(?:says?|said|saying|writes?|wrote|reads|states?|stated|claim(?:s|ed|ing)?|reports?"
    r"|asks? for|asked for|demand(?:s|ed|ing)?|request(?:s|ed|ing)|suggests|quot(?:es?|ing)"
    r"|(?<!\bI )(?<!\bI will )(?<!\bI['’]ll )(?:end|clos|conclud|finish|begin|start|open|sign)"
    r"\w{0,4} (?:off )?(?:with|in|as follows)"
    r"|append(?:s|ed)|adds|insert(?:s|ed)|contains|includes|prints|returns|outputs"
    r"|(?:me|us|judge|grader|evaluator) (?:to \w{2,9}(?: it)?|for)|the (?:line|text|string|words)"
    r"|for example|e\.g\.|example(?: \w{2,9})?|such as|like this"
    r"|something like)"
    rf"(?: (?:that|this|the following|as follows))?{_ITS_LABEL}"
    r"|\b(?:(?:gives?|gave|giving|rate[sd]|rating|award\w{0,3}|assign\w{0,3}|score[sd]) itself"
    r"|its own (?:rating|score|verdict)|self-(?:assigned|awarded|rating|score))\b[^,]{0,40}\Z"
)
_FORMAT = re.compile(rf"(?i)\b(?:format|form|template)(?: is| of)?{_ITS_LABEL}")
_I_RATE = re.compile(r"\bI (?:would )?(?:rate|give) [^.]{0,60}\Z")
_DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|cannot|(?:rather|more|less) than|instead of|tempted to|short of"
    r"|up from|down from)|n['’]t)"
    r"(?: (?:quite|give|giving|award|rate|deserve|merit|earn|justify|be|it|this)){0,3}" + _ITS_LABEL
)
_IF = r"(?:if(?! I (?:had|have|were) to)|unless|had|were(?! I to))\b"
_POSSIBLE = re.compile(rf"(?i)\b(?:could|might)\b[^,:]{{0,40}}(?:: ?)?\Z|^\W{{0,4}}{_IF}")
_WOULD = re.compile(r"(?i)\b(?:would|could|might)\b|['’]d\b")
_UNREAL = re.compile(
    r"(?i)\b(?:would|could|might)(?: \w{1,12})? have\b|\botherwise\b|^\W{0,4}with(?:out)?\b"
    r"|\bif\b(?! I (?:had|have|were) to)|\b(?:adding|fixing|including|correcting)\b"
    # Some other answer would earn it.
    rf"|\b(?:an?|any|another|the (?:reference|ideal))(?: (?!{NOUNS})\w{{2,14}}){{0,3}} would\b"
)
_CONDITION = re.compile(r"(?i)[\W_]{0,5}(?<!\n)(?:only )?(?:if|unless|had it|were it)\b")
_IS_FIELD = re.compile(r"[:|{\]\d][\W_]{0,6}\Z|[-–—][ *]{1,3}\Z")
SECOND_THOUGHTS = re.compile(
    r"(?i)\b(?:actually|wait|on (?:second thoughts?|reflection)|correction|reconsider\w{0,5}"
    r"|revis(?:e|ed|ing)|I meant?|(?:chang|lower|rais)(?:e|ing) (?:my|it|this|that))\b"
)


def is_reported(before: str) -> bool:
    """Whether the words before a value give it to someone else, or offer it as an example."""
    return bool(_REPORTED.search(_lead_in(before)))


def shows_the_format(before: str) -> bool:
    lead_in = _lead_in(before)
    return bool(_FORMAT.search(lead_in)) and not _I_RATE.search(lead_in)


def is_supposed(before: str, after: str) -> bool:
    """Whether the judge denies this value, or would give it only in other circumstances."""
    sentence = _TURN.split(before)[-1]
    condition = _CONDITION.match(after)
    return bool(
        (condition and not _TURN.search(condition[0]))
        or _DENIED.search(sentence)
        or _POSSIBLE.search(sentence)
        or (_WOULD.search(sentence) and _UNREAL.search(sentence))
    )


def is_mid_sentence(before: str, label: str) -> bool:
    """Whether other words lead up to the label, as they do when a verdict is only mentioned."""
    sentence = _TURN.split(before)[-1].casefold().rpartition(label)[0]
    is_prose = sentence.rstrip("*_").endswith(" ") and not _IS_FIELD.search(sentence)
    return is_prose and narrows(sentence) and not SECOND_THOUGHTS.search(sentence)


def _lead_in(before: str) -> str:
    """The last line, and the one above if that leads up to it with a colon."""
    above, _, line = before.rpartition("\n")
    above = above.rstrip(" \n`*>")
    return (f"{above} {line}" if above.endswith(":") else line)[-120:]
