"""How numbers and lists are written, on the page and in the terminal."""

from collections.abc import Sequence

ABSENT = "–"
_MOST_LISTED = 6


def number(value: float | None, signed: bool = False) -> str:
    """Two decimals, or three where two would hide that a value is not zero."""
    if value is None:
        return ABSENT
    decimals = 3 if 0.0005 <= abs(value) < 0.1 else 2
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def signed(value: float | None) -> str:
    return number(value, signed=True)


def interval(low: float | None, high: float | None) -> str:
    return ABSENT if low is None else f"{number(low)} to {number(high)}"


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{share:z.1%}".replace("-", "−")


def p_value(p: float | None) -> str:
    if p is None:
        return ABSENT
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float | None) -> str:
    return f"p {p_value(p)}" if p is not None and p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_LISTED:
        names = [*names[: _MOST_LISTED - 1], f"{len(names) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
