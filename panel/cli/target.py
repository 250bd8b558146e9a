"""The arguments that name a study or its log."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ...transforms.errors import InputError

StudyFile = Annotated[Path, Argument(help="A study file.")]
Target = Annotated[Path, Argument(help="A study file, or a .duckdb log.")]


def study_file(target: Path) -> Path | str:
    """What to type for the study, in a suggestion. A log does not say where its study file is."""
    return target if target.suffix.lower() == ".toml" else "STUDY"


def existing_log(target: Path) -> Path:
    from ...store.reader import log_of

    if not target.is_file():
        raise InputError(f"{target}: there is no such file. Give a study file or a .duckdb log.")
    return log_of(target)
