"""The sample as a CSV file that anyone can fill in, and the way from its rows back to the log."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import polars as pl

from ...store.reader import Target
from ...transforms.errors import InputError
from ...transforms.judgments import Judgments, allowed, scored
from ...transforms.spreadsheet import csv_text
from .items import PREFERENCES, Given, Item, Unit
from .sample import QUESTIONS, draw_sample, known_rater, labels_given

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest over the rows below.
_CELL_UNITS = 32_000
_CUT = "\n\n[A spreadsheet cannot hold the rest of this text. Label it with `blindpanel label`.]"


def write_sheet(target: Target, path: Path, rater: str, questions: int = QUESTIONS) -> int:
    """Write the sample, with the labels that the rater has given so far, and count its rows."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: a sheet is a CSV file. End its name in .csv.")
    rater = known_rater(target, rater)
    given = labels_given(target, rater)
    rows = [_row(item, rater, given.get(item.id)) for item in draw_sample(target, questions)]
    frame = pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)
    kept = [c for c in frame if c.count() or c.name in ("score", "note")]
    try:
        # Without the byte order mark, Excel shows every accented letter wrongly.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            file.write(csv_text(frame.select(kept), header=True))
    except FileExistsError:
        raise InputError(f"{path} exists, and may hold labels. Choose another name.") from None
    return len(rows)


def take_back(
    sheet: Judgments, units: Iterable[Unit], digests: Mapping[tuple[str, str, int], str | None]
) -> Judgments:
    """The sheet's filled rows, with the model, question and criterion that each one stands for."""
    by_id = {unit.id: unit for unit in units}
    rows = sheet.frame.filter(pl.col("score").is_not_null())
    if rows.is_empty():
        raise InputError(f"{sheet.table.source} has no scores. Fill in its score column, and save.")
    names = rows["sheet_row"].str.to_lowercase().to_list()
    found = [by_id.get(name.partition("-")[0]) for name in names]
    sheet.refuse(
        rows.filter(pl.Series([unit is None for unit in found])),
        "the log has nothing for the sheet_row {sheet_row!r}. Give the study that the sheet was "
        "written for, and leave that column as it was.",
    )
    known = cast("list[Unit]", found)

    def name_now(unit: Unit) -> str:
        models = (unit.model, unit.opponent or "")
        return _row_name(unit, [digests.get((m, unit.question_id, unit.turn)) for m in models])

    schema = rows.select(Unit._fields).schema
    rows = rows.with_columns(
        *pl.DataFrame(known, schema, orient="row"),
        rater=pl.col("rater").str.strip_prefix("'"),
        note=pl.col("note").str.replace(r"^'([=+\-@])", "$1"),
        # Its text is blinded, and may be cut, so it must not pass for the log's.
        **dict.fromkeys(["prompt", "response"], pl.lit(None, pl.String)),
        sampled=True,
        swapped=pl.Series([unit.swapped for unit in known]),
        current=pl.Series([name_now(u) == name for u, name in zip(known, names, strict=True)]),
    )
    notes = sheet.notes
    if stale := rows.filter(~pl.col("current")).height:
        notes += (
            f"{sheet.table.source}: {stale:,} of its labels were left out, because those answers "
            "have changed since it was written. Write a new sheet for them.",
        )
    sheet = replace(sheet, frame=rows.filter("current"), notes=notes)
    if rows["opponent"].count():
        sheet = scored(sheet, dict.fromkeys(rows["criterion"], PREFERENCES))
        score = pl.when("swapped").then(1 - pl.col("score")).otherwise("score").cast(pl.String)
        sheet = replace(sheet, frame=sheet.frame.with_columns(score=score).drop("choice"))
    return replace(sheet, frame=sheet.frame.drop("swapped", "current"))


def _row(item: Item, rater: str, given: Given | None) -> dict[str, str | None]:
    *earlier, judged = item.turns
    sides = ["answer"] if len(judged.answers) == 1 else ["answer A", "answer B"]
    history = [
        f"{who}: {text}"
        for turn in earlier
        for who, text in zip(["question", *sides], [turn.question, *turn.answers], strict=True)
    ]
    texts = {
        "earlier turns": "\n\n".join(history),
        "given": "\n\n".join(f"{name}:\n{_text(value)}" for name, value in item.shown.items()),
        "question": judged.question,
        **dict(zip(sides, judged.answers, strict=True)),
    }
    return {
        "sheet_row": _row_name(item.unit, item.digests),
        "rater": rater,
        **{name: _fitted(text) if text or name in sides else None for name, text in texts.items()},
        "criterion": item.criterion,
        "what to judge": _fitted(item.wording),
        "write": allowed(item.scale),
        "score": given and given.verdict,
        "note": given and given.note,
    }


def _row_name(unit: Unit, digests: Iterable[str | None]) -> str:
    """Its second part changes with the answers, so a label never moves to a new answer."""
    seen = "".join(filter(None, digests))
    return f"{unit.id}-{hashlib.sha256(seen.encode()).hexdigest()[:6]}"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n\n".join(f"[{n}] {text}" for n, text in enumerate(cast("list[Any]", value), 1))
    return str(value)


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _CELL_UNITS:
        return text
    return units[: 2 * _CELL_UNITS].decode("utf-16-le", "ignore") + _CUT
