"""From a log to the comparison of two of its models."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

import polars as pl

from ...store.reader import Reader, Target, log_of
from ...transforms.errors import InputError
from ..doubts import OLD_READING
from ..looking import permit_look
from ..people import corrected_difference
from ..stats.estimates import CLUSTER, Estimate
from ..stats.gate import CriterionTest, Verdict, decide, questions_to_decide
from ..stats.prices import price_of
from ..wording import counted, signed
from . import wording
from .gate import Gate, Sample
from .margins import Margin
from .pairing import Pairing
from .result import Difference, Drop, Findings, Saving
from .stops import Stop

_DROPS = 5


class PendingError(InputError):
    """Calls that a comparison needs have no answer yet. `exit_status` is the command's."""

    def __init__(self, message: str, exit_status: int = 3) -> None:
        super().__init__(message)
        self.exit_status = exit_status


@dataclass(frozen=True, repr=False)
class Comparison(Findings):
    """Whether a new model is worse than a base model. Print it to read the verdict.

    Attributes:
        base, new: The two models' names.
        verdict: `better`, `equivalent` and `not_worse` pass; `worse` and `undecided` do not. With
            no margin it is `better`, `worse` or `undecided`, and only `worse` fails.
        exit_status: The command's: 0 on a pass, 5 if `worse`, 6 if `undecided` with a margin.
        questions: The number of questions that the verdict rests on.
        arm: The arm whose scores were used: the blinded one, or the only one.
        basis: What was compared: `scores`, `head_to_head` or `shared_opponents`.
        criteria: For each criterion, new less base: `estimate`, `ci`, `margin`, `questions_needed`,
            the questions that got worse most (`drops`), and the difference by `people`.
        stopped_early: If a run stopped at a decision: its `cap` of questions, its `calls`, and the
            `calls_saved` and `cost_saved_usd`.
        notes: What to know before trusting the verdict.
    """

    def to_dict(self) -> dict[str, Any]:
        """What `blindpanel compare --json` prints."""
        return {
            "verdict": self.verdict.value,
            "summary": wording.headline(self),
            "base": self.base,
            "new": self.new,
            "questions": self.questions,
            "arm": self.arm,
            "basis": self.basis.value,
            "criteria": {name: one.to_dict() for name, one in self.criteria.items()},
            "stopped_early": self.stopped_early and asdict(self.stopped_early),
            "notes": list(self.notes),
        }

    def to_markdown(self) -> str:
        """What `blindpanel compare --format markdown` prints, for a pull request."""
        return wording.markdown(self)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __str__(self) -> str:
        return wording.headline(self)

    def __repr__(self) -> str:
        size = counted(self.questions, "question")
        return f"<Comparison of {self.new!r} with {self.base!r}: {self.verdict}, {size}>"


def compare(
    target: Target, base: str, new: str, margin: Margin = None, *, partial: bool = False
) -> Comparison:
    """Say whether the model `new` is worse than `base`, from a log alone. It calls no judge.

    Args:
        target: A log, a study file, or anything with a `log` attribute.
        base: The model that is in use.
        new: The model that might replace it.
        margin: The largest drop that you could accept, in points of the scale: a number, or a dict
            of them by criterion, in which "*" stands for the rest. Choose it before looking.
        partial: Look at a frozen study whose other calls are unfinished. Its log records the look.

    Raises:
        InputError: A model or a margin is wrong, or calls about the two models are pending.
    """
    log = log_of(target)
    gate = Gate.of(log, base, new, margin)
    gate.check_overlap()
    pending = gate.calls.filter(status="pending")
    with Reader(log) as reader:
        stop = None if pending.is_empty() else _standing_stop(gate, pending, Stop.read(reader))
        samples = gate.samples(gate.calls)
        if stop:
            samples = {name: sample.on(stop.question_ids) for name, sample in samples.items()}
        tests = gate.tests(samples, stop.cap if stop else None)
        verdict = decide(list(tests.values()))
        if stop and verdict is Verdict.UNDECIDED:  # The scores have changed since the stop.
            raise _pending(gate, pending)
        criteria = {
            name: _difference(reader, pairing, samples[name], tests[name], len(tests))
            for name, pairing in gate.pairings.items()
        }
    permit_look(gate.data, partial)
    return Comparison(
        base=base,
        new=new,
        verdict=verdict,
        questions=pl.concat(sample.seen[CLUSTER] for sample in samples.values()).n_unique(),
        arm=gate.data.main_arm,
        basis=next(iter(gate.pairings.values())).basis,
        criteria=criteria,
        stopped_early=stop
        and Saving(stop.cap, gate.calls.height, pending.height, price_of(pending, gate.data.cost)),
        notes=tuple(_notes(gate, criteria, tests)),
    )


def _standing_stop(gate: Gate, pending: pl.DataFrame, stops: list[Stop]) -> Stop:
    """The early stop that answers this very question. Any other would be a peek at the data."""
    waiting = set(pending[CLUSTER])
    for stop in stops:
        if stop == gate.stop_after(stop.questions) and waiting.isdisjoint(stop.question_ids):
            return stop
    raise _pending(gate, pending, stopped=bool(stops))


def _pending(gate: Gate, pending: pl.DataFrame, stopped: bool = False) -> PendingError:
    lines = [
        f"{pending.height:,} of the {counted(gate.calls.height, 'call')} about {gate.base} and "
        f"{gate.new} {'is' if pending.height == 1 else 'are'} pending, so there is no verdict yet. "
        + ("An early stop holds only for the models, margins and questions that it had. " * stopped)
        + "Finish the run, or let `compare --run` send what the decision needs.",
        *gate.warnings(),
    ]
    return PendingError("\n".join(lines))


def _difference(
    reader: Reader, pairing: Pairing, sample: Sample, test: CriterionTest, criteria: int
) -> Difference:
    seen, span, half = test.seen, pairing.span, test.seen.far()
    base, new = sample.seen.select(pl.mean("base", "new").round(12)).row(0)
    used = sample.worst[CLUSTER].implode()
    missing = pairing.counted(pairing.calls).filter(status="missing")[CLUSTER]
    return Difference(
        estimate=seen.mean if seen.questions else None,
        ci=(max(seen.mean - half, -span), min(seen.mean + half, span)) if isfinite(half) else None,
        margin=test.margin,
        questions_needed=None
        if test.margin is None
        else questions_to_decide(seen, test.margin, criteria),
        questions=seen.questions,
        base=base,
        new=new,
        passes=test.holds(),
        better=test.is_above(criteria),
        worse=test.is_below(criteria),
        missing=int(pl.concat([missing, pairing.unanswered[CLUSTER]]).is_in(used).sum()),
        worst_case=test.worst.mean if test.worst.questions else None,
        people=corrected_difference(pairing.data, pairing.base, pairing.new),
        drops=_drops(reader, pairing, sample.seen),
    )


def _drops(reader: Reader, pairing: Pairing, seen: pl.DataFrame) -> tuple[Drop, ...]:
    lowest = seen.filter(pl.col("difference") < 0).sort("difference", CLUSTER).head(_DROPS)
    if lowest.is_empty():
        return ()
    asked = lowest[CLUSTER].to_list()
    texts = reader.named("compare_questions", base=pairing.base, new=pairing.new, questions=asked)
    rows = lowest.join(texts, CLUSTER, how="left", maintain_order="left")
    return tuple(Drop(**row) for row in rows.iter_rows(named=True))


def _notes(
    gate: Gate, criteria: dict[str, Difference], tests: dict[str, CriterionTest]
) -> Iterator[str]:
    if gate.data.history.reading_is_old:
        yield f"{OLD_READING.problem} {OLD_READING.remedy}"
    if not all(one.passes for one in criteria.values()):
        yield from gate.warnings()
    if unanswered := next(iter(gate.pairings.values())).unanswered.height:
        yield (
            f"{gate.new} lacks {counted(unanswered, 'answer')} that {gate.base} gave. A pass must "
            "hold with the lowest score for each. Add them, or take out their questions."
        )
    for name, one in criteria.items():
        test, where = tests[name], f" on {name}" if len(criteria) > 1 else ""
        seen = CriterionTest(test.seen, test.seen, test.margin)
        if one.questions < 2:
            yield f"Under two questions have scores for both models{where}, so there is no test."
        elif one.missing:
            blocked = seen.holds() != one.passes or seen.is_above(len(tests)) != one.better
            yield (
                f"{counted(one.missing, 'score')}{where} {'is' if one.missing == 1 else 'are'} "
                f"missing. Had each gone against {gate.new}, the difference would be "
                f"{signed(one.worst_case)}."
                + blocked
                * (
                    " That is what keeps it from a better verdict. `blindpanel status` gives the "
                    "causes; mend them, and use `run --retry-missing`."
                )
            )
        if one.passes and one.ci and one.margin and one.ci[0] <= -one.margin:
            yield (
                f"The interval{where} reaches past the margin, yet the test passes: the interval "
                "guards both sides, and the test needs 95% confidence only against a drop."
            )
        if one.worse and one.passes:
            yield f"{gate.new} is clearly lower{where}, though by less than the margin."
        if one.people and _disagree(one, one.people):
            yield (
                f"People's labels point the other way{where}: by them the difference is "
                f"{signed(one.people.estimate)}. The verdict is the judges', so do not rely on it."
            )
        if one.people and one.people.cause:
            yield f"There is no difference by people{where}: {one.people.cause}."


def _disagree(judges: Difference, people: Estimate) -> bool:
    """Whether people clearly show what the judges' result denies."""
    if people.low is None or people.high is None:
        return False
    return (
        (judges.worse and people.low > 0)
        or (judges.better and people.high < 0)
        or (judges.passes and people.high < -(judges.margin or 0))
    )
