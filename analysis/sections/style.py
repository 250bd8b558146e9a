"""The section on whether an answer's wording gives its author away. It needs no call."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import polars as pl

from ...store.reader import Reader
from ...transforms.cues import Cue, Edit, apply_edits
from ..criterion_results import CriterionResults
from ..data import CriterionData
from ..stats.authorship import LEAST_QUESTIONS, accuracy
from ..stats.estimates import CLUSTER, Estimate
from ..stats.panel import BLINDED, RESPONSE, UNBLINDED
from ..wording import counted, percent
from .section import Finding, Json, Section, Table, estimate_json

# The classifier's time grows with the square of the answers, so a large study gives it a sample.
_MOST_ANSWERS, _MOST_MODELS = 2000, 50
_KEPT_ENDS = 1500  # characters from each end of a long answer


@dataclass(frozen=True)
class Style(Section):
    """`accuracy` is by arm. `edited` are the arms in which some cue is removed."""

    anchor = "style"
    kicker = "Style"
    title = "Does the wording give the author away?"
    keys = ("style",)
    once = True

    accuracy: dict[str, Estimate]
    edited: list[str]
    models: int
    answers: int
    sampled: bool

    @classmethod
    def compute(cls, data: CriterionData, results: CriterionResults) -> Self | None:
        written = data.responses.filter(pl.col("characters") > 0)
        sample = _sample(written, data.settings.seed)
        if data.scores.is_empty() or sample["model"].n_unique() < 2:
            return None
        wanted = {"models": sample["model"].unique(), "questions": sample[CLUSTER].unique()}
        wanted = {name: values.to_list() for name, values in wanted.items()}
        with Reader(data.log) as reader:
            texts = reader.named("style_answers", **wanted)
            edits = reader.named("style_edits", **wanted)
        answers = sample.join(texts, RESPONSE, maintain_order="left")
        author, question = (
            answers[key].rank("dense").cast(pl.Int64).to_numpy() - 1 for key in ("model", CLUSTER)
        )
        arms = data.arms.filter(pl.col("arm").is_in([UNBLINDED, data.main_arm]))
        removed = {arm["arm"]: [cue for cue in Cue if arm[cue]] for arm in arms.to_dicts()}
        shown = {arm: _as_shown(answers, edits, cues) for arm, cues in removed.items()}
        # Where blinding edits no answer, both arms have the same texts, and one fit serves both.
        fitted = {
            texts: accuracy(pl.Series(texts, dtype=pl.String), author, question)
            for texts in set(shown.values())
        }
        return cls(
            accuracy={arm: fitted[texts] for arm, texts in shown.items()},
            edited=[arm for arm, cues in removed.items() if cues],
            models=int(author.max()) + 1,
            answers=answers.height,
            sampled=answers.height < written.height,
        )

    @property
    def chance(self) -> float:
        return 1 / self.models

    def to_dict(self) -> Json:
        by_arm = {arm: estimate_json(figure) for arm, figure in self.accuracy.items()}
        counts = {"models": self.models, "answers": self.answers}
        return {"style": {"chance": self.chance, "accuracy": by_arm, **counts}}

    def findings(self) -> Iterator[Finding]:
        arm = next(iter(self.edited or self.accuracy))
        figure = self.accuracy[arm]
        if (figure.low or 0) <= self.chance:
            return
        before = self.accuracy.get(UNBLINDED) if self.edited else None
        yield Finding(
            "Blinding hid the names, not the style."
            if self.edited
            else "The wording gives the authors away.",
            f"From the text alone, a simple classifier names the author of "
            f"{percent(figure.estimate)} of the {'blinded ' if self.edited else ''}answers"
            + (f", and of {percent(before.estimate)} before blinding" if before else "")
            + f". Chance is {percent(self.chance)}. A judge may know its own family in the "
            "same way: self-preference, on each judge's card, says whether that moves its scores.",
        )

    def tables(self) -> Iterator[Table]:
        rows = [
            [
                BLINDED.capitalize() if arm in self.edited else "As written",
                percent(figure.estimate),
                f"{percent(figure.low)} to {percent(figure.high)}",
                percent(self.chance),
            ]
            for arm, figure in self.accuracy.items()
        ]
        yield Table(
            "",
            ["Answers"],
            ["Author named rightly", "95% interval", "Chance"],
            rows,
            "A classifier learns each model's habits of wording, and is tested on new questions. "
            f"It read {'a sample of ' if self.sampled else ''}{counted(self.answers, 'answer')} by "
            f"{counted(self.models, 'model')}. With more it would do better, and so may a judge.",
        )


def _sample(responses: pl.DataFrame, seed: int) -> pl.DataFrame:
    """All answers to a seeded draw of the questions, by models that answered enough of them."""

    def drawn(frame: pl.DataFrame, key: str) -> list[str]:
        names = frame[key].unique().to_list()
        return sorted(names, key=lambda name: sha256(f"{seed} {name}".encode()).digest())

    enough = pl.n_unique(CLUSTER).over("model") >= LEAST_QUESTIONS
    rows = responses.select(RESPONSE).filter(enough)
    rows = rows.filter(pl.col("model").is_in(drawn(rows, "model")[:_MOST_MODELS]))
    questions = drawn(rows, CLUSTER)
    count = max(2 * LEAST_QUESTIONS, len(questions) * _MOST_ANSWERS // max(rows.height, 1))
    # Long conversations can leave too many answers even in so few questions.
    kept = rows.filter(pl.col(CLUSTER).is_in(questions[:count])).sort("turn", CLUSTER, "model")
    return kept.head(2 * _MOST_ANSWERS).filter(enough)


def _as_shown(answers: pl.DataFrame, edits: pl.DataFrame, removed: list[Cue]) -> tuple[str, ...]:
    """The answers without the `removed` cues. A line that states the author is no part of one."""
    edits_of: dict[tuple[object, ...], list[Edit]] = defaultdict(list)
    for *response, cue, start, before, after in edits.rows():
        edits_of[tuple(response)].append(Edit(Cue(cue), start, start + len(before), before, after))
    texts = (
        apply_edits(answer, edits_of[tuple(response)], removed)
        for *response, answer in answers.select(*RESPONSE, "answer").rows()
    )
    return tuple(
        text if len(text) <= 2 * _KEPT_ENDS else f"{text[:_KEPT_ENDS]} {text[-_KEPT_ENDS:]}"
        for text in texts
    )
