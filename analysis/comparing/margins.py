"""Checks the models and margins that a comparison is asked for."""

from collections.abc import Collection, Iterator, Mapping

from ...transforms.errors import InputError, suggestion
from ..stats.gate import questions_to_pass
from ..wording import counted, listed

Margin = float | Mapping[str, float] | None
Margins = dict[str, float | None]

OTHERS = "*"
"""Among margins by criterion, the key for every criterion that is not named."""


def check_models(base: str, new: str, models: Collection[str]) -> None:
    if base == new:
        raise InputError(f"Both models are {base!r}. Name the base model, and then the new one.")
    for model in (base, new):
        if model not in models:
            raise InputError(
                f"The study has no model {model!r}. {suggestion(model, sorted(models))}"
            )


def margins_of(margin: Margin, spans: Mapping[str, float]) -> Margins:
    """A margin for every criterion, or for none. `spans` has the length of each one's scale."""
    given = dict(margin) if isinstance(margin, Mapping) else {OTHERS: margin}
    if margin is None or not given:
        return dict.fromkeys(spans)
    for name in given.keys() - {OTHERS, *spans}:
        raise InputError(
            f"A margin is for {name!r}, which is no criterion. {suggestion(name, spans)}"
        )
    if OTHERS not in given and (bare := [name for name in spans if name not in given]):
        raise InputError(
            f"A pass needs a margin for every criterion, and there is none for {listed(bare)}. "
            "Give one for each, or add one without a name for all the rest."
        )
    margins: Margins = {}
    for name, span in spans.items():
        value = given.get(name, given.get(OTHERS))
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < span:
            example = " Five points of pass rate or win rate are 0.05." if span == 1 else ""
            raise InputError(
                f"The margin for {name} is {value!r}. Give the largest drop that you could accept, "
                f"above 0 and below the length of its scale, which is {span:g}.{example}"
            )
        margins[name] = float(value)
    return margins


def too_few_questions(
    margins: Margins, spans: Mapping[str, float], questions: Mapping[str, int]
) -> Iterator[str]:
    """A warning for each margin that so few questions could not clear. It needs no scores."""
    for name, margin in margins.items():
        if margin is None:
            continue
        least = questions_to_pass(spans[name], margin)
        if least is None or questions[name] < least:
            yield (
                f"Too few questions for a margin of {margin:g}"
                f"{f' on {name}' if len(margins) > 1 else ''}: with "
                f"{counted(questions[name], 'question')}, even a model that scores just as the "
                f"base does cannot pass. That takes {f'{least:,}' if least else 'over a billion'} "
                "or more. Add questions, or widen the margin."
            )
