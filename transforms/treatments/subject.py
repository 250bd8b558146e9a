"""A response, with all that a treatment may need to know about it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from ..cues import Cue, Edit, apply_edits, find_edits, sets_length
from ..origins import Origin
from ..responses import Response


class CueFinder:
    """Finds the edits of a study's cues, once for each answer, however many turns repeat it."""

    def __init__(self, cues: Collection[Cue], edition: int) -> None:
        self.cues = cues

        @cache
        def edits(
            answer: str, questions: tuple[str, ...], model: str, origin: Origin | None
        ) -> tuple[Edit, ...]:
            found = find_edits(answer, questions, model, origin, edition)
            return tuple([edit for edit in found if edit.cue in cues])

        self.edits: Callable[[str, tuple[str, ...], str, Origin | None], tuple[Edit, ...]] = edits
        self.sets_length: Callable[[str], bool] = cache(partial(sets_length, edition=edition))


@dataclass
class Subject:
    """Its cues are found when they are first asked for, so `show` need not wait for them all.

    The planner fills the last two for the checks: the family that `false_author` names, and the
    response whose answer `wrong_answer` takes.
    """

    response: Response
    origin: Origin | None
    finder: CueFinder = field(repr=False)
    credited: Origin | None = None
    other: "Subject | None" = field(default=None, repr=False)
    key: tuple[str, str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.key = self.response.model, self.response.question_id, self.response.turn

    @cached_property
    def edits(self) -> tuple[tuple[Edit, ...], ...]:
        """Those of each turn so far."""
        answers = [exchange.answer for exchange in self.response.exchanges]
        return tuple([self._edits(answer, turn) for turn, answer in enumerate(answers, 1)])

    @cached_property
    def sets_length(self) -> bool:
        finder, exchanges = self.finder, self.response.exchanges
        return Cue.LENGTH in finder.cues and any(finder.sets_length(e.question) for e in exchanges)

    def blinded(self, answer: str) -> str:
        """Another answer to the last question, without the study's cues."""
        return apply_edits(answer, self._edits(answer, len(self.response.exchanges)), tuple(Cue))

    def _edits(self, answer: str, turn: int) -> tuple[Edit, ...]:
        if not self.finder.cues:
            return ()
        questions = tuple([exchange.question for exchange in self.response.exchanges[:turn]])
        return self.finder.edits(answer, questions, self.response.model, self.origin)


def subjects(
    responses: Iterable[Response], origins: Mapping[str, Origin | None], finder: CueFinder
) -> Iterator[Subject]:
    return (Subject(response, origins[response.model], finder) for response in responses)
