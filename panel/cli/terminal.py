"""Prints text and tables so that nothing in them can act on the terminal."""

import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

import orjson

from ...transforms.text import printable, printable_json
from ..summaries import Block, Table, tally_notes, tally_table

if TYPE_CHECKING:
    from ...store.rows import Tally


def say(text: str = "") -> None:
    print(_fitted(text, sys.stdout), flush=True)


def warn(text: str) -> None:
    print(_fitted(text, sys.stderr), file=sys.stderr)


def suggest(*command: object, why: str = "", aside: bool = False) -> None:
    """Name the likely next command.

    Set `aside` where programs read stdout. The line then goes to stderr, and only in a terminal.
    """
    line = f"Next{why and f', {why}'}: {shlex.join(['blindpanel', *map(str, command)])}"
    if not aside:
        say(line)
    elif sys.stdout.isatty():
        warn(line)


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


def print_blocks(blocks: Iterable[Block]) -> None:
    """Warnings go to stderr, and a table has a blank line on each side."""
    last: Block | None = None
    for block in blocks:
        if isinstance(block, str) and block.startswith("Warning: "):
            warn(block)
            continue
        if last is not None and Table in (type(last), type(block)):
            say()
        say(block) if isinstance(block, str) else table(*block)
        last = block


def print_tallies(tallies: "Sequence[Tally]") -> None:
    print_blocks([tally_table(tallies), *tally_notes(tallies)])
