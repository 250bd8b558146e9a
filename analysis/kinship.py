"""Which of the scored models, and of the other judges, are a judge's relatives.

Two are related if they share a family or a provider, in any letter case. Files from elsewhere often
give a maker where a family is asked for, so either name may match either.
"""

from collections import defaultdict

import polars as pl

from ..transforms.origins import find_origin
from .data import CriterionData
from .stats.favouritism import Kin

PLACEHOLDERS = {"", "?", "-", "...", "…", "n/a", "na", "none", "null", "tbd", "todo", "unknown"}
"""What people type for an origin that they do not know."""


def kinship(data: CriterionData) -> dict[str, Kin]:
    """Each judge's relatives. A baseline counts among the models."""
    settings = data.settings
    scored = pl.concat([data.scores["model"], data.scores["opponent"]]).drop_nulls().unique().sort()
    families = dict(data.responses.select("model", "model_family").unique().rows())
    models: dict[str, set[str]] = {}
    makers: dict[str, set[str]] = defaultdict(set)
    for model in scored:
        given = settings.origins.get(model) or {}
        family = given.get("family") or families.get(model)
        models[model] = _names(family, given.get("provider")) or _known(model)
        if not given and (known := _known(model)) & models[model]:
            models[model] |= known
        makers[(family or "").casefold()] |= _names(given.get("provider"))

    asked = {judge.name: judge.model for judge in settings.judges}
    judges = {
        judge: _names(family) | makers[family.casefold()] | _known(asked.get(judge) or judge)
        for judge, family in sorted(data.scores.select("judge", "family").unique().rows())
    }
    found: dict[str, Kin] = {}
    for judge, names in judges.items():
        called = _bare(asked.get(judge) or judge)
        itself = next((model for model in models if _bare(model) == called), None)
        related = names | models.get(itself or "", set())
        found[judge] = Kin(
            [model for model, theirs in models.items() if related & theirs or model == itself],
            itself,
            [other for other, theirs in judges.items() if related & theirs],
        )
    return found


def _names(*names: str | None) -> set[str]:
    return {name.strip().casefold() for name in names if name} - PLACEHOLDERS


def _known(model: str) -> set[str]:
    origin = find_origin(model)
    return _names(origin.provider, origin.family) if origin else set()


def _bare(model: str) -> str:
    """A model's name without its host or its owner."""
    return model.rpartition("/")[2].casefold()
