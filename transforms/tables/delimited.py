"""CSV and its relatives, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import polars as pl

from ..errors import InputError
from ..jsonl import MAX_LINE_BYTES, decode, read_bytes
from .layout import HEADER_SEARCH_ROWS, Layout
from .table import POSITION, Table

_SEPARATORS = ",;\t|"
_BATCH_ROWS = 20_000
_HEADER_SEARCH_BYTES = 2**18


def read_delimited(path: Path, layout: Layout) -> Table:
    data = read_bytes(path)
    decode(data, path)  # for its error, which names the line
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    head = data[:_HEADER_SEARCH_BYTES]
    ranks = {s: layout.rank_header(_first_rows(head, s)) for s in _SEPARATORS}
    separator = max(ranks, key=lambda s: ranks[s][0])
    start = ranks[separator][1]
    typed = next(islice(_first_rows(head, separator), start, None), list[str]())
    # In a file typed as "a, b, c" the space belongs to the separator.
    spaced = len(typed) > 1 and typed == [typed[0].strip(), *(f" {c.strip()}" for c in typed[1:])]
    records = islice(_records(path, data, separator, spaced), start, None)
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


def _lines(data: bytes) -> io.TextIOWrapper:
    # Where no line ends in a bare LF, an editor or git has converted those inside cells too.
    converted = data.count(b"\n") == data.count(b"\r\n")
    # The whole file is known to be UTF-8, but its head may end inside a character.
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "ignore", None if converted else "")


def _first_rows(data: bytes, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # a wrong separator can make nonsense of the quotes
        yield from islice(csv.reader(_lines(data), delimiter=separator), HEADER_SEARCH_ROWS)


def _records(
    path: Path, data: bytes, separator: str, spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts on. polars' reader cannot give that."""
    reader = csv.reader(_lines(data), delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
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
