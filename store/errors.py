"""What can go wrong with a log, each with its own remedy."""

import re
import shlex
from pathlib import Path

import duckdb

from .write_ahead import write_ahead_of


class LogError(Exception):
    """The log, or a query of it, cannot be used. The message gives the cause and the remedy."""


class NoLogError(LogError):
    """Nothing has been stored at this path yet."""


class BusyError(LogError):
    """Another program has the log for now. Trying again later may be enough."""


class WriteError(LogError):
    """Rows could not be stored, as when the disk is full. What was committed before is safe."""


class DamagedError(LogError):
    """The log or its write-ahead file has been cut or corrupted."""


_HOLDER = re.compile(r"held in (.+? \(PID \d+\))")
_FULL = re.compile(r"No space left|quota exceeded|File too large", re.IGNORECASE)
_FORBIDDEN = re.compile(r"Permission denied|Read-only file system|not permitted", re.IGNORECASE)
_BAD_ENTRY = re.compile(r"entry at byte position (\d+)")
_CORRUPT = re.compile(r"corrupt|checksum|Could not read|deserializ|magic bytes", re.IGNORECASE)


def out_of_memory(error: BaseException) -> bool:
    # In a commit it arrives wrapped in a TransactionException.
    return isinstance(error, duckdb.OutOfMemoryException) or " used)" in str(error)


def explained(error: Exception, path: Path) -> Exception:
    """The LogError for a fault of the file or the machine. Any other is our bug, and is kept."""
    said = " ".join(str(error).split("\n\n")[0].split())[:600].rstrip(".")
    if holder := _HOLDER.search(said):
        return BusyError(f"{path} is held by {holder[1]}. Close the log there, and run this again.")
    if _FULL.search(said):
        return WriteError(
            f"{path} cannot be written: {said}. Make room on the disk, and run again."
        )
    if _FORBIDDEN.search(said):
        return WriteError(
            f"{path} cannot be opened: {said}. Mend its permissions and its folder's."
        )
    if out_of_memory(error):
        return WriteError(f"{path} ran out of memory: {said}. End other queries, and run again.")
    if "WAL" in said and write_ahead_of(path).exists():
        return _damaged_write_ahead(write_ahead_of(path), said)
    if _CORRUPT.search(said) or isinstance(error, duckdb.SerializationException):
        return damaged(path, said)
    if isinstance(error, OSError | duckdb.IOException | duckdb.FatalException):
        return WriteError(f"{path} cannot be used: {said}. Check its disk, and run again.")
    return error


def damaged(log: Path, sign: str) -> DamagedError:
    return DamagedError(
        f"{log} is damaged, perhaps by a copy that was cut short: {sign}. Keep a copy of it, and "
        "restore it from its source or a backup. Without it, every call is paid for again."
    )


def _damaged_write_ahead(ahead: Path, sign: str) -> DamagedError:
    """All that stands before a bad entry is sound, and is replayed once the rest is cut off."""
    size, name = ahead.stat().st_size, shlex.quote(str(ahead))
    sound = int(found[1]) if (found := _BAD_ENTRY.search(sign)) else 0
    return DamagedError(
        f"{ahead}, the log's write-ahead file, is damaged: {sign}. The log itself is not, so leave "
        f"it in place. Only the latest calls, in the last {size - sound:,} of this file's {size:,} "
        "bytes, would be paid for again. To keep a copy and cut off the damage:\n"
        f"cp {name} {name}.copy && truncate -s {sound} {name}"
    )
