"""What a command's result says, written once for the terminal and for a notebook."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..store.rows import Tally

ABSENT = "–"
_MISSING = {
    "no_verdict": "a reply held no verdict. The `calls` view has each `reply`.",
    "ambiguous": "a reply held verdicts that disagree.",
    "out_of_range": "a verdict was off the rubric's scale.",
    "truncated": "a reply was cut off. Raise the judge's max_tokens.",
    "refused": "the judge or its provider declined.",
    "too_long": "a prompt was more than the judge takes.",
    "abandoned": "a call only ever failed.",
    "retired": "the judge is retired, and gets no more calls.",
}


class Table(NamedTuple):
    """`numbers` are the places of the columns that hold numbers."""

    heads: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Sequence[int] = ()


Block = str | Table


class Summary:
    """A result that a notebook shows as paragraphs and tables."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return "".join(map(_html, self._blocks()))


def blocks_of(summary: Summary) -> list[Block]:
    return summary._blocks()  # pyright: ignore[reportPrivateUsage]


def dollars(usd: float | None) -> str:
    return ABSENT if usd is None else f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def duration(seconds: float) -> str:
    units = [(86_400, "days"), (3600, "h"), (60, "min")]
    size, unit = next((pair for pair in units if seconds >= 2 * pair[0]), (1, "s"))
    return f"{seconds / size:,.0f} {unit}"


def tally_table(tallies: "Sequence[Tally]") -> Table:
    heads = ["judge", "planned", "scored", "missing", "pending", "attempts", "cost"]
    rows = [
        [t.judge, *(f"{getattr(t, head):,}" for head in heads[1:-1]), dollars(t.cost_usd)]
        for t in tallies
    ]
    return Table(heads, rows, range(1, len(heads)))


def tally_notes(tallies: "Sequence[Tally]") -> list[str]:
    notes = [
        f"Missing for {', '.join(judges)} ({reason}): {meaning}"
        for reason, meaning in _MISSING.items()
        if (judges := [tally.judge for tally in tallies if reason in tally.missing_reasons])
    ]
    if held := sum(tally.held_usd for tally in tallies):
        notes.append(
            f"A further {dollars(held)} is held against any budget, for attempts of unknown cost: "
            "timeouts, gateways' errors, and replies with no count of tokens."
        )
    unpriced = sum(tally.unpriced_attempts for tally in tallies)
    if unpriced and any(tally.cost_usd is not None for tally in tallies):
        notes.append(f"The cost leaves out {unpriced:,} attempts that had no price.")
    return notes


def stop_lines(tallies: "Sequence[Tally]") -> list[str]:
    """One line for each cause, with the judges that it stopped."""
    judges: dict[str, list[str]] = {}
    for tally in tallies:
        if tally.stop_reason:
            judges.setdefault(f"({tally.stop_reason}): {tally.stop_detail}", []).append(tally.judge)
    return [f"{', '.join(names)} stopped {cause}" for cause, names in judges.items()]


def _html(block: Block) -> str:
    # Jupyter would take the text between two dollar signs for mathematics.
    if isinstance(block, str):
        return f'<p class="tex2jax_ignore mathjax_ignore">{escape(block)}</p>'

    def row(cells: Sequence[str], tag: str) -> str:
        sides = ("right" if place in block.numbers else "left" for place in range(len(cells)))
        drawn = (
            f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>'
            for s, c in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(drawn)}</tr>"

    body = "".join(row(cells, "td") for cells in block.rows)
    return f'<table class="tex2jax_ignore mathjax_ignore">{row(block.heads, "th")}{body}</table>'
