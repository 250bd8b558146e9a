"""Finds the cues to an answer's author as edits, and applies any subset of them."""

from .edits import Cue, Edit, apply_edits
from .find import find_edits
from .questions import sets_length

__all__ = ["Cue", "Edit", "apply_edits", "find_edits", "sets_length"]
