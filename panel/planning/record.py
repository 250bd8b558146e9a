"""A plan as the log and the lock keep it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from ...store.rows import ArmRow, ChoiceRow, EditRow, JudgeRow, PlanRows, ResponseRow, TreatedRow
from ...transforms.arms import RELATION, Kind, aliases
from ...transforms.cues import Cue
from ...transforms.files import file_sha256
from ...transforms.prompts import answers, changes
from ...transforms.responses import Response
from ...transforms.rubrics import FASTCHAT_FILE
from ...transforms.treatments.subject import Subject
from ...transforms.verdicts import PARSER_VERSION
from ..version import VERSION
from .ids import digest
from .notes import notes_on
from .plan import Plan

Json = dict[str, Any]
_CUES = tuple(Cue)  # Going through an enum is slow.
_MT_BENCH_QUESTIONS = frozenset(map(str, range(81, 161)))


class Shard(NamedTuple):
    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


WHOLE = Shard(1, 1)


class PlanRecord:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @cached_property
    def notes(self) -> list[str]:
        return notes_on(self.plan)

    @cached_property
    def science(self) -> Json:
        """Every scientific setting, and hashes of all that it points to."""
        plan, settings = self.plan, self.plan.settings
        licence, rubrics = settings.benchmark.licence, list(plan.rubrics.values())
        questions = {response.question_id for response in plan.benchmark.responses}
        hashes = sorted(rubric.sha256 for rubric in rubrics)
        blinded = plan.items if plan.cues else ()
        return {
            "name": plan.source.name,
            "seed": settings.seed,
            "edition": plan.edition,
            "scale": list(rubrics[0].scale.ends()),
            "benchmark": {
                "name": plan.source.path(settings.benchmark.path).resolve().name,
                "mt_bench": rubrics[0].name == FASTCHAT_FILE and questions <= _MT_BENCH_QUESTIONS,
                "rubric": ", ".join(dict.fromkeys(rubric.name for rubric in rubrics)),
                "licence": licence and licence.model_dump(mode="json"),
                "reasoning": settings.benchmark.reasoning,
            },
            "criteria": [
                {
                    "name": name,
                    "wording": rubric.wording,
                    "scale": list(rubric.scale.ends()),
                    "choices": dict(rubric.scale.choices()),
                    "sha256": rubric.sha256,
                }
                for name, rubric in plan.rubrics.items()
            ],
            "origins": {
                model: origin and {"provider": origin.provider, "family": origin.family}
                for model, origin in plan.origins.items()
            },
            "design": settings.design.model_dump(mode="json"),
            "analysis": settings.analysis.model_dump(mode="json"),
            "judges": [
                judge.science() | ({"retired": True} if judge.retired else {})
                for judge in sorted(plan.judges, key=lambda judge: judge.name)
            ],
            "hashes": {
                "items": _hex(self._items),
                "rubric": _hex(hashes) if hashes[1:] else hashes[0],
                "split": _hex(sorted(questions)),
                "roster": _hex(list(plan.origins)),
                "prompts": _hex(b"".join(chain.from_iterable(t.ids for t in plan.tasks)).hex()),
            },
            "length_questions": sorted(
                {i.subject.response.question_id for i in blinded if i.subject.sets_length},
                key=lambda question: (len(question), question),
            ),
            "probe_families": list(plan.families.names),
            "joined": plan.joined,
        }

    @cached_property
    def digest(self) -> str:
        """Equal for two studies only if their calls are. Shards merge by it, so it is fixed."""
        science, judges = self.science, sorted(self.plan.judges, key=lambda judge: judge.name)
        asked = [judge.science() | {"params": judge.settings.params} for judge in judges]
        parts = [science["seed"], science["origins"], asked, science["hashes"]]
        return _hex(parts, self.plan.settings.design.repeats)

    def design(self) -> Json:
        """What a lock fixes."""
        plan, source = self.plan, self.plan.source
        rubrics = plan.rubrics.values()
        files = {*plan.benchmark.files, *filter(None, [rubric.file for rubric in rubrics])}
        columns = sorted({name for r in plan.benchmark.responses for name in r.columns})
        return {
            "files": {
                Path(os.path.relpath(file, source.folder)).as_posix(): file_sha256(file)
                for file in sorted(files)
            },
            **self.science,
            "judges": {judge["name"]: judge for judge in self.science["judges"]},
            "items": self._items,
            "columns": {name: self._by_model(_column(name)) for name in columns},
            "matrix": {row["arm"]: row for row in self.matrix()},
            "aliases": [RELATION, *aliases()]
            if plan.settings.design.kind is Kind.FACTORIAL
            else [],
            "counts": {
                "responses": len(plan.items),
                "calls": plan.calls_a_judge * len(plan.judges),
            },
            "parser_version": PARSER_VERSION,
        }

    def matrix(self) -> list[Json]:
        """Which cues each arm removes. The checks' arms have no part in it."""
        return [
            {"arm": arm.name, "arm_code": self.plan.arm_codes[arm.name]}
            | {cue.value: cue in arm.removed for cue in Cue}
            for arm in self.plan.main_arms
        ]

    def rows(self, lock: Json | None, shard: Shard = WHOLE) -> PlanRows:
        plan, places, science = self.plan, self.plan.share(*shard), self.science
        # All else that the rows depend on: names, values and retirement make no new call.
        further = [science[key] for key in ("criteria", "judges", "edition")]
        return PlanRows(
            digest=_hex(self.digest, str(shard), plan.settings.design.cues, further),
            reasks=plan.settings.design.reasks,
            min_families=plan.settings.analysis.min_families,
            settings=science
            | {
                "version": VERSION,
                "study": self.digest,
                "imported": False,
                "shard": None if shard == WHOLE else str(shard),
                "notes": self.notes,
                "lock": lock,
            },
            arms=[
                ArmRow(
                    name,
                    plan.arm_codes[name],
                    **{cue.value: cue in arm.removed for cue in Cue},
                    treatments=arm.treatments,
                    against=arm.against,
                )
                for name, arm in plan.arms.items()
            ],
            judges=[JudgeRow(judge.name, judge.family, judge.retired) for judge in plan.judges],
            choices=[
                ChoiceRow(name, *choice)
                for name, rubric in plan.rubrics.items()
                for choice in rubric.scale.choices().items()
            ],
            responses=self._responses(places),
            edits=self._edits(places),
            treated=self._treated(places),
            calls=chain.from_iterable(plan.calls(judge, places) for judge in plan.judges),
        )

    def changed(self, shown: Sequence[Subject]) -> list[bool]:
        """For each cue, whether removing it alters a prompt that holds these responses."""
        cues = changes(self.plan.rubrics.values(), self.plan.main_arms, shown)
        return [cue in cues for cue in _CUES]

    @cached_property
    def _items(self) -> dict[str, str]:
        return self._by_model(_content)

    def _by_model(self, content: Callable[[Response], bytes]) -> dict[str, str]:
        by_model: defaultdict[str, list[bytes]] = defaultdict(list)
        for response in self.plan.benchmark.responses:
            by_model[response.model].append(content(response))
        return {model: _hex(b"".join(sorted(by_model[model])).hex()) for model in sorted(by_model)}

    def _responses(self, places: Sequence[int]) -> Iterator[ResponseRow]:
        """The items, and after them the answers that they are only set against."""
        items = self.plan.items
        shown = {items[place].subject.key: (place, items[place].shown) for place in places}
        for place in places:
            for other in items[place].opponents.values():
                shown.setdefault(other.key, (len(items) + len(shown), [other]))
        with_reference = any(rubric.shows_reference for rubric in self.plan.rubrics.values())
        for place, subjects in shown.values():
            response, origin = subjects[0].response, subjects[0].origin
            further: Json = dict(response.columns)
            if with_reference and (reference := response.exchanges[-1].reference):
                further["reference"] = reference
            yield ResponseRow(
                place,
                *subjects[0].key,
                response.category,
                response.question,
                response.answer,
                len(response.answer),
                origin.family if origin else None,
                *self.changed(subjects),
                shown=orjson.dumps(further).decode() if further else None,
            )

    def _edits(self, places: Sequence[int]) -> Iterator[EditRow]:
        """Each edit once, though later turns and other models' games all show it."""
        yield from dict.fromkeys(
            EditRow(
                r.model, r.question_id, turn, edit.cue.value, edit.start, edit.before, edit.after
            )
            for place in (places if self.plan.cues else ())
            for subject in self.plan.items[place].shown
            for r in [subject.response]
            for turn, edits in enumerate(subject.edits, r.turn - len(subject.edits) + 1)
            for edit in edits
        )

    def _treated(self, places: Sequence[int]) -> Iterator[TreatedRow]:
        plan = self.plan
        for place in places if plan.check_arms else ():
            subject, arms = (
                plan.items[place].subject,
                {cell.arm for cell in plan.tasks[place].cells},
            )
            for arm in plan.check_arms:
                if arm.name in arms:
                    author = subject.credited if arm.name == "false_author" else None
                    answer = answers(subject, arm)[-1]
                    yield TreatedRow(*subject.key, arm.name, answer, author and author.family)


def _content(response: Response) -> bytes:
    exchanges = [(e.question, e.answer, e.reference) for e in response.exchanges]
    return digest(response.question_id, response.turn, response.category, exchanges)


def _column(name: str) -> Callable[[Response], bytes]:
    return lambda response: digest(response.question_id, response.turn, response.columns.get(name))


def _hex(*parts: object) -> str:
    return digest(*parts).hex()
