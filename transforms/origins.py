"""Who made a model, and which family it belongs to."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath
from types import MappingProxyType
from typing import Any

from .editions import NEWEST

FINE_TUNE = " fine-tune"  # ends the family of a third party's fine-tune

# What may stand before a model's own name: "us.meta.", "openai:", "ft:", "google_", "databricks-".
_HOST = re.compile(r"[a-z\d-]+[.:](?=[a-z])|(?:databricks|zai|google|meta-llama)[-_]")
_MOST_HOSTS = 3
# A router's choice of server, as in "org/model:nitro". With no "org/" it is a tag, and counts.
_ROUTE = re.compile(r"(/[^/:]+):[a-z-]+\Z")
# Azure's "models/gpt-4o/versions/3", and the "gemma3@" of Vertex's "gemma3@gemma-3-27b-it".
_CLOUD_VERSION = re.compile(r"/versions/[\w.-]{1,40}\Z|(?<=/)[\w.-]{1,40}@(?=[a-z]{3,20}[-\d])")
_SEPARATOR = re.compile(r"[\s_:@]")
_WORD = re.compile(r"[a-z]{3,}")


@dataclass(frozen=True)
class Origin:
    """The organisation that released a model, and the line of models that it is part of."""

    provider: str
    family: str


def find_origin(
    model: str, extra: Mapping[str, Origin] = MappingProxyType({}), edition: int = NEWEST
) -> Origin | None:
    """The origin of `model`, or None if unknown. A name in `extra`, in any case, wins."""
    wanted = model.casefold()
    for name, origin in extra.items():
        if name.casefold() == wanted:
            return origin
    return _built_in(wanted, edition >= 2)


@lru_cache(maxsize=1024)
def _built_in(model: str, from_2: bool) -> Origin | None:
    if from_2:
        model = _CLOUD_VERSION.sub("", model)
    path = PureWindowsPath(_ROUTE.sub(r"\1", model))  # parts at either kind of slash
    name = path.name
    for _ in range(_MOST_HOSTS + 1):
        if origin := _listed(name, from_2=False) or (from_2 and _listed(name, from_2=True)):
            account = "" if path.anchor else path.parent.name
            return _tuners(origin, name, account) if from_2 else origin
        if not (host := _HOST.match(name)):
            break
        name = name[host.end() :]
    return None


def _listed(model: str, from_2: bool) -> Origin | None:
    name = _SEPARATOR.sub("-", model)
    variants, families = _families(from_2)
    for pattern, origin in families:
        # Any other word may be somebody else's fine-tune, as in "llama-3-swallow-8b".
        if (found := pattern.match(name)) and variants.issuperset(_WORD.findall(name, found.end())):
            return origin
    return None


def _tuners(base: Origin, name: str, account: str) -> Origin:
    """The origin of whoever tuned the `base` model, if its name shows that a third party did."""
    table = _table()["fine_tunes"]
    row = table["families"].get(base.family)
    if not row or account in row["accounts"].split() or ".ft-" in name:  # Azure's own fine-tunes
        return base
    if set(re.findall("[a-z]+", name)).isdisjoint(f"{table['marks']} {row['marks']}".split()):
        return base
    is_tuner = account and account not in table["hosts"].split()
    return Origin(account if is_tuner else "Third party", base.family + FINE_TUNE)


@cache
def _families(from_2: bool) -> tuple[frozenset[str], list[tuple[re.Pattern[str], Origin]]]:
    parts = [_table(), _table()["from_2"]] if from_2 else [_table()]
    return frozenset(word for part in parts for word in part["variants"].split()), [
        (re.compile(f"(?:{row['name']})(?![a-z])"), Origin(row["provider"], family))
        for part in parts
        for family, row in part["families"].items()
    ]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("origins.toml").read_text("utf-8"))
