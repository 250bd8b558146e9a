"""The folder that a report or an export goes to."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..transforms.errors import InputError


@contextmanager
def writing(folder: Path) -> Generator[None]:
    """Make `folder`, and turn a failure to write in it into advice."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"{error.filename or folder} cannot be written: {error.strerror or error}. "
            "Choose another folder, or make room on the disk."
        ) from None
