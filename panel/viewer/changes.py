"""What each arm did to a response, as pieces of text that were kept, removed or added."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ...analysis.wording import cue_name, listed
from ...store.reader import Reader
from ...transforms.cues import Cue, Edit, apply_edits
from ...transforms.disclosure import LENGTH_SENTENCE, identity_line, provider_line
from ...transforms.origins import Origin
from .study import Visit
from .texts import Conversation
from .verdicts import Verdicts, rows_of

_WORD = re.compile(r"\w+|\s+|\W")
_MOST_COMPARED = 2000  # words and spaces; matching them takes quadratic time
_LEAST_ALIKE = 0.5
_AROUND = 60  # characters


class Piece(NamedTuple):
    kind: Literal["kept", "removed", "added"]
    text: str


class Change(NamedTuple):
    what: str
    pieces: list[Piece]


def changes(
    visit: Visit, reader: Reader, verdicts: Verdicts, conversation: Conversation
) -> dict[str, list[Change]]:
    """Each arm's changes to the answers as written. A check's are to its `against` arm."""
    unit = verdicts.unit
    models = [model for model in (unit.model, unit.opponent) if model]
    asked = {"models": models, "question_id": unit.question_id, "turn": unit.turn}
    answers = {
        (model, turn.number): answer or ""
        for turn in conversation.turns
        for model, answer in zip(models, turn.answers, strict=True)
    }
    edits: dict[tuple[str, int], list[Edit]] = {}
    for model, turn, cue, start, before, after in reader.rows("viewer_edits", **asked):
        edit = Edit(Cue(cue), start, start + len(before), before, after)
        edits.setdefault((model, turn), []).append(edit)
    # In a game, a check treats only the answer of the model that the game is stored under.
    treated_key = (models[unit.flipped], unit.turn)
    treated: dict[str, str] = {}
    if visit.index.checks:
        treated = dict(reader.rows("viewer_treated", **asked | {"models": [treated_key[0]]}))

    def of_arm(name: str, arm: Mapping[str, Any]) -> Iterator[Change]:
        removed = {cue for cue in Cue if arm[cue]}
        if name in treated:
            base = apply_edits(answers[treated_key], edits.get(treated_key, []), removed)
            whose = f"{treated_key[0]}'s answer" if unit.opponent else "The answer"
            yield Change(f"{whose}, against {arm['against']}", difference(base, treated[name]))
            return
        if lines := "".join(_stated(visit, models, arm["treatments"])).strip():
            yield Change("Stated to the judge", [Piece("added", lines)])
        for (model, turn), own in edits.items():
            where = [model] * bool(unit.opponent) + [f"turn {turn}"] * (unit.turn > 1)
            if made := [edit for edit in own if edit.cue in removed]:
                cues = listed([cue_name(cue) for cue in dict.fromkeys(edit.cue for edit in made)])
                what = ", ".join([cues.capitalize(), *where])
                yield Change(what, _in_place(answers.get((model, turn), ""), made))
        if Cue.LENGTH in removed and conversation.changes_length and told_of_length(name):
            yield Change("Added to the judge's instructions", [Piece("added", LENGTH_SENTENCE)])

    def told_of_length(arm: str) -> bool:
        """If no edit accounts for the change, the sentence does. Otherwise a request shows it."""
        if not any(edit.cue is Cue.LENGTH for own in edits.values() for edit in own):
            return True
        rows = rows_of(reader, unit, verdicts.call_ids(arm))
        sent = reader.named("viewer_attempt", row=rows[0])["request"][0] if rows else None
        return LENGTH_SENTENCE in (sent or "")

    return {name: list(of_arm(name, visit.snapshot.arms[name])) for name in verdicts.arms}


def difference(before: str, after: str) -> list[Piece]:
    """Word by word. Texts that have little in common are shown one after the other."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = [Piece("removed", "".join(gone)), Piece("added", "".join(come))]
    if max(len(gone), len(come)) <= _MOST_COMPARED:
        matcher = difflib.SequenceMatcher(None, gone, come)
        if matcher.ratio() > _LEAST_ALIKE:
            middle: list[Piece] = []
            for tag, i, j, k, m in matcher.get_opcodes():
                middle.append(Piece("kept" if tag == "equal" else "removed", "".join(gone[i:j])))
                middle.append(Piece("added", "" if tag == "equal" else "".join(come[k:m])))
    first, last = (Piece("kept", "".join(words)) for words in (old[:head], old[len(old) - tail :]))
    return _shortened([first, *middle, last])


def _alike(old: list[str], new: list[str]) -> int:
    """How many words the two begin with in common."""
    unlike = (place for place, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unlike, min(len(old), len(new)))


def _in_place(answer: str, edits: list[Edit]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for edit in edits:
        kept = Piece("kept", answer[position : edit.start])
        pieces += kept, Piece("removed", edit.before), Piece("added", edit.after)
        position = edit.end
    return _shortened([*pieces, Piece("kept", answer[position:])])


def _shortened(pieces: list[Piece]) -> list[Piece]:
    """Of what was kept, only the words beside a change. The first and last pieces are kept ones."""
    for place, (kind, text) in enumerate(pieces):
        if kind == "kept" and len(text) > 2 * _AROUND:
            start = text[:_AROUND].rsplit(" ", 1)[0] if place else ""
            end = text[-_AROUND:].split(" ", 1)[-1] if place + 1 < len(pieces) else ""
            pieces[place] = Piece(kind, " ".join(filter(None, [start, "…", end])))
    return [piece for piece in pieces if piece.text]


def _stated(visit: Visit, models: list[str], treatments: list[str]) -> Iterator[str]:
    for model in models:
        origin = visit.snapshot.settings.origins.get(model)
        if "state_identity" in treatments:
            yield identity_line(model)
        if "state_provider" in treatments and origin:
            yield provider_line(Origin(origin["provider"] or "", origin["family"] or ""))
