"""Reads a TOML file that a person has typed."""

import tomllib
from pathlib import Path
from typing import Any

from .errors import InputError

MAX_BYTES = 4 * 2**20


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 20} MB. Is it the right file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Mend that line. Text goes in straight quotes, "
            "and a path with backslashes in 'single quotes'."
        ) from None
    except RecursionError:
        raise InputError(f"{path} is nested hundreds of levels deep. Flatten it.") from None
