"""Names a file that cannot be read for what it is.

A file is looked at here only after its reader has refused it, so a wrong guess can cost a
message, and never a study.
"""

import re
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..files import opened

_HEAD_BYTES = 2**20
_FLATTEN = (
    'Flatten it into a table with the lines under "promptfoo and deepeval" in docs/inputs.md. '
    "To take its scores instead, see docs/importing.md."
)
# What a file is, the remedy, and the patterns that its first bytes must all hold.
_KINDS = [
    (
        "promptfoo's results, whose form changes between its releases",
        _FLATTEN,
        [rb'"(evalId|promptIdx)"\s*:', rb'"(results|testIdx)"\s*:'],
    ),
    (
        "a test run of deepeval, whose form changes between its releases",
        _FLATTEN,
        [rb'"(testRunData|testCases)"\s*:\s*[\[{]', rb'"(actualOutput|conversationalTestCases)"'],
    ),
    (
        "a batch's output, which has the answers and no prompts",
        "Join it to the batch's input on custom_id, and save a table with prompt and response.",
        [rb'\A[^\n]*"custom_id"\s*:', rb'\A[^\n]*"(response|result)"\s*:\s*\{'],
    ),
    (
        "a batch's input, which has the prompts and no answers",
        "Join it to the batch's output on custom_id, and save a table with prompt and response.",
        [rb'\A[^\n]*"custom_id"\s*:', rb'\A[^\n]*"(body|params)"\s*:\s*\{'],
    ),
    (
        "a web page, as a download gives when its link is not the raw file's",
        "Download the file itself.",
        [rb"(?i)\A\s*<(!doctype html|html)"],
    ),
    ("compressed", "Unpack it first.", [rb"\A(\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY)"]),
    (
        "a DuckDB file, such as a study's log",
        "Give the file of answers. For a log's results, use `blindpanel report`.",
        [rb"(?s)\A.{8}DUCK"],
    ),
]


def kind_error(path: Path) -> InputError | None:
    """An error that says what the file is, if it is of a kind that people mistake for answers."""
    if not path.is_file():
        return None
    with opened(path) as file:
        head = file.read(_HEAD_BYTES)
    for kind, remedy, patterns in _KINDS:
        if all(re.search(pattern, head) for pattern in patterns):
            return InputError(f"{path}: this is {kind}. {remedy}")
    return None


@contextmanager
def naming_the_kind(path: Path) -> Generator[None]:
    try:
        yield
    except InputError as error:
        raise kind_error(path) or error from None
