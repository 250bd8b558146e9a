"""Whether two names are of one model, as each host spells it in a way of its own."""

import re

_CLOUD_NAME = re.compile(r"(?:[a-z-]+\.)+([a-z].*?)(?:-v\d+)?(?::\w+)*")  # us.meta.NAME-v1:0
_EDITION = re.compile(
    r"(?:[-_:]latest|:(?:free|nitro|floor|exacto)"
    r"|-\d{4}-\d\d-\d\d|-\d\d-\d{4}|-\d{8}|-\d{6}|-\d{4}|-0\d\d|-0)$"
)


def bare_name(model: str) -> str:
    """The name without its vendor's prefix, its date and the version of its snapshot."""
    name = model.strip().lower().rpartition("/")[2].partition("@")[0].removesuffix(".gguf")
    if cloud := _CLOUD_NAME.fullmatch(name[:500]):
        name = cloud[1]
    return re.sub(r"[._]", "-", _EDITION.sub("", name))


def same_model(requested: str, served: str) -> bool:
    """Whether `served` is the model that was asked for, give or take a date, version or prefix.

    `requested` may begin with its provider, as a study spells it.
    """
    return bare_name(requested) == bare_name(served)
