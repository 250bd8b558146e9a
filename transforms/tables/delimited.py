"""CSV and its relatives, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..files import check_size, decode, opened, read_bytes
from ..jsonl import MAX_LINE_BYTES
from .layout import HEADER_SEARCH_ROWS, Layout

_SEPARATORS = ",;\t|"
_HEADER_SEARCH_CHARACTERS = 256_000


def read_delimited(path: Path, layout: Layout) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header, and each row with its line. No row is shorter than the header."""
    with _text(path, newline="") as file:
        head = file.read(_HEADER_SEARCH_CHARACTERS)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    ranks = {s: layout.rank_header(_first_rows(head, s)) for s in _SEPARATORS}
    separator = max(ranks, key=lambda s: ranks[s][0])
    start = ranks[separator][1]
    typed = next(islice(_first_rows(head, separator), start, None), list[str]())
    # In a file typed as "a, b, c" the space belongs to the separator.
    spaced = len(typed) > 1 and typed == [typed[0].strip(), *(f" {c.strip()}" for c in typed[1:])]
    records = islice(_records(path, separator, spaced), start, None)
    _, header = next(records, (0, list[str]()))
    positions = layout.positions(header)
    needed = max((positions.get(name, 0) for name in layout.required), default=0) + 1

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, cells in records:
            if cells == header or not any(map(str.strip, cells)):
                continue
            if len(cells) != len(header):
                if len(cells) < needed or "".join(cells[len(header) :]).strip():
                    raise InputError(
                        f"{path}, line {line}: the header has {len(header)} cells and this row "
                        f"has {len(cells)}. Put double quotes round a cell that holds "
                        f"{separator!r} or a line break, and remove any line that is not data."
                    )
                cells += [""] * (len(header) - len(cells))
            yield line, cells

    return header, rows()


@contextmanager
def _text(path: Path, newline: str | None) -> Generator[io.TextIOWrapper]:
    """The file as a stream, since its whole text would take several times its size in memory."""
    try:
        with opened(path) as file, io.TextIOWrapper(file, "utf-8-sig", newline=newline) as text:
            check_size(path.stat().st_size, path)
            yield text
    except UnicodeDecodeError:
        decode(read_bytes(path), path)  # This raises the error that names the line.
        raise


def _has_bare_line_feed(path: Path) -> bool:
    """Where no line ends in a bare LF, an editor or git has converted those inside cells too."""
    with opened(path) as file:
        return any(line[-1:] == b"\n" and line[-2:] != b"\r\n" for line in file)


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
    lines = io.StringIO(text, None if text.count("\n") == text.count("\r\n") else "")
    with suppress(csv.Error):  # a wrong separator can make nonsense of the quotes
        yield from islice(csv.reader(lines, delimiter=separator), HEADER_SEARCH_ROWS)


def _records(path: Path, separator: str, spaced: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts on. polars' reader cannot give that."""
    line = 1
    try:
        with _text(path, newline="" if _has_bare_line_feed(path) else None) as file:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=spaced, strict=True)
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
