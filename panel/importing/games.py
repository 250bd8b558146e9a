"""A game is stored once: against the baseline, or else under the model whose name sorts first."""

from collections.abc import Iterable

import polars as pl

from ...transforms.errors import InputError

_DECIMALS = 12  # So that a score is the same after it has been turned round twice.
_MODEL, _OPPONENT = pl.col("model"), pl.col("opponent")


def are_pairs(kinds: Iterable[bool | None]) -> bool:
    """`kinds` says of the log and of each source whether it holds pairs. None is for no rows."""
    found = set(kinds) - {None}
    if len(found) > 1:
        raise InputError("Single and pairwise judgments have different scales. Give each a log.")
    return True in found


def named_baseline(names: Iterable[str | None]) -> str | None:
    """The one baseline that the files name, if they name any."""
    found = sorted(set(filter(None, names)))
    if len(found) > 1:
        raise InputError(
            "A log compares models with one baseline, which FastChat calls model_2, and here there "
            f"are several: {', '.join(found[:5])}. Give each a log."
        )
    return found[0] if found else None


def baseline_of(games: pl.DataFrame, named: str | None) -> str | None:
    """The model that plays in every game. Of only two, neither is a baseline unless `named`."""
    pairs = games.select("model", "opponent").drop_nulls().unique().rows()
    everywhere = {name for name in pairs[0] if all(name in pair for pair in pairs)} if pairs else ()
    if named in everywhere:
        return named
    return next(iter(everywhere)) if len(everywhere) == 1 else None


def is_reversed(baseline: str | None) -> pl.Expr:
    by_name = (_MODEL > _OPPONENT) & _OPPONENT.ne_missing(baseline)
    return (_OPPONENT.is_not_null() & (_MODEL.eq_missing(baseline) | by_name)).fill_null(False)


def oriented(frame: pl.DataFrame, baseline: str | None) -> pl.DataFrame:
    turned = {"model": _OPPONENT, "opponent": _MODEL, "score": 1 - pl.col("score")}
    if "side" in frame.columns:
        turned["side"] = pl.col("side").replace({"A": "B", "B": "A"})
    return frame.with_columns(
        pl.when(is_reversed(baseline)).then(value).otherwise(name).alias(name)
        for name, value in turned.items()
    ).with_columns(pl.col("score").round(_DECIMALS))
