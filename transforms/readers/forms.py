"""Which of a table's columns holds what, in each of the forms in which people keep answers.

The plain form has a prompt and a response. The others are tried only where the plain one is not
there, so they change the reading of no table that has it. The one exception, a gold answer in
`answer`, holds from edition 2.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError
from ..tables import Cells, Layout, plain
from ..tables.records import fault_of
from .conversations import is_chat

ALIASES = {
    "prompt": ("question", "instruction", "input", "query", "user_input"),
    "response": (
        *("answer", "output", "completion", "generation", "prediction", "reply"),
        *("model_answer", "model_output", "model_response", "actual_output"),
        *("generated_text", "generated_answer"),
    ),
    "model": ("generator", "model_name", "model_id", "checkpoint", "llm"),
    "question_id": ("id", "qid", "uid", "prompt_id", "sample_id", "item_id"),
    "turn": (),
    "category": ("dataset", "topic"),
    "reference": (
        *("reference_answer", "ground_truth", "gold", "gold_answer", "target", "ideal"),
        *("expected", "expected_answer", "expected_output"),
    ),
}
CONTEXT_ALIASES = ("contexts", "retrieved_contexts", "retrieval_context")
CONTEXTS = frozenset(map(plain, ("context", *CONTEXT_ALIASES)))
_REMEDY = '{name} = "COLUMN" under [benchmark.columns]'

# These match names as `plain` spells them.
_CONVERSATION = re.compile("messages|conversations?|chat|dialog(ue)?")
_PREDICTED = re.compile(
    "(model|llm|y)?pred(s|icted|ictions?)?(answer|output|response|text)?|hypothesis"
    "|generated(response|output)?|(llm|ai|bot|candidate)(answer|output|response)"
)
_PAIRED = re.compile(
    "(response|answer|output|completion|conversation|messages)[ab12]|chosen|rejected"
)
_PAIRED_MODEL = re.compile(
    "(model|generator)(name)?(?P<end>[ab12]|chosen|rejected)(name)?|(?P<start>chosen|rejected)model"
)
_SECOND = {"a": "b", "1": "2", "chosen": "rejected"}
_MODELS = frozenset(map(plain, ("model", *ALIASES["model"])))


class Side(NamedTuple):
    """Where a row holds one model's answer, and that model's name. A row has one side or two."""

    answer: int
    model: int | None


@dataclass(slots=True)
class Form:
    found: dict[str, list[int]]
    """For each of our names, the columns that could hold it."""
    pair: list[Side] = field(default_factory=list[Side])
    input: int | None = None
    """Alpaca's `input`, which goes on from its `instruction`."""
    spelt_lists: bool = False
    """Whether the prompts' and answers' cells are expected to hold lists, perhaps as text."""
    doubted: list[int] = field(default_factory=list[int])
    """The columns that could each be the model's answer, where one was taken for it."""
    notes: list[str] = field(default_factory=list[str])

    def at(self, name: str) -> int | None:
        return self.found[name][0] if name in self.found else None

    @property
    def sides(self) -> list[Side]:
        return self.pair or [Side(self.found["response"][0], self.at("model"))]

    @property
    def used(self) -> set[int]:
        paired = (index for side in self.pair for index in side)
        single = (places[0] for places in self.found.values() if len(places) == 1)
        return {index for index in (*single, *paired, self.input) if index is not None}


@dataclass(frozen=True, slots=True)
class Columns:
    """A table's column names, and which of ours they were taken for."""

    names: tuple[str, ...]
    recognised: Mapping[str, str]
    """Our name to the file's. A name that two columns could have is left out."""
    missing: tuple[str, ...]
    """Our names that must be mapped before the table can be read."""
    rivals: Mapping[str, tuple[str, ...]]
    """For each of our names that is in doubt, the columns that could be it, the likeliest first."""
    unread: tuple[str, ...]
    context: str | None
    """The column that a prompt would show as the context."""
    examples: Mapping[str, str]
    """The first value of some columns."""


def layout_of(columns: Mapping[str, str]) -> Layout:
    # A context is one of ours only when it is mapped, so that it never decides which row is the
    # header, and two of them are no fault in a study that shows neither.
    mapped = any(plain(name) in CONTEXTS for name in columns)
    aliases = ALIASES | {"context": CONTEXT_ALIASES} if mapped else ALIASES
    return Layout(aliases, ("prompt", "response"), _REMEDY, "Each row is one answer.", columns)


def names_a_model(name: str) -> bool:
    return plain(name) in _MODELS or bool(_PAIRED_MODEL.fullmatch(plain(name)))


def could_shape(name: str) -> bool:
    """Whether one of the forms could use a column of this name."""
    patterns = (_CONVERSATION, _PREDICTED, _PAIRED, _PAIRED_MODEL)
    return any(pattern.fullmatch(plain(name)) for pattern in patterns)


def find_form(cells: Cells, edition: int) -> Form:
    form = Form(cells.layout.candidates(cells.header))
    found, names = form.found, list(map(plain, cells.header))
    taken = {index for places in found.values() for index in places}
    free = {index: name for index, name in enumerate(names) if index not in taken}

    def lacks(name: str) -> bool:
        return name not in found and not cells.layout.is_mapped(name)

    def holds_chats(index: int) -> bool:
        return is_chat(next((cell for cell in cells.columns[index] if cell), None))

    prompts = {names[index]: index for index in found.get("prompt", ())}
    if len(found.get("prompt", ())) == 2 and prompts.keys() == {"instruction", "input"}:
        found["prompt"], form.input = [prompts["instruction"]], prompts["input"]

    predicted = [index for index, name in free.items() if _PREDICTED.fullmatch(name)]
    chats = [i for i, name in free.items() if _CONVERSATION.fullmatch(name) and holds_chats(i)]
    judged = [names[index] for index in found.get("response", ())]
    if lacks("response"):
        form.pair = _pair(free)
        if answers := [side.answer for side in form.pair[:1]] or predicted or chats:
            found["response"] = answers
    elif predicted and judged == ["answer"] and not cells.layout.is_mapped("response"):
        _weigh_gold(cells, form, predicted, edition)
    if form.pair:
        found.pop("model", None)
    if lacks("prompt") and (asked := list(filter(holds_chats, found.get("response", ()))) or chats):
        found["prompt"], form.spelt_lists = asked, True
    # The first edition read a column of messages that the user had mapped as plain text.
    read = [index for name in ("prompt", "response") for index in found.get(name, ())]
    form.spelt_lists |= bool(form.pair) or any(
        index in chats
        or (edition >= 2 and _CONVERSATION.fullmatch(names[index]) and holds_chats(index))
        for index in read
    )
    return form


def _pair(free: Mapping[int, str]) -> list[Side]:
    """Two answers in a row, as in `response_a` and `response_b`, with `model_a` and `model_b`."""
    answers = {name: index for index, name in free.items() if _PAIRED.fullmatch(name)}
    models = {
        match["end"] or match["start"]: index
        for index, name in free.items()
        if (match := _PAIRED_MODEL.fullmatch(name))
    }
    for name, index in answers.items():
        for first, second in _SECOND.items():
            other = name.removesuffix(first) + second
            if name.endswith(first) and other in answers:
                return [Side(index, models.get(first)), Side(answers[other], models.get(second))]
    return []


def _weigh_gold(cells: Cells, form: Form, predicted: Sequence[int], edition: int) -> None:
    """Data sets keep the right answer in `answer`, and a script adds the model's as `pred`."""
    gold, index = form.found["response"][0], predicted[0]
    answer, theirs = cells.header[gold], cells.header[index]
    plain_case = len(predicted) == 1 and not any(map(fault_of, cells.columns[index]))
    free = "reference" not in form.found and not cells.layout.is_mapped("reference")
    remedy = cells.layout.remedy.format(name="response")
    if edition >= 2 and plain_case and free:
        form.found |= {"response": [index], "reference": [gold]}
        form.doubted = [index, gold]
        form.notes.append(
            f"{cells.source}: {theirs!r} is judged, with {answer!r} as its reference. To judge "
            f"another column, name it with {remedy}."
        )
    else:
        form.doubted = [gold, *predicted]
        form.notes.append(
            f"{cells.source}: {answer!r} is judged, and {theirs!r} is not. If {answer!r} holds the "
            f"right answers and not the model's, name the model's with {remedy}."
        )


def contexts(cells: Cells, form: Form) -> list[int]:
    """The columns that could hold the context. Our own name outranks its aliases."""
    if cells.layout.is_mapped("context"):
        return form.found.get("context", [])[:1]
    used = form.used
    found = [i for i, name in enumerate(cells.header) if plain(name) in CONTEXTS and i not in used]
    return [index for index in found if plain(cells.header[index]) == "context"] or found


def refuse_verdicts(cells: Cells, form: Form) -> None:
    names = set(map(plain, cells.header))
    scored = names & {"score", "winner"} and names & {"model", "modela"} and "questionid" in names
    if scored and not form.found.keys() & {"prompt", "response"}:
        raise InputError(
            f"{cells.source}: this is a table of verdicts, with no prompts or answers to judge. "
            "`blindpanel import` takes it."
        )


def describe(cells: Cells, form: Form) -> Columns:
    refuse_verdicts(cells, form)
    cells.check_named(form.found)
    header, found, used = cells.header, form.found, form.used
    rivals = {name: places for name, places in found.items() if len(places) > 1}
    context = contexts(cells, form)
    due = [*cells.layout.required, *rivals]
    return Columns(
        names=tuple(filter(None, header)),
        recognised={name: header[at[0]] for name, at in found.items() if len(at) == 1},
        missing=tuple(n for n in cells.layout.aliases if n in due and len(found.get(n, ())) != 1),
        rivals={
            name: tuple(header[index] for index in places)
            for name, places in ({"response": form.doubted} | rivals).items()
            if places
        },
        unread=tuple(name for index, name in enumerate(header) if name and index not in used),
        context=header[context[0]] if len(context) == 1 else None,
        examples=dict(_examples(cells)),
    )


def _examples(cells: Cells) -> Iterator[tuple[str, str]]:
    for index, values in cells.columns.items():
        yield cells.header[index], str(next((v for v in values if v not in (None, "")), ""))[:200]
