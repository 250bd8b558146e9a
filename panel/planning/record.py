"""A plan as the log and the lock keep it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from ...store.rows import ArmRow, EditRow, PlanRows, ResponseRow
from ...transforms.cues import Cue
from ...transforms.prompts import changes
from ...transforms.responses import Response
from ...transforms.rubrics import FASTCHAT_FILE
from ..version import VERSION
from .plan import Plan, digest

Json = dict[str, Any]
_MT_BENCH_QUESTIONS = frozenset(map(str, range(81, 161)))


class Shard(NamedTuple):
    number: int
    of: int

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"


WHOLE = Shard(1, 1)


class Record:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @cached_property
    def items_by_model(self) -> dict[str, str]:
        by_model: defaultdict[str, list[bytes]] = defaultdict(list)
        for response in self.plan.benchmark.responses:
            by_model[response.model].append(_content(response))
        return {model: _hex(b"".join(sorted(by_model[model])).hex()) for model in sorted(by_model)}

    @cached_property
    def science(self) -> Json:
        """Every scientific setting, and hashes of all that it points to."""
        plan, settings = self.plan, self.plan.settings
        responses, licence = plan.benchmark.responses, settings.benchmark.licence
        questions = {response.question_id for response in responses}
        return {
            "name": plan.source.name,
            "seed": settings.seed,
            "scale": list(plan.rubric.scale),
            "benchmark": {
                "name": plan.source.path(settings.benchmark.path).resolve().name,
                "mt_bench": plan.rubric.name == FASTCHAT_FILE and questions <= _MT_BENCH_QUESTIONS,
                "rubric": plan.rubric.name,
                "licence": licence and licence.model_dump(mode="json"),
            },
            "origins": {
                model: origin and {"provider": origin.provider, "family": origin.family}
                for model, origin in plan.origins.items()
            },
            "design": settings.design.model_dump(mode="json"),
            "analysis": settings.analysis.model_dump(mode="json"),
            "judges": [
                {
                    "name": judge.name,
                    "model": judge.settings.model,
                    "family": judge.family,
                    "params": judge.settings.params,
                }
                for judge in sorted(plan.judges, key=lambda judge: judge.name)
            ],
            "hashes": {
                "items": _hex(self.items_by_model),
                "rubric": plan.rubric.sha256,
                "split": _hex(sorted(questions)),
                "roster": _hex(list(plan.origins)),
                "prompts": _hex(b"".join(chain.from_iterable(plan.digests)).hex()),
            },
            "length_questions": sorted(
                {i.marked.response.question_id for i in plan.items if i.marked.sets_length},
                key=lambda question: (len(question), question),
            ),
            "probe_families": plan.families,
        }

    @cached_property
    def digest(self) -> str:
        """Equal for two studies only if their plans are. It leaves out how they are analysed."""
        keys = ("seed", "origins", "judges", "hashes")
        return _hex([self.science[key] for key in keys], self.plan.settings.design.repeats)

    def arms(self) -> list[ArmRow]:
        return [
            ArmRow(name, self.plan.arm_codes[name], *(cue in arm.removed for cue in Cue))
            for name, arm in self.plan.arms.items()
        ]

    def rows(self, lock: Json | None, shard: Shard = WHOLE) -> PlanRows:
        plan, places = self.plan, self.plan.share(*shard)
        return PlanRows(
            digest=_hex(self.digest, str(shard), plan.settings.design.cues),
            reasks=plan.settings.design.reasks,
            min_families=plan.settings.analysis.min_families,
            settings=self.science
            | {
                "version": VERSION,
                "study": self.digest,
                "imported": False,
                "shard": None if shard == WHOLE else str(shard),
                "notes": plan.notes,
                "lock": lock,
            },
            arms=self.arms(),
            judges=[(judge.name, judge.family) for judge in plan.judges],
            responses=self.responses(places),
            edits=self._edits(places),
            calls=chain.from_iterable(plan.calls(judge, places) for judge in plan.judges),
        )

    def responses(self, places: Sequence[int]) -> Iterator[ResponseRow]:
        arms = list(self.plan.arms.values())
        for place in places:
            item = self.plan.items[place]
            response, origin, shown = item.marked.response, item.marked.origin, item.shown
            yield ResponseRow(
                place,
                response.model,
                response.question_id,
                response.turn,
                response.category,
                response.question,
                response.answer,
                len(response.answer),
                origin.family if origin else None,
                *[changes(cue, self.plan.rubric, arms, shown) for cue in Cue],
            )

    def _edits(self, places: Sequence[int]) -> Iterator[EditRow]:
        """Each edit once, though later turns and the baseline's opponents all show it."""
        yield from dict.fromkeys(
            EditRow(
                r.model, r.question_id, turn, edit.cue.value, edit.start, edit.before, edit.after
            )
            for place in places
            for marked in self.plan.items[place].shown
            for r in [marked.response]
            for turn, edits in enumerate(marked.edits, r.turn - len(marked.edits) + 1)
            for edit in edits
        )


def _content(response: Response) -> bytes:
    exchanges = [(e.question, e.answer, e.reference) for e in response.exchanges]
    return digest(response.question_id, response.turn, response.category, exchanges)


def _hex(*parts: object) -> str:
    return digest(*parts).hex()
