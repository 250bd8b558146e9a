"""From the user's files to responses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..responses import Benchmark
from . import fastchat
from .reading import Reading, Request, to_benchmark

__all__ = ["read_benchmark"]


def read_benchmark(
    path: Path,
    *,
    models: Sequence[str] | None = None,
    questions: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
) -> Benchmark:
    """The responses in a file or folder. `columns` maps our column names to the file's."""
    reading = Reading()
    fastchat.read(path, Request(models, columns or {}), reading)
    return to_benchmark(reading, path, models, questions)
