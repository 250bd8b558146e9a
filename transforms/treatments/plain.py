"""The check that takes away an answer's Markdown, and keeps every word and all code.

No Markdown library is used. Its next version might change a prompt, and it would take the stars
of `2*3*4` for emphasis and a comment in unfenced code for a heading. What is in doubt stays.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from .fences import fenced_lines

# Code, mathematics, addresses and escaped marks. Each stops at the next mark that could open
# another, which keeps the search linear. A dollar before a digit or after a space is money.
_LITERAL = re.compile(
    r"``[^`\n]++(?:`[^`\n]++)?``|`[^`\n]++`|\$\$[^$]++\$\$|\$(?!\s)[^$\n]++(?<!\s)\$(?!\d)"
    r"|\\\[(?>(?:[^\\]|\\[^][])*)\\\]|\\\((?>(?:[^\\\n]|\\[^()\n])*)\\\)"
    r"|\\begin\{(?>(?:[^\\]|\\(?!begin\{|end\{))*)\\end\{|(?<=://)[^\s()*]++|\\[*_|#]"
)
_MASK = "\ufffc"
_CODE = re.compile(
    r"\s*+(?:(?:def|class|for|while|if|elif|with) .*:\s*$|(?:import [\w.]+(?: as \w+)?\s*$)"
    r"|from [\w.]+ import |#include|#!|/\*|>>> |[\w.\[\]]++ [-+*]?= |[\w.]++\(.*\);?\s*$"
    r"|[{}]\s*$|.*(?:\) ?\{|\);)\s*$|(?:pip|npm|sudo|git|cd|echo|export) |@@ |[a-z_]++:\s*$)"
)
_ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,3}[.)])\s")
_RULE = re.compile(r" {0,3}(?:(?>(?:- *+){3,})|(?>(?:\* *+){3,})|={3,}+ *+)\r?")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t\r]++")

# In each of these, the groups are the marks to delete.
_LINE_MARKS = (
    re.compile(r"^ {0,3}((?>(?:> |>(?=\r?$))+))"),
    # A sign before a bare number is arithmetic.
    re.compile(r"^\s*+([-*+] ++)(?![\d.,]++\s*$)(?=\S)"),
    re.compile(r"^ {0,3}(#{1,6} ++)(?=\S)(?:.*\S( #++)\s*$)?"),
)
_EMPHASIS = (
    re.compile(r"(?<![A-Za-z\d*])(\*{1,3}+)(?![\s)/,.;])[^*]++(?<![\s(/])(\1)(?![A-Za-z\d*])"),
    re.compile(r"(?<!\w)(_)(?!\s)[^_]++(?<!\s)(_)(?!\w)"),
    # One word between double underscores is a Python name.
    re.compile(r"(?<!\w)(__)(?!\s)[^_ ]++ [^_]++(?<!\s)(__)(?!\w)"),
)
# Bold around italics, where the two open or close together.
_BOLD = re.compile(
    r"(?<![A-Za-z\d*])(\*\*)(?=\*?\w)(?>(?:[^*]|\*(?!\*))+)\*?(?<!\s)(\*\*)(?![\w*])"
)
_LINK = re.compile(r"(?<!\w)(!?\[)[^][]++(\])(?=\((?:https?://|mailto:))")
_TABLE_EDGES = re.compile(r"^(\s*+\| *+)|(?<! )( *+\|)(?=\s*+$)")
_CELL_BORDER = re.compile(r"(?<! )( *+\| *+)")


def plain(answer: str, subject: object) -> str:
    """Take out headings, emphasis, bullets, quotation marks, rules, link marks and tables' lines.

    A list keeps its numbers, a link its address, and a table its rows, with tabs between cells.
    """
    lines: list[str] = []
    for fenced, group in groupby(fenced_lines(answer), key=lambda pair: pair[1]):
        texts = [line for line, _ in group]
        lines += texts if fenced else _plain_lines(texts)
    result = "\n".join(lines)
    return result if result.strip() else answer


def _plain_lines(texts: list[str]) -> Iterator[str]:
    masked = _LITERAL.sub(lambda found: re.sub(".", _MASK, found[0]), "\n".join(texts))
    lines = [_Line(*pair) for pair in zip(texts, masked.split("\n"), strict=True)]
    in_list = False
    for blank, group in groupby(lines, key=lambda line: not line.text.strip()):
        paragraph = list(group)
        first = paragraph[0].text
        indented = first.startswith(("    ", "\t")) and not in_list
        if blank or indented or any(_CODE.match(line.masked[:200]) for line in paragraph):
            yield from (line.text for line in paragraph)
            continue
        in_list = any(_ITEM.match(line.masked) for line in paragraph) or first[0].isspace()
        table = any(_TABLE_RULE.fullmatch(line.masked) for line in paragraph)
        for line in paragraph:
            if not (_RULE.fullmatch(line.masked) or _TABLE_RULE.fullmatch(line.masked)):
                yield line.plain(table)


class _Line:
    """A line, beside a copy of the same length in which whatever must stay is masked."""

    def __init__(self, text: str, masked: str) -> None:
        self.text, self.masked = text, masked

    def plain(self, in_table: bool) -> str:
        for pattern in (*_LINE_MARKS, *_EMPHASIS, _BOLD, *_EMPHASIS):
            self._replace(pattern, "", "")
        self._replace(_LINK, "", " ")
        if in_table:
            self._replace(_TABLE_EDGES, "", "")
            self._replace(_CELL_BORDER, "\t")
        return self.text

    def _replace(self, pattern: re.Pattern[str], *replacements: str) -> None:
        edits = [
            (*found.span(group), replacement)
            for found in pattern.finditer(self.masked)
            for group, replacement in enumerate(replacements[: pattern.groups], 1)
            if found[group]
        ]
        if edits:
            self.text, self.masked = _edited(self.text, edits), _edited(self.masked, edits)


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, replacement in edits:
        parts += [text[done:start], replacement]
        done = end
    return "".join(parts) + text[done:]
