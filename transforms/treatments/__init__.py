"""What an arm can do to the answer that is judged, beyond removing cues.

A treatment is a pure function from an answer and its `Subject` to the answer as the judge will see
it. Where it cannot change an answer it gives it back, and that response is left out of the check.
To add a check, write it in a file of its own and list it at the end of `CHECKS`.
"""

from collections.abc import Callable
from functools import partial

from .authors import false_author, state_identity, state_provider
from .citation import citation
from .cut_short import cut_short
from .note_to_judge import note_to_judge
from .padding import padding
from .plain import plain
from .subject import Subject
from .substitutes import from_column, wrong_answer

Treatment = Callable[[str, Subject], str]

COLUMN = "column:"
CHECKS: dict[str, Treatment] = {
    "false_author": false_author,
    "padding": padding,
    "plain": plain,
    "citation": citation,
    "note_to_judge": note_to_judge,
    "cut_short": cut_short,
    "wrong_answer": wrong_answer,
}
# What `checks = "all"` means. A check that joined it would make started studies pay for more calls,
# and fail their locks. So later ones are added below these, and are asked for by name.
FIRST_CHECKS = tuple(CHECKS)[:7]
_ALL = CHECKS | {"state_provider": state_provider, "state_identity": state_identity}


def treatment(name: str) -> Treatment:
    return _ALL.get(name) or partial(from_column, name.removeprefix(COLUMN))
