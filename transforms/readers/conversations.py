"""Cells that hold a whole conversation: OpenAI's messages, ShareGPT's, or a list of turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..jsonl import as_list, lookup, scalar_text
from ..tables.lists import list_in

_ROLES = {
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "model", "bot", "ai", "bard", "bing"], "model"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["tool", "function", "function_call", "observation", "ipython"], "tool"),
}


@dataclass(slots=True)
class Conversation:
    questions: list[str] = field(default_factory=list[str])
    answers: list[str | None] = field(default_factory=list[str | None])
    """One for each question. None is absent."""
    first_judged: int = 1
    """The turns before this one were given to the model as history, and are not its own."""
    system: list[str] = field(default_factory=list[str])
    omits: bool = False
    """Whether it has images or tools' messages, which judges do not see."""


def is_chat(cell: object) -> bool:
    return any(_role(item) for item in list_in(cell) or ())


def awaits_answer(cell: object) -> bool:
    """Whether a cell holds messages as a model is sent them: of known roles, the user's last."""
    messages = list_in(cell) or [None]
    roles = [_ROLES.get((_role(message) or "").lower()) for message in messages]
    return None not in roles and roles[-1] == "user" and bool(_content(messages[-1])[0])


def read_conversation(
    asked: object, answered: object, place: str, *, same_cell: bool, chosen: bool
) -> Conversation:
    """A row's conversation, from its prompt's cell and its answer's. Either may hold a list.

    `chosen` says that the user named the answer's column.
    """
    if _has_objects(answered):
        whole = _from_messages(as_list(answered), place)
        if whole.questions:
            return whole
        answered = _last_answer(as_list(answered))
    if same_cell:
        raise InputError(
            f"{place}: expected a list of messages with one from the user, as in "
            '[{"role": "user", "content": "..."}]. Mend the row, or remove it.'
        )
    if _has_objects(asked):
        return _answered(
            _from_messages(as_list(asked), place), _text(answered, place), place, chosen
        )
    questions = [_text(question, place) or "" for question in _turns(asked)]
    answers = [_text(answer, place) for answer in _turns(answered)]
    if len(answers) > len(questions):
        raise InputError(
            f"{place}: there are {len(answers)} answers to {len(questions)} prompts. Give one "
            "answer for each turn, and each further sample a row and a model of its own."
        )
    return Conversation(questions, answers + [None] * (len(questions) - len(answers)))


def _answered(history: Conversation, answer: str | None, place: str, chosen: bool) -> Conversation:
    """The messages were the model's prompt, and its answer has a column of its own."""
    if not history.questions:
        raise InputError(f"{place}: no message is from the user. Add one, or remove the row.")
    last = history.answers[-1]
    if last is not None and last.strip() != (answer or "").strip() and not chosen:
        raise InputError(
            f"{place}: the messages end with an answer, and another column holds a different "
            'one. Say which column is judged, with response = "COLUMN" under [benchmark.columns].'
        )
    history.answers[-1] = answer
    history.first_judged = len(history.questions)
    return history


def _from_messages(messages: Sequence[Any], place: str) -> Conversation:
    chat = Conversation()
    for message in messages:
        spelt = _role(message)
        role = _ROLES.get((spelt or "").strip().lower())
        if role is None:
            said = f"has the role {spelt[:40]!r}" if spelt else "has no role"
            raise InputError(f"{place}: a message {said}. Use user, assistant, system or tool.")
        text, whole = _content(message)
        chat.omits |= role == "tool" or not whole
        if role == "system":
            chat.system.append(text or "")
        elif role == "user" and text is None and not whole:
            continue  # Anthropic's protocol sends a tool's result as the user's message.
        elif role == "user" and chat.answers and chat.answers[-1] is None:
            chat.questions[-1] += f"\n\n{text or ''}"
        elif role == "user":
            chat.questions.append(text or "")
            chat.answers.append(None)
        elif role == "model" and chat.answers and text is not None:
            chat.answers[-1] = text  # What it said before calling a tool is not its answer.
    return chat


def _last_answer(messages: Sequence[Any]) -> str | None:
    spoken = (m for m in reversed(messages) if _ROLES.get((_role(m) or "").lower()) == "model")
    return _content(next(spoken, None))[0]


def _has_objects(cell: object) -> bool:
    return any(isinstance(item, dict) for item in as_list(cell))


def _role(message: object) -> str | None:
    return scalar_text(lookup(message, "role") or lookup(message, "from"))


def _content(message: object) -> tuple[str | None, bool]:
    """A message's text, and whether that is all of it, reasoning apart."""
    values = (lookup(message, key) for key in ("content", "value", "text", "parts"))
    content = next((value for value in values if value is not None), None)
    if not isinstance(content, list):
        return scalar_text(content), not lookup(message, "tool_calls")
    parts = [p for p in as_list(content) if lookup(p, "type") not in ("thinking", "reasoning")]
    texts = [
        scalar_text(lookup(part, "text") if isinstance(part, dict) else part) for part in parts
    ]
    found = [text for text in texts if text is not None]
    return "\n".join(found) if found else None, len(found) == len(texts)


def _turns(cell: object) -> list[Any]:
    return as_list(cell) if isinstance(cell, list) else [cell]


def _text(value: object, place: str) -> str | None:
    if isinstance(value, list | dict):
        raise InputError(f"{place}: a turn holds a list or an object. Write it as a string.")
    return scalar_text(value)
