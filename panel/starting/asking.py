"""Asks the person at a terminal which column is which, where the names leave a doubt."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...transforms.readers import Columns, NoModelColumnError, read_benchmark, read_columns

_HOLDS = {
    "prompt": "holds what the model was asked",
    "response": "holds the model's answers, which are to be judged",
    "model": "names the model that answered",
    "question_id": "identifies the question",
    "turn": "numbers the turns of a conversation",
    "category": "holds the question's category",
    "reference": "holds the right answers, for judges to compare with",
    "context": "holds the context that the model was given",
}


class Question(NamedTuple):
    text: str
    columns: Mapping[str, str]
    """The columns to choose from, each with its first value."""
    optional: bool
    default: str | None


Ask = Callable[[Question], str]
"""Gives the chosen column's name, or "" for none."""


def settle_columns(
    data: Path, given: Mapping[str, str], ask: Ask, *, needs_context: bool
) -> dict[str, str]:
    """`given`, and the answer for each column that is in doubt."""
    mapping = dict(given)
    columns = read_columns(data, mapping)
    if columns is None:
        return mapping
    answers = columns.rivals.get("response", ())
    while (name := _next_doubt(columns, mapping)) and (offered := _offered(columns, name)):
        default = None if name in columns.missing else offered[0]
        optional = name not in ("prompt", "response")
        mapping[name] = ask(_question(name, columns, offered, optional, default))
        columns = read_columns(data, mapping) or columns
    # The rival of the model's answer is usually the right one.
    losers = [name for name in answers if name in columns.unread]
    if losers and "reference" not in {*columns.recognised, *mapping}:
        gold = next((name for name in losers if name.strip().lower() == "answer"), None)
        mapping["reference"] = ask(_question("reference", columns, losers, True, gold))
        columns = read_columns(data, mapping) or columns
    if columns.missing or not columns.unread:
        return mapping
    try:
        has_context = "context" in read_benchmark(data, columns=mapping).columns
    except NoModelColumnError:
        mapping["model"] = ask(_question("model", columns, columns.unread, False, None))
        has_context = "context" in read_benchmark(data, columns=mapping).columns
    unread = [name for name in columns.unread if name not in mapping.values()]
    if needs_context and unread and not has_context:
        mapping["context"] = ask(_question("context", columns, unread, False, None))
    return mapping


def _next_doubt(columns: Columns, mapping: Mapping[str, str]) -> str | None:
    return next((name for name in (*columns.missing, *columns.rivals) if name not in mapping), None)


def _offered(columns: Columns, name: str) -> Sequence[str]:
    return columns.rivals.get(name, columns.unread)


def _question(
    name: str, columns: Columns, offered: Sequence[str], optional: bool, default: str | None
) -> Question:
    examples = {column: columns.examples.get(column, "") for column in offered}
    return Question(f"Which column {_HOLDS[name]}?", examples, optional, default)
