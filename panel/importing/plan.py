"""The plan that would have led to an imported log's calls."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson
import polars as pl

from ...store.rows import ArmRow, ChoiceRow, JudgeRow, PlannedCall, PlanRows, ResponseRow
from ...transforms.arms import Kind
from ...transforms.editions import NEWEST
from ...transforms.errors import InputError
from ...transforms.origins import find_origin
from ...transforms.scales import Preference, Range
from ..labelling.items import Criterion
from ..planning.ids import digest
from ..study import schema
from ..version import VERSION
from .contents import ANSWER

ARM, ARM_CODE = "official", "recorded"
"""The arm of verdicts that name none."""
_PAIRED = ("unblinded", "blinded")
_NO_KNOWN_CUE = (False, False, False, False)


def design_of(arms: Collection[str]) -> tuple[Kind, list[ArmRow]]:
    """One arm may have any name. Several must be those of a blinding study."""
    if len(arms) < 2:
        return Kind.OFFICIAL, [ArmRow(next(iter(arms), ARM), ARM_CODE, *_NO_KNOWN_CUE)]
    if set(arms) != set(_PAIRED):
        raise InputError(
            f"The verdicts are in the arms {', '.join(sorted(arms)[:5])}. A log takes one arm, or "
            "the two called unblinded and blinded. Rename them, or give each a log."
        )
    return Kind.PAIRED, [ArmRow(arm, arm, *_NO_KNOWN_CUE) for arm in _PAIRED]


@dataclass(frozen=True)
class ImportedPlan:
    name: str
    calls: pl.DataFrame
    responses: pl.DataFrame
    criteria: Mapping[str, Criterion]
    given_families: Mapping[str, str]
    pairwise: bool
    baseline: str | None

    @cached_property
    def families(self) -> dict[str, str]:
        """Each judge's. One of no known family counts as its own."""
        return {
            judge: self.given_families.get(judge) or (origin.family if origin else judge)
            for judge in self.calls["judge"].unique().sort()
            for origin in [find_origin(judge)]
        }

    @cached_property
    def design(self) -> tuple[Kind, list[ArmRow]]:
        return design_of(set(self.calls["arm"].unique()))

    def notes(self) -> Iterator[str]:
        for judge, family in self.families.items():
            if family == judge and not find_origin(judge):
                yield f"The judge {judge} is of no known family, so it counts as its own."
        game = ("judge", *ANSWER, "opponent", "criterion", "arm", "repeat")
        if lone := self.calls.filter(pl.count("side").over(game) == 1).height:
            yield (
                f"{lone:,} of the games were judged in only one order, so they do not count. If "
                "the order was drawn at random, import them into a new log without shown_first."
            )
        least = self._min_families
        thin = (
            self.calls.with_columns(family=pl.col("judge").replace(self.families))
            .group_by(*ANSWER, "opponent", "criterion", "arm")
            .agg(thin=pl.col("family").n_unique() < least)["thin"]
        )
        if thin.any():
            yield (
                f"A panel score needs {least} families of judges here, and {thin.sum():,} of the "
                f"{len(thin):,} things that were judged have fewer, so they have none. To see each "
                "judge's figures on all that it judged, give each judge a log."
            )

    def rows(self, notes: list[str]) -> PlanRows:
        places = self.responses.select(*ANSWER).with_row_index("response")
        calls = (
            self.calls.join(places, ANSWER)
            .sort("response", "criterion", "opponent", "arm", "judge", "repeat", "side")
            .with_columns(
                send_index=pl.int_range(1, pl.len() + 1).over("judge"),
                kind=pl.lit((Preference if self.pairwise else Range).kind),
            )
            .select(PlannedCall._fields)
        )
        responses = self.responses.with_row_index("response").with_columns(
            characters=pl.col("answer").str.len_chars()
        )
        choices = [
            ChoiceRow(name, word, value)
            for name, criterion in self.criteria.items()
            for word, value in criterion.scale.choices().items()
        ]
        whole = hashlib.sha256(digest(self.families, list(map(tuple, choices))))
        for frame in (calls, responses):
            for piece in frame.iter_slices():
                whole.update(orjson.dumps(piece.rows()))
        return PlanRows(
            digest=whole.hexdigest(),
            reasks=0,
            min_families=self._min_families,
            settings=self._settings(whole.hexdigest(), notes),
            arms=self.design[1],
            judges=[JudgeRow(judge, family) for judge, family in self.families.items()],
            responses=(ResponseRow(**row) for row in responses.iter_rows(named=True)),
            edits=(),
            calls=map(PlannedCall._make, calls.iter_rows()),
            choices=choices,
        )

    @cached_property
    def _min_families(self) -> int:
        return max(1, min(schema.Analysis().min_families, len(set(self.families.values()))))

    def _settings(self, contents: str, notes: list[str]) -> dict[str, Any]:
        criteria = [
            {"name": name, "wording": wording, "scale": scale.ends(), "choices": scale.choices()}
            for name, scale, wording in self.criteria.values()
        ]
        return {
            "name": self.name,
            "seed": 0,
            "version": VERSION,
            "edition": NEWEST,
            "scale": criteria[0]["scale"],
            "criteria": criteria,
            "imported": True,
            "benchmark": {
                "name": self.name,
                "mt_bench": False,
                "rubric": "as recorded",
                "licence": None,
            },
            "design": schema.Design().model_dump(mode="json")
            | {
                "kind": self.design[0].value,
                "disclose": False,
                "baseline": self.baseline,
                "opponents": "all" if self.pairwise and not self.baseline else None,
                "repeats": self.calls["repeat"].max() or 1,
                "reasks": 0,
            },
            "analysis": schema.Analysis(min_families=self._min_families).model_dump(),
            "judges": [
                {"name": j, "model": j, "family": f, "params": {}} for j, f in self.families.items()
            ],
            "hashes": {"items": contents},
            "length_questions": [],
            "probe_families": [],
            "shard": None,
            "lock": None,
            "notes": notes,
        }
