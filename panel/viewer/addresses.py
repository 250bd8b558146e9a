"""A page's state is all in its address. This reads it from there, and writes links."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from ...transforms.errors import InputError

_MOST_DIGITS = 12


@dataclass(frozen=True)
class Address:
    """Every link carries the token. A cookie would be sent to all other ports of this machine."""

    path: str
    query: Mapping[str, str]
    token: str

    def to(self, path: str, /, **query: object) -> str:
        """A link to another page, which keeps the criterion."""
        return self._link(path, {"criterion": self.get("criterion")} | query)

    def but(self, **changes: object) -> str:
        """A link to this page with some of its state changed. None takes a part away."""
        return self._link(self.path, {**self.query, **changes})

    def packed(self) -> str:
        """This state as one value, so that another page's address can carry it."""
        return urlencode(
            {name: value for name, value in self.query.items() if value} or {"page": 1}
        )

    def unpacked(self, name: str, path: str) -> "Address | None":
        return (
            Address(path, dict(parse_qsl(text)), self.token) if (text := self.get(name)) else None
        )

    def get(self, name: str) -> str | None:
        return self.query.get(name) or None

    def one_of(self, name: str, allowed: Collection[str]) -> str | None:
        if (value := self.get(name)) is not None and value not in allowed:
            raise InputError(f"There is no {name} {value[:80]!r} here.")
        return value

    def number(self, name: str) -> float | None:
        if (text := self.get(name)) is None:
            return None
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{name} is {text[:40]!r}. Give a number, such as 2.5.")
        return value

    def whole(self, name: str, default: int) -> int:
        if (text := self.get(name)) is None:
            return default
        if not (text.isdecimal() and len(text) <= _MOST_DIGITS):
            raise InputError(f"{name} is {text[:40]!r}. Give a whole number, such as 1.")
        return int(text)

    def _link(self, path: str, query: Mapping[str, object]) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        return f"{path}?{urlencode(given | {'token': self.token})}"


@dataclass(frozen=True)
class Paging:
    """One page of a long list. Pages count from 1."""

    page: int
    total: int
    size: int

    @staticmethod
    def of(address: Address, total: int, size: int) -> "Paging":
        last = max(1, math.ceil(total / size))
        return Paging(min(max(address.whole("page", 1), 1), last), total, size)

    @property
    def start(self) -> int:
        return (self.page - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)
