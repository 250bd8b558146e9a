"""Finds the cues to an answer's author as edits, and applies any subset of them."""

from .edits import Cue, Edit, apply_edits
from .find import find_edits
from .length_requests import sets_length
from .notes import language_notes

__all__ = ["Cue", "Edit", "apply_edits", "find_edits", "language_notes", "sets_length"]
