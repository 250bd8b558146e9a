"""CSV and its relatives, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import polars as pl

from ..errors import InputError
from ..files import decode, read_bytes
from ..jsonl import MAX_LINE_BYTES
from .layout import HEADER_SEARCH_ROWS, Layout
from .table import POSITION, Table

_SEPARATORS = ",;\t|"
_BATCH_ROWS = 20_000
_HEADER_SEARCH_CHARACTERS = 256_000


def read_delimited(path: Path, layout: Layout) -> Table:
    text = decode(read_bytes(path), path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    head = text[:_HEADER_SEARCH_CHARACTERS]
    ranks = {s: layout.rank_header(_first_rows(head, s)) for s in _SEPARATORS}
    separator = max(ranks, key=lambda s: ranks[s][0])
    start = ranks[separator][1]
    typed = next(islice(_first_rows(head, separator), start, None), list[str]())
    # In a file typed as "a, b, c" the space belongs to the separator.
    spaced = len(typed) > 1 and typed == [typed[0].strip(), *(f" {c.strip()}" for c in typed[1:])]
    records = islice(_records(path, text, separator, spaced), start, None)
    _, header = next(records, (0, list[str]()))
    positions = layout.positions(header)
    needed = max((positions.get(name, 0) for name in layout.required), default=0) + 1

    def rows() -> Iterator[Sequence[int | str]]:
        wanted = list(positions.values())
        for line, cells in records:
            if cells == header or not "".join(cells).strip():
                continue
            if len(cells) != len(header):
                if len(cells) < needed or "".join(cells[len(header) :]).strip():
                    raise InputError(
                        f"{path}, line {line}: the header has {len(header)} cells and this row "
                        f"has {len(cells)}. Put double quotes round a cell that holds "
                        f"{separator!r} or a line break, and remove any line that is not data."
                    )
                cells += [""] * (len(header) - len(cells))
            yield [line, *map(cells.__getitem__, wanted)]

    return Table(str(path), "line", header, layout, _collect(positions, rows()))


def _collect(names: Iterable[str], rows: Iterable[Sequence[int | str]]) -> pl.DataFrame:
    """A frame of rows that each start with a position. Batches keep few Python strings alive."""
    schema = pl.Schema({POSITION: pl.Int64} | dict.fromkeys(names, pl.String))
    remaining = iter(rows)
    frames = [pl.DataFrame(schema=schema)]
    while cells := list(chain.from_iterable(islice(remaining, _BATCH_ROWS))):
        columns = [cells[index :: len(schema)] for index in range(len(schema))]
        frames.append(pl.DataFrame(columns, schema, orient="col"))
    return pl.concat(frames)


def _lines(text: str) -> io.StringIO:
    # Where no line ends in a bare LF, an editor or git has converted those inside cells too.
    return io.StringIO(text, None if text.count("\n") == text.count("\r\n") else "")


def _check_unswallowed(path: Path, line: int, cells: list[str]) -> None:
    """Many programs write tabs and never quote. A stray pair of quotes then hides rows."""
    for cell in cells:
        inner = cell.split("\n")[1:]
        if len(cells) > 1 and inner and all(row.count("\t") == len(cells) - 1 for row in inner):
            raise InputError(
                f"{path}, line {line}: a cell opens with a double quote, and takes in lines that "
                "look like rows. Save the table as CSV or JSON Lines."
            )


def _first_rows(text: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # a wrong separator can make nonsense of the quotes
        yield from islice(csv.reader(_lines(text), delimiter=separator), HEADER_SEARCH_ROWS)


def _records(
    path: Path, text: str, separator: str, spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts on. polars' reader cannot give that."""
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            if separator == "\t" and reader.line_num > line:
                _check_unswallowed(path, line, cells)
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {line}: a cell is over the limit of {MAX_LINE_BYTES // 2**20} MB. "
                "Close its quotes if they are open, or shorten it."
            ) from None
        raise InputError(
            f"{path}, line {line}: a quoted cell does not end properly ({error}). Close its "
            'quotes, and write each " inside it as "".'
        ) from None
