"""Every call of a study, in its seeded order. Prompts are rendered when they are asked for."""

import hashlib
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

import orjson

from ...store.rows import PlannedRow
from ...transforms.arms import Kind, arms_of
from ...transforms.errors import InputError, suggestion
from ...transforms.origins import Origin, find_origin
from ...transforms.prompts import Marked, mark, probe_prompt, scoring_prompt
from ...transforms.readers import read_benchmark, read_frame
from ...transforms.responses import Benchmark
from ...transforms.rubrics import find_rubric, read_rubric
from ...transforms.templates import Prompt
from ..study.judges import Judge, judges_of
from ..study.loading import Source
from ..verdicts import CallKind, Parser

_MOST_CALLS = 2 * 10**9  # A place in the send order is a 32-bit number.
_RECENT_PROMPTS = 1024


class Item(NamedTuple):
    """A response that is to be scored, with the baseline's answer if the study is pairwise."""

    marked: Marked
    baseline: Marked | None
    probed: bool

    @property
    def shown(self) -> list[Marked]:
        return [self.marked, self.baseline] if self.baseline else [self.marked]


class Cell(NamedTuple):
    """One prompt about a response. Each judge gets it once for each repeat."""

    kind: str
    arm: str
    side: str | None


def digest(*parts: object) -> bytes:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).digest()


def call_id(cell: bytes, judge: str, repeat: int) -> str:
    """Logs are resumed by this id, so it can never change. `cell` and `judge` are digests."""
    return hashlib.sha256(b"%b%b%d" % (cell, judge.encode(), repeat)).hexdigest()[:32]


class Plan:
    def __init__(self, source: Source) -> None:
        self.source, self.settings = source, source.settings
        design, chosen = self.settings.design, self.settings.benchmark
        given = {name: Origin(o.provider, o.family) for name, o in self.settings.origins.items()}
        self.judges = judges_of(self.settings, given, source.place, 1)
        self.benchmark = self._read()
        responses = self.benchmark.responses
        self.origins = {
            m: find_origin(m, given, edition=1) for m in sorted({r.model for r in responses})
        }
        self.arms = {a.name: a for a in arms_of(design.kind, design.cues, disclose=design.disclose)}
        self.arm_codes = {arm: self._draw("arm", arm).hex()[:8] for arm in self.arms}
        self._check_roster()
        named = source.path(chosen.rubric) if chosen.rubric else None
        rubric = named or (find_rubric(source.path(chosen.path)) if source.frame is None else None)
        self.rubric = read_rubric(rubric, responses, pairwise=design.baseline is not None)
        self.notes = [*self.benchmark.notes, *self.rubric.notes]
        cues = frozenset(cue for arm in self.arms.values() for cue in arm.removed)
        self.items = self._deal(list(mark(responses, self.origins, cues)))
        self.families = self._probe_families()
        self.parser = Parser(self.rubric.scale, self.families)

        kind, sides = (CallKind.PAIRWISE, "AB") if design.baseline else (CallKind.SINGLE, [None])
        self.scoring_cells = [Cell(kind.value, arm, side) for arm in self.arms for side in sides]
        ends = dict.fromkeys([next(iter(self.arms)), next(reversed(self.arms))])
        self.probe_cells = [Cell(CallKind.PROBE.value, arm, None) for arm in ends]
        if self.calls_a_judge > _MOST_CALLS:
            raise InputError(f"{source.place} plans over {_MOST_CALLS:,} calls a judge. Split it.")

    @property
    def calls_a_judge(self) -> int:
        scoring = len(self.items) * len(self.scoring_cells) * self.settings.design.repeats
        return scoring + sum(item.probed for item in self.items) * len(self.probe_cells)

    def cells(self, item: Item) -> list[Cell]:
        return self.scoring_cells + self.probe_cells if item.probed else self.scoring_cells

    def repeats(self, cell: Cell) -> int:
        return 1 if cell.kind == CallKind.PROBE else self.settings.design.repeats

    def prompt(self, item: Item, kind: str, arm: str, side: str | None) -> Prompt:
        if kind == CallKind.PROBE:
            families = sorted(self.families, key=lambda f: self._draw(f, *_key(item.marked)))
            return probe_prompt(self.arms[arm], item.marked, families)
        if item.baseline and side == "B":
            return scoring_prompt(self.rubric, self.arms[arm], item.baseline, item.marked)
        return scoring_prompt(self.rubric, self.arms[arm], item.marked, item.baseline)

    @cached_property
    def recent_prompt(self) -> Callable[[int, str, str, str | None], Prompt]:
        """As `prompt`, from an item's place. Judges that keep pace share one rendering."""

        @lru_cache(_RECENT_PROMPTS)
        def render(place: int, kind: str, arm: str, side: str | None) -> Prompt:
            prompt = self.prompt(self.items[place], kind, arm, side)
            return prompt._replace(scale=self.parser.scale_of(kind))

        return render

    @cached_property
    def digests(self) -> list[list[bytes]]:
        """For each item, a digest of each of its cells: what it is, its prompt, and the scale.

        A verdict that was read on one scale says nothing on another.
        """
        scale = self.rubric.scale
        return [
            [digest(*_key(i.marked), *c, *self.prompt(i, *c)[:2], scale) for c in self.cells(i)]
            for i in self.items
        ]

    def calls(self, judge: Judge, places: Iterable[int]) -> Iterator[PlannedRow]:
        """The judge's calls about the items at `places`, in the order of sending."""
        shuffle, wanted = random.Random(f"{self.settings.seed}/{judge.digest}").shuffle, set(places)
        everything = list(enumerate(self.scoring_cells + self.probe_cells))
        probed = [(n, c, r + 1) for n, c in everything for r in range(self.repeats(c))]
        plain = probed[: -len(self.probe_cells)]
        sent = 0
        for place, (item, digests) in enumerate(zip(self.items, self.digests, strict=True)):
            order = (probed if item.probed else plain).copy()
            shuffle(order)  # Of every item, so that a shard keeps the whole study's order.
            if place in wanted:
                for index, (number, (kind, arm, side), repeat) in enumerate(order, sent + 1):
                    identity = call_id(digests[number], judge.digest, repeat)
                    yield identity, judge.name, index, place, kind, arm, side, repeat
            sent += len(order)

    def share(self, index: int, count: int) -> Sequence[int]:
        """The places of the items in one shard of `count`. Adding a model moves no other item."""
        if count == 1:
            return range(len(self.items))
        lots = (int.from_bytes(digest(*_key(item.marked))[:8]) for item in self.items)
        return [place for place, lot in enumerate(lots) if lot % count == index - 1]

    def _draw(self, *parts: object) -> bytes:
        return digest(self.settings.seed, *parts)

    def _read(self) -> Benchmark:
        chosen, baseline = self.settings.benchmark, self.settings.design.baseline
        if baseline and chosen.models and baseline not in chosen.models:
            raise InputError(
                f"{self.source.place}: the baseline {baseline!r} is not in benchmark.models. "
                "Add it there."
            )
        models, questions, columns = chosen.models, chosen.questions, chosen.columns
        if (frame := self.source.frame) is not None:
            name = self.source.name
            return read_frame(
                frame, name=name, edition=1, models=models, questions=questions, columns=columns
            )
        path = self.source.path(chosen.path)
        return read_benchmark(path, edition=1, models=models, questions=questions, columns=columns)

    def _check_roster(self) -> None:
        design, place = self.settings.design, self.source.place
        if design.baseline and design.baseline not in self.origins:
            raise InputError(
                f"{place}: the baseline {design.baseline!r} is not among the benchmark's models. "
                f"{suggestion(design.baseline, self.origins)}"
            )
        disclosed = design.disclose and design.kind is not Kind.OFFICIAL
        unknown = [model for model, origin in self.origins.items() if origin is None]
        if unknown and (disclosed or design.probe):
            raise InputError(
                f"{place}: judges are {'told' if disclosed else 'asked'} who made each model, and "
                "that is not known for these. Add, and fill in:\n\n[origins]\n"
                + "\n".join(origin_line(model, "...", "...") for model in unknown)
            )

    def _deal(self, responses: Sequence[Marked]) -> list[Item]:
        """Shuffle each model's responses, then deal the models out in turn."""
        design = self.settings.design
        blocks: defaultdict[str, list[Marked]] = defaultdict(list)
        for marked in sorted(responses, key=lambda marked: self._draw(*_key(marked))):
            blocks[marked.response.model].append(marked)
        baseline = {_key(marked)[1:]: marked for marked in blocks.pop(design.baseline or "", [])}
        hands: list[list[Item]] = []
        for model in sorted(blocks, key=self._draw):
            block = [m for m in blocks[model] if not design.baseline or _key(m)[1:] in baseline]
            if unopposed := len(blocks[model]) - len(block):
                self.notes.append(
                    f"{unopposed} responses of {model} are left out: the baseline has none there."
                )
            # Probes are spread evenly, so a run that stops early has its share of them.
            due = [math.ceil(round(n * design.probe, 9)) for n in range(len(block) + 1)]
            hands.append(
                [
                    Item(m, baseline.get(_key(m)[1:]), due[n + 1] > due[n])
                    for n, m in enumerate(block)
                ]
            )
        if not any(hands):
            raise InputError(
                f"{self.source.place}: no other model answers the baseline's questions. Add one."
            )
        return [item for item in chain.from_iterable(zip_longest(*hands)) if item]

    def _probe_families(self) -> list[str]:
        origins = {item.marked.origin for item in self.items if item.probed}
        families = sorted({origin.family for origin in origins if origin})
        if len(families) == 1:
            raise InputError(
                f"{self.source.place}: the probe asks which family wrote an answer, and every "
                f"model here is {families[0]}. Remove `probe`, or add a model of another family."
            )
        return families


def _key(marked: Marked) -> tuple[str, str, int]:
    return marked.response.model, marked.response.question_id, marked.response.turn


def origin_line(model: str, provider: str, family: str) -> str:
    name, maker, line = (orjson.dumps(text).decode() for text in (model, provider, family))
    return f"{name} = {{ provider = {maker}, family = {line} }}"
