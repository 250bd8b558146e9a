"""Brings verdicts and labels that were given elsewhere into a log."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...store.reader import Target, log_of
from ...transforms.errors import InputError
from .contents import Contents
from .criteria import Scales, given_scales
from .responses import read_answers
from .result import Imported
from .sources import Sources
from .storing import add_all, add_labels

__all__ = ["Imported", "import_sources", "import_verdicts"]

_IN_PYTHON = {
    r"--(human|sampled)\b": r"\1=True",
    r"--scale (\S+)=1\.\.5": r'scale={"\1": (1, 5)}',
    r"--scale 1\.\.5": "scale=(1, 5)",
    r"--scale pass_fail": 'scale="pass_fail"',
    r"--(scale|responses)\b": r"`\1`",
}


def import_verdicts(
    target: Target,
    *sources: Any,
    human: bool = False,
    sampled: bool = False,
    scale: Scales = None,
    responses: Any = None,
) -> Imported:
    """Add judges' verdicts or people's labels to a log, as `blindpanel import` does.

    It calls no judge, and importing the same rows again adds nothing. Bad input raises InputError
    before anything is written.

    Args:
        target: A .duckdb log to make or add to. A study, or its log, takes only people's labels.
        sources: Each is a polars or pandas frame, a list of dicts, or the path of a table or of
            FastChat's, AlpacaEval's or Arena-Hard's judgments. A table has `question_id`, `model`,
            and either `score`, or `opponent` and `winner`.
        human: Every row is a person's label.
        sampled: The labelled questions were drawn at random, so they can correct the scores.
        scale: The lowest and the highest score, as in `(1, 5)`, or "pass_fail", or a dict of these
            by criterion. It is needed for ratings on a criterion that is new to the log.
        responses: The answers that were judged, in any form that a study takes, so that they can
            be read and labelled.
    """
    try:
        done = import_sources(target, sources, human, sampled, scale, responses)
    except InputError as error:
        raise InputError(_in_python(str(error))) from None
    return replace(done, notes=tuple(map(_in_python, done.notes)))


def import_sources(
    target: Target,
    sources: Sequence[Any],
    human: bool = False,
    sampled: bool = False,
    scale: Scales = None,
    responses: Any = None,
) -> Imported:
    """As `import_verdicts`, with advice in the command line's words."""
    path = log_of(target)
    if path.suffix != ".duckdb":
        raise InputError(f"{path}: name the log first, ending in .duckdb, and then the files.")
    if not sources:
        raise InputError("There is nothing to import. Give a file of verdicts after the log.")
    scales, held = given_scales(scale), Contents.read(path)
    if not (held.settings or (isinstance(target, str | os.PathLike) and Path(target) == path)):
        raise InputError(
            f"{path} holds no study yet. Run the study before adding labels to it, or name a new "
            ".duckdb log."
        )
    if held.is_study and responses is not None:
        raise InputError(f"{path} is a study's log, and has its answers. Leave out --responses.")
    given = Sources.read(sources, path, held, scales, human=human, sampled=sampled)
    if held.is_study:
        return add_labels(path, held, given)
    answers = None if responses is None else read_answers(responses)
    names = [Path(os.fspath(one)).name for one in sources if isinstance(one, str | os.PathLike)]
    return add_all(path, held, given, answers, names)


def _in_python(message: str) -> str:
    for flag, argument in _IN_PYTHON.items():
        message = re.sub(flag, argument, message)
    return message
