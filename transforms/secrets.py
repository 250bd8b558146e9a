"""Finds the secrets among a judge's params, and puts their hashes in their place."""

import hashlib
import re
from collections.abc import Callable
from typing import Any, cast

# Matched against a name's letters and digits. `eos_token` and `prompt_cache_key` are no secrets.
_SECRET_NAME = re.compile(
    r"(api|access|auth|secret|private|subscription|master|virtual|license)key(s|id)?$"
    r"|(api|access|auth|bearer|session|security|refresh|azuread|hf|hub|gateway)tokens?$"
    r"|^(key|token|auth|bearer|cookie)$|(secret|password|passwd|authorization|credentials?)$"
)
_SECRET_VALUE = re.compile(r"(Bearer |sk-|xai-|gsk_|hf_|AIza)\S{16,}")
_HASH = re.compile(r"\[secret sha256:[0-9a-f]{16}\]")


def hashed(secret: str) -> str:
    digest = hashlib.sha256(secret.encode(errors="replace")).hexdigest()
    return f"[secret sha256:{digest[:16]}]"


def hide_secrets(value: Any) -> Any:
    """A copy of any JSON value, with a hash for each secret. A second pass changes nothing."""
    return _replace(value, "", lambda _, secret: hashed(secret))


def find_secrets(value: Any) -> dict[str, str]:
    """Each secret in a JSON value, and the name that it stands under."""
    found: dict[str, str] = {}
    _replace(value, "", lambda name, secret: found.setdefault(secret, name))
    return found


def _replace(value: Any, name: str, change: Callable[[str, str], str]) -> Any:
    if isinstance(value, dict):
        members = cast(dict[str, Any], value)
        return {key: _replace(member, key, change) for key, member in members.items()}
    if isinstance(value, list):
        return [_replace(item, name, change) for item in cast(list[Any], value)]
    if not isinstance(value, str) or not value or _HASH.fullmatch(value):
        return value
    named = _SECRET_NAME.search(re.sub(r"[\W_]", "", name.lower()))
    return change(name, value) if named or _SECRET_VALUE.fullmatch(value) else value
