"""The JSON schema that holds a judge's reply to a scale."""

import math

from ...transforms.scales import Preference, Range, Scale
from .wire import Json

_MOST_POINTS = 101


def verdict_schema(scale: Scale) -> Json:
    """One schema suits every provider: all is required, and a range is an `enum`.

    The reasoning comes first, so that the judge has written it before it decides. It is described
    as a short explanation because Claude may refuse a request to write out its thinking.
    """
    reasoning = {"type": "string", "description": "A short explanation of the verdict."}
    return {
        "type": "object",
        "properties": {"reasoning": reasoning, "verdict": _verdict(scale)},
        "required": ["reasoning", "verdict"],
        "additionalProperties": False,
    }


def _verdict(scale: Scale) -> Json:
    if isinstance(scale, Range):
        whole = range(math.ceil(scale.low), math.floor(scale.high) + 1)
        # A scale from 0 to 1 is seldom meant to have only its ends.
        if 3 <= len(whole) <= _MOST_POINTS:
            return {"type": "integer", "enum": list(whole)}
        step = (scale.high - scale.low) / 10
        return {"type": "number", "enum": [round(scale.low + step * n, 9) for n in range(11)]}
    words: Json = {"type": "string", "enum": scale.options()}
    if isinstance(scale, Preference):
        words["description"] = "A if the first answer is better, B if the second is, C for a tie."
    return words
