"""The section on whether a judge favours its own kin, beyond what their answers earn."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

import polars as pl

from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..kinship import kinship
from ..stats.estimates import Estimate
from ..stats.favouritism import PEOPLE, Claim, Preference, preferences
from ..stats.soundness import Status
from ..wording import ABSENT, interval, listed, signed
from .section import Doubt, Finding, Json, Section, Table, estimate_json, figure_json

_MOST_OTHERS = 12
_NOTE = (
    "How much more {measure} a judge gives those answers than their quality explains. Quality is "
    "what people, or else the judges of other families, make of the same answers. A judge may be "
    "harsh or use a wide scale without any effect on this figure."
)


@dataclass(frozen=True)
class SelfPreference(Section):
    """`judges` has those that score a relative."""

    anchor = "self-preference"
    kicker = "Self-preference"
    title = "Does a judge favour its own?"
    keys = ("self_preference",)

    judges: dict[str, Preference]
    unrelated: list[str]
    measure: str

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        judged = data.judged.filter(arm=data.main_arm)
        everyone = {} if judged.is_empty() else kinship(data)
        if not (kin := {judge: own for judge, own in everyone.items() if own.models}):
            return None
        labels = data.labels.filter(pl.col("score").is_between(*data.scale))
        found = preferences(judged, labels, kin, data.scale[1] - data.scale[0])
        return cls(found, [judge for judge in everyone if judge not in kin], results.measure)

    def to_dict(self) -> Json:
        judges: Json = dict.fromkeys(sorted([*self.unrelated, *self.judges]))
        for judge, one in self._measured().items():
            judges[judge] = figure_json(asdict(one.kin)) | {
                "own_model": one.own_model and estimate_json(one.own_model),
                "models": list(one.relatives.models),
                "against": one.against,
                "status": one.status.value,
                "favoured": list(one.favoured.models) if one.favoured else [],
                "others": {model: estimate_json(figure) for model, figure in one.others.items()},
            }
        return {"self_preference": judges}

    def findings(self) -> Iterator[Finding]:
        measured = self._measured()
        for judge, one in measured.items():
            if one.favoured:
                yield Finding(f"{judge} favours {_whose(one, one.favoured)}.", self.sentence(judge))
        if measured and not any(one.favoured for one in measured.values()):
            passed = all(one.status is Status.PASSED for one in measured.values())
            largest = max(measured, key=lambda judge: measured[judge].kin.estimate or 0)
            yield Finding(
                "No judge was found to favour its own."
                if passed
                else "Whether a judge favours its own is not settled.",
                f"{'The largest figure: ' if len(measured) > 1 else ''}{self.sentence(largest)}",
            )

    def doubts(self) -> Iterator[Doubt]:
        for judge, one in self.judges.items():
            if one.favoured:
                yield Doubt(
                    f"Judge {judge} favours {listed(one.favoured.models)}, by "
                    f"{signed(one.favoured.figure.estimate)} in {self.measure}.",
                    "Its card says what the ranking would be without it.",
                )
            elif one.kin.estimate is None:
                yield Doubt(
                    f"Judge {judge} is related to {listed(one.relatives.models)}, and whether it "
                    f"favours its own cannot be measured: {one.kin.cause}.",
                    "Add judges of other families, or labels with `blindpanel label STUDY`.",
                )

    def tables(self) -> Iterator[Table]:
        measured = self._measured()
        yield Table(
            "",
            ["Judge", "Answers of", "Quality by", "Result"],
            ["Preference", "95% interval"],
            [
                [
                    judge,
                    listed(claim.models),
                    one.against or ABSENT,
                    _result(one, claim),
                    *_cells(claim.figure),
                ]
                for judge, one in self.judges.items()
                for claim in one.claims or [Claim(one.relatives.models, one.kin)]
            ],
            _NOTE.format(measure=self.measure),
        )
        rows = [
            [judge, model, *_cells(figure)]
            for judge, one in measured.items()
            for model, figure in _best_liked(one)[:_MOST_OTHERS]
        ]
        cut = any(len(one.others) > _MOST_OTHERS for one in measured.values())
        if rows:
            yield Table(
                "The same figure for unrelated models",
                ["Judge", "Model"],
                ["Preference", "95% interval"],
                rows,
                "Judges have tastes for unrelated models too. One is said to favour its own only "
                "if it likes no other model more."
                + (f" These are the {_MOST_OTHERS} that each likes best." if cut else ""),
                folded=len(rows) > _MOST_OTHERS,
            )

    def claim(self, judge: str) -> Claim:
        """The figure that says most against this judge."""
        one = self.judges[judge]
        whole = Claim(one.relatives.models, one.kin)
        return one.favoured or max(one.claims, key=lambda c: c.figure.low or 0, default=whole)

    def sentence(self, judge: str) -> str:
        one, (models, figure) = self.judges[judge], self.claim(judge)
        if figure.estimate is None:
            return f"There is no figure, because {figure.cause}."
        by = "people's labels" if one.against == PEOPLE else "the other families' scores"
        said = (
            f"{judge} gives {listed(models)} {signed(figure.estimate)} in {self.measure} beyond "
            f"what {by} explain (95%: {interval(figure.low, figure.high)})."
        )
        if one.rival:
            (model,), theirs = one.rival
            said += f" The most that it gives an unrelated model is {signed(theirs.estimate)}"
            said += f" ({model})."
        return said

    def _measured(self) -> dict[str, Preference]:
        return {judge: one for judge, one in self.judges.items() if one.kin.estimate is not None}


def _whose(one: Preference, claim: Claim) -> str:
    itself = list(claim.models) == [one.relatives.itself]
    return "its own answers" if itself else "the answers of its own family"


def _result(one: Preference, claim: Claim) -> str:
    """Where one of a judge's two figures fails, the other has no result of its own."""
    return one.status.value if one.favoured in (None, claim) else ABSENT


def _cells(figure: Estimate) -> list[str]:
    return [signed(figure.estimate), interval(figure.low, figure.high)]


def _best_liked(one: Preference) -> list[tuple[str, Estimate]]:
    known = [item for item in one.others.items() if item[1].estimate is not None]
    return sorted(known, key=lambda item: -(item[1].estimate or 0))
