"""From the text of a score to its number, on a scale that is given and never guessed."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from ..scales import Scale
from .table import EMPTY, Judgments

_YES, _NO = ("pass", "true", "yes"), ("fail", "false", "no")
# On a scale that stops short of this, a comma cannot be separating thousands.
_THOUSAND = 1000


def scored(judgments: Judgments, scales: Mapping[str, Scale]) -> Judgments:
    """The same rows with `score` as a number, and `choice` spelt as the scale spells it.

    Every row's criterion must be in `scales`.
    """
    texts = judgments.frame.select("criterion", "score").unique().drop_nulls()
    readings = pl.DataFrame(
        [(name, text, *read_score(text, scales[name])) for name, text in texts.rows()],
        {"criterion": pl.String, "score": pl.String, "number": pl.Float64, "choice": pl.String},
        orient="row",
    )
    frame = judgments.frame.join(
        readings, ["criterion", "score"], how="left", maintain_order="left"
    )
    # The scale is asked first, since "none" or "n/a" may be one of its choices.
    bad = frame.filter(pl.col("number").is_null(), ~pl.col("score").str.to_lowercase().is_in(EMPTY))
    if not bad.is_empty():
        judgments.refuse(
            bad,
            "the score is {score!r}, and {criterion} takes {takes}. Mend the cell, or "
            "leave it empty for a missing verdict.",
            takes=allowed(scales[bad["criterion"][0]]),
        )
    return replace(judgments, frame=frame.with_columns(score="number").drop("number"))


def read_score(text: str, scale: Scale) -> tuple[float | None, str | None]:
    """The number and the choice that a cell stands for. Off the scale, both are None."""
    choices, (low, high) = scale.choices(), scale.ends()
    text = text.strip()
    for word, value in choices.items():
        if word.casefold() == text.casefold():
            return value, word
    if (low, high) == (0, 1) and text.lower() in (*_YES, *_NO) and len(choices) <= 2:
        number = float(text.lower() in _YES)
    else:
        # A sheet guards a negative number with an apostrophe.
        text = unicodedata.normalize("NFKC", text).removeprefix("'").replace("−", "-")
        try:
            number = float(text.replace(",", ".") if max(-low, high) < _THOUSAND else text)
        except ValueError:
            return None, None
    if not choices:
        return (number, None) if low <= number <= high else (None, None)
    words = [word for word, value in choices.items() if value == number]
    return (number, words[0]) if len(words) == 1 else (None, None)


def allowed(scale: Scale) -> str:
    if choices := scale.choices():
        return f"one of {', '.join(choices)}"
    return "a number from {:g} to {:g}".format(*scale.ends())
