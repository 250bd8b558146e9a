"""What the rules know of languages other than English, from edition 2: a data file for each.

A file holds fixed wordings and no grammar. A model wrote them all. Its keys are:

- `hints`: text of which every self-description holds one, so that most answers are passed over.
- `kind`: the words for an AI. `made`: the words for having been made.
- `descriptions`: each pattern of a self-description, with the neutral words that replace it.
- `opines`: text after a self-description that shows it to be of some other product.
- `introductions`: patterns in which the writer claims its own `{name}` or `{maker}`.
- `casts`: text in a question that asks for a role or a draft. `translates`: or for a translation.
- `units`: text of which every request for a length holds one. `lengths`: those requests.
- `count_label`, `count_unit`, `about`: the parts of a stated count, as in "(about 18 words)".

All but `hints`, `opines`, `casts`, `translates` and `units` are regular expressions. What is
sought in a question is written in lower case. `others.toml` has a few keys, for further languages.
"""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

_FILES = "chinese japanese korean german french spanish portuguese russian others"


@dataclass(frozen=True, eq=False)
class Language:
    """One data file."""

    name: str
    introductions: list[str]
    hints: list[str] = field(default_factory=list[str])
    kind: str = ""
    made: str = ""
    descriptions: dict[str, str] = field(default_factory=dict[str, str])
    opines: list[str] = field(default_factory=list[str])
    casts: list[str] = field(default_factory=list[str])
    translates: list[str] = field(default_factory=list[str])
    units: list[str] = field(default_factory=list[str])
    lengths: list[str] = field(default_factory=list[str])
    count_label: str = ""
    count_unit: str = ""
    about: str = ""

    def filled(self, pattern: str) -> str:
        """The pattern with its `{kind}` and `{made}` spelt out."""
        return pattern.replace("{kind}", f"(?i:{self.kind})").replace("{made}", f"(?:{self.made})")


@cache
def languages() -> tuple[Language, ...]:
    """Every data file, read on first use."""
    paths = (Path(__file__).with_name(f"{name}.toml") for name in _FILES.split())
    return tuple(Language(**tomllib.loads(path.read_text("utf-8"))) for path in paths)


def is_plainly_english(text: str) -> bool:
    """A quick test that most English prose passes, and spares it the other languages' rules."""
    return text.count(" the ", 0, 500) + text.count(" and ", 0, 500) >= 3
