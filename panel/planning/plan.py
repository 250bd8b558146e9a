"""Every task and call of a study, in its seeded order. Prompts are rendered when asked for."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from ...store.rows import PROBE, PlannedCall, Task
from ...transforms.arms import Arm, arms_of
from ...transforms.criteria import OVERALL
from ...transforms.errors import InputError
from ...transforms.origins import Origin, find_origin
from ...transforms.prompts import answers, pair_prompt, probe_prompt, scoring_prompt
from ...transforms.scales import TEN_POINTS, Families, Preference, Scale
from ...transforms.templates import Prompt
from ...transforms.treatments.subject import CueFinder, Subject, subjects
from ..study.beginning import edition_of, last_joined
from ..study.judges import Judge, judges_of
from ..study.loading import Source
from . import checks, faults, pairings
from .ids import call_id, digest, task_id
from .materials import read_materials

_MOST_CALLS = 2 * 10**9  # A place in the send order is a 32-bit number.


class Item(NamedTuple):
    """A response to be scored. In pairs, its games against `opponents` are stored under it."""

    subject: Subject
    opponents: dict[str, Subject]
    probed: bool

    @property
    def shown(self) -> list[Subject]:
        return [self.subject, *self.opponents.values()]


class Cell(NamedTuple):
    """A task, less its response. Most responses have the same cells, and share one list of them."""

    kind: str
    criterion: str | None
    arm: str
    opponent: str | None
    side: str | None


class Tasks(NamedTuple):
    """One item's tasks: their cells, their ids, and the characters in their prompts."""

    cells: Sequence[Cell]
    ids: list[bytes]
    characters: list[int]


class Plan:
    """`edition`, if given, takes the place of the study's own."""

    def __init__(self, source: Source, edition: int | None = None) -> None:
        self.source, self.settings = source, source.settings
        design = self.settings.design
        self.edition = edition or edition_of(source)
        given = {name: Origin(o.provider, o.family) for name, o in self.settings.origins.items()}
        self.judges = judges_of(self.settings, given, source.place, self.edition)
        self.benchmark, self.rubrics = read_materials(source, self.edition)
        responses = self.benchmark.responses
        models, questions = {r.model for r in responses}, {r.question_id for r in responses}
        self.origins = {model: find_origin(model, given, self.edition) for model in sorted(models)}

        self.main_arms = arms_of(design.kind, design.cues, disclose=design.disclose)
        self.check_arms = [self.main_arms[-1].with_check(*named) for named in design.named_checks]
        self.arms = {arm.name: arm for arm in (*self.main_arms, *self.check_arms)}
        self.arm_codes = {arm: self._draw("arm", arm).hex()[:8] for arm in self.arms}
        faults.check_design(source, self.benchmark, self.rubrics, self.origins)

        self.cues = frozenset(cue for arm in self.main_arms for cue in arm.removed)
        self.subjects = list(subjects(responses, self.origins, CueFinder(self.cues, self.edition)))
        self.joined = None
        if design.opponents:
            self.joined = pairings.joining(last_joined(source), models, questions)
        self.items = self._in_order(self._opponents())
        self.families = self._probe_families()
        self._checked = self._draw_checks(questions, given)
        self._cells = cache(self._make_cells)

    def cells(self, item: Item) -> Sequence[Cell]:
        subject, arms = item.subject, self.main_arms
        if subject.response.question_id in self._checked:
            untreated = answers(subject, arms[-1])
            arms += tuple(arm for arm in self.check_arms if answers(subject, arm) != untreated)
        return self._cells(arms, tuple(item.opponents), item.probed)

    def repeats(self, cell: Cell) -> int:
        return 1 if cell.kind == PROBE else self.settings.design.repeats

    def scale(self, criterion: str | None) -> Scale:
        """A probe has no criterion."""
        return self.rubrics[criterion].scale if criterion else self.families

    def render(self, task: Task) -> Prompt:
        place, _, criterion, arm_name, opponent, side = task
        item, arm = self.items[place], self.arms[arm_name]
        subject = item.subject
        if criterion is None:
            names = sorted(self.families.names, key=lambda name: self._draw(name, *subject.key))
            return probe_prompt(arm, subject, names, self.families)
        if opponent is None:
            return scoring_prompt(self.rubrics[criterion], arm, subject)
        # A check treats only the answer whose score it is about.
        own, other = (subject, arm), (item.opponents[opponent], self.arms[arm.against or arm.name])
        a, b = (own, other) if side == "A" else (other, own)
        return pair_prompt(self.rubrics[criterion], a, b, self.edition)

    @cached_property
    def tasks(self) -> list[Tasks]:
        """Those of each item. This is the one pass that renders every prompt."""
        planned, all_play = list[Tasks](), self.joined is not None
        for place, item in enumerate(self.items):
            cells, ids, sizes, key = self.cells(item), list[bytes](), list[int](), item.subject.key
            for cell in cells:
                prompt = self.render(Task(place, *cell))
                opponent = cell.opponent if all_play else None
                ids.append(task_id(key, cell.arm, cell.side, prompt, opponent))
                sizes.append(len(prompt.system) + len(prompt.user))
            if len(self.rubrics) > 1:
                faults.check_distinct(self.source, [cell.criterion for cell in cells], ids)
            planned.append(Tasks(cells, ids, sizes))
        return planned

    @cached_property
    def calls_a_judge(self) -> int:
        calls = sum(self.repeats(cell) for tasks in self.tasks for cell in tasks.cells)
        if calls > _MOST_CALLS:
            raise InputError(
                f"{self.source.place} plans over {_MOST_CALLS:,} calls a judge. Split it."
            )
        return calls

    def calls(self, judge: Judge, places: Iterable[int]) -> Iterator[PlannedCall]:
        """The judge's calls about the items at `places`, in the order of sending."""
        shuffle, wanted = random.Random(f"{self.settings.seed}/{judge.digest}").shuffle, set(places)
        sent, last, block = 0, None, list[tuple[int, int]]()
        for place, (cells, ids, _) in enumerate(self.tasks):
            if cells is not last:
                block = [
                    (n, r + 1) for n, cell in enumerate(cells) for r in range(self.repeats(cell))
                ]
            order, last = block.copy(), cells
            shuffle(order)  # Of every item, so that a shard keeps the whole study's order.
            for index, (number, repeat) in enumerate(order, sent + 1) if place in wanted else ():
                kind, criterion, arm, opponent, side = cells[number]
                identity = call_id(ids[number], judge.digest, repeat)
                yield PlannedCall(
                    identity, judge.name, index, place, kind, arm, side, repeat, criterion, opponent
                )
            sent += len(order)

    def share(self, index: int, count: int) -> Sequence[int]:
        """The places of the items in one shard of `count`. Adding a model moves no other item."""
        if count == 1:
            return range(len(self.items))
        lots = (int.from_bytes(digest(*item.subject.key)[:8]) for item in self.items)
        return [place for place, lot in enumerate(lots) if lot % count == index - 1]

    def _draw(self, *parts: object) -> bytes:
        return digest(self.settings.seed, *parts)

    def _make_cells(
        self, arms: tuple[Arm, ...], opponents: tuple[str, ...], probed: bool
    ) -> list[Cell]:
        seats = [(opponent, side) for opponent in opponents for side in "AB"]
        scoring = [
            Cell(rubric.scale.kind, criterion, arm.name, *seat)
            for criterion, rubric in self.rubrics.items()
            for arm in arms
            for seat in (seats if self.settings.design.pairwise else [(None, None)])
        ]
        ends = dict.fromkeys([self.main_arms[0], self.main_arms[-1]] if probed else [])
        return scoring + [Cell(PROBE, None, arm.name, None, None) for arm in ends]

    def _opponents(self) -> list[tuple[Subject, dict[str, Subject]]]:
        """Each response that is scored, with the answers that it is set against."""
        design, by_key = self.settings.design, {subject.key: subject for subject in self.subjects}
        if not design.pairwise:
            alone: dict[str, Subject] = {}
            return [(subject, alone) for subject in self.subjects]
        rivals: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        if self.joined:
            number = design.opponents if isinstance(design.opponents, int) else None
            for question, games in pairings.games(self.joined, number, self.settings.seed).items():
                for model, rival in sorted(games):
                    rivals[model, question].append(rival)
        paired: list[tuple[Subject, dict[str, Subject]]] = []
        for (model, question, turn), subject in by_key.items():
            names = [design.baseline] if design.baseline else rivals[model, question]
            met = {n: by_key[n, question, turn] for n in names if (n, question, turn) in by_key}
            if self.joined or (met and model != design.baseline):
                paired.append((subject, met))
        faults.check_some_games(self.source, any(met for _, met in paired))
        return paired

    def _in_order(self, paired: Sequence[tuple[Subject, dict[str, Subject]]]) -> list[Item]:
        """Shuffle each model's responses, then take one of each model in turn."""
        blocks: defaultdict[str, list[tuple[Subject, dict[str, Subject]]]] = defaultdict(list)
        for pair in sorted(paired, key=lambda pair: self._draw(*pair[0].key)):
            blocks[pair[0].response.model].append(pair)
        by_model: list[list[Item]] = []
        for model in sorted(blocks, key=self._draw):
            # Probes are spread evenly, so a run that stops early has its share of them.
            block, share = blocks[model], self.settings.design.probe
            due = [math.ceil(round(n * share, 9)) for n in range(len(block) + 1)]
            by_model.append([Item(*pair, due[n + 1] > due[n]) for n, pair in enumerate(block)])
        return [item for item in chain.from_iterable(zip_longest(*by_model)) if item]

    def _probe_families(self) -> Families:
        origins = {item.subject.origin for item in self.items if item.probed}
        names = sorted({origin.family for origin in origins if origin})
        faults.check_probe(self.source, names)
        usual = Preference() if self.settings.design.pairwise else TEN_POINTS
        return Families(names, (own.scale if (own := self.rubrics.get(OVERALL)) else usual).ends())

    def _draw_checks(self, questions: set[str], given: dict[str, Origin]) -> set[str]:
        """Gives the questions that are checked."""
        design, seed = self.settings.design, self.settings.seed
        if "false_author" in self.arms:
            # A family's maker is named if any of its judges has a known one, in whatever order.
            authors = {judge.family: Origin(judge.family, judge.family) for judge in self.judges}
            for judge in sorted(self.judges, key=lambda judge: judge.model_id):
                origin = find_origin(judge.model_id, given, self.edition)
                if origin and origin.family == judge.family:
                    authors[judge.family] = Origin(origin.provider, origin.family)
            checks.draw_false_authors(self.subjects, authors.values(), seed)
        if "wrong_answer" in self.arms:
            checks.draw_wrong_answers(self.subjects, seed)
        return (
            checks.checked_questions(questions, design.check_share, seed)
            if design.checks
            else set()
        )
