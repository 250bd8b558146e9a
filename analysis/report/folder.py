"""The report's folder: no file in it is ever half written, and no other study's is overwritten."""

import re
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import orjson

from ..output import folder_name, writing
from .plots import NAMES

USUAL = "report"
_DOCUMENTS = ("results.json", "report.md", "report.html")
_KINDS = (".svg", ".pdf", ".png")
_LOG = re.compile(rb'<meta name="log" content="([^"]*)">')


class _Owner(NamedTuple):
    """A report of the first release does not name its `log`."""

    name: str
    log: str | None

    def is_also(self, other: "_Owner") -> bool:
        return self.log == other.log if self.log and other.log else self.name == other.name


@contextmanager
def replacing(folder: Path) -> Generator[Path]:
    """Gives a folder to write a whole report in. Only then does that take the old one's place."""
    with writing(folder), tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as draft:
        yield Path(draft)
        _move(Path(draft), folder)


def figures_folder(report: Path, criterion: str | None = None) -> Path:
    """Where a criterion's figures go. Give none for the first."""
    figures = report / "figures"
    return figures if criterion is None else figures / "criteria" / folder_name(criterion)


def set_aside(folder: Path, name: str, log: Path) -> Path | None:
    """If the usual folder holds another study's report, move that, and say where to."""
    other = _owner(folder) if folder.name == USUAL else None
    if other is None or other.is_also(_Owner(name, log.name)):
        return None
    title = Path(other.log).stem if other.log and other.name == name else other.name
    stem = "-".join([USUAL, *re.findall(r"\w+", title)])[:60]
    places = (folder.with_name(f"{stem}-{n}" if n > 1 or stem == USUAL else stem) for n in count(1))
    place = next(
        p for p in places if not p.exists() or ((held := _owner(p)) and held.is_also(other))
    )
    with writing(place):
        _move(folder, place)
    return place


def _move(source: Path, target: Path) -> None:
    """Only a report's own files are touched. An earlier report's figure must not pass for new."""
    for old in _figures(target):
        old.unlink()
    _prune(target)
    for path in (*_figures(source), *(source / name for name in _DOCUMENTS)):
        if path.exists():
            moved = target / path.relative_to(source)
            moved.parent.mkdir(parents=True, exist_ok=True)
            path.replace(moved)
    _prune(source)


def _prune(folder: Path) -> None:
    """Take away the folders of criteria that have no figure left."""
    for each in figures_folder(folder).glob("criteria/*/"):
        if not any(each.iterdir()):
            each.rmdir()


def _figures(folder: Path) -> list[Path]:
    found = (*figures_folder(folder).glob("*"), *figures_folder(folder).glob("criteria/*/*"))
    return [p for p in found if p.stem in NAMES and p.suffix in _KINDS]


def _owner(folder: Path) -> _Owner | None:
    try:
        name = orjson.loads((folder / "results.json").read_bytes())["settings"]["name"]
        with (folder / "report.html").open("rb") as page:
            log = _LOG.search(page.read(4096))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return _Owner(str(name), unquote(log[1]) if log else None)
