"""Which lines of an answer are in a fenced block of code."""

import re
from collections.abc import Iterator

# A fence may be indented, quoted, or the first thing in a list item.
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?(`{3,}+(?=[^`]*$)|~{3,}+)(.*)", re.S)


def fenced_lines(answer: str) -> Iterator[tuple[str, bool]]:
    """Each line, without its line feed, and whether it is a fence or lies between two."""
    opening = ""
    for line in answer.split("\n"):
        fence = _FENCE.match(line)
        yield line, bool(opening or fence)
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""


def prose(answer: str) -> str:
    return "\n".join(line for line, code in fenced_lines(answer) if not code)


def ends_in_code(answer: str) -> bool:
    """Whether a further line would fall inside a block."""
    return list(fenced_lines(answer + "\n"))[-1][1]
