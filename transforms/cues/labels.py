"""Tells a list of the writer's own points from a list of samples or a dialogue, from edition 2.

"Two caveats:" and "Common tells:" both set out a list, and "Scope:" and "Mira:" both open a line.
"""

from collections.abc import Sequence

from .patterns import compiled, one_of

_ITEM = r" {0,3}(?:[-*+•]|\d\d?[.)]|[a-h]\)) "
_SAMPLES = one_of("""
    examples? samples? phrases? phrasings? wordings? tells? signs? giveaways? options? drafts?
    versions? says? said reply replies responses? greetings? messages? texts? lines? prompts?
    outputs? templates? scripts? sentences? quotes? openers? refusals? translations? rewrites?
    alternatives? variations? slogans? captions? tweets? avoid remove delete clichés? boilerplate
""")
_SPEAKERS = one_of("""
    ai a\\.i (?:chat)?bot robot assistant user human customer agent computer interviewer me you q a
    before after bad good original revised input formal casual
""")
_POINTS = one_of("""
    reasons? caveats? limit(?:ation)?s? notes? points? things? mind consider(?:ations)? why because
    concerns? issues? decline cannot can't unable disclaimers? warnings? factors? differences?
    thoughts? problems? aware before_you clarif\\w+ remember my_(?:view|take|opinion|advice)
""")
_DISCLAIMS = (
    r"\bI(?:'m| am)? (?:can(?:'t|not)|do(?:n't| not)|lack|have no|won't|unable|not |may |must )"
    r"[^\n]{0,400}[.!]|\bmy (?:knowledge|last|training)"
)
_ABSTRACT = r"[a-z]{2}(?:ion|ity|[ae]nce|ness|ment|ics|cy|ty|ing|al|[^aeious]s|ope|ice|ias)\b"
_HEADED_ITEM = rf"{_ITEM}[\w *-]{{3,40}}:"
_OFFERS = r"(?i)\b(?:here|this|these|following|you|your|like|such)\b"  # "Use this disclaimer:"
_LONGEST = 600  # characters of a line that are read


def sets_out_own_points(lead_in: str, line: str) -> bool:
    """Whether `line`, below a `lead_in` that ends in a colon, is a point that the writer makes."""
    if compiled(rf"(?i)\b{_SAMPLES}\b").search(lead_in):
        return False
    of_points = compiled(rf"(?i)\b{_POINTS}\b").search(lead_in)
    disclaims = compiled(_DISCLAIMS).search(line)
    if compiled(_ITEM).match(line):
        return bool(of_points or (disclaims and compiled(_HEADED_ITEM).match(line)))
    return bool(of_points and disclaims and not compiled(_OFFERS).search(lead_in))


def is_dialogue(lines: Sequence[str]) -> bool:
    """Whether these labelled lines are speeches or samples: a label returns, or one line asks."""
    labels = [_label(line).lower() for line in lines]
    voice = compiled(rf"{_SPEAKERS}(?: \w)?|.*\b{_SAMPLES}\b.*")
    return (
        len(set(labels)) < len(labels)
        or any(map(voice.fullmatch, labels))
        or any(line.rstrip().endswith("?") for line in lines[:-1])
        or any(":" not in line for line in lines)  # a screenplay
    )


def is_heading(line: str) -> bool:
    """Whether this line's label names a topic, and not somebody who speaks."""
    listed = compiled(_ITEM).match(line) or compiled(_ABSTRACT).search(_label(line))
    return bool(listed or compiled(_DISCLAIMS).search(line))


def line_at(text: str, position: int) -> str:
    """The line that holds `position`, or as much of it as lies near."""
    before = text[max(0, position - _LONGEST) : position].rpartition("\n")[2]
    return before + text[position : position + _LONGEST].partition("\n")[0]


def _label(line: str) -> str:
    return line.partition(":")[0].lstrip("-*_.0123456789 ").rstrip("*_")
