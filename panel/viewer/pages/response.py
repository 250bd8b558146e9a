"""One response or game: its conversation, what each arm changed, and every verdict."""

from dataclasses import replace
from typing import Any

from ....store.reader import Reader
from ..changes import changes
from ..index import Unit
from ..listing import PAGE, listing
from ..prompts import prompt_in
from ..study import Visit
from ..verdicts import Verdicts


def page(visit: Visit) -> dict[str, Any]:
    address, index = visit.address, visit.index
    unit = index.find(
        address.get("model") or "",
        address.get("question") or "",
        address.whole("turn", 1),
        address.get("opponent"),
    )
    models = [model for model in (unit.model, unit.opponent) if model]
    conversation = visit.snapshot.texts.conversation(models, unit.question_id, unit.turn)
    verdicts = Verdicts(index, unit)
    with Reader(visit.log) as reader:
        judged = verdicts.read(reader, visit.arm)
        changed = changes(visit, reader, verdicts, conversation)
        # Imported judgments come without the answer, but with a prompt that holds it.
        sent = [call["shown"].attempt_row for one in judged for call in one.calls if call["shown"]]
        prompt: list[str] = []
        if sent and conversation.turns[-1].answers[0] is None:
            prompt = prompt_in(reader.named("viewer_attempt", row=sent[0])["request"][0])
    return {
        "unit": unit,
        "models": models,
        "conversation": conversation,
        "prompt": prompt[-1:],
        "verdicts": verdicts,
        "judged": judged,
        "changes": changed,
        "other_criteria": [
            name for name, other in visit.snapshot.indexes.items() if other.holds(unit)
        ],
        "steps": _steps(visit, unit),
    }


def _steps(visit: Visit, unit: Unit) -> dict[str, Any] | None:
    """Its place and its neighbours in the list that the reader came from."""
    if not (source := visit.address.unpacked("list", "/responses")):
        return None
    criterion = source.get("criterion") or next(iter(visit.snapshot.indexes))
    if criterion != visit.index.criterion.name:
        return None
    rows = listing(replace(visit, address=source))
    if (place := rows["unit"].index_of(unit.number)) is None:
        return None

    def link(other: int) -> str | None:
        if not 0 <= other < rows.height:
            return None
        model, question, turn, opponent = rows["model", "question_id", "turn", "opponent"].row(
            other
        )
        return visit.address.but(model=model, question=question, turn=turn, opponent=opponent)

    return {
        "place": place + 1,
        "total": rows.height,
        "back": source.but(page=place // PAGE + 1),
        "previous": link(place - 1),
        "next": link(place + 1),
    }
