"""Takes keys out of what a server sends back, however it has escaped them."""

import re
from collections.abc import Iterable
from functools import cache

# A key as short as a local server's "none" is no secret, and would match innocent text.
_SHORTEST_SECRET = 8
_LETTER_OR_DIGIT = "(?:[357][0-9]|[46][1-9a-fA-F]|[57][aA])"
_JSON_LETTER = re.compile(rf"\\u00{_LETTER_OR_DIGIT}")
_URL_LETTER = re.compile(f"%{_LETTER_OR_DIGIT}")
_HTML_NAMES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "/": "sol", "+": "plus"}


class Secrets:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # For each secret, its longest run of letters and digits, which encoders leave alone.
        self._marks: dict[str, str] = {}
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        for whole in secrets:
            # A header's value may be "Bearer KEY", of which a server echoes only the key.
            for secret in (whole, whole.rpartition(" ")[2]):
                if len(secret) >= _SHORTEST_SECRET:
                    self._marks[secret] = max(re.split("[^A-Za-z0-9]", secret), key=len)

    def redact(self, text: str) -> str:
        """This runs on every reply, so the slow search is kept for those that might hold a key."""
        if not self._marks:
            return text
        letters_may_be_escaped = _escapes_letters(text)
        suspects = [s for s, mark in self._marks.items() if letters_may_be_escaped or mark in text]
        for secret in sorted(suspects, key=len, reverse=True):  # One may begin another.
            text = _spellings(secret).sub("[key]", text)
        return text


def _escapes_letters(text: str) -> bool:
    return bool(
        ("\\" in text and _JSON_LETTER.search(text)) or ("%" in text and _URL_LETTER.search(text))
    )


@cache
def _spellings(secret: str) -> re.Pattern[str]:
    return re.compile("".join(map(_character, secret)))


def _character(character: str) -> str:
    """As it is, or escaped for JSON, an address or HTML. A gateway may escape an error again."""
    code = ord(character)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    escapes = rf"\\{{1,4}}u{code:04x}|{percent}|&#x0*{code:x};|&#0*{code};"
    if character.isalnum():
        return f"(?:{character}|(?i:{escapes}))"
    if character in _HTML_NAMES:
        escapes += f"|&{_HTML_NAMES[character]};"
    # In an address's query, a space and a plus sign stand for each other.
    plain = "(?:[ +]|%2[0Bb])" if character in " +" else re.escape(character)
    return rf"(?:\\{{0,7}}{plain}|(?i:{escapes}))"
