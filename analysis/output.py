"""The folder that a report or an export goes to."""

import errno
import glob
import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from ..transforms.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NoRoomError(InputError):
    """The disk is full. No other arguments would help, so a person must act."""

    exit_status = 4


def folder_name(name: str) -> str:
    """A user's name as one folder's. Quoting leaves dots alone, and ".." would lead outside."""
    return quote(name, safe="").replace(".", "%2E")


@contextmanager
def writing(folder: Path) -> Generator[None]:
    """Make `folder`, and turn a failure to write in it into advice."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        problem = f"{error.filename or folder} cannot be written: {error.strerror or error}."
        if error.errno in _NO_ROOM:
            raise NoRoomError(f"{problem} Make room on the disk, or choose another.") from None
        raise InputError(f"{problem} Choose another folder.") from None


@contextmanager
def whole_files() -> Generator[Callable[[Path], Path]]:
    """Gives a function from a file's final path to the path at which to write it.

    The files take their final names only when all are complete, so that a full disk or a kill
    leaves the earlier ones as they were, and none that is cut short.
    """
    drafts: dict[Path, Path] = {}

    def draft(path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in path.parent.glob(f"{glob.escape(path.name)}.[0-9]*.part"):
            abandoned.unlink(missing_ok=True)
        drafts[path] = path.with_name(f"{path.name}.{os.getpid()}.part")
        return drafts[path]

    try:
        yield draft
        for path, written in drafts.items():
            written.replace(path)
    finally:
        for written in drafts.values():
            written.unlink(missing_ok=True)
