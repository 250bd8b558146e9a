"""Runs the rules over an answer."""

from collections.abc import Sequence

from ..editions import NEWEST
from ..origins import Origin
from .answer import Answer
from .cutoffs import cutoff_edits, stated_cutoff_edits
from .edits import Cue, Edit, apply_edits
from .foreign import foreign_edits
from .kinship import kinship_edits, plural_edits, slogan_edits
from .length import length_edits
from .own_names import own_name_edits
from .templates import reasoning_tag_edits, role_label_edits
from .tokens import token_edits
from .writer import writer_edits

# A rule is a function from an Answer to its edits. Where two edits start at one place the longer
# wins, and then the earlier rule's.
_RULES = (writer_edits, token_edits, length_edits)
_RULES_FROM_2 = (
    own_name_edits,
    reasoning_tag_edits,
    role_label_edits,
    foreign_edits,
    plural_edits,
    stated_cutoff_edits,
)
_FIRST_PERSON_RULES_FROM_2 = (cutoff_edits, kinship_edits, slogan_edits)


def find_edits(
    answer: str, questions: Sequence[str], model: str, origin: Origin | None, edition: int = NEWEST
) -> tuple[Edit, ...]:
    """The edits that blind `answer`, in order and never overlapping. Any subset may be applied.

    `questions` are the user's turns, up to and including the one that this answers.
    """
    subject = Answer(answer, questions, model, origin, edition)
    rules = _RULES
    if edition >= 2:
        rules += _RULES_FROM_2 + (_FIRST_PERSON_RULES_FROM_2 if subject.pronouns else ())
    found = [edit for rule in rules for edit in rule(subject)]
    if not found:
        return ()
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
