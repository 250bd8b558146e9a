"""The user's files as bytes and text, with errors that name the place."""

import hashlib
from collections.abc import Generator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from .errors import InputError

MAX_FILE_BYTES = 2 * 2**30

_BUFFER_BYTES = 2**18
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@contextmanager
def opened(path: Path) -> Generator[BufferedReader]:
    """The user's file, open for reading."""
    try:
        with path.open("rb", _BUFFER_BYTES) as file:
            file = cast("BufferedReader", file)
            if file.peek().startswith(_LFS_POINTER):
                raise InputError(
                    f"{path}: this is Git LFS's pointer to the file, and not the file. Run "
                    "`git lfs pull` in its repository."
                )
            yield file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path.") from None


def check_size(size: int, source: Path | str) -> None:
    """Refuse what is too large to be held in memory whole."""
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source}: {size:,} bytes is over the limit of {MAX_FILE_BYTES // 2**30} GB. "
            "Split the file, or save it as JSON Lines."
        )


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        check_size(path.stat().st_size, path)
        return file.read()


def decode(data: bytes, source: Path | str, first_line: int = 1) -> str:
    """UTF-8 text, less any byte-order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{source}, line {line}: the text is not UTF-8. Save the file again as UTF-8."
        ) from None


def file_sha256(path: Path) -> str:
    with opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
