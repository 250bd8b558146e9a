"""Tables of answers. A row holds one answer, two side by side, or a whole conversation."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..editions import FIRST
from ..errors import InputError
from ..responses import Exchange, Response
from ..tables import READERS, Cells, Layout, Rows, frame_cells, plain, read_cells, to_polars
from ..tables.cells import Keep
from ..tables.lists import list_in
from .conversations import Conversation, awaits_answer, is_chat, read_conversation
from .forms import Form, Side, could_shape, find_form, layout_of, refuse_verdicts
from .further import Value, column_notes, could_matter, further_columns, unseen, values_of
from .reading import MAX_TURNS, Reading, Request, repeated


class NoModelColumnError(InputError):
    """A question has several answers, and no column is known to say whose each is."""


class Answer(NamedTuple):
    """One turn of one side of one row."""

    row: int
    """Counted from 0 among the table's rows."""
    side: Side
    model: str
    question_id: str
    turn: int
    exchange: Exchange | None
    judged: bool = True
    system: str = ""


def recognises(path: Path) -> bool:
    return path.suffix.lower() in READERS


def read(path: Path, request: Request, reading: Reading) -> None:
    reading.files.append(path)
    add(load(path, request), path.stem, request, reading)


def load(path: Path, request: Request, *, whole: bool = False) -> Cells:
    layout = layout_of(request.columns)
    return read_cells(path, layout, (lambda _: True) if whole else _keep(layout, request))


def load_frame(rows: Rows, name: str, request: Request) -> Cells:
    layout = layout_of(request.columns)
    frame = to_polars(rows, name)
    if frame.is_empty():
        raise InputError(f"{name}: there are no rows. Give one for each answer.")
    return frame_cells(frame, name, layout, _keep(layout, request))


def _keep(layout: Layout, request: Request) -> Keep:
    return lambda name: (
        bool(layout.candidates([name])) or could_shape(name) or could_matter(name, request.wanted)
    )


def add(cells: Cells, default_model: str, request: Request, reading: Reading) -> list[Answer]:
    """Add a table's responses to the reading, and say which row each came from."""
    own = Reading()
    try:
        answers = _add(cells, default_model, request, own)
    except InputError as error:
        # Later editions look inside cells, and may find fault with a table that the first one ran.
        if request.edition == FIRST:
            raise
        own = Reading(notes=[f"{error} Until then, its cells are judged as plain text."])
        try:
            answers = _add(cells, default_model, replace(request, edition=FIRST), own)
        except InputError:
            raise error from None
    reading.absorb(own)
    return answers


def _add(cells: Cells, default_model: str, request: Request, reading: Reading) -> list[Answer]:
    form = find_form(cells, request.edition)
    refuse_verdicts(cells, form)
    cells.check(form.found)
    reading.notes += form.notes
    further = further_columns(cells, form, request.wanted)
    answers = list(_Table(cells, form, default_model, request, reading).answers())
    reading.notes += column_notes(cells, further, request.wanted)
    reading.columns |= dict.fromkeys(further)
    shown = {s: values_of(cells.columns[i]) for s, i in further.items() if s in request.wanted}
    if "system" not in further and any(answer.system for answer in answers):
        reading.columns["system"] = None
        if "system" in request.wanted:
            systems = {answer.row: answer.system or None for answer in answers}
            shown["system"] = [systems.get(row) for row in range(len(cells.positions))]
        else:
            reading.notes.append(unseen(cells.source, "the system messages", "system"))
    _add_conversations(cells, form, answers, shown, reading)
    return answers


def _add_conversations(
    cells: Cells,
    form: Form,
    answers: Sequence[Answer],
    shown: Mapping[str, Sequence[Value | None]],
    reading: Reading,
) -> None:
    def place(answer: Answer) -> str:
        return cells.place(cells.positions[answer.row])

    conversations: dict[tuple[str, str], dict[int, Answer]] = defaultdict(dict)
    for answer in answers:
        first = conversations[answer.model, answer.question_id].setdefault(answer.turn, answer)
        # A table of pairs repeats an answer for each opponent and each rater, and rows of
        # messages may repeat the turns before their own.
        repeats = form.pair or not (answer.judged and first.judged)
        if first is not answer and not (repeats and first.exchange == answer.exchange):
            error = repeated(place(answer), place(first), *answer[2:5])
            if answer.side.model is not None or form.pair:
                raise error
            raise NoModelColumnError(
                f"{error} With no column called 'model', every row counts as {answer.model!r}. "
                f"If one of {cells.listing} names the model, say so with "
                f"{cells.layout.remedy.format(name='model')}."
            )
        if answer.judged and answer.exchange is None:
            reading.expect(answer.model, answer.question_id, answer.turn)
        if answer.judged and not first.judged:
            conversations[answer.model, answer.question_id][answer.turn] = answer
    at = form.at("category")
    categories = None if at is None else cells.text(at, "category")
    for (model, question_id), turns in conversations.items():
        exchanges: tuple[Exchange, ...] = ()
        category = None
        for turn, answer in sorted(turns.items()):
            if answer.exchange is None:
                continue
            if turn != len(exchanges) + 1:
                raise InputError(
                    f"{place(answer)}: turn {turn} of question {question_id!r} needs the answer of "
                    f"{model!r} to turn {len(exchanges) + 1}. Give every turn of a conversation "
                    "the same question_id, or remove this row."
                )
            exchanges += (answer.exchange,)
            if categories:
                category = _label(categories[answer.row] or "") or category
            if answer.judged:
                columns = {s: v for s, values in shown.items() if (v := values[answer.row])}
                response = Response(model, question_id, turn, category, exchanges, columns)
                reading.add(place(answer), response)


class _Table:
    """Turns a table's columns into answers."""

    def __init__(
        self, cells: Cells, form: Form, default_model: str, request: Request, reading: Reading
    ) -> None:
        self.cells, self.form, self.default_model = cells, form, default_model
        self.request, self.notes = request, reading.notes
        self.prompt = form.found["prompt"][0]
        self.references = [
            text if text and text.strip() else None for text in self._text("reference")
        ]

    def answers(self) -> Iterator[Answer]:
        for side in self.form.sides:
            lists = self._lists(side)
            yield from self._single_turns(side) if lists is None else self._chats(side, *lists)

    def _single_turns(self, side: Side) -> Iterator[Answer]:
        cells = self.cells
        prompts = self._filled(self.prompt, "prompt")
        if self.form.input is not None:
            inputs = cells.text(self.form.input, "prompt")
            prompts = [
                f"{prompt}\n\n{more}" if more and more.strip() else prompt
                for prompt, more in zip(prompts, inputs, strict=True)
            ]
        answers, models = cells.text(side.answer, "response"), self._models(side)
        ids, turns = self._ids(side, prompts), [1] * len(prompts)
        if (at := self.form.at("turn")) is not None:
            typed = zip(self._filled(at, "turn"), cells.positions, strict=True)
            turns = [_turn(text, cells.place(position)) for text, position in typed]
        for row, (prompt, answer) in enumerate(zip(prompts, answers, strict=True)):
            exchange = None if answer is None else Exchange(prompt, answer, self.references[row])
            yield Answer(row, side, models[row], ids[row], turns[row], exchange)

    def _lists(self, side: Side) -> tuple[list[Any], list[Any]] | None:
        """The prompts' and the answers' cells, if they hold lists of messages or of turns."""
        asked, answered = self.cells.columns[self.prompt], self.cells.columns[side.answer]
        if not (self.form.spelt_lists or list in map(type, asked) or _all(answered, _is_real_chat)):
            # The first edition read such text as it stands.
            if not _all(asked, awaits_answer):
                return None
            if self.request.edition < 2:
                self.notes.append(
                    f"{self.cells.source}: the prompts are lists of messages, which judges see as "
                    "written. From edition 2, sound ones are read as conversations."
                )
                return None
        # Text such as ["a"] is a list of turns only where every prompt is written so.
        prompts, answers = _as_lists(asked), _as_lists(answered)
        listed, chats = _all(prompts, lambda cell: isinstance(cell, list)), _all(answers, is_chat)
        if not (listed or chats or self.prompt == side.answer or list in map(type, asked)):
            return None
        turns = listed and not any(map(is_chat, prompts))
        return (
            prompts if listed else asked,
            answers if turns or chats or self.prompt == side.answer else answered,
        )

    def _chats(self, side: Side, asked: list[Any], answered: list[Any]) -> Iterator[Answer]:
        cells, chats = self.cells, list[Conversation]()
        chosen, same_cell = cells.layout.is_mapped("response"), self.prompt == side.answer
        for position, prompt, answer in zip(cells.positions, asked, answered, strict=True):
            place = cells.place(position)
            chats.append(
                read_conversation(prompt, answer, place, same_cell=same_cell, chosen=chosen)
            )
            if not "".join(chats[-1].questions).strip():
                raise self._blank(position, self.prompt)
        if side == self.form.sides[0] and (omitting := sum(chat.omits for chat in chats)):
            self.notes.append(
                f"{cells.source}: judges see only text, and not the images or tool calls in "
                f"{omitting:,} of its conversations."
            )
        models = self._models(side)
        asks = ["\0".join(chat.questions) for chat in chats]
        if not self.form.pair and len(set(zip(models, asks, strict=True))) < len(asks):
            # One model was asked the same words twice, so what came before them tells them apart.
            asks = [repr((c.system, c.questions, c.answers[: c.first_judged - 1])) for c in chats]
        ids = self._ids(side, asks)
        for row, chat in enumerate(chats):
            system, absent = "\n\n".join(chat.system), False
            for turn, (question, answer) in enumerate(
                zip(chat.questions, chat.answers, strict=True), 1
            ):
                absent |= answer is None
                reference = self.references[row] if turn == len(chat.questions) else None
                exchange = None if absent else Exchange(question, answer or "", reference)
                judged = turn >= chat.first_judged
                yield Answer(row, side, models[row], ids[row], turn, exchange, judged, system)

    def _models(self, side: Side) -> list[str]:
        if side.model is not None:
            return list(map(cache(_label), self._filled(side.model, "model")))
        name = self.cells.header[side.answer] if self.form.pair else self.default_model
        return [_label(name)] * len(self.cells.positions)

    def _ids(self, side: Side, prompts: Sequence[str]) -> list[str]:
        at = self.form.at("question_id")
        if at is not None and self._ids_number_the_rows(at, side, prompts):
            self.notes.append(
                f"{self.cells.source}: 'id' differs on every row, so questions are matched by "
                "their prompts."
            )
        elif at is not None:
            return list(map(cache(_label), self._filled(at, "question_id")))
        return list(map(cache(prompt_id), prompts))

    def _ids_number_the_rows(self, at: int, side: Side, prompts: Sequence[str]) -> bool:
        """A bare `id` often numbers the rows, and would give each model questions of its own."""
        cells = self.cells
        if self.form.pair or side.model is None or cells.layout.is_mapped("question_id"):
            return False
        return (
            plain(cells.header[at]) == "id"
            and len(set(cells.text(at, "question_id"))) == len(prompts)
            and len(set(zip(cells.text(side.model, "model"), prompts, strict=True)))
            > len(set(prompts))
        )

    def _text(self, name: str) -> list[str | None]:
        at = self.form.at(name)
        return [None] * len(self.cells.positions) if at is None else self.cells.text(at, name)

    def _filled(self, index: int, name: str) -> list[str]:
        texts = [text or "" for text in self.cells.text(index, name)]
        for position, text in zip(self.cells.positions, texts, strict=True):
            if not text or text.isspace():
                raise self._blank(position, index)
        return texts

    def _blank(self, position: int, index: int) -> InputError:
        return InputError(
            f"{self.cells.place(position)}: {self.cells.header[index]!r} is blank. Fill it in, or "
            "remove the row."
        )


def _all(column: Sequence[object], holds: Callable[[object], bool]) -> bool:
    """Whether some cell is filled, and every filled one passes."""
    return any(column) and all(holds(cell) for cell in column if cell)


def _is_real_chat(cell: object) -> bool:
    return not isinstance(cell, str) and is_chat(cell)


def _as_lists(column: Sequence[object]) -> list[Any]:
    return [cell if (items := list_in(cell)) is None else items for cell in column]


def _label(text: str) -> str:
    """Text that is compared, not judged. macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", text.strip())


def prompt_id(prompt: str) -> str:
    """The same in every file and row order, which a row number would not be."""
    return hashlib.sha256(_label(prompt).encode()).hexdigest()[:12]


def _turn(text: str, place: str) -> int:
    digits = text.strip().removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= MAX_TURNS):
        raise InputError(
            f"{place}: the turn is {text[:40]!r}. Number the turns from 1, up to {MAX_TURNS:,}."
        )
    return int(digits)
