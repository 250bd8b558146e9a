"""A study's judges: who each is, and how to reach it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import orjson
from yarl import URL

from ...transforms.errors import InputError
from ...transforms.model_names import same_model
from ...transforms.origins import Origin, find_origin
from ...transforms.scales import TEN_POINTS, Scale
from ...transforms.secrets import find_secrets, hashed, hide_secrets
from ...transforms.templates import Prompt
from ..providers import prices
from ..providers.examples import SUGGESTED_CAP
from ..providers.hosts import HOSTS, Host, host_of
from ..providers.http import Endpoint, Http, Transport
from ..providers.limits import Limits
from ..providers.replies import read_reply
from ..providers.structured import verdict_schema
from ..providers.wire import Json, Reply, merged
from . import judge_keys, schema
from .judge_access import Access

_ADD_A_PRICE = "Add to it, in USD a million tokens: price = { input = 3.0, output = 15.0 }"
_FREE = judge_keys.Price(input=0, output=0).rates()


@dataclass(frozen=True)
class Judge:
    """`digest` is all of a judge that a call's id holds: its model, params and `_manner`."""

    name: str
    family: str
    digest: str
    host: Host
    model_id: str
    fields: Json
    settings: judge_keys.Judge
    # With `structured`, the fields for each scale that has been met. A study has only a few.
    _by_scale: list[tuple[Scale, Json]] = field(
        default_factory=list[tuple[Scale, Json]], repr=False, compare=False
    )

    @cached_property
    def output_cap(self) -> int | None:
        return self.host.wire.output_cap(self.fields)

    @property
    def cap_covers_reasoning(self) -> bool:
        """xAI's cap limits only the visible text, at its own address and through gateways."""
        return self.host is not HOSTS["xai"] and "grok" not in self.model_id.lower()

    @property
    def connections(self) -> int:
        one_at_a_time = self.host.in_process and not self.simulated
        return 1 if one_at_a_time else self.settings.max_connections

    @property
    def limits(self) -> Limits:
        return Limits(self.settings.requests_per_minute, self.settings.tokens_per_minute)

    @property
    def batch(self) -> bool:
        return self.settings.batch

    @property
    def retired(self) -> bool:
        return self.settings.retired

    @property
    def simulated(self) -> bool:
        return self.host is HOSTS["simulated"]

    def notes(self) -> list[str]:
        """What the user should know of this judge before any call."""
        notes: list[str] = []
        if self.simulated:
            notes.append("Simulated judges mostly count words. Their scores mean nothing.")
        if names := ", ".join(dict.fromkeys(self._secrets.values())):
            notes.append(
                f"Judge {self.name} has a secret in params ({names}). Only its hash is stored, "
                "but anyone with the study file can read it, and a new one makes every call new. "
                "Before a study starts, move it to api_key_env or headers_env."
            )
        path = URL(self.settings.base_url or "").path.rstrip("/")
        version = self.host.wire.path(self.model_id).partition("/")[0]
        if version.startswith("v1") and path.endswith(("/v1", "/v1beta")):
            notes.append(
                f"Judge {self.name} has a base_url that ends in a version, and /{version} is added "
                "to it. If its calls get a 404, take the version off."
            )
        return notes

    def science(self) -> Json:
        """What the lock, the log and the report say of the judge."""
        given = self.settings
        return {
            "name": self.name,
            "model": given.model,
            "family": self.family,
            "params": hide_secrets(given.params),
            **_manner(given),
        }

    def operations(self) -> Json:
        """The settings that may change between runs, less addresses, which can hold a secret."""
        kept = {"max_connections", "requests_per_minute", "tokens_per_minute", "batch"}
        known, price = self._prices, None
        if self.settings.price:
            price = self.settings.price.model_dump(exclude_none=True)
        elif known:
            price = known.tiers(False)[0]._asdict()
            del price["above"]
        source = known and known.source
        return self.settings.model_dump(include=kept) | {"price": price, "price_source": source}

    def price_line(self) -> str:
        """The price and where it comes from, for a person to check."""
        if not self._prices:
            return f"no known price. {_ADD_A_PRICE}"
        rates, *longer = self._prices.tiers(self.batch)
        line = f"${rates.input:g} in, ${rates.output:g} out a million tokens"
        line += " in batches" if self.batch else ""
        line += f", more for prompts over {longer[0].above:,} tokens" if longer else ""
        return f"{line} ({self._prices.source})"

    def endpoint(self) -> Endpoint:
        """Reads the environment, and raises InputError if something that is needed is not set."""
        return Access(self.name, self.host, self.settings).endpoint()

    def transport(self, timeout_s: float | None) -> Transport:
        if self.simulated:
            from ..providers.simulated import SimulatedJudge

            return SimulatedJudge(self.model_id)
        if self.host.in_process:
            from ..providers.local import LocalModel

            return LocalModel(self.model_id)
        return Http(self.endpoint(), self.host.wire.path(self.model_id), timeout_s)

    def body(self, prompt: Prompt) -> bytes:
        fields, settings = self.fields, self.settings
        if settings.structured and prompt.scale:
            fields = self._structured_fields(prompt.scale)
        if settings.fold_system and prompt.system:
            prompt = Prompt("", f"{prompt.system}\n\n{prompt.user}")
        return orjson.dumps(self.host.wire.body(fields, prompt))

    def stored(self, body: bytes) -> str:
        """A request's body as the log keeps it, with a hash for each secret in params."""
        for secret in self._secrets:
            body = body.replace(orjson.dumps(secret), orjson.dumps(hashed(secret)))
        return body.decode()

    def restored(self, request: str) -> bytes:
        """The inverse of `stored`."""
        body = request.encode()
        for secret in self._secrets:
            body = body.replace(orjson.dumps(hashed(secret)), orjson.dumps(secret))
        return body

    def read(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> Reply:
        return read_reply(self.host.wire, status, body, headers)

    def is_served_as(self, served: str) -> bool:
        """Whether a reply names this judge's model, give or take a date, version or prefix."""
        return same_model(self.model_id, served)

    def cost(self, input_tokens: float, output_tokens: float, *, batch: bool) -> float | None:
        """What so many tokens cost at the ordinary rates, if the judge's price is known."""
        known = self._prices
        return known.cost(input_tokens, output_tokens, batch) if known else None

    def most_cost(self, input_tokens: float, output_tokens: float, *, batch: bool) -> float | None:
        """The most that one call of up to so many tokens can cost, if the price is known."""
        known = self._prices
        return known.most(input_tokens, output_tokens, batch) if known else None

    def charge(self, reply: Reply, *, batch: bool) -> float | None:
        """What an attempt cost, if its price and its usage are both known."""
        known = self._prices
        return known.charge(reply, batch) if known else None

    @cached_property
    def _prices(self) -> prices.Prices | None:
        """Looked up when first needed, since loading the list takes about a second."""
        host, settings = self.host, self.settings
        if settings.price:
            return prices.typed(settings.price.rates())
        if self.simulated:
            return prices.Prices("simulated", lambda _: [_FREE])
        if host.priced_as and Access(self.name, host, settings).has_listed_prices():
            return prices.listed(host.priced_as, self.model_id, settings.params)
        return None

    @cached_property
    def _secrets(self) -> dict[str, str]:
        return find_secrets(self.settings.params)

    def _structured_fields(self, scale: Scale) -> Json:
        for known, fields in self._by_scale:
            if known is scale or known == scale:
                return fields
        fields = merged(self.fields, self.host.wire.schema_fields(verdict_schema(scale)))
        self._by_scale.append((scale, fields))
        return fields


def _manner(given: judge_keys.Judge) -> Json:
    """The further settings that make a judge another. Unused, they leave its calls' ids alone."""
    return given.model_dump(include={"variant", "structured", "fold_system"}, exclude_defaults=True)


def judges_of(
    settings: schema.Settings, origins: Mapping[str, Origin], source: str, edition: int
) -> tuple[Judge, ...]:
    spellings: dict[str, str] = {}
    judges: list[Judge] = []
    for number, given in enumerate(settings.judges, 1):
        place = f"{source}: judge {number} ({given.model})"
        provider, _, model_id = given.model.partition("/")
        host = host_of(provider, model_id)
        origin = find_origin(model_id, origins, edition)
        usual = model_id if host is HOSTS["simulated"] else origin.family if origin else ""
        if not (family := (given.family or usual).strip()):
            raise InputError(f'{place} is of no known family. Add to it: family = "NAME"')
        params = dict(given.params)
        elsewhere = given.base_url or (host.url and os.environ.get(host.url_variable or ""))
        if "max_tokens" in params and not elsewhere:
            params.setdefault(host.cap_field, params.pop("max_tokens"))
        parts = [given.model, given.params, *filter(None, [_manner(given)])]
        identity = orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)
        judge = Judge(
            name=given.name or given.model + (f" ({given.variant})" if given.variant else ""),
            family=spellings.setdefault(family.casefold(), family),
            digest=hashlib.sha256(identity).hexdigest(),
            host=host,
            model_id=model_id,
            fields=host.wire.fields(model_id, params),
            settings=given,
        )
        if fault := _fault(judge, judges, budget=settings.run.budget_usd is not None):
            raise InputError(f"{place} {fault}")
        judges.append(judge)
    if len(spellings) < settings.analysis.min_families:
        raise InputError(
            f"{source}: a panel needs judges of {settings.analysis.min_families} families, and "
            f"these are of {len(spellings)} ({', '.join(spellings.values())}). Add a judge of "
            "another family, or lower min_families under [analysis]."
        )
    return tuple(judges)


def _fault(judge: Judge, earlier: Sequence[Judge], *, budget: bool) -> str | None:
    if any(other.digest == judge.digest for other in earlier):
        return (
            "has the model and params of an earlier judge. If it is another model under that name, "
            'say so: variant = "NAME". If not, remove it; to ask twice, set repeats.'
        )
    if any(other.name == judge.name for other in earlier):
        return 'has the name of an earlier judge. Add to it: name = "ANOTHER"'
    if judge.simulated:
        from ..providers.simulated import JUDGES

        if judge.model_id not in JUDGES:
            return f"is not one of the simulated judges, which are {', '.join(JUDGES)}."
    if judge.settings.batch and not judge.host.batches:
        able = ", ".join(name for name, host in HOSTS.items() if host.batches)
        return f"cannot use batch = true, which works with {able}. Remove that line."
    if judge.settings.structured and judge.host.in_process:
        return "can give nothing but a verdict already. Remove structured = true."
    if judge.settings.structured:
        ours = judge.host.wire.schema_fields(verdict_schema(TEN_POINTS))
        if merged(judge.fields, ours) != merged(ours, judge.fields):
            return "sets the reply's format both in params and with structured = true. Keep one."
    if budget and not judge.retired:
        if judge.cost(0, 0, batch=False) is None:
            return f"has no price, which budget_usd needs. {_ADD_A_PRICE}"
        if judge.output_cap is None:
            return (
                "has no output cap, which budget_usd needs. "
                f"Add: params = {{ max_tokens = {SUGGESTED_CAP} }}"
            )
    return None
