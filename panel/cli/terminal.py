"""Prints text and tables so that nothing in them can act on the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

import orjson

from ...transforms.text import printable, printable_json

if TYPE_CHECKING:
    from ...store.rows import Tally

ABSENT = "–"
_MISSING = {
    "no_verdict": "a reply held no verdict. The `calls` view has each `reply`.",
    "ambiguous": "a reply held verdicts that disagree.",
    "out_of_range": "a verdict was off the rubric's scale.",
    "truncated": "a reply was cut off. Raise the judge's max_tokens.",
    "refused": "the judge or its provider declined.",
    "too_long": "a prompt was more than the judge takes.",
    "abandoned": "a call only ever failed.",
}


def say(text: str = "") -> None:
    print(_fitted(text, sys.stdout), flush=True)


def warn(text: str) -> None:
    print(_fitted(text, sys.stderr), file=sys.stderr)


def _fitted(text: str, stream: TextIO) -> str:
    """A terminal would break long lines in the middle of a word."""
    if not stream.isatty():
        return printable(text)
    width = shutil.get_terminal_size().columns
    wrap = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).fill
    return "\n".join(map(wrap, printable(text).split("\n")))


def say_json(value: object) -> None:
    print(printable_json(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()))


def table(heads: Sequence[str], rows: Iterable[Sequence[str]], right: Iterable[int] = ()) -> None:
    """`right` holds the columns of numbers. Only a terminal makes the others fold."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn, numbers = Table(box=None, pad_edge=False), set(right)
    for place, head in enumerate(heads):
        justify = "right" if place in numbers else "left"
        drawn.add_column(Text(printable(head)), justify=justify, overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(drawn)


def dollars(usd: float | None) -> str:
    return ABSENT if usd is None else f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def print_tallies(tallies: "Sequence[Tally]") -> None:
    heads = ["judge", "planned", "scored", "missing", "pending", "attempts", "cost"]
    rows = [
        [t.judge, *(f"{getattr(t, head):,}" for head in heads[1:-1]), dollars(t.cost_usd)]
        for t in tallies
    ]
    table(heads, rows, right=range(1, len(heads)))
    for reason, meaning in _MISSING.items():
        if judges := [tally.judge for tally in tallies if reason in tally.missing_reasons]:
            say(f"Missing for {', '.join(judges)} ({reason}): {meaning}")


def stop_lines(tallies: "Sequence[Tally]") -> list[str]:
    """One line for each cause, with the judges that it stopped."""
    judges: dict[str, list[str]] = {}
    for tally in tallies:
        if tally.stop_reason:
            judges.setdefault(f"({tally.stop_reason}): {tally.stop_detail}", []).append(tally.judge)
    return [f"{', '.join(names)} stopped {cause}" for cause, names in judges.items()]
