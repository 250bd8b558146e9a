"""A design as a lock holds it, and how two of them differ."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, cast

import orjson
from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from ...transforms.criteria import OVERALL
from ...transforms.editions import FIRST
from ...transforms.secrets import hide_secrets
from ..planning.ids import digest
from . import schema

Json = dict[str, Any]
_ABSENT = object()


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Benchmark(_Open):
    reasoning: str = "keep"


class _Criterion(BaseModel):
    """Its wording is left out, since its hash covers that."""

    name: str
    scale: list[float]
    choices: dict[str, float] = {}
    sha256: str


class _Judge(_Open):
    params: Json
    retired: bool = False

    _hidden = field_validator("params")(hide_secrets)


class _Design(_Open):
    """A key that a later release adds has a default here, which keeps older locks valid."""

    edition: int = FIRST
    benchmark: _Benchmark
    criteria: list[_Criterion]
    design: schema.Design
    analysis: schema.Analysis
    judges: dict[str, _Judge]
    columns: dict[str, dict[str, str]] = {}
    joined: Json | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_criterion(cls, stored: Json) -> Json:
        own = {"name": OVERALL, "scale": stored["scale"], "sha256": stored["hashes"]["rubric"]}
        return {"criteria": [own]} | stored


def in_todays_terms(design: Json) -> Json:
    return _Design.model_validate(design).model_dump(mode="json")


def differences(old: Json, new: Json) -> list[str]:
    # A file that has only moved is the same file. A newer parser reads the old replies again, and
    # the report says so.
    paths = {(PurePosixPath(path).name, sha): path for path, sha in new["files"].items()}
    files = {
        path if path in new["files"] else paths.get((PurePosixPath(path).name, sha), path): sha
        for path, sha in old["files"].items()
    }
    old = old | {"files": files, "parser_version": new["parser_version"]}
    return list(_differences(old | {"criteria": _by_name(old)}, new | {"criteria": _by_name(new)}))


def swapped(old: Json, new: Json) -> str | None:
    """What no amendment may change, if `new` has changed it."""
    was, now = _by_name(old), _by_name(new)
    for name in was.keys() & now.keys():
        if was[name]["sha256"] != now[name]["sha256"]:
            return "the rubric" if name == OVERALL else f"the rubric of {name}"
    if old["edition"] != new["edition"]:  # Another edition may read the same files otherwise.
        changed = set(old["files"].values()) - set(new["files"].values())
        return "the files along with the edition" if changed else None
    if old["hashes"]["split"] != new["hashes"]["split"]:
        return "which questions are asked"
    kept = sorted(old["items"].keys() & new["items"].keys())
    hashes = [(old["items"], new["items"])] + [
        (old["columns"][name], new["columns"][name])
        for name in old["columns"].keys() & new["columns"].keys()
    ]
    models = [model for model in kept if any(was[model] != now[model] for was, now in hashes)]
    if models or not kept:
        return f"the items (those of {', '.join(models[:5]) or 'every model'} differ)"
    return None


def _by_name(design: Json) -> Json:
    return {criterion["name"]: criterion for criterion in design["criteria"]}


def _differences(old: object, new: object, name: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        was, now = cast(Json, old), cast(Json, new)
        for key in was | now:
            inner = f"the file {key}" if name == "files" else f"{name}.{key}".lstrip(".")
            yield from _differences(was.get(key, _ABSENT), now.get(key, _ABSENT), inner)
    elif old is _ABSENT or new is _ABSENT:
        yield f"{name} was {'added' if old is _ABSENT else 'removed'}"
    elif digest(cast(object, old)) != digest(new):  # As in a call's id, 1 is not 1.0.
        values = [orjson.dumps(value).decode() for value in (cast(object, old), new)]
        short = all(len(value) < 60 for value in values)
        yield f"{name} changed" + (f" from {values[0]} to {values[1]}" if short else "")
