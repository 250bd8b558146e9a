"""Who made a model, and which family it belongs to."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath
from types import MappingProxyType

from .editions import NEWEST

# What may stand before a model's own name: "us.meta.", "openai:", "ft:", "google_", "databricks-".
_HOST = re.compile(r"[a-z\d-]+[.:](?=[a-z])|(?:databricks|zai|google|meta-llama)[-_]")
_MOST_HOSTS = 3
# A router's choice of server, as in "org/model:nitro". With no "org/" it is a tag, and counts.
_ROUTE = re.compile(r"(/[^/:]+):[a-z-]+\Z")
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
    return _built_in(wanted)


@lru_cache(maxsize=1024)
def _built_in(model: str) -> Origin | None:
    name = PureWindowsPath(_ROUTE.sub(r"\1", model)).name  # parts at either kind of slash
    for _ in range(_MOST_HOSTS + 1):
        if origin := _listed(name):
            return origin
        if not (host := _HOST.match(name)):
            break
        name = name[host.end() :]
    return None


def _listed(model: str) -> Origin | None:
    name = _SEPARATOR.sub("-", model)
    variants, families = _table()
    for pattern, origin in families:
        # Any other word may be somebody else's fine-tune, as in "llama-3-swallow-8b".
        if (found := pattern.match(name)) and variants.issuperset(_WORD.findall(name, found.end())):
            return origin
    return None


@cache
def _table() -> tuple[frozenset[str], list[tuple[re.Pattern[str], Origin]]]:
    table = tomllib.loads(Path(__file__).with_name("origins.toml").read_text("utf-8"))
    return frozenset(table["variants"].split()), [
        (re.compile(f"(?:{row['name']})(?![a-z])"), Origin(row["provider"], family))
        for family, row in table["families"].items()
    ]
