"""The three sources of a rubric: FastChat's file, the user's own, and the built-in one."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, suggestion
from .files import file_sha256
from .jsonl import read_jsonl
from .responses import Response
from .templates import PAIR_SLOTS, SINGLE_SLOTS, Template, fastchat_slots
from .toml import read_toml

FASTCHAT_FILE = "judge_prompts.jsonl"
TEN_POINTS = (1.0, 10.0)
WIN_SHARE = (0.0, 1.0)


class Case(NamedTuple):
    """What decides which of a rubric's templates a response gets."""

    reference: bool
    history: bool

    @staticmethod
    def of(response: Response) -> "Case":
        return Case(bool(response.exchanges[-1].reference), len(response.exchanges) > 1)


_CASES = [Case(*flags) for flags in product([False, True], repeat=2)]


@dataclass(frozen=True)
class Rubric:
    name: str
    sha256: str
    scale: tuple[float, float]
    templates: Mapping[Case, Template]
    file: Path | None = None
    notes: tuple[str, ...] = ()


def find_rubric(benchmark: Path) -> Path | None:
    """FastChat keeps its rubrics in, or beside, a benchmark's folder."""
    places = [benchmark, benchmark.resolve().parent] if benchmark.is_dir() else []
    return next((p / FASTCHAT_FILE for p in places if (p / FASTCHAT_FILE).is_file()), None)


def read_rubric(path: Path | None, responses: Sequence[Response], *, pairwise: bool) -> Rubric:
    if path is None:
        return _built_in(pairwise)
    read = _fastchat if path.suffix.lower() == ".jsonl" else _own
    return read(path, responses, pairwise)


def _fastchat(path: Path, responses: Sequence[Response], pairwise: bool) -> Rubric:
    rows = {str(row.get("name")): (line, row) for line, row in read_jsonl(path)}
    if long := next((r for r in responses if len(r.exchanges) > 2), None):
        raise InputError(
            f"{path} has rubrics for two turns, and question {long.question_id} has more. "
            "Name a rubric of your own, with a {history} slot, in benchmark.rubric."
        )
    names = ("pair-v2", "pair-math-v1") if pairwise else ("single-v1", "single-math-v1")
    templates: dict[Case, Template] = {}
    for case in {Case.of(response) for response in responses}:
        name = names[case.reference] + ("-multi-turn" if case.history else "")
        if name not in rows:
            raise InputError(f"{path} has no rubric named {name}. Restore FastChat's own file.")
        line, row = rows[name]
        system, user = row.get("system_prompt"), row.get("prompt_template")
        if not (isinstance(system, str) and isinstance(user, str)):
            raise InputError(f"{path}, line {line}: add system_prompt and prompt_template as text.")
        slots = fastchat_slots(1 + case.history, pairwise=pairwise)
        templates[case] = Template.parse(system, user, slots, f"{path}, line {line}")
    scale = WIN_SHARE if pairwise else TEN_POINTS
    return Rubric(path.name, file_sha256(path), scale, templates, path)


def _own(path: Path, responses: Sequence[Response], pairwise: bool) -> Rubric:
    fields = {key.lower(): value for key, value in read_toml(path).items()}
    known = ("system", "template", "scale")
    for key in fields.keys() - known:
        raise InputError(f"{path}: {key} is not a key of a rubric. {suggestion(key, known)}")
    system, user = fields.get("system", ""), fields.get("template")
    if not (isinstance(system, str) and isinstance(user, str)):
        raise InputError(f'{path}: give `template`, and `system` if any, as text in """quotes""".')
    match fields.get("scale", list(TEN_POINTS)):
        case [int() | float() as low, int() | float() as high] if -1e9 < low < high < 1e9:
            scale = WIN_SHARE if pairwise else (float(low), float(high))
        case _:
            raise InputError(f"{path}: write the scale as its lowest and highest: scale = [1, 10].")

    if pairwise and "{answer}" in user:
        raise InputError(
            f"{path} rates one answer, and a study with a `baseline` compares two. Use the slots "
            "{answer_a} and {answer_b}, and ask for [[A]], [[B]] or [[C]]."
        )
    template = Template.parse(system, user, PAIR_SLOTS if pairwise else SINGLE_SLOTS, str(path))
    for slot in ("answer_a", "answer_b") if pairwise else ("answer",):
        if slot not in template.slots:
            raise InputError(
                f"{path}: the judge would not see the answer. Add the slot {{{slot}}}."
            )
    cases = [Case.of(response) for response in responses]
    notes: list[str] = []
    if "scale" not in fields and not pairwise:
        notes.append(f"{path.name} gives no `scale`, so a rating outside 1 to 10 is missing.")
    if "reference" not in template.slots and any(case.reference for case in cases):
        notes.append(f"{path.name} has no {{reference}} slot, so judges do not see the references.")
    if "reference" in template.slots and (bare := sum(not case.reference for case in cases)):
        if bare == len(cases):
            raise InputError(
                f"{path} has a {{reference}} slot, but no response has a reference. "
                "Add a `reference` column, or remove the slot."
            )
        notes.append(f"{bare} responses have no reference, so {{reference}} is empty for them.")
    if any(case.history for case in cases) and not any("history" in s for s in template.slots):
        notes.append(f"{path.name} has no history slot, so judges do not see earlier turns.")
    templates = dict.fromkeys(_CASES, template)
    return Rubric(path.name, file_sha256(path), scale, templates, path, tuple(notes))


def _built_in(pairwise: bool) -> Rubric:
    path = Path(__file__).with_name("built_in_rubric.toml")
    text = read_toml(path)["pairwise" if pairwise else "single"]
    templates = {
        case: Template.parse(
            text["system"],
            "\n\n".join(
                [text["history"]] * case.history
                + [text["question"]]
                + [text["reference"]] * case.reference
                + [text["answer"]]
            ),
            PAIR_SLOTS if pairwise else SINGLE_SLOTS,
            path.name,
        )
        for case in _CASES
    }
    digest = hashlib.sha256(repr(sorted(text.items())).encode()).hexdigest()
    return Rubric("built in", digest, WIN_SHARE if pairwise else TEN_POINTS, templates)
