"""How calls are named. Logs are resumed by these ids, so what an id holds can never change.

A new part enters an id only where it is used, which leaves the ids of older studies as they were.
A criterion's name is no part of one, so renaming is free, and neither are the values of choices.
"""

import hashlib

import orjson

from ...transforms.templates import Prompt


def digest(*parts: object) -> bytes:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).digest()


def task_id(
    response: tuple[str, str, int], arm: str, side: str | None, prompt: Prompt, opponent: str | None
) -> bytes:
    """`opponent` is given only where all play, never for a baseline."""
    system, user, scale = prompt
    assert scale
    more = [opponent] if opponent else []
    return digest(*response, scale.kind, arm, side, system, user, scale.identity(), *more)


def call_id(task: bytes, judge: str, repeat: int) -> str:
    """`judge` is the judge's digest."""
    return hashlib.sha256(b"%b%b%d" % (task, judge.encode(), repeat)).hexdigest()[:32]


def lot(*parts: object) -> float:
    """A number from 0 up to 1 that depends on `parts` alone, so that no other draw moves it."""
    return int.from_bytes(digest(*parts)[:6]) / 2**48
