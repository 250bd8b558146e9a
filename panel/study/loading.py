"""A study: its settings, checked, and where its files are."""

import glob
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ...transforms.errors import InputError
from ...transforms.toml import read_toml
from .complaints import complaints
from .schema import Settings

if TYPE_CHECKING:
    import polars as pl


class Study:
    """Make one with `load` or `build`, and give it to `run`. `log` is the path of its log."""

    def __init__(self, source: "Source") -> None:
        self._source = source

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Study":
        """Read a study file. Raises InputError, naming the line, if it is not valid."""
        return cls(Source.load(Path(path)))

    @classmethod
    def build(
        cls,
        responses: "pl.DataFrame | str | os.PathLike[str]",
        judges: Sequence[str | Mapping[str, Any]],
        *,
        log: str | os.PathLike[str] = "study.duckdb",
        **keys: Any,
    ) -> "Study":
        """A study with no file. `keys` are a study file's, as in `design={"kind": "official"}`.

        A judge is a table of its keys, or only its model. Paths start from the current folder.
        """
        judges = [judges] if isinstance(judges, str) else judges
        is_path = isinstance(responses, str | os.PathLike)
        path = os.fspath(responses) if is_path else "responses"
        tables = keys | {
            "benchmark": {**keys.get("benchmark", {}), "path": path},
            "judges": [{"model": j} if isinstance(j, str) else dict(j) for j in judges],
        }
        settings = _checked(tables, "Study.build", "")
        frame = None if is_path else responses
        return cls(Source(settings, "Study.build", Path.cwd(), Path(log).absolute(), frame))

    @property
    def log(self) -> Path:
        return self._source.log

    def __repr__(self) -> str:
        return f"<Study {self._source.name!r}, logging to {self.log}>"


def source_of(study: Study | str | os.PathLike[str]) -> "Source":
    study = study if isinstance(study, Study) else Study.load(study)
    return study._source  # pyright: ignore[reportPrivateUsage]


class Source:
    """What a Study holds. `place` names it in errors, and its paths start from `folder`."""

    def __init__(
        self,
        settings: Settings,
        place: str,
        folder: Path,
        log: Path,
        frame: "pl.DataFrame | None" = None,
    ) -> None:
        self.settings, self.place, self.folder, self.log = settings, place, folder, log
        self.frame = frame
        self.name = settings.name or log.stem

    @staticmethod
    def load(path: Path) -> "Source":
        if path.suffix.lower() == ".duckdb":
            raise InputError(f"{path} is a log. This command needs the study file.")
        if path.suffix.lower() != ".toml":
            raise InputError(
                f"{path} is not a study file, whose name ends in .toml. If it holds responses, "
                f"`blindpanel init {path}` writes one."
            )
        tables = read_toml(path)
        settings = _checked(tables, str(path), path.read_text(encoding="utf-8-sig"))
        return Source(settings, str(path), path.parent, path.with_suffix(".duckdb"))

    def path(self, given: str) -> Path:
        # A study file travels between systems, so a backslash always separates folders.
        return self.folder / Path(given.replace("\\", "/")).expanduser()

    def beside(self, suffix: str) -> Path:
        """`study.SUFFIX`, next to the log."""
        return self.log.with_name(f"{self.log.stem}.{suffix}")

    def shard_logs(self) -> list[Path]:
        return sorted(self.log.parent.glob(f"{glob.escape(self.log.stem)}.shard-*-of-*.duckdb"))


def _checked(tables: Mapping[str, Any], place: str, text: str) -> Settings:
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        raise InputError(complaints(error, place, text)) from None
