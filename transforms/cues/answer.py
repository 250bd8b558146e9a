"""An answer as the rules see it: its text, its setting, and which parts are not the writer's."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..origins import Origin
from .edits import Cue, Edit
from .patterns import compiled, one_of, words_of
from .questions import casts_character

Span = tuple[int, int]

_IN_PARAGRAPH = r"\n(?![ \t\r]*+\n)"
_ITEM = r" {0,3}(?:[-*+•]|\d\d?[.)]) "
# What is opened and never closed runs on: a missed edit is the lesser harm.
_VERBATIM = "|".join(
    (
        r"(?P<fence>`{3,12}+|~{3,12}+)(?s:.*?)(?:(?P=fence)|\Z)",
        r"<(?P<tag>code|pre|blockquote|q|html|div|span|p|li|h\d)[ >](?s:.*?)(?:</(?P=tag)>|\Z)",
        r"(?<!\S)/\*(?s:.*?)(?:\*/|\Z)",
        rf"``[^\n]*?(?:``|(?m:$))|`(?>(?:[^`\n]++|{_IN_PARAGRAPH})*)`?",
        r"(?:\A\n?|(?<=\n)\r?\n)(?>(?:(?: {4}|\t)[^\n]*+\n?)+)",
        r"(?m:^) {0,3}[>|][^\n]*+",
        rf"(?m:^){_ITEM}[*_]{{1,3}}+[^*_\n]*+",  # a list sets off its samples by emphasis
        rf'(?<!\w)"(?>(?:[^"\n]++|{_IN_PARAGRAPH})*)"?',
        rf"[“„«「](?>(?:[^”“»」\n]++|{_IN_PARAGRAPH})*)[”“»」]?",
        r"(?<!\w)[fr]?['‘](?=[\w{])(?>(?:[^'‘\n]++|(?<=\w)'(?=\w))*)'",
    )
)
SAYS = one_of(r"""
    said says replied replies responded responds answered answers(?=:) whispered whispers
    announced declared insisted murmured wrote writes typed printed prints reads
    thought (?:told|tells)_\w{2,4} (?:might|may|could|would|will)_(?:say|reply|respond|answer)
""")
_CITES = one_of("(?:phrases?|disclaimers?|openers?)_(?:like|such_as) (?:such_as|like|with)(?=:)")
_REPORTED = (
    r"(?<!\bI )(?<![Tt]hat )(?<!being )(?<!the )(?<!\ba )"
    rf"\b(?:{SAYS}|{_CITES})(?:[,:]\s{{1,2}}| (?=[*_A-Z]))[^\n]*+"
)
_COMMENT = r"(?m:^)[ \t]*+(?:#|//)[^\n]*+"
_HEADING = one_of("""
    note please_note important important_note disclaimer warning caveat caution reminder answer
    response p\\.?s\\.? edit update summary conclusion sorry limitations? explanation evaluation
    pros cons verdict assistant
""")
# What a colon sets out below it is a draft, a sample or a list of them, as likely as not.
_PRESENTED = (
    rf"(?m:^)(?![#*_ ]{{0,6}}(?i:{_HEADING})[*_]{{0,2}}:)[^\n]*:[*_ \r]{{0,4}}\n\s*+"
    rf"(?P<span>(?>(?:[^\n]++|{_IN_PARAGRAPH}|\n[ \t\r]*+(?=\n{_ITEM}))*))"
)
_SPEAKER = (
    rf"(?m:^)(?:- |\d\d?\. )?[*_]{{0,2}}(?!(?i:{_HEADING})[*_]{{0,2}}[:\n])(?:"
    r"[A-Z][\w.'-]{0,24}+(?: [A-Z\d][\w.'-]{0,24}+){0,3}(?: \([^)\n]{1,60}\))?[*_]{0,2}:[*_]{0,2}"
    r"|[A-Z][A-Z\d -]{1,24}+[*_]{0,2}(?=\r?\n[^\r\n])"  # a screenplay
    r")\s{1,2}[^\n]*+"
)


@dataclass(frozen=True)
class Answer:
    """What a rule is given. The costly parts are worked out only when a rule has a candidate."""

    original: str
    questions: Sequence[str]
    model: str
    origin: Origin | None

    @cached_property
    def text(self) -> str:
        """The original with plain apostrophes and spaces, each character still in its place."""
        return self.original.replace("’", "'").replace("\u00a0", " ").replace("\u202f", " ")

    def edit(self, cue: Cue, span: Span, after: str) -> Edit:
        start, end = span
        return Edit(cue, start, end, self.original[start:end], after)

    def follows(self, pattern: str, position: int) -> bool:
        """Whether the last few words before `position` end in `pattern`."""
        ending = compiled(rf"(?:{pattern})\Z")
        return ending.search(self.text, max(0, position - 100), position) is not None

    def was_asked(self, test: Callable[[str], bool]) -> bool:
        """Whether `test` holds for any question so far."""
        return any(map(test, self.questions))

    def echoes(self, name: str) -> bool:
        """Whether the questions supplied every word of this name."""
        return self._asked.issuperset(words_of(name))

    def is_verbatim(self, position: int) -> bool:
        """Whether this place is in code or in a quotation."""
        return _within(self._verbatim, position)

    def is_own(self, position: int) -> bool:
        """Whether the writer speaks here, rather than code, a quotation or a character."""
        return not (self.is_verbatim(position) or any(_within(s, position) for s in self._others))

    @cached_property
    def _asked(self) -> set[str]:
        return set(words_of("\n".join(self.questions)))

    @cached_property
    def _verbatim(self) -> list[Span]:
        return self._spans(_VERBATIM)

    @cached_property
    def _others(self) -> tuple[list[Span], ...]:
        speeches = self._spans(_SPEAKER)
        # One label alone is a heading, or a chat template's "Assistant:".
        dialogue = len(speeches) > 1 or self.was_asked(casts_character)
        others = self._spans(f"{_COMMENT}|{_REPORTED}"), self._spans(_PRESENTED)
        return (*others, speeches) if dialogue else others

    def _spans(self, pattern: str) -> list[Span]:
        """Where `pattern` matches, or its group `span` if it has one."""
        regex = compiled(pattern)
        return [found.span(regex.groupindex.get("span", 0)) for found in regex.finditer(self.text)]


def _within(spans: list[Span], position: int) -> bool:
    index = bisect_right(spans, position, key=lambda span: span[0])
    return index > 0 and position < spans[index - 1][1]
