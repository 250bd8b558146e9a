"""Stores people's labels, whether or not a run holds the log."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import tenacity

from .errors import NoLogError
from .log import Log, SecondWriterError
from .reader import tell_holder
from .rows import Label


def answer_digest(answer: str | None) -> str | None:
    """What a label keeps of the answer that was shown. The `labels` view computes the same."""
    return None if answer is None else hashlib.sha256(answer.encode()).hexdigest()


# A run that is just starting or ending holds the file without answering, as does another labeller.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(SecondWriterError),
    stop=tenacity.stop_after_delay(10),
    reraise=True,
)
def append_labels(path: Path, labels: Sequence[Label]) -> None:
    if not path.is_file():  # A new log would be made in its place, where they count for nothing.
        raise NoLogError(f"{path} has been moved or deleted. Put it back.")
    if not tell_holder(path, {"labels": [list(label) for label in labels]}):
        with Log(path) as log:
            log.append_labels(labels)
