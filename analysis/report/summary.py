"""What every form of the report starts with: the page, Markdown, the terminal and a notebook."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..criterion_results import CriterionResults, Revision
from ..doubts import ACCURACY_UNKNOWN
from ..sections.section import Doubt, Table
from ..wording import counted
from . import tables
from .opening import Opening, opening

_WITHOUT = {
    "amended": "Under the original settings",
    "reread": "As first read",
    "retried": "Without those calls",
}


@dataclass(frozen=True)
class Summary:
    criteria: Sequence[CriterionResults]
    log: Path

    @property
    def first(self) -> CriterionResults:
        return self.criteria[0]

    @cached_property
    def opening(self) -> Opening:
        """A doubt that could overturn the answer comes before acting on it."""
        said = opening(self.criteria)
        if not self.first.complete:
            said = said._replace(question=f"{said.question} So far, in an unfinished study")
        if grave := [doubt for doubt in self.doubts if doubt.serious and doubt.remedy]:
            return said._replace(next_step=f"Do not act on this yet. {grave[0].remedy}")
        return said._replace(next_step=self.commands(said.next_step))

    @property
    def extent(self) -> str:
        """What was judged, and by whom."""
        first, counts = self.first, self.first.counts
        baseline = first.settings.design.baseline
        if first.pairwise:
            how = f"compared with {'each other' if baseline is None else f'those of {baseline}'}"
        else:
            how = "scored" if self.criteria[1:] else f"scored {tables.scale_of(first)}"
        if self.criteria[1:]:
            how += f" on {len(self.criteria)} criteria"
        who = "people" if first.people_only else counted(counts.judges, "LLM judge")
        twice = ", with their authors shown and hidden" if first.h1 else ""
        turns = first.by_turn["turn"].n_unique()
        each = f" of up to {turns} turns" if turns > 1 else ""
        return (
            f"{counted(counts.responses, 'answer')} from {counted(counts.models, 'model')} to "
            f"{counted(counts.questions, 'question')}{each}, {how} by {who}{twice}."
        )

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The serious first. One that holds for only some criteria names them."""
        held: dict[Doubt, list[str]] = {}
        for results in self.criteria:
            for doubt in (*results.doubts, *[ACCURACY_UNKNOWN] * (not results.labelled)):
                held.setdefault(doubt, []).append(results.criterion.name)
        doubts = [
            doubt._replace(problem=f"{', '.join(names)}: {doubt.problem}")
            if len(names) < len(self.criteria)
            else doubt
            for doubt, names in held.items()
        ]
        # Most studies lack labels, so that comes after what is particular to this one.
        doubts.sort(key=lambda doubt: (not doubt.serious, doubt.remedy == ACCURACY_UNKNOWN.remedy))
        return [doubt._replace(remedy=self.commands(doubt.remedy)) for doubt in doubts]

    @cached_property
    def revisions(self) -> list[Table]:
        """Each change to a frozen study, as a title above the verdicts without it and with it."""
        made: dict[tuple[str, str], list[tuple[str, Revision]]] = {}
        for results in self.criteria:
            for each in results.revisions:
                made.setdefault((each.kind, each.what), []).append((results.criterion.name, each))
        several = len(self.criteria) > 1
        return [
            Table(what, ["Criterion"] * several + ["Finding", _WITHOUT[kind], "Now"], [], rows)
            for (kind, what), revised in made.items()
            for rows in [[row[not several :] for row in _verdict_rows(revised)]]
        ]

    @property
    def departures(self) -> list[str]:
        """The rescoring protocol concerns only a blinding study."""
        first = self.first
        own = [each for results in self.criteria for each in results.from_registration]
        if first.h1:
            return [*dict.fromkeys(own), *first.from_protocol]
        return list(dict.fromkeys(own)) if first.frozen else []

    @property
    def table(self) -> Table:
        if self.criteria[1:]:
            return tables.by_criterion(self.criteria)
        return tables.both_arms(self.first) if self.first.h1 else tables.ranking(self.first)

    def commands(self, text: str) -> str:
        """Put the study's own file into the commands that `text` suggests."""
        study = self.log.with_suffix(".toml")
        known = study.exists()
        target = shlex.quote((study if known else self.log).name)
        # Sending and merging need the study file, and the other commands take a log too.
        commands = r"(\w+)" if known else r"(?!run|merge|freeze|plan|show)(\w+)"
        return re.sub(rf"(?<=blindpanel ){commands} STUDY", lambda m: f"{m[1]} {target}", text)


def _verdict_rows(revised: Sequence[tuple[str, Revision]]) -> Iterator[list[str]]:
    topics = {"H1": "scores", "H2": "order", "H3": "cues", "H4": "agreement"}
    for criterion, revision in revised:
        for name, both in revision.verdicts.items():
            yield [criterion, f"{name}, {topics[name]}" if name in topics else name, *both]
