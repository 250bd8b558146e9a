"""The seeded random sample of questions that people label.

Items come question by question, so a rater who stops early has still labelled a random sample, and
a larger sample begins with the smaller one.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

import orjson

from ...store.labels import answer_digest
from ...store.reader import Reader, Target
from ...transforms.cues import Cue, apply_edits, find_edits
from ...transforms.editions import FIRST
from ...transforms.errors import InputError
from ...transforms.origins import Origin, find_origin
from .items import PREFERENCES, Criterion, Given, Item, Turn, Unit, criteria_of, rater_name

QUESTIONS = 30
"""Enough for an interval, and for the alternative annotator test even with one model."""


def draw_sample(target: Target, questions: int = QUESTIONS) -> list[Item]:
    """Every answer to so many questions, on every criterion. All raters get the same items."""
    if questions < 1:
        raise InputError(f"A sample of {questions} questions is empty. Ask for 1 or more.")
    with Reader(target) as reader:
        settings = reader.settings()
        asked = [question for (question,) in reader.rows("label_questions")]

        def draw(*key: str | None) -> bytes:
            return hashlib.sha256(orjson.dumps([settings["seed"], "labels", *key])).digest()

        chosen = sorted(asked, key=draw)[:questions]
        units = [Unit(*row) for row in reader.rows("label_units", questions=chosen)]
        texts = _Texts(reader.rows("label_texts", questions=chosen), settings)
    criteria = criteria_of(settings)
    places = {name: place for place, name in enumerate(criteria)}
    units = sorted(
        (unit for unit in units if unit.criterion in criteria),
        key=lambda u: (
            draw(u.question_id),
            draw(u.question_id, u.model, u.opponent),
            u.turn,
            places[u.criterion],
        ),
    )
    if lacking := next(filter(None, map(texts.lacking, units)), None):
        raise InputError(
            f"{reader.path} does not hold the text of {lacking}, so nobody can label it. Add the "
            "answers with `blindpanel import LOG FILE --responses ANSWERS`, or for a study of the "
            "first release, run it again."
        )
    return [texts.item(unit, criteria[unit.criterion]) for unit in units]


def known_rater(target: Target, typed: str) -> str:
    """The name as the log spells it, so that Ana does not agree with ana as a second person."""
    typed = rater_name(typed)
    with Reader(target) as reader:
        raters = sorted(rater for (rater,) in reader.rows("label_raters"))
    alike = [rater for rater in raters if rater.casefold() == typed.casefold()]
    return alike[0] if alike and typed not in alike else typed


def labels_given(target: Target, rater: str) -> dict[str, Given]:
    """The rater's labels that count now, by item id."""
    with Reader(target) as reader:
        rows = reader.rows("label_given", rater=rater_name(rater))
    return {(unit := Unit(*row[:5])).id: Given.of(unit, *row[5:]) for row in rows}


class _Texts:
    """The sampled questions' text, with the answers blinded as the study blinds them.

    People never see a name, also where the study's judges do.
    """

    def __init__(self, rows: list[Any], settings: Mapping[str, Any]) -> None:
        self._turns: defaultdict[tuple[str, str], dict[int, Any]] = defaultdict(dict)
        for model, question_id, turn, question, answer, shown in sorted(rows, key=lambda r: r[2]):
            if answer is not None:
                self._turns[model, question_id][turn] = question or "", answer, shown
        known: dict[str, Any] = settings.get("origins", {})
        self._origins = {model: Origin(**origin) for model, origin in known.items() if origin}
        self._edition: int = settings.get("edition", FIRST)
        self._cues = {*map(Cue, settings["design"]["cues"]), Cue.IDENTITY, Cue.PROVIDER}
        self._blinded = cache(self._blind)

    def lacking(self, unit: Unit) -> str | None:
        for model in filter(None, (unit.model, unit.opponent)):
            if unit.turn not in self._turns[model, unit.question_id]:
                return f"{model}'s answer to question {unit.question_id}"
        return None

    def item(self, unit: Unit, criterion: Criterion) -> Item:
        models = [model for model in (unit.model, unit.opponent) if model is not None]
        own, *other = held = [self._turns[model, unit.question_id] for model in models]
        in_order = models[::-1] if unit.swapped else models
        turns = [
            Turn(n, own[n][0], tuple(self._blinded(m, unit.question_id, n) for m in in_order))
            for n in own
            if n <= unit.turn and all(n in turns for turns in other)
        ]
        digests = [answer_digest(turns[unit.turn][1]) for turns in held]
        asked = "Which answer is better" if other else "How good is the answer"
        return Item(
            unit=unit,
            wording=criterion.wording or f"{asked}? Criterion: {criterion.name}.",
            scale=PREFERENCES if other else criterion.scale,
            turns=tuple(turns),
            shown=orjson.loads(own[unit.turn][2] or "{}"),
            digests=(digests[0], digests[1] if other else None),
        )

    def _blind(self, model: str, question_id: str, turn: int) -> str:
        turns = self._turns[model, question_id]
        answer, questions = turns[turn][1], tuple(turns[n][0] for n in turns if n <= turn)
        origin = find_origin(model, self._origins, self._edition)
        edits = find_edits(answer, questions, model, origin, self._edition)
        return apply_edits(answer, edits, self._cues)
