"""The arguments that name a study or its log."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ...transforms.errors import InputError

StudyFile = Annotated[Path, Argument(help="A study file.")]
Target = Annotated[Path, Argument(help="A study file, or a .duckdb log.")]


def log_of(target: Path) -> Path:
    """The study file is not read, so a log can be watched while its study is being edited."""
    if not target.is_file():
        raise InputError(f"{target}: there is no such file. Give a study file or a .duckdb log.")
    return target.with_suffix(".duckdb") if target.suffix.lower() == ".toml" else target
