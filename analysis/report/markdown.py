"""report.md: the report's words and tables, to paste into a paper or a pull request."""

import re
from collections.abc import Iterator

from ...transforms.text import printable
from ..sections.section import Table
from .chapters import chapters, cost
from .summary import Summary

# An underscore inside a word is plain text. So is a list's mark, unless it starts the line.
_ACTIVE = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\w):(?=//)")
_COMMAND = re.compile(r"(`[^`]+`)")


def markdown(summary: Summary) -> str:
    return "\n\n".join(filter(None, _blocks(summary))) + "\n"


def _blocks(summary: Summary) -> Iterator[str]:
    said, first = summary.opening, summary.first
    yield f"# {escaped(first.settings.name)}"
    yield from map(table, summary.revisions)
    yield f"**{escaped(said.headline)}**"
    yield escaped(summary.extent)
    yield "\n".join(f"- {escaped(label)}: {escaped(text)}" for label, text in said.points)
    yield table(summary.table._replace(title=""))
    yield f"What to do next: {_advice(said.next_step)}"
    if summary.doubts:
        yield "## What to distrust"
        yield "\n".join(
            f"- {escaped(d.problem)} {_advice(d.remedy)}".strip() for d in summary.doubts
        )
    for results in summary.criteria:
        prefix = f"{results.criterion.name}: " if summary.criteria[1:] else ""
        for chapter in chapters(results, results is first):
            yield f"## {escaped(prefix + chapter.title)}"
            yield from (f"**{escaped(head)}** {escaped(more)}" for head, more in chapter.findings)
            yield from map(table, chapter.tables)
    if spent := cost(first):
        yield "## What did it take?"
        yield table(spent)
    if departures := summary.departures:
        yield "## Departures"
        yield "\n".join(f"- {escaped(departure)}" for departure in departures)


def table(shown: Table) -> str:
    rule = ["---"] * len(shown.names) + ["---:"] * len(shown.numbers)
    head, *rows = (list(map(escaped, row)) for row in ([*shown.names, *shown.numbers], *shown.rows))
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *rows))
    title = shown.title and f"### {escaped(shown.title)}"
    return "\n\n".join(filter(None, [title, lines, escaped(shown.note)]))


def escaped(text: str) -> str:
    """Text that stays text, on one line."""
    return _ACTIVE.sub(r"\\\g<0>", _one_line(text))


def _advice(text: str) -> str:
    """As `escaped`, but what stands between backticks is code, which is inert too."""
    pieces = _COMMAND.split(_one_line(text))
    return "".join(
        piece if place % 2 else _ACTIVE.sub(r"\\\g<0>", piece) for place, piece in enumerate(pieces)
    )


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
