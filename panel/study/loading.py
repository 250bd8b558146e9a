"""A study: its settings, checked, and where its files are."""

import glob
import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import ValidationError

from ...store.errors import LogError
from ...transforms.errors import InputError
from ...transforms.tables.frames import Rows, snapshot, to_polars
from ...transforms.toml import read_toml
from .complaints import complaints, python_complaints
from .python_wording import in_python
from .schema import Settings

if TYPE_CHECKING:
    import polars as pl

_BUILT = "Study.build"
_Entries = str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]


class Study:
    """What is to be judged, by whom and how. Make one with `load` or `build`, and `run` it."""

    def __init__(self, source: "Source") -> None:
        self._source = source

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Study":
        """Read a study file.

        Args:
            path: A `.toml` file, as `blindpanel init` writes. Its log lies beside it.

        Raises:
            InputError: The file is not valid. The message names the line.
        """
        return cls(Source.load(Path(path)))

    @classmethod
    def build(
        cls,
        responses: "Rows | str | os.PathLike[str]",
        judges: _Entries,
        *,
        criteria: _Entries | None = None,
        log: str | os.PathLike[str] = "study.duckdb",
        **keys: Any,
    ) -> "Study":
        """Make a study with no file. Nothing is sent or written until it is run.

        Args:
            responses: The answers to judge: a polars or pandas frame, a list of dicts, or the path
                of a file or folder. A row needs a `prompt` and a `response`, and may have a
                `model`, a `reference` and a `context`. The rows are copied.
            judges: Each is "PROVIDER/MODEL", or a dict of a judge's keys, as in
                `{"model": "vllm/qwen3-32b", "base_url": "http://localhost:8000/v1"}`.
            criteria: What is asked about each answer, in a call of its own. Each is a built-in
                name, such as "faithfulness", or a dict, as in
                `{"name": "tone", "ask": "Is the answer polite?", "scale": "pass_fail"}`.
                By default there is one, `overall`, from 1 to 10.
            log: The DuckDB file that keeps every call. A study that is built again on the same
                log pays only for what has changed.
            **keys: Any other key of a study file, with a dict for each of its tables. The usual
                ones are `design={"kind": "blinded"}`, to score each answer once;
                `analysis={"min_families": 1}`, for fewer than three families of judge;
                `benchmark={"columns": {"response": "my_column"}}`; `run={"budget_usd": 5}`; and
                `origins={"my-model": {"provider": "My Lab", "family": "Mine"}}`.
                Paths start from the current folder.

        Raises:
            InputError: An argument is not valid. A fault in the rows is raised by `plan` or `run`.
        """
        is_path = isinstance(responses, str | os.PathLike)
        tables: dict[str, Any] = _plain(keys) | {"judges": _tables(judges, "model")}
        if criteria is not None:
            tables["criteria"] = _tables(criteria, "name")
        if isinstance(tables.setdefault("benchmark", {}), dict):
            tables["benchmark"]["path"] = _plain(responses) if is_path else "responses"
        try:
            settings = Settings.model_validate(tables)
        except ValidationError as error:
            raise InputError(python_complaints(error)) from None
        rows = None if is_path else snapshot(responses, f"{_BUILT}: responses")
        return cls(Source(settings, _BUILT, Path.cwd(), Path(log).absolute(), rows))

    def with_scores(self, *, arm: str | None = None, partial: bool = False) -> Any:
        """Your own rows, in their order, with the panel's score in a column for each criterion.

        A column has its criterion's name, with `_score` added if a column of yours has that name.
        A score is null where it is missing or pending, or the row has changed since the run. In
        pairs it is the share of its games that the answer won. A row that holds a conversation
        gets the mean of its turns, and one that holds two answers gets a column for each.

        Args:
            arm: Whose scores to give. By default the blinded arm's, or the only arm's.
            partial: Look at a frozen study that has not finished. Its log records the look.

        Returns:
            What `build` was given: a polars frame, a pandas frame with its index, or a list of
            dicts. For a file it is a polars frame.

        Raises:
            LogError: The study has not been run.
            InputError: There is no such arm, or the study is frozen and has not finished.
        """
        from .own_rows import with_scores

        source = self._source
        with source.own_wording():
            chosen = source.settings.benchmark
            rows = source.path(chosen.path) if source.rows is None else source.rows
            return with_scores(rows, source.name, chosen, self.log, arm, partial)

    @property
    def log(self) -> Path:
        """The path of the study's log."""
        return self._source.log

    def __repr__(self) -> str:
        return f"<Study {self._source.name!r}, logging to {self.log}>"


def source_of(study: Study | str | os.PathLike[str]) -> "Source":
    if not isinstance(study, Study | str | os.PathLike):  # pyright: ignore[reportUnnecessaryIsInstance]
        raise InputError(
            f"Expected a Study or the path of a study file, and not {type(study).__name__}. "
            "Study.build(rows, judges) makes a study of your rows."
        )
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
        rows: Any = None,
    ) -> None:
        self.settings, self.place, self.folder, self.log = settings, place, folder, log
        self.rows = rows
        """The responses in the form that the user gave them, unless they are in a file."""
        self.frame: pl.DataFrame | None = None if rows is None else to_polars(rows, place)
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
        try:
            settings = Settings.model_validate(tables)
        except ValidationError as error:
            text = path.read_text(encoding="utf-8-sig")
            raise InputError(complaints(error, str(path), text)) from None
        return Source(settings, str(path), path.parent, path.with_suffix(".duckdb"))

    def worded(self, message: str) -> str:
        """A note or an error, with its advice spelt as Python if the study has no file."""
        return in_python(message) if self.place == _BUILT else message

    @contextmanager
    def own_wording(self) -> Generator[None]:
        try:
            yield
        except (InputError, LogError) as error:
            error.args = (self.worded(str(error)),)
            raise

    def path(self, given: str) -> Path:
        # A study file travels between systems, so a backslash always separates folders.
        return self.folder / Path(given.replace("\\", "/")).expanduser()

    def beside(self, suffix: str) -> Path:
        """`study.SUFFIX`, next to the log."""
        return self.log.with_name(f"{self.log.stem}.{suffix}")

    def shard_logs(self) -> list[Path]:
        return sorted(self.log.parent.glob(f"{glob.escape(self.log.stem)}.shard-*-of-*.duckdb"))


def _tables(entries: Any, key: str) -> Any:
    """A judge may be only its model, and a criterion only its name. One needs no list."""
    if not hasattr(entries, "__iter__"):
        return entries
    several: Any = [entries] if isinstance(entries, str | Mapping) else entries
    return [{key: entry} if isinstance(entry, str) else _plain(entry) for entry in several]


def _plain(value: Any) -> Any:
    """A copy in the types that a file gives: dicts, lists, and text for a path."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in cast("Mapping[str, Any]", value).items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in cast("Sequence[Any]", value)]
    return os.fspath(cast("os.PathLike[str]", value)) if isinstance(value, os.PathLike) else value
