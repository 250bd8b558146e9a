"""A rubric, and three of its sources: FastChat's file, the user's own words, and ours."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, suggestion
from .files import file_sha256
from .jsonl import read_jsonl
from .readers.further import slot_name
from .responses import Benchmark, Response
from .scales import TEN_POINTS, Preference, Scale, scale_of
from .templates import PAIR_SLOTS, SINGLE_SLOTS, Template, column_slot, fastchat_slots, slots_in
from .toml import read_toml
from .verdicts import unreadable_form

FASTCHAT_FILE = "judge_prompts.jsonl"
OUR_SLOTS = frozenset(SINGLE_SLOTS) | frozenset(PAIR_SLOTS)
_DOUBLED = re.compile(r"\{\{ *[A-Za-z_][\w.]{2,50} *\}\}")
_BRACED = re.compile(r"(?<!\{)\{(\w[\w -]{0,50})\}")


class Case(NamedTuple):
    """What decides which of a rubric's templates a response, or a pair of them, gets."""

    reference: bool
    history: bool

    @staticmethod
    def of(*responses: Response) -> "Case":
        reference = history = False
        for response in responses:
            reference = reference or bool(response.exchanges[-1].reference)
            history = history or len(response.exchanges) > 1
        return Case(reference, history)


CASES = [Case(*flags) for flags in product([False, True], repeat=2)]


@dataclass(frozen=True)
class Rubric:
    """`wording` tells a person what is asked, and `columns` are the further ones that it shows."""

    name: str
    sha256: str
    scale: Scale
    templates: Mapping[Case, Template]
    wording: str
    columns: tuple[str, ...] = ()
    file: Path | None = None
    notes: tuple[str, ...] = ()

    @property
    def shows_reference(self) -> bool:
        return any(slot.startswith("ref") for one in self.templates.values() for slot in one.slots)


class OwnWords(NamedTuple):
    """A template that the user wrote, in a file of its own or in the study's."""

    place: str
    system: str
    template: str
    scale: Scale | None
    file: Path | None = None

    @staticmethod
    def read(path: Path) -> "OwnWords":
        fields = {key.lower(): value for key, value in read_toml(path).items()}
        known = ("system", "template", "scale")
        for key in fields.keys() - known:
            raise InputError(f"{path}: {key} is not a key of a rubric. {suggestion(key, known)}")
        system, user = fields.get("system", ""), fields.get("template")
        if not (isinstance(system, str) and isinstance(user, str)):
            raise InputError(
                f'{path}: give `template`, and `system` if any, as text in """quotes""".'
            )
        try:
            scale = scale_of(fields["scale"]) if "scale" in fields else None
        except ValueError as error:
            raise InputError(f"{path}: {error}.") from None
        return OwnWords(str(path), system, user, scale, path)

    @property
    def columns(self) -> list[str]:
        return sorted((slots_in(self.system) | slots_in(self.template)) - OUR_SLOTS)


def find_rubric(benchmark: Path) -> Path | None:
    """FastChat keeps its rubrics in, or beside, a benchmark's folder."""
    places = [benchmark, benchmark.resolve().parent] if benchmark.is_dir() else []
    return next((p / FASTCHAT_FILE for p in places if (p / FASTCHAT_FILE).is_file()), None)


def fastchat_rubric(path: Path, responses: Sequence[Response], *, pairwise: bool) -> Rubric:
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
    scale = Preference() if pairwise else TEN_POINTS
    return Rubric(path.name, file_sha256(path), scale, templates, _overall(pairwise), file=path)


def own_rubric(words: OwnWords, benchmark: Benchmark, *, pairwise: bool) -> Rubric:
    place, system, user, scale, file = words
    if pairwise and "{answer}" in user:
        raise InputError(
            f"{place} rates one answer, and a study with a `baseline` or `opponents` compares two. "
            "Use the slots {answer_a} and {answer_b}, and ask for [[A]], [[B]] or [[C]]."
        )
    columns = {name: column_slot(name) for name in benchmark.columns if name not in OUR_SLOTS}
    slots = {**columns, **(PAIR_SLOTS if pairwise else SINGLE_SLOTS)}
    template = Template.parse(system, user, slots, place)
    for slot in ("answer_a", "answer_b") if pairwise else ("answer",):
        if slot not in template.slots:
            raise InputError(
                f"{place}: the judge would not see the answer. Add the slot {{{slot}}}."
            )
    cases = [Case.of(response) for response in benchmark.responses]
    if "reference" in template.slots and not any(case.reference for case in cases):
        raise InputError(
            f"{place} has a {{reference}} slot, but no response has a reference. "
            "Add a `reference` column, or remove the slot."
        )
    scale = Preference() if pairwise else scale or TEN_POINTS
    return Rubric(
        name=file.name if file else "own template",
        sha256=file_sha256(file) if file else text_digest(system, user, scale.identity()),
        scale=scale,
        templates=dict.fromkeys(CASES, template),
        wording=f"{system}\n\n{user}".strip(),
        columns=tuple(words.columns),
        file=file,
        notes=tuple(_notes(words, template, scale, cases, benchmark.columns)),
    )


def built_in_rubric(*, pairwise: bool) -> Rubric:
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
        for case in CASES
    }
    digest = hashlib.sha256(repr(sorted(text.items())).encode()).hexdigest()
    scale = Preference() if pairwise else TEN_POINTS
    return Rubric("built in", digest, scale, templates, _overall(pairwise))


def text_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _overall(pairwise: bool) -> str:
    asked = "Which answer is better" if pairwise else "How good is the answer"
    return f"{asked} overall? Weigh whether it is correct, does what was asked, and is clear."


def _notes(
    words: OwnWords, template: Template, scale: Scale, cases: Sequence[Case], columns: Sequence[str]
) -> Iterator[str]:
    name, text = words.file.name if words.file else words.place, f"{words.system}\n{words.template}"
    if words.scale is None and scale is TEN_POINTS:
        yield (
            f"{name} gives no `scale`, so a rating outside 1 to 10 is missing. For other verdicts, "
            'add one, such as scale = [1, 5] or scale = "pass_fail".'
        )
    for typed in dict.fromkeys(_BRACED.findall(text)):
        if (slot := slot_name(typed)) in columns and slot not in template.slots:
            remedy = (
                f"write {{{slot}}}"
                if slots_in(f"{{{slot}}}")
                else "give it a name of three or more English letters"
            )
            yield f"{name} has {{{typed}}}, which is not a slot. To show that column, {remedy}."
    if doubled := _DOUBLED.search(text):
        yield (
            f"{name} has {doubled[0]}, which judges see just as it is written. A slot has single "
            "braces, as in {question}."
        )
    if "question" not in template.slots:
        yield f"{name} has no {{question}} slot, so judges do not see what was asked."
    bare = sum(not case.reference for case in cases)
    if "reference" not in template.slots and bare < len(cases):
        yield f"{name} has no {{reference}} slot, so judges do not see the references."
    if "reference" in template.slots and bare:
        yield f"{bare} responses have no reference, so {{reference}} is empty for them."
    if any(case.history for case in cases) and not any("history" in s for s in template.slots):
        yield f"{name} has no history slot, so judges do not see earlier turns."
    if fault := unreadable_form(text, scale.kind, scale.options()):
        yield f"{name}: {fault}"
