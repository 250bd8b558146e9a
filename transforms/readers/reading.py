"""What the formats share: their result, and its checking, selection and order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, suggestion
from ..responses import Benchmark, Exchange, Response
from .reasoning import counted, treat_reasoning

MAX_CONVERSATION_CHARACTERS = 8_000_000
MAX_TURNS = 1_000

_DIGITS = re.compile(r"([0-9]{1,30})")
_FAILED = "$ERROR$"


@dataclass(frozen=True, slots=True)
class Request:
    """What the study asks of a reader. `models` lets a reader leave other files unopened."""

    models: Sequence[str] | None
    columns: Mapping[str, str]
    edition: int
    reasoning: str
    wanted: Collection[str]
    """The further columns that the study's prompts show."""
    several_files: bool = False

    def question_id(self, task: str | None, sample_id: str) -> str:
        """A folder of logs may hold several tasks, each of which numbers its samples afresh."""
        return f"{task}/{sample_id}" if task and self.several_files else sample_id


@dataclass(slots=True)
class Reading:
    """What a reader has found so far."""

    files: list[Path] = field(default_factory=list[Path])
    notes: list[str] = field(default_factory=list[str])
    responses: list[tuple[str, Response]] = field(default_factory=list[tuple[str, Response]])
    models: set[str] = field(default_factory=set[str])
    asked: set[tuple[str, int]] = field(default_factory=set[tuple[str, int]])
    """Each question id and turn that the source has, answered or not."""
    columns: dict[str, None] = field(default_factory=dict[str, None])
    """The names of the further columns, in the order of their first appearance."""

    def add(self, place: str, response: Response) -> None:
        if response.turn > MAX_TURNS:
            raise InputError(
                f"{place}: the conversation is over the limit of {MAX_TURNS:,} turns. Shorten it, "
                "or remove the row."
            )
        size = 0
        for exchange in response.exchanges:
            size += len(exchange.question) + len(exchange.answer) + len(exchange.reference or "")
        for value in response.columns.values():
            size += len(value) if isinstance(value, str) else sum(map(len, value))
        if size > MAX_CONVERSATION_CHARACTERS:
            raise InputError(
                f"{place}: the question, answer and context come to {size:,} characters, over "
                f"the limit of {MAX_CONVERSATION_CHARACTERS:,}. Shorten them, or remove the row."
            )
        self.responses.append((place, response))
        self.expect(response.model, response.question_id, response.turn)

    def add_conversation(
        self,
        place: str,
        model: str,
        question_id: str,
        category: str | None,
        exchanges: tuple[Exchange, ...],
    ) -> None:
        """One response for each turn."""
        for turn in range(1, len(exchanges) + 1):
            self.add(place, Response(model, question_id, turn, category, exchanges[:turn]))

    def absorb(self, other: "Reading") -> None:
        self.notes += other.notes
        self.responses += other.responses
        self.models |= other.models
        self.asked |= other.asked
        self.columns |= other.columns

    def expect(self, model: str, question_id: str, turn: int) -> None:
        """Record that an answer is due, so that its absence is reported."""
        self.models.add(model)
        self.asked.add((question_id, turn))


def select(
    source: object, kind: str, wanted: Sequence[str] | None, known: Collection[str]
) -> set[str]:
    """The names that the study wants, all of which must exist."""
    for name in wanted or ():
        if name not in known:
            raise InputError(f"{source}: there is no {kind} {name!r}. {suggestion(name, known)}")
    return set(known if wanted is None else wanted)


def to_benchmark(
    reading: Reading,
    source: object,
    request: Request,
    questions: Sequence[str] | None,
) -> Benchmark:
    """The selected responses, by model, question and turn, whatever order they were read in."""
    chosen_models = select(source, "model", request.models, reading.models)
    chosen_ids = select(source, "question", questions, {id_ for id_, _ in reading.asked})
    position = {id_: index for index, id_ in enumerate(sorted(chosen_ids, key=_natural))}
    responses = sorted(
        (r for r in _distinct(reading) if r.model in chosen_models and r.question_id in position),
        key=lambda r: (r.model, position[r.question_id], r.turn),
    )
    responses, failures = _without_failures(responses, request.edition)
    if not responses:
        advice = failures or ["Check the path, and the study's `models` and `questions`."]
        raise InputError(f"{source}: there are no answers to judge. {advice[0]}")
    responses, reasoned = treat_reasoning(responses, drop=request.reasoning == "drop")
    due = sum(id_ in position for id_, _ in reading.asked)
    notes = (
        *reading.notes,
        *failures,
        *reasoned,
        *_gaps(responses, chosen_models, due),
        *_mismatches(responses),
        *_look_alikes("models", chosen_models),
        *_look_alikes("categories", {r.category for r in responses if r.category}),
    )
    return Benchmark(
        tuple(responses), tuple(sorted(set(reading.files))), notes, tuple(reading.columns)
    )


def repeated(place: str, earlier: str, model: str, question_id: str, turn: int) -> InputError:
    return InputError(
        f"{place}: a second answer of {model!r} to question {question_id!r}, turn {turn}; the "
        f"first is at {earlier}. Remove one, or give it its own question id or model."
    )


def _distinct(reading: Reading) -> Iterator[Response]:
    places: dict[tuple[str, str, int], str] = {}
    for place, response in reading.responses:
        key = (response.model, response.question_id, response.turn)
        if key in places:
            raise repeated(place, places[key], *key)
        places[key] = place
        yield response


def _without_failures(responses: list[Response], edition: int) -> tuple[list[Response], list[str]]:
    """FastChat and its heirs write a marker in place of an answer that their call failed to get."""

    def failed(answer: str) -> bool:
        return len(answer) < 20 and answer.strip() == _FAILED

    count = sum(failed(response.exchanges[-1].answer) for response in responses)
    if not count:
        return responses, []
    found = f"{counted(count, 'answer is', 'answers are')} {_FAILED}, the mark of a failed call"
    if edition < 2:
        return responses, [f"{found}, and judged as written. With edition = 2 it counts as absent."]
    kept = [r for r in responses if not any(failed(e.answer) for e in r.exchanges)]
    return kept, [f"{found}. Such an answer counts as absent, with any turn after it."]


def _gaps(responses: Sequence[Response], models: Collection[str], due: int) -> Iterator[str]:
    given = Counter(response.model for response in responses)
    empty = Counter(response.model for response in responses if not response.exchanges[-1].answer)
    for model in sorted(models):
        if absent := due - given[model]:
            yield f"{model}: {absent} of {due} answers absent, and not judged."
        if empty[model]:
            yield f"{model}: {empty[model]} of {due} answers empty, and judged as empty."


def _mismatches(responses: Sequence[Response]) -> Iterator[str]:
    """Ids that only number rows pair up different questions, or part the same one."""
    prompts: dict[str, str] = {}
    differing = [
        response.question_id
        for response in responses
        if prompts.setdefault(response.question_id, first := response.exchanges[0].question)
        != first
    ]
    if differing:
        yield (
            f"The prompt differs between models for {len(set(differing))} question ids, such as "
            f"{differing[0]!r}. Check that an id means the same question for every model."
        )
    ids: dict[tuple[str, ...], str] = {}
    last_turns = {response.question_id: response for response in responses}
    for id_, response in last_turns.items():
        if (first := ids.setdefault(tuple(e.question for e in response.exchanges), id_)) != id_:
            yield (
                f"Some questions have the same prompt, such as {first!r} and {id_!r}, and count as "
                'different ones. To match them, set question_id = "" under [benchmark.columns].'
            )
            return


def _look_alikes(kind: str, names: Collection[str]) -> Iterator[str]:
    firsts: dict[str, str] = {}
    for name in sorted(names):
        first = firsts.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if first != name:
            yield f"{first!r} and {name!r} count as two {kind}. If they are one, spell them alike."
            return


def _natural(text: str) -> tuple[list[str | int], str]:
    """Puts 9 before 10. The text itself settles 7 against 007."""
    parts = _DIGITS.split(text)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text
