"""Which criterion each row is about, and on which scale. A scale is never guessed."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, cast

import polars as pl

from ...store.rows import OVERALL
from ...transforms.errors import InputError, suggestion
from ...transforms.judgments import Judgments, allowed
from ...transforms.scales import PASS_FAIL, TEN_POINTS, Range, Scale
from ..labelling.items import Criterion
from .contents import Contents

OneScale: TypeAlias = Sequence[float] | str
Scales: TypeAlias = "OneScale | Mapping[str, OneScale] | Mapping[str | None, OneScale] | None"

WIN_SHARE = Range(0.0, 1.0)
MOST_CRITERIA = 200
_NUMBER = r"\s*([-+]?\d+(?:\.\d+)?)\s*"


def given_scales(scale: Scales) -> dict[str | None, Scale]:
    """By criterion, in lower case. None holds the scale of all that are not named."""
    named: Mapping[Any, Any] = scale if isinstance(scale, Mapping) else {None: scale}
    return {
        name and str(name).strip().casefold(): _scale(one)
        for name, one in named.items()
        if one is not None
    }


def _scale(given: Any) -> Scale:
    ends = given
    if isinstance(given, str):
        if re.sub(r"[\W_]", "", given.lower()) == "passfail":
            return PASS_FAIL
        found = re.fullmatch(rf"{_NUMBER}(?:\.\.|-|–|to){_NUMBER}", given)
        ends = found.groups() if found else ()
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        raise InputError(
            f"{given!r} is not a scale. Write it as in --scale 1..5, or --scale pass_fail."
        ) from None
    if not (low < high and math.isfinite(high - low)):
        raise InputError(
            f"A scale cannot run from {low:g} to {high:g}. Give its lowest score and then a higher "
            "one, as in --scale 1..5."
        )
    return Range(low, high)


def with_criteria(source: Judgments, held: Contents) -> Judgments:
    """A source that names no criterion is about the log's only one."""
    known = list(held.criteria)
    if not source.frame["criterion"].null_count():
        names = source.frame["criterion"].unique(maintain_order=True)
        if held.is_study and (unknown := [name for name in names if name not in known]):
            source.refuse(
                source.frame.filter(criterion=unknown[0]),
                "the study has no criterion {criterion!r}. {advice}",
                advice=suggestion(unknown[0], known),
            )
        return source
    if len(known) > 1:
        raise InputError(
            f"{source.table.source}: the log has several criteria, and these rows do not say which "
            f"they are about. Add a column 'criterion' that holds one of: {', '.join(known[:20])}."
        )
    only = pl.lit(known[0] if known else OVERALL)
    return replace(source, frame=source.frame.with_columns(criterion=only))


def settle_criteria(
    sources: Sequence[Judgments],
    held: Contents,
    given: Mapping[str | None, Scale],
    *,
    pairwise: bool,
    recorded: bool,
) -> dict[str, Criterion]:
    """The log's criteria, and then the new ones. `recorded` says that FastChat's files are read."""
    criteria = held.criteria
    first_in = dict.fromkeys([OVERALL] * recorded, cast("Judgments | None", None))
    for source in sources:
        for name in source.frame["criterion"].unique(maintain_order=True):
            first_in.setdefault(name, source)
    names = list(dict.fromkeys([*criteria, *first_in]))
    if len(names) > MOST_CRITERIA:
        raise InputError(
            f"There are {len(names):,} criteria, such as {names[-1][:60]!r}, and a log takes "
            f"{MOST_CRITERIA}. Check that the criterion column holds names."
        )
    for name in given.keys() - {None, *map(str.casefold, names)}:
        raise InputError(
            f"--scale names {name!r}, which is no criterion. {suggestion(str(name), names)}"
        )
    for name, source in first_in.items():
        scale = given.get(name.casefold(), given.get(None))
        fixed = WIN_SHARE if pairwise else criteria[name].scale if name in criteria else None
        if scale and fixed and scale.ends() != fixed.ends():
            owner = "A pair's score is" if pairwise else f"In this log, {name} takes"
            raise InputError(
                f"{owner} {allowed(fixed)}, and --scale gives {allowed(scale)}. Leave out --scale, "
                "or import into a new log."
            )
        if source and not (scale or fixed):
            raise _no_scale(source, name, several=len(names) > 1)
        criteria.setdefault(name, Criterion(name, fixed or scale or TEN_POINTS))
    return criteria


def _no_scale(source: Judgments, name: str, *, several: bool) -> InputError:
    texts = source.frame.filter(criterion=name)["score"].drop_nulls()
    numbers = texts.str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    seen = ""
    if not numbers.is_empty():
        seen = f" Those here run from {numbers.min():g} to {numbers.max():g}."
    return InputError(
        f"{source.table.source}: the scale of {name if several else 'the scores'} is not known, "
        f"and is never guessed.{seen} Give the lowest and highest that were allowed, as in "
        f"--scale 1..5{f' for all criteria or --scale {name}=1..5 for one' * several}, or give "
        "--scale pass_fail."
    )
