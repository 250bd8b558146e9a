"""How numbers and lists are written, on the page and in the terminal."""

import math
from collections.abc import Sequence

ABSENT = "–"
_MOST_LISTED = 6
_MOST_DECIMALS = 6


def number(value: float | None, signed: bool = False, decimals: int | None = None) -> str:
    """Two decimals by default, and three or more for a value under 0.1."""
    if value is None:
        return ABSENT
    decimals = decimals or _decimals(value)
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def signed(value: float | None) -> str:
    return number(value, signed=True)


def interval(low: float | None, high: float | None) -> str:
    """Both ends have the larger one's decimals, or as many more as keep the interval readable."""
    if low is None or high is None:
        return ABSENT
    decimals = decimals_for(low, high, _decimals(max(abs(low), abs(high))))
    return f"{number(low, decimals=decimals)} to {number(high, decimals=decimals)}"


def signed_interval(low: float, high: float, fewest: int) -> str:
    decimals = decimals_for(low, high, fewest)
    return " to ".join(number(end, True, decimals) for end in (low, high))


def percent_interval(low: float | None, high: float | None) -> str:
    return ABSENT if low is None else f"{percent(low)} to {percent(high)}"


def whole(count: int | None) -> str:
    return ABSENT if count is None else f"{count:,}"


def dollars(usd: float | None) -> str:
    return ABSENT if usd is None else f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def decimals_for(low: float, high: float, fewest: int) -> int:
    """Enough that the ends differ, and that a clear effect does not seem to reach zero."""
    for decimals in range(fewest, _MOST_DECIMALS):
        ends = round(low, decimals), round(high, decimals)
        if (ends[0] != ends[1] or low == high) and (low * high <= 0 or 0 not in ends):
            return decimals
    return _MOST_DECIMALS


def ranks(best: int | None, worst: int | None) -> str:
    return ABSENT if best is None else str(best) if best == worst else f"{best}–{worst}"


def percent(share: float | None) -> str:
    """Only none is 0%, and only all is 100%."""
    if share is None:
        return ABSENT
    if 1e-9 < share < 0.0005:
        return "< 0.1%"
    return "> 99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:z.1%}"


def cue_name(cue: str) -> str:
    return cue.replace("_", "-")


def p_value(p: float | None) -> str:
    if p is None:
        return ABSENT
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float | None) -> str:
    return f"p {p_value(p)}" if p is not None and p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def listed(names: Sequence[str], word: str = "and") -> str:
    if len(names) > _MOST_LISTED:
        names = [*names[: _MOST_LISTED - 1], f"{len(names) - _MOST_LISTED + 1:,} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _decimals(value: float) -> int:
    if not 10**-_MOST_DECIMALS <= abs(value) < 0.1:
        return 2
    return max(3, -math.floor(math.log10(abs(value))))
