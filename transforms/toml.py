"""Reads a TOML file that a person has typed."""

import tomllib
from pathlib import Path
from typing import Any

from .errors import InputError
from .files import decode, opened

MAX_BYTES = 4 * 2**20


def read_toml(path: Path) -> dict[str, Any]:
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB. Is it the right file?")
    try:
        return tomllib.loads(decode(data, path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Mend that line. Text goes in straight quotes, "
            "and a path with backslashes in 'single quotes'."
        ) from None
    except RecursionError:
        raise InputError(f"{path} is nested hundreds of levels deep. Flatten it.") from None
