"""One spelling for each model, rater, criterion and question, since typed tables vary."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import polars as pl

from ...transforms.judgments import Judgments
from .contents import Contents


def spelt_alike(sources: Sequence[Judgments], held: Contents) -> list[Judgments]:
    """The log's spelling wins, and then the commonest."""
    if not sources:
        return []
    known: dict[tuple[str, ...], tuple[Iterable[str], Callable[[str], str]]] = {
        ("model", "opponent"): (_distinct(held.digests["model"]), _caseless),
        ("rater",): ([*held.families, *_distinct(held.labels["rater"])], _caseless),
        ("rater_family",): (held.families.values(), _caseless),
        ("criterion",): (held.criteria, _words),
        ("category",): (_distinct(held.responses["category"]), _words),
    }
    questions = _distinct(held.digests["question_id"])
    frames = [_with_whole_ids(source.frame, questions) for source in sources]
    frames = [frame.with_columns(pl.col("arm").str.to_lowercase()) for frame in frames]
    for columns, (names, key) in known.items():
        cells = pl.concat(frame[column] for frame in frames for column in columns).drop_nulls()
        counts = cells.alias("name").value_counts().sort("count", "name", descending=True)
        exact, first = set(names), dict[str, str]()
        for name in [*names, *counts["name"]]:
            first.setdefault(key(name), name)
        spelling = {name: first[key(name)] for name in counts["name"] if name not in exact}
        frames = [frame.with_columns(pl.col(columns).replace(spelling)) for frame in frames]
    return [replace(source, frame=frame) for source, frame in zip(sources, frames, strict=True)]


def _with_whole_ids(frame: pl.DataFrame, known: list[str]) -> pl.DataFrame:
    """pandas writes 81 as 81.0. Beside an id such as 81.1, that is an id of its own."""
    ids = frame["question_id"]
    if not ids.str.contains(r"^\d+(\.0)?$").all():
        return frame
    question = pl.col("question_id")
    whole = pl.when(question.is_in(known)).then(question).otherwise(question.str.strip_suffix(".0"))
    return frame.with_columns(whole)


def _distinct(names: pl.Series) -> list[str]:
    return names.drop_nulls().unique().sort().to_list()


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _words(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", _caseless(name)).rstrip(".")
