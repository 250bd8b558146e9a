"""What a judge's calls cost: at a price that the study gives, or at one from genai-prices."""

import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ...transforms.model_names import bare_name
from .wire import Reply

_BATCH_DISCOUNT = 0.5
# A listed price can change with the date, or with the hour of the day.
_FRESH_SECONDS = 60


class Rates(NamedTuple):
    """US dollars for a million tokens, in a call whose input is over `above` tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    above: int = -1

    def halved(self) -> "Rates":
        return Rates(*(rate * _BATCH_DISCOUNT for rate in self[:5]), above=self.above)


# The rates for the shortest prompts come first.
Tiers = list[Rates]


class Prices:
    """The library takes longer to price a call than we take to make one, so rates are kept."""

    def __init__(self, source: str, look_up: Callable[[bool], Tiers]) -> None:
        self.source, self._look_up = source, look_up
        self._tiers: dict[bool, Tiers] = {}
        self._minute = 0.0

    def tiers(self, batch: bool) -> Tiers:
        if (minute := time.time() // _FRESH_SECONDS) != self._minute:
            self._tiers = {False: self._look_up(False), True: self._look_up(True)}
            self._minute = minute
        return self._tiers[batch]

    def cost(self, input_tokens: float, output_tokens: float, batch: bool) -> float:
        """At the ordinary rates, so that the tokens may be those of many calls."""
        rates = self.tiers(batch)[0]
        return (input_tokens * rates.input + output_tokens * rates.output) / 1e6

    def most(self, input_tokens: float, output_tokens: float, batch: bool) -> float:
        """The most that one call of up to so many tokens can cost, for a budget to set aside.

        A provider may write a whole prompt to its cache unasked, which costs more than reading it.
        """
        rates = _tier(self.tiers(batch), input_tokens)
        dearest = max(rates.input, rates.cache_write, rates.cache_write_1h)
        return (input_tokens * dearest + output_tokens * rates.output) / 1e6

    def charge(self, reply: Reply, batch: bool) -> float | None:
        """One call, at the rates for its own size and its use of the cache."""
        inputs, outputs = reply.input_tokens, reply.output_tokens
        if inputs is None or outputs is None:
            return None
        rates = _tier(self.tiers(batch), inputs)
        usd = inputs * rates.input + outputs * rates.output
        if reply.cache_read_tokens or reply.cache_write_tokens:
            written = min(reply.cache_write_tokens or 0, inputs)
            for_an_hour = min(reply.cache_write_1h_tokens or 0, written)
            read = min(reply.cache_read_tokens or 0, inputs - written)
            usd += read * (rates.cache_read - rates.input)
            usd += written * (rates.cache_write - rates.input)
            usd += for_an_hour * (rates.cache_write_1h - rates.cache_write)
        return usd / 1e6


def _tier(tiers: Tiers, input_tokens: float) -> Rates:
    for rates in reversed(tiers):
        if input_tokens > rates.above:
            return rates
    return tiers[0]


def typed(rates: Rates) -> Prices:
    return Prices("the study file", lambda batch: [rates.halved() if batch else rates])


def listed(provider: str, model: str, params: Mapping[str, Any]) -> Prices | None:
    """The price that comes with the installed genai-prices, which opens no connection."""
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, entry = get_snapshot().find_provider_model(model, None, provider, None)
    except LookupError:
        return None
    # The library matches loosely: it gives an unknown NAME-mini the price of NAME.
    if bare_name(model) not in map(bare_name, [entry.id, *_names(entry.match)]):
        return None
    context = {key: str(params[key]) for key in ("service_tier", "speed") if key in params}

    def look_up(batch: bool) -> Tiers:
        now = datetime.now(UTC)
        if not batch:
            return _tiers(entry.get_prices(now, context))
        standard = _tiers(entry.get_prices(now))
        batched = _tiers(entry.get_prices(now, {"processing": "batch"}))
        return batched if batched != standard else [rates.halved() for rates in standard]

    now = entry.get_prices(datetime.now(UTC))
    if now.input_mtok is None or now.output_mtok is None:
        return None
    return Prices(f"genai-prices {genai_prices.__version__}: {entry.id}", look_up)


def _names(clause: Any) -> Iterator[str]:
    """The names that the library's rule for a model spells out."""
    rule: dict[str, Any] = clause.__dict__
    for kind, value in rule.items():
        if kind in ("or_", "and_"):
            for inner in value:
                yield from _names(inner)
        elif kind != "regex":
            yield value


def _tiers(price: Any) -> Tiers:
    """Each of the library's rates is a number, or has tiers of its own, or is absent."""
    writes = price.input_mtok if price.cache_write_mtok is None else price.cache_write_mtok
    rates = [
        price.input_mtok,
        price.output_mtok,
        price.input_mtok if price.cache_read_mtok is None else price.cache_read_mtok,
        writes,
        writes if price.cache_write_1h_mtok is None else price.cache_write_1h_mtok,
    ]
    starts = {tier.start for rate in rates for tier in getattr(rate, "tiers", ())}
    return [
        Rates(*(_rate(rate, above) for rate in rates), above=above)
        for above in (-1, *sorted(starts))
    ]


def _rate(rate: Any, above: int) -> float:
    passed = [tier.price for tier in getattr(rate, "tiers", ()) if tier.start <= above]
    return float(passed[-1] if passed else getattr(rate, "base", rate) or 0)
