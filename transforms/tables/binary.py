"""Parquet files and spreadsheets."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import fastexcel
import polars as pl

from ..errors import InputError
from ..files import check_size, read_bytes
from .heading import POSITION
from .layout import HEADER_SEARCH_ROWS, Layout

MAX_SHEET_CELLS = 50_000_000

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+[0-9]+:)?([A-Z]{1,3})([0-9]{1,9})"')


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(read_bytes(path))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path}: not a Parquet file ({error}). Write it again.") from None


def read_workbook(path: Path, layout: Layout) -> tuple[str, list[str], pl.DataFrame]:
    """The sheet whose header fits best: its place, header, and rows that start with a position."""
    try:
        sheets = _sheets(path)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{path}: not a readable workbook ({cause}). Save it again, without a password."
        ) from None
    ranks = {n: layout.rank_header(s.head(HEADER_SEARCH_ROWS).rows()) for n, s in sheets.items()}
    name = max(ranks, key=lambda sheet: ranks[sheet][0])
    (recognised, *_), index = ranks[name]
    rivals = [sheet for sheet, ((count, *_), _) in ranks.items() if count == recognised > 0]
    if len(rivals) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(map(repr, rivals))} could each be the table. "
            "Keep one, or save each as a file of its own."
        )
    sheet = sheets[name]
    header: list[str] = list(sheet.row(index)) if sheet.height else []
    filled = [pl.col(column).str.strip_chars() != "" for column in sheet.columns]
    unlike_header = [pl.col(c) != name for c, name in zip(sheet.columns, header, strict=False)]
    frame = (
        sheet.with_row_index(POSITION, offset=1)
        .slice(index + 1)
        .filter(pl.any_horizontal(False, *filled), pl.any_horizontal(False, *unlike_header))
    )
    return f"{path}, sheet {name!r}", header, frame


def _sheets(path: Path) -> dict[str, pl.DataFrame]:
    data = read_bytes(path)
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), path)
            for name in archive.namelist():
                if name.startswith("xl/worksheets/"):
                    with archive.open(name) as sheet:
                        _check_extent(sheet.read(4096), path)
    workbook = fastexcel.read_excel(data)
    return {name: _cells(workbook, name) for name in workbook.sheet_names}


def _cells(workbook: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """A sheet as text. fastexcel's text stops at nine decimals, which would make 1e-12 into 0."""
    texts, numbers = (
        pl.DataFrame(workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind))
        for kind in ("string", "float")
    )
    return texts.select(
        pl.when(text.cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(text.fill_null(""))
        .alias(text.name)
        for text, number in zip(texts, numbers, strict=True)
    )


def _check_extent(head: bytes, path: Path) -> None:
    """fastexcel allocates a sheet's whole rectangle, so one far cell would abort the process."""
    if match := _DIMENSION.search(head):
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(match[1])))
        if width * int(match[2]) > MAX_SHEET_CELLS:
            raise InputError(
                f"{path}: a sheet reaches cell {(match[1] + match[2]).decode()}, over the limit "
                f"of {MAX_SHEET_CELLS:,} cells. Delete the stray cells, or save the table as CSV."
            )
