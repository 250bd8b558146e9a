"""What can go wrong with a log, each with its own remedy."""

import re
from pathlib import Path

import duckdb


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
_CORRUPT = re.compile(r"corrupt|checksum|Could not read|deserializ|magic bytes", re.IGNORECASE)


def out_of_memory(error: BaseException) -> bool:
    # In a commit it arrives wrapped in a TransactionException.
    return isinstance(error, duckdb.OutOfMemoryException) or " used)" in str(error)


def explained(error: Exception, path: Path) -> Exception:
    """The LogError for a fault of the file or the machine. Any other is our bug, and is kept."""
    said = " ".join(str(error).split("\n\n")[0].split())[:400].rstrip(".")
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
    if "WAL" in said and (ahead := Path(f"{path}.wal")).exists():
        return DamagedError(
            f"{ahead}, the log's write-ahead file, is damaged: {said}. It holds only the latest "
            f"{ahead.stat().st_size / 2**20:.1f} MB of attempts. Keep a copy of both files, then "
            f"move {ahead.name} alone away and run again: only its calls are paid for again."
        )
    if _CORRUPT.search(said) or isinstance(error, duckdb.SerializationException):
        return DamagedError(
            f"{path} is damaged, perhaps by a copy that was cut short: {said}. Keep a copy of it, "
            "and restore it from its source or a backup. Without it, every call is paid for again."
        )
    if isinstance(error, OSError | duckdb.IOException | duckdb.FatalException):
        return WriteError(f"{path} cannot be used: {said}. Check its disk, and run again.")
    return error
