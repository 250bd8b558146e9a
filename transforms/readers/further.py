"""A table's further columns: those that a prompt may show, and those that deserve a note."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from ..errors import InputError
from ..jsonl import lookup, scalar_text
from ..tables import Cells, plain
from ..tables.lists import list_in
from .forms import CONTEXTS, Form, contexts, names_a_model

Value = str | tuple[str, ...]

# Columns that hold more of what the model was given.
_GIVEN = CONTEXTS | {"input", "passage", "passages", "documents", "system", "systemprompt"}
_LABELS = re.compile(
    "(human|expert|annotator|manual|user|my|sme)?"
    "(labels?|ratings?|scores?|grades?|verdicts?|judge?ments?|annotations?|preference|winner.*)"
    "|(human|expert|annotator|manual|sme)(?!.*(id|name)$).*|.*human|thumbs(up)?|(is)?correct|passfail"
)
_MOST_LABEL_WORDS = 7


def slot_name(name: str) -> str:
    """A column's name as a template spells it: "Source Text" is source_text."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def could_matter(name: str, wanted: Collection[str]) -> bool:
    if plain(name) in CONTEXTS and "context" in wanted:
        return True
    return slot_name(name) in wanted or bool(_LABELS.fullmatch(plain(name)))


def further_columns(cells: Cells, form: Form, wanted: Collection[str]) -> dict[str, int]:
    """Each further column's name and index. One of our own columns is listed only if wanted.

    A model's name is never among them. Nor is its answer, which a slot would show unblinded.
    """
    barred = {index for side in form.sides for index in side}
    used, context = form.used, _context(cells, form, wanted)
    found = {} if context is None else {"context": context}
    for index, name in enumerate(cells.header):
        slot = slot_name(name)
        if not slot or index in barred or names_a_model(name):
            continue
        if slot == "context" and cells.layout.is_mapped("context"):
            continue
        if slot in wanted and found.get(slot, index) != index:
            raise InputError(
                f"{cells.source}: the columns {cells.header[found[slot]]!r} and {name!r} could "
                f"each be {slot!r}. Rename one."
            )
        if slot in wanted or (index not in used and index != context):
            found.setdefault(slot, index)
    return found


def _context(cells: Cells, form: Form, wanted: Collection[str]) -> int | None:
    found = contexts(cells, form)
    if found and any(found[0] in side for side in form.sides):
        raise InputError(
            f"{cells.source}: {cells.header[found[0]]!r} holds the answers or their models, so it "
            "cannot be the context. Name another column."
        )
    if len(found) > 1 and "context" in wanted:
        rivals = " and ".join(repr(cells.header[index]) for index in found)
        raise InputError(
            f"{cells.source}: the columns {rivals} could each be 'context'. Choose with "
            f"{cells.layout.remedy.format(name='context')}."
        )
    return found[0] if found else None


def values_of(column: list[Any]) -> list[Value | None]:
    """None where a row leaves the column empty. Equal cells share one value, read once."""
    known: dict[str, Value | None] = {}

    def shared(cell: str) -> Value | None:
        if cell not in known:
            known[cell] = _value(cell)
        return known[cell]

    return [shared(cell) if isinstance(cell, str) else _value(cell) for cell in column]


def _value(cell: Any) -> Value | None:
    items = list_in(cell)
    # Text that spells a list of anything else, such as [1, 2], is shown as it was written.
    if items is None or (isinstance(cell, str) and not all(map(_is_passage, items))):
        text = _text(cell)
        return text if text.strip() else None
    return tuple(text for text in map(_text, items) if text.strip()) or None


def _is_passage(item: object) -> bool:
    return item is None or isinstance(item, str | dict)


def _text(value: Any) -> str:
    if isinstance(text := lookup(value, "page_content"), str):  # LangChain's documents
        return text
    if isinstance(value, list | dict):
        return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
    if value is None or isinstance(value, str | int | float):
        return scalar_text(value) or ""
    return str(value)


def column_notes(cells: Cells, further: dict[str, int], wanted: Collection[str]) -> Iterator[str]:
    shown = {index for slot, index in further.items() if slot in wanted}
    labels: list[str] = []
    for slot, index in further.items():
        name = cells.header[index]
        if index in shown:
            continue
        if slot == "context" or plain(name) in _GIVEN:
            yield unseen(cells.source, repr(name), slot)
        elif _LABELS.fullmatch(plain(name)) and _are_labels(cells.columns[index]):
            labels.append(repr(name))
    if labels:
        yield (
            f"{cells.source}: {', '.join(labels[:5])} {'look' if labels[1:] else 'looks'} like "
            "labels. If people gave them, `blindpanel import --human` takes them, and the report "
            "then says how well the judges agree with people. See docs/people.md."
        )


def unseen(source: str, what: str, slot: str) -> str:
    built_in = 'name = "faithfulness", or ' if slot == "context" else ""
    return (
        f"{source}: judges do not see {what}. If they should, add [[criteria]] with "
        f'{built_in}show = ["{slot}"].'
    )


def _are_labels(column: list[Any]) -> bool:
    """Numbers, or a few short words."""
    texts = {(scalar_text(value) or "").strip().lower() for value in column} - {""}
    if all(re.fullmatch(r"-?\d{1,3}([.,]\d+)?", text) for text in texts):
        return bool(texts)
    return len(texts) <= _MOST_LABEL_WORDS and all(len(text) <= 20 for text in texts)
