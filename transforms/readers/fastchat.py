"""FastChat's folder, as in MT-Bench, and Arena-Hard's, which renames some of its fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..jsonl import as_list, lookup, read_jsonl, required_text, scalar_text
from ..responses import Exchange
from .reading import Reading, Request, select

# FastChat shows the judge a reference in these categories alone.
_NEEDS_REFERENCE = frozenset({"math", "reasoning", "coding"})


@dataclass(frozen=True, slots=True)
class _Question:
    category: str | None
    turns: list[str]


def recognises(path: Path) -> bool:
    return (path / "question.jsonl").is_file() or (path / "model_answer").is_dir()


def refuse_part(path: Path) -> None:
    """The answers hold no questions, so they cannot be read apart from their folder."""
    answers = path.parent if path.suffix == ".jsonl" else path
    if answers.name == "model_answer" and (answers.parent / "question.jsonl").is_file():
        raise InputError(
            f"{path}: these answers need their questions. Give the folder {answers.parent}, and "
            "choose among its models with the study's `models`."
        )


def read(folder: Path, request: Request, reading: Reading) -> None:
    questions = _read_questions(folder / "question.jsonl", reading)
    references = _read_references(folder / "reference_answer" / "gpt-4.jsonl", questions, reading)
    files = {
        path.stem: path
        for path in (folder / "model_answer").glob("*.jsonl")
        if not path.name.startswith(".")
    }
    if not files:
        raise InputError(
            f"{folder}: there are no answers. Put each model's in model_answer/MODEL.jsonl."
        )
    for model in sorted(select(folder, "model", request.models, files)):
        reading.files.append(files[model])
        reading.models.add(model)
        for place, question_id, row in _rows(files[model]):
            question = questions.get(question_id)
            if question is None:
                raise InputError(
                    f"{place}: an answer to question {question_id!r}, which question.jsonl does "
                    "not have. Add the question, or remove the answer."
                )
            answers = _answers(row, place)
            if len(answers) > len(question.turns):
                raise InputError(
                    f"{place}: {len(answers)} turns are answered, but question {question_id!r} "
                    f"has {len(question.turns)}. Check that the files belong together."
                )
            shown = references.get(question_id) or [None] * len(answers)
            exchanges = tuple(map(Exchange, question.turns, answers, shown))
            reading.add_conversation(place, model, question_id, question.category, exchanges)


def _read_questions(path: Path, reading: Reading) -> dict[str, _Question]:
    reading.files.append(path)
    questions: dict[str, _Question] = {}
    for place, question_id, row in _rows(path):
        turns = _texts([row["prompt"]] if "prompt" in row else row.get("turns"), "turns", place)
        questions[question_id] = _Question(scalar_text(row.get("category")), turns)
        reading.asked.update((question_id, turn + 1) for turn in range(len(turns)))
    return questions


def _read_references(
    path: Path, questions: Mapping[str, _Question], reading: Reading
) -> dict[str, list[str]]:
    needed = [id_ for id_, question in questions.items() if question.category in _NEEDS_REFERENCE]
    if not needed:
        return {}
    if not path.exists():
        reading.notes.append(
            "There is no reference_answer/gpt-4.jsonl, so math, reasoning and coding questions "
            "are judged without a reference."
        )
        return {}
    reading.files.append(path)
    references = {id_: _answers(row, place) for place, id_, row in _rows(path)}
    for id_ in needed:
        if len(references.get(id_, ())) < len(questions[id_].turns):
            raise InputError(
                f"{path}: question {id_!r} ({questions[id_].category}) needs a reference for each "
                "turn. Add them, or remove the file to judge without references."
            )
    return {id_: references[id_] for id_ in needed}


def _rows(path: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row's place, question id and fields."""
    lines: dict[str, int] = {}
    for line, row in read_jsonl(path):
        place = f"{path}, line {line}"
        question_id = required_text(row.get("question_id", row.get("uid")), "question_id", place)
        if lines.setdefault(question_id, line) != line:
            raise InputError(
                f"{place}: question {question_id!r} is already on line {lines[question_id]}. "
                "Remove one of the two."
            )
        yield place, question_id, row


def _answers(row: dict[str, Any], place: str) -> list[str]:
    if "messages" in row:
        replies = [m for m in as_list(row["messages"]) if lookup(m, "role") == "assistant"]
        return _texts(replies, "messages", place)
    return _texts(lookup(row, "choices", 0, "turns"), "choices[0].turns", place)


def _texts(turns: Any, name: str, place: str) -> list[str]:
    """The text of each turn, up to the first null. Arena-Hard wraps the text in objects."""
    if turns != as_list(turns):
        raise InputError(f"{place}: {name!r} must be a list of turns. Add it, or remove the row.")
    texts: list[str] = []
    for turn in as_list(turns):
        for wrapper in ("content", "answer"):
            if hasattr(turn, "keys") and wrapper in turn:
                turn = turn[wrapper]
        if turn is None:
            break
        texts.append(required_text(turn, name, place))
    return texts
