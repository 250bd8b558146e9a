"""Keeps text from users and models inert wherever it is shown."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey. Tabs and newlines stay."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_json(json: str) -> str:
    """The same JSON, with those characters as its own escapes."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", json)


def well_formed(text: str) -> str:
    """Replace half surrogate pairs, which JSON can spell but UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)
