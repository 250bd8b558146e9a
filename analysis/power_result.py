"""What `power` finds, and how a terminal and a notebook say it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .sections.section import Table
from .stats.sample_size import MOST_SIMULATED_MODELS
from .wording import ABSENT, counted


@dataclass(frozen=True)
class Outlook:
    """The figures of `Power` that depend on `rho`, the assumed correlation between arms."""

    rho: float | None
    detectable_shift: float
    questions_needed: int | None
    null_lower_bound: float | None
    null_unchanged: float | None


@dataclass(frozen=True, repr=False)
class Power:
    """What a study of `models` × `turns` × `questions` can detect. It holds no pilot's mean.

    The variances are those of the difference between arms. `null_lower_bound` is the median of
    H2's lower bound when blinding does nothing, for `models` models that are spread as the
    source's are, and `null_unchanged` is how often it exceeds `tau_bound`; both need two models.
    For a source with one arm, `by_rho` has the same figures under other correlations.

    The figures are `criterion`'s. `criteria` has each one's, and `notes` says why any has none.
    """

    source: Literal["pilot", "recorded"]
    rho: float | None
    question_variance: float
    residual_variance: float
    models: int
    turns: int
    questions: int
    detectable_shift: float
    shift: float | None
    questions_needed: int | None
    null_lower_bound: float | None
    tau_bound: float | None
    null_unchanged: float | None
    by_rho: tuple[Outlook, ...] = ()
    criterion: str = "overall"
    criteria: dict[str, "Power"] = field(default_factory=dict[str, "Power"], hash=False)
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """What `blindpanel power --json` prints. `criteria` is null unless there are several."""
        criteria = {name: sized._figures() for name, sized in self.criteria.items()}
        several = len(criteria) + len(self.notes) > 1
        more = {"criteria": criteria, "notes": list(self.notes)}
        return self._figures() | (more if several else dict.fromkeys(more))

    def _figures(self) -> dict[str, Any]:
        figures = {key: v for key, v in vars(self).items() if key not in ("criteria", "notes")}
        return figures | {"by_rho": [asdict(outlook) for outlook in self.by_rho] or None}

    def __repr__(self) -> str:
        assuming = "" if self.rho is None else f" if rho is {self.rho:g}"
        return (
            f"<Power: {self.questions:,} questions detect a shift of {self.detectable_shift:.3g} "
            f"in {self.criterion}{assuming}>"
        )

    def _repr_html_(self) -> str:
        from .pages.html import notebook

        return notebook(list(described(self)))


def described(sized: Power) -> Iterator[str | Table]:
    """Every criterion's figures, as paragraphs and tables."""
    for one in list(sized.criteria.values()) or [sized]:
        if len(sized.criteria) > 1:
            yield f"{one.criterion}:"
        yield from _one_criterion(one)
    if sized.by_rho:
        yield (
            "The correlation is that between an answer's scores in the two arms. The steadier the "
            "judges, the higher it is. A pilot with both arms measures it."
        )
    yield from sized.notes


def _one_criterion(sized: Power) -> Iterator[str | Table]:
    source = "a pilot" if sized.rho is None else f"one arm, assuming a correlation of {sized.rho:g}"
    yield (
        f"From {source}, the difference between arms has variance "
        f"{sized.question_variance:.3g} by question and {sized.residual_variance:.3g} by response."
    )
    if not sized.residual_variance:
        yield "All the variance counts as the question's, so more models show no gain here."
    size = f"{counted(sized.models, 'model')}, {counted(sized.turns, 'turn')}"
    yield f"With {size} and {sized.questions:,} questions:"
    columns = [
        ("correlation", "rho", "g"),
        ("shift detected", "detectable_shift", ".3g"),
        (f"questions for {sized.shift or 0:g}", "questions_needed", ","),
        ("tau's lower bound", "null_lower_bound", ".2f"),
        (f"above {sized.tau_bound or 0:g}", "null_unchanged", ".0%"),
    ]
    columns = [column for column in columns if getattr(sized, column[1]) is not None]
    rows = [
        [
            ABSENT if (value := getattr(row, key)) is None else format(value, form)
            for _, key, form in columns
        ]
        for row in sized.by_rho or [sized]
    ]
    yield Table("", [], [head for head, *_ in columns], rows)
    yield "A shift of that size is detected 80% of the time."
    if sized.null_lower_bound is not None:
        yield (
            "Tau is the agreement of the two arms' rankings. Its typical lower bound is simulated "
            f"for {min(sized.models, MOST_SIMULATED_MODELS)} models, spread as the source's are, "
            "when blinding does nothing."
        )
