"""The section that sets the judges against people's labels."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar, Self

from ...criterion_results import CriterionResults
from ...data import CriterionData
from ...stats.alt_test import AltTest
from ...stats.corrected import LEAST_QUESTIONS
from ...stats.estimates import Estimate
from ...wording import counted, listed, number, percent
from ..section import Doubt, Finding, Json, Section, Table, estimate_json, figure_json
from ..strengths import strengths_json
from .figures import Accuracy, Figures
from .tables import more_labels, shown, tables

_READ_THEM = "Read the answers on which they differ most, then reword the criterion"


@dataclass(frozen=True)
class People(Section):
    anchor: ClassVar[str] = "people"
    kicker: ClassVar[str] = "People"
    title: ClassVar[str] = "Can the judges be trusted?"
    keys: ClassVar[tuple[str, ...]] = ("people",)

    figures: Figures

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        return None if data.labels.is_empty() else cls(Figures.of(data, results.measure))

    def to_dict(self) -> Json:
        figures = self.figures
        judges = {name: _accuracy_json(own) for name, own in figures.judges.items()}

        def by_judge(key: str, applies: bool = True) -> Json | None:
            return {name: own[key] for name, own in judges.items()} if applies else None

        binary = any(own.kappa for own in figures.judges.values())
        strengths, corrected = figures.strengths, figures.corrected
        people = {
            "labels": figures.labels,
            "raters": figures.raters,
            "questions": figures.questions,
            "sampled": figures.sampled,
            "among_people": _json(figures.among_people),
            "among_people_without_ties": _json(figures.among_people_without_ties),
            "agreement": by_judge("agreement"),
            "agreement_without_ties": by_judge("agreement_without_ties", figures.pairwise),
            "against_people": by_judge("against_people"),
            "passes_caught": by_judge("passes_caught", binary),
            "failures_caught": by_judge("failures_caught", binary),
            "kappa": by_judge("kappa", binary),
            "epsilon": figures.epsilon,
            "alt_test": {name: own["alt_test"] for name, own in judges.items() if own["alt_test"]},
            "panel": figures.panel and _accuracy_json(figures.panel),
            "effective_judges": figures.effective_judges,
            "corrected": None
            if corrected is None
            else [{"model": row["model"]} | figure_json(row) for row in corrected.to_dicts()],
            "more_labels": [asdict(forecast) for forecast in figures.forecasts],
            "strengths": None if strengths is None else strengths_json(strengths),
            "disagreements": figures.disagreements.drop(
                "question", "answer", "note", strict=False
            ).to_dicts(),
        }
        return {"people": people}

    def tables(self) -> Iterable[Table]:
        return tables(self.figures)

    def findings(self) -> Iterator[Finding]:
        figures, panel = self.figures, self.figures.panel
        basis = (
            f"From {counted(figures.labels, 'label')} by "
            f"{counted(figures.raters, 'person', 'people')} on "
            f"{counted(figures.questions, 'question')}."
        )
        if panel is None:
            yield Finding("No judge has scored these answers, so the figures are people's.", basis)
            return
        if panel.agreement.estimate is None:
            cause = f"There is no figure, because {panel.agreement.cause}. {basis}"
            yield Finding("The labels do not yet say how well the panel agrees with people.", cause)
        else:
            detail = f"With one person, the panel {self._agrees(panel.agreement)}"
            if figures.among_people.estimate is not None:
                detail += f"; a second person {self._agrees(figures.among_people)}"
            yield Finding(self._headline(panel), f"{detail}. {basis}")
        if figures.corrected is not None:
            yield self._corrected(figures.corrected.drop_nulls("estimate").to_dicts())

    def doubts(self) -> Iterator[Doubt]:
        figures, panel = self.figures, self.figures.panel
        if figures.off_scale:
            yield Doubt(
                f"{counted(figures.off_scale, 'label')} did not count, being off the criterion's "
                "scale. If the scale has changed, the others may be on the old one too.",
                "Label the answers again.",
            )
        if panel is None:
            return
        if figures.overturned:
            leader, favourite, gap = figures.overturned
            yield Doubt(
                f"The panel puts {leader} first, but people prefer {favourite} to it, by "
                f"{shown(gap, share=False)}.",
                "Go by the scores as people would give them.",
                serious=True,
            )
        if behind := [name for name, own in figures.judges.items() if _below(own.against_people)]:
            yield Doubt(
                f"{listed(behind)} {'agrees' if len(behind) == 1 else 'agree'} with people less "
                "than people agree with each other.",
                f"{_READ_THEM}, or try another judge.",
            )
        if panel.failures_caught and _below(panel.failures_caught, 0.5):
            yield Doubt(
                f"Of the answers that people mark “{figures.outcomes[0]}”, the panel catches "
                f"only {percent(panel.failures_caught.estimate)}.",
                f"{_READ_THEM} to say what counts as a failure.",
                serious=True,
            )
        if figures.labels and not figures.sampled:
            yield Doubt(
                "The labelled answers are not known to be a random sample, so the agreement may "
                "not hold for the others, and the scores are not corrected.",
                "Draw a sample with `blindpanel label STUDY --rater NAME`. If these were drawn at "
                "random, import them again with --sampled.",
            )
        elif figures.corrected is None:
            yield Doubt(
                "Too few questions have labels to say how people would score each model.",
                f"Label at least {LEAST_QUESTIONS} with `blindpanel label STUDY --rater NAME`.",
            )

    def _corrected(self, rows: list[Json]) -> Finding:
        """It names no winner, since the order may be chance."""
        top, bottom, write = rows[0], rows[-1], self.figures.written
        headline = f"People would give {top['model']} about {write(top['estimate'])}"
        if top is not bottom and write(top["estimate"]) == write(bottom["estimate"]):
            headline = f"People would give every model about {write(top['estimate'])}"
        elif top is not bottom:
            headline += f", and {bottom['model']}, the lowest, about {write(bottom['estimate'])}"
        return Finding(
            f"{headline}.",
            f"The 95% interval for {top['model']} is {write(top['low'])} to {write(top['high'])}, "
            f"and the panel gives it {write(top['panel'])}. {more_labels(self.figures)}",
        )

    def _agrees(self, figure: Estimate) -> str:
        if self.figures.categorical:
            return f"gives the same verdict in {shown(figure, share=True)} of cases"
        return f"has a correlation of {shown(figure, share=False)}"

    def _headline(self, panel: Accuracy) -> str:
        gap, value = panel.against_people, panel.agreement.estimate
        if gap.low is None:
            if self.figures.categorical:
                return f"The panel agrees with {percent(value)} of people's labels."
            return f"The panel's scores and people's have a correlation of {number(value)}."
        if _below(gap):
            return "The panel agrees with people less than they agree with each other."
        if gap.low > 0:
            return "The panel agrees with people at least as well as they do with each other."
        return "The labels show no clear gap between the panel and a second person."


def _below(figure: Estimate, limit: float = 0) -> bool:
    return figure.high is not None and figure.high < limit


def _json(figure: Estimate | None) -> Json | None:
    return figure and estimate_json(figure)


def _accuracy_json(own: Accuracy) -> Json:
    return {
        "agreement": _json(own.agreement),
        "agreement_without_ties": _json(own.without_ties),
        "against_people": _json(own.against_people),
        "passes_caught": _json(own.passes_caught),
        "failures_caught": _json(own.failures_caught),
        "kappa": _json(own.kappa),
        "alt_test": own.alt_test and _alt_test_json(own.alt_test),
    }


def _alt_test_json(test: AltTest) -> Json:
    return asdict(test) | {"verdict": test.verdict.value}
