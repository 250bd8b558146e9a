"""Runs the rules over an answer."""

from collections.abc import Sequence

from ..editions import NEWEST
from ..origins import Origin
from .answer import Answer
from .edits import Cue, Edit, apply_edits
from .length import length_edits
from .tokens import token_edits
from .writer import writer_edits

# A rule is a function from an Answer to its edits.
_RULES = (writer_edits, token_edits, length_edits)


def find_edits(
    answer: str, questions: Sequence[str], model: str, origin: Origin | None, edition: int = NEWEST
) -> tuple[Edit, ...]:
    """The edits that blind `answer`, in order and never overlapping. Any subset may be applied.

    `questions` are the user's turns, up to and including the one that this answers.
    """
    subject = Answer(answer, questions, model, origin)
    found = [edit for rule in _RULES for edit in rule(subject)]
    edits: list[Edit] = []
    for edit in sorted(found, key=lambda edit: (edit.start, -edit.end)):
        taken = edits[-1].end if edits else 0
        if taken <= edit.start:
            edits.append(edit)
        elif taken < edit.end and answer[edit.start : taken].isspace():
            # Two deletions both wanted the white space between them.
            edits.append(subject.edit(edit.cue, (taken, edit.end), edit.after))
    # An answer that is nothing but cues is still an answer to judge.
    return tuple(edits) if edits and apply_edits(answer, edits, tuple(Cue)).strip() else ()
