"""Keeps a copy of a damaged write-ahead file, which DuckDB would otherwise repair in silence.

The file outlives a run only after a crash, and holds the latest commits. DuckDB replays it up to
the first entry that does not fit in it, and then deletes the rest. That is right for a commit that
a kill has torn, but the same happens when a copy was cut short or a length was overwritten.
"""

import glob
import shutil
import zlib
from pathlib import Path

# The file is a short header, and then entries: a length, a checksum, and so many bytes.
_HEADER_START, _HEADER_END, _LONGEST_HEADER = b"d\x00b", b"\xff\xff", 100
_LENGTH, _CHECKSUM = 8, 8


def write_ahead_of(log: Path) -> Path:
    return Path(f"{log}.wal")


def keep_if_damaged(log: Path) -> None:
    """Call it before the log is opened for writing. Without its log, none of the file is of use."""
    ahead = write_ahead_of(log)
    content = ahead.read_bytes() if ahead.exists() else b""
    if content and (_unreadable(content) or not log.exists()):
        shutil.copyfile(ahead, f"{ahead}.damaged-{zlib.crc32(content):08x}")


def notes_on_copies(log: Path) -> list[str]:
    """A sentence for each copy that has been kept, until the user removes it."""
    notes: list[str] = []
    for copy in sorted(log.parent.glob(f"{glob.escape(write_ahead_of(log).name)}.damaged-*")):
        content = copy.read_bytes()
        lost = _unreadable(content) or len(content)
        notes.append(
            f"After a crash, the last {lost:,} of the write-ahead file's {len(content):,} bytes "
            f"could not be used, and any calls in them are paid for again. {copy} is a copy of "
            "the file as it was found. Delete it to end this warning."
        )
    return notes


def _unreadable(content: bytes) -> int:
    """How many bytes follow the last whole entry. DuckDB itself reports a wrong checksum."""
    header = content.find(_HEADER_END, 0, _LONGEST_HEADER)
    if header < 0 or not content.startswith(_HEADER_START):
        return len(content)
    place = header + len(_HEADER_END)
    while length := int.from_bytes(content[place : place + _LENGTH], "little"):
        if place + _LENGTH + _CHECKSUM + length > len(content):
            break
        place += _LENGTH + _CHECKSUM + length
    return len(content) - place
