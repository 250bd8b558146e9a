"""Prints one response's prompts, arm against arm."""

import difflib
import re
from collections.abc import Mapping

from rich.console import Console
from rich.text import Text

from ...transforms.text import printable

_WORD = re.compile(r"\w+|\W")
_LONGEST_COMPARED = 5000  # characters; matching words takes quadratic time
_STYLES = {"-": "red", "+": "green"}


def print_arms(title: str, prompts: Mapping[str, tuple[str, str]]) -> None:
    """The first arm in full, then the lines that each other arm changes.

    The arms after `blinded` are checks, and are set against that one.
    """
    console = Console(soft_wrap=True)
    (first, base), *others = ((arm, _lines(*prompt)) for arm, prompt in prompts.items())
    console.print(Text(printable(f"=== {title}: {first}"), "bold"))
    console.print(Text("\n".join(base)))
    for arm, lines in others:
        console.print(Text(f"\n=== {arm}, against {first}", "bold"))
        if lines == base:
            console.print("The prompt is the same.", style="dim")
        for tag, i, j, k, m in difflib.SequenceMatcher(None, base, lines).get_opcodes():
            if tag != "equal":
                console.print(Text(f"@@ line {i + 1}", "cyan"))
                old, new = "\n".join(base[i:j]), "\n".join(lines[k:m])
                for sign, text, other in [("-", old, new)] * (j > i) + [("+", new, old)] * (m > k):
                    for line in _marked(text, other, _STYLES[sign]).split(allow_blank=True):
                        console.print(Text(f"{sign} ", _STYLES[sign]) + line)
        if arm == "blinded":
            first, base = arm, lines
    console.print()


def _lines(system: str, user: str) -> list[str]:
    return printable(f"<<system>>\n{system}\n<<user>>\n{user}").split("\n")


def _marked(text: str, other: str, colour: str) -> Text:
    """`text`, with the words that `other` lacks standing out."""
    if max(len(text), len(other)) > _LONGEST_COMPARED:
        return Text(text, colour)
    words, marked = _WORD.findall(text), Text()
    for tag, i, j, _, _ in difflib.SequenceMatcher(None, words, _WORD.findall(other)).get_opcodes():
        marked.append("".join(words[i:j]), colour if tag == "equal" else f"bold reverse {colour}")
    return marked
