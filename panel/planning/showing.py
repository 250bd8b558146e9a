"""The prompts about one response, as the judges would get them."""

from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from ...store.rows import Task
from ...transforms.errors import InputError, suggestion
from .plan import Plan


class ShownPrompt(NamedTuple):
    turn: int
    criterion: str
    opponent: str | None
    arm: str
    system: str
    user: str


@dataclass(frozen=True)
class Prompts:
    """The prompts about one model's answers to one question.

    Attributes:
        prompts: One for each turn, criterion, opponent and arm, with its `system` and `user` texts.
            A pair is shown in one of its two orders.
    """

    model: str
    question_id: str
    prompts: list[ShownPrompt] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The same in plain types, for JSON."""
        prompts = [prompt._asdict() for prompt in self.prompts]
        return {"model": self.model, "question_id": self.question_id, "prompts": prompts}

    def title(self, prompt: ShownPrompt) -> str:
        """The words that tell its turn, criterion and opponent from the others'."""
        criterion = "" if prompt.criterion == "overall" else f", {prompt.criterion}"
        opponent = f", with {prompt.opponent}" if prompt.opponent else ""
        return f"{self.model}, question {self.question_id}, turn {prompt.turn}{criterion}{opponent}"

    def _repr_html_(self) -> str:
        return "".join(
            f"<details{'' if place else ' open'}><summary>{escape(self.title(one))}: "
            f"{escape(one.arm)}"
            "</summary><pre "
            f'style="white-space:pre-wrap">{escape(one.system)}\n\n{escape(one.user)}'
            "</pre></details>"
            for place, one in enumerate(self.prompts)
        )


def prompts_about(plan: Plan, model: str, question: str, turn: int | None) -> Prompts:
    """`question` is an id, or some of the question's words."""
    asked = {r.question_id: r.question for r in plan.benchmark.responses if r.turn == 1}
    if question not in asked and not question.isdecimal():
        question = next((i for i, text in asked.items() if question in text), question)
    # Where all play, a game is stored under one of its models, and either may be asked for.
    found = [
        (subject.key, place)
        for place, item in enumerate(plan.items)
        for subject in (item.shown if plan.joined else [item.subject])
    ]
    for part, (name, wanted) in enumerate(
        [("model", model), ("question_id", question), ("turn", turn)]
    ):
        known = {str(key[part]) for key, _ in found}
        if wanted is not None and str(wanted) not in known:
            advice = suggestion(str(wanted), known) + " Some words of the question also do." * (
                part == 1
            )
            raise InputError(f"The study scores no response whose {name} is {wanted!r}. {advice}")
        found = [(key, place) for key, place in found if wanted in (None, key[part])]
    prompts: list[ShownPrompt] = []
    for (_, _, number), place in sorted(found):
        item = plan.items[place]
        owner = item.subject.response.model
        for cell in plan.cells(item):
            if cell.criterion and cell.side != "B" and model in (owner, cell.opponent):
                system, user, _ = plan.render(Task(place, *cell))
                other = cell.opponent if model == owner else owner
                prompts.append(ShownPrompt(number, cell.criterion, other, cell.arm, system, user))
    return Prompts(model, question, prompts)
