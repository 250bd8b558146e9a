"""An answer as the rules see it: its text, its setting, and which parts are not the writer's."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property

from ..origins import Origin
from .edits import Cue, Edit
from .labels import is_dialogue, is_heading, line_at, sets_out_own_points
from .patterns import compiled, one_of, words_of
from .questions import asks_for_draft, asks_for_samples, casts_character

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
# From edition 2, strings in code that has no fence: f"...", triple quotes, escapes, and ='...'.
_STRING = "|".join(
    (
        r"(?P<triple>\"{3}|'{3})(?s:.*?)(?:(?P=triple)|\Z)",
        r'(?<!\w)(?i:[bfru]{0,2})"(?:[^"\\\n]{1,2000}+|\\.){0,200}"',
        r"(?:(?<=[=(\[{])|(?<=[=+,:] )|(?<=return ))"
        r"(?i:[bfru]{0,2})'(?!\w)(?:[^'\\\n]{1,2000}+|\\.){0,200}'",
        r"<<-?['\"]?(?P<end>[A-Z]{3,10})['\"]?[^\n>]{0,80}\n(?s:.*?)(?:\n(?P=end)|\Z)",
    )
)
_FENCED = r"```(?s:.*?)```"
# Each starts with a literal, which `re` finds far faster than a choice.
_PRONOUNS = (r"I\b(?<!\wI)", r"m(?<!\wm)(?:e|y|yself)\b", r"My\b")
_MASKS = {Cue.IDENTITY: "[name]", Cue.PROVIDER: "[maker]"}
_MOST_LABELS = 50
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


class Answer:
    """What a rule is given. The costly parts are worked out only when a rule has a candidate."""

    def __init__(
        self,
        original: str,
        questions: Sequence[str],
        model: str,
        origin: Origin | None,
        edition: int,
    ) -> None:
        self.original = original
        # The same with plain apostrophes and spaces, each character still in its place.
        self.text = original.replace("’", "'").replace("\u00a0", " ").replace("\u202f", " ")
        self.questions = questions
        self.model = model
        self.origin = origin
        self.edition = edition

    @cached_property
    def pronouns(self) -> list[int]:
        """Where each "I", "me", "my" and "myself" starts, in no order."""
        return [found.start() for word in _PRONOUNS for found in compiled(word).finditer(self.text)]

    def edit(self, cue: Cue, span: Span, after: str) -> Edit:
        start, end = span
        return Edit(cue, start, end, self.original[start:end], after)

    def mask(self, cue: Cue, span: Span) -> Edit:
        """The edit that hides a name or a maker."""
        start, end = span
        # The article would give away the first letter.
        if self.text.endswith(" an ", 0, start):
            return self.edit(cue, (start - len("an "), end), f"a {_MASKS[cue]}")
        return self.edit(cue, span, _MASKS[cue])

    def follows(self, pattern: str, position: int) -> bool:
        """Whether the last few words before `position` end in `pattern`."""
        ending = compiled(rf"(?:{pattern})\Z")
        return ending.search(self.text, max(0, position - 100), position) is not None

    def was_asked(self, test: Callable[[str], object]) -> bool:
        """Whether `test` holds for any question so far."""
        return any(map(test, self.questions))

    def echoes(self, name: str) -> bool:
        """Whether the questions supplied every word of this name."""
        return self._asked.issuperset(words_of(name))

    def is_verbatim(self, position: int) -> bool:
        """Whether this place is in code or in a quotation."""
        return _within(self._verbatim, position) is not None

    def is_own(self, position: int) -> bool:
        """Whether the writer speaks here, rather than code, a quotation or a character."""
        if self.is_verbatim(position) or _within(self._reported, position):
            return False
        presented, spoken = _within(self._presented, position), _within(self._speeches, position)
        if not (presented or spoken):
            return True
        if self.edition < 2 or self._may_hold_samples:
            return False
        line = line_at(self.text, position)
        if spoken and (self._is_dialogue or not is_heading(line)):
            return False
        return not presented or sets_out_own_points(self._lead_in(presented[0]), line)

    def is_fenced(self, position: int) -> bool:
        """Whether this place is in a closed block of code."""
        return _within(self._fenced, position) is not None

    @cached_property
    def _asked(self) -> set[str]:
        return set(words_of("\n".join(self.questions)))

    @cached_property
    def _verbatim(self) -> list[Span]:
        return self._spans(f"{_STRING}|{_VERBATIM}" if self.edition >= 2 else _VERBATIM)

    @cached_property
    def _fenced(self) -> list[Span]:
        return self._spans(_FENCED)

    @cached_property
    def _reported(self) -> list[Span]:
        return self._spans(f"{_COMMENT}|{_REPORTED}")

    @cached_property
    def _presented(self) -> list[Span]:
        return self._spans(_PRESENTED)

    @cached_property
    def _speeches(self) -> list[Span]:
        speeches = self._spans(_SPEAKER)
        # One label alone is a heading, or a chat template's "Assistant:".
        return speeches if len(speeches) > 1 or self.was_asked(casts_character) else []

    @cached_property
    def _is_dialogue(self) -> bool:
        return is_dialogue([self.text[start:end] for start, end in self._speeches[:_MOST_LABELS]])

    @cached_property
    def _may_hold_samples(self) -> bool:
        return any(map(self.was_asked, (casts_character, asks_for_draft, asks_for_samples)))

    def _lead_in(self, position: int) -> str:
        """The last sentence before this place."""
        before = self.text[max(0, position - 200) : position].rstrip()
        return before.rpartition("\n")[2].rpartition(". ")[2]

    def _spans(self, pattern: str) -> list[Span]:
        """Where `pattern` matches, or its group `span` if it has one."""
        regex = compiled(pattern)
        return [found.span(regex.groupindex.get("span", 0)) for found in regex.finditer(self.text)]


def _within(spans: list[Span], position: int) -> Span | None:
    index = bisect_right(spans, position, key=lambda span: span[0])
    return spans[index - 1] if index > 0 and position < spans[index - 1][1] else None
