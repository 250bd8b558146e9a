"""What a cue and an edit are."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum


class Cue(StrEnum):
    """A kind of hint about who wrote a response."""

    IDENTITY = "identity"
    PROVIDER = "provider"
    SELF_REFERENCE = "self_reference"
    LENGTH = "length"


@dataclass(frozen=True, slots=True)
class Edit:
    """Removing `cue` turns `answer[start:end]`, which is `before`, into `after`."""

    cue: Cue
    start: int
    end: int
    before: str
    after: str


def apply_edits(answer: str, edits: Sequence[Edit], removed: Collection[Cue]) -> str:
    """The answer without the `removed` cues. `edits` is what `find_edits` gave for it."""
    pieces: list[str] = []
    position = 0
    for edit in edits:
        if edit.cue in removed:
            pieces += answer[position : edit.start], edit.after
            position = edit.end
    return "".join([*pieces, answer[position:]])
