"""A study's judges: who each is, and how to reach it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import orjson

from ...transforms.errors import InputError
from ...transforms.origins import Origin, find_origin
from ...transforms.templates import Prompt
from ..providers.hosts import HOSTS, Host
from ..providers.http import Endpoint, Http, Transport
from ..providers.limits import Limits
from ..providers.replies import read_reply
from ..providers.wire import Json, Reply
from . import judge_keys, schema

_BATCH_DISCOUNT = 0.5


@dataclass(frozen=True)
class Judge:
    """`digest` covers the model and params, which are all of a judge that a call's id holds."""

    name: str
    family: str
    digest: str
    host: Host
    model_id: str
    fields: Json
    settings: judge_keys.Judge

    @property
    def output_cap(self) -> int | None:
        return self.host.wire.output_cap(self.fields)

    @property
    def connections(self) -> int:
        return 1 if self.host.in_process else self.settings.max_connections

    @property
    def limits(self) -> Limits:
        return Limits(self.settings.requests_per_minute, self.settings.tokens_per_minute)

    @property
    def batch(self) -> bool:
        return self.settings.batch

    @property
    def retired(self) -> bool:
        return self.settings.retired

    def notes(self) -> list[str]:
        """What the user should know of this judge before any call."""
        return []

    def science(self) -> Json:
        """What the lock, the log and the report say of the judge."""
        given = self.settings
        return {
            "name": self.name,
            "model": given.model,
            "family": self.family,
            "params": given.params,
        }

    def operations(self) -> Json:
        """The settings that may change between runs, less addresses, which can hold a secret."""
        kept = {"max_connections", "requests_per_minute", "tokens_per_minute", "price", "batch"}
        return self.settings.model_dump(include=kept)

    def transport(self, timeout_s: float) -> Transport:
        if self.host.in_process:
            from ..providers.local import LocalModel

            return LocalModel(self.model_id)
        return Http(self.endpoint(), self.host.wire.path(self.model_id), timeout_s)

    def stored(self, body: bytes) -> str:
        """A request's body as the log keeps it."""
        return body.decode()

    def restored(self, request: str) -> bytes:
        """The inverse of `stored`."""
        return request.encode()

    def read(self, status: int, body: str) -> Reply:
        return read_reply(self.host.wire, status, body)

    def charge(self, reply: Reply, *, batch: bool) -> float | None:
        """What an attempt cost, if its price and its usage are both known."""
        if reply.input_tokens is None or reply.output_tokens is None:
            return None
        return self.cost(reply.input_tokens, reply.output_tokens, batch=batch)

    def body(self, prompt: Prompt) -> bytes:
        return orjson.dumps(self.host.wire.body(self.fields, prompt))

    def cost(self, input_tokens: float, output_tokens: float, *, batch: bool) -> float | None:
        price = self.settings.price
        return price and price.of(input_tokens, output_tokens) * (_BATCH_DISCOUNT if batch else 1)

    def endpoint(self) -> Endpoint:
        """Reads the environment. The provider's usual key goes only to its usual address."""
        host, settings, key = self.host, self.settings, self._key()
        url = settings.base_url or os.environ.get(host.url_variable or "") or host.url
        try:
            base = judge_keys.address(url or "")
        except ValueError as error:
            raise InputError(f"Judge {self.name}: in {host.url_variable}, {error}.") from None
        if host.root and base.path == "/":
            base = base.with_path(f"/{host.root}", keep_query=True)
        headers = host.wire.headers(key, settings.params)
        if not settings.base_url:
            headers |= {h: os.environ[v] for h, v in host.header_variables if os.environ.get(v)}
        return Endpoint(base, headers, key)

    def _key(self) -> str | None:
        usual = () if self.settings.base_url else self.host.key_variables
        variables = (self.settings.api_key_env,) if self.settings.api_key_env else usual
        for variable in variables:
            if key := os.environ.get(variable, "").strip():
                if key.isascii() and key.isprintable():
                    return key
                raise InputError(f"{variable} holds a character that no key has. Set it again.")
        if variables:
            raise InputError(
                f"Judge {self.name} has no key. Set the environment variable "
                f"{' or '.join(variables)}, or name another in api_key_env."
            )
        return None


def judges_of(
    settings: schema.Settings, origins: Mapping[str, Origin], source: str, edition: int
) -> tuple[Judge, ...]:
    spellings: dict[str, str] = {}
    judges: list[Judge] = []
    for number, given in enumerate(settings.judges, 1):
        place = f"{source}: judge {number} ({given.model})"
        provider, _, model_id = given.model.partition("/")
        host = HOSTS[provider]
        origin = find_origin(model_id, origins, edition)
        if not (family := (given.family or (origin.family if origin else "")).strip()):
            raise InputError(f'{place} is of no known family. Add to it: family = "NAME"')
        params = dict(given.params)
        elsewhere = given.base_url or (host.url and os.environ.get(host.url_variable or ""))
        if "max_tokens" in params and not elsewhere:
            params.setdefault(host.cap_field, params.pop("max_tokens"))
        identity = orjson.dumps([given.model, given.params], option=orjson.OPT_SORT_KEYS)
        judge = Judge(
            name=given.name or given.model,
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
        return "has the model and params of an earlier judge. Remove it; to ask twice, set repeats."
    if any(other.name == judge.name for other in earlier):
        return 'has the name of an earlier judge. Add to it: name = "ANOTHER"'
    if judge.settings.batch and not judge.host.batches:
        able = ", ".join(name for name, host in HOSTS.items() if host.batches)
        return f"cannot use batch = true, which works with {able}. Remove that line."
    if budget and judge.settings.price is None:
        return (
            "has no price, which budget_usd needs. Add to it, in USD a million tokens: "
            "price = { input = 3.0, output = 15.0 }"
        )
    if budget and judge.output_cap is None:
        return "has no output cap, which budget_usd needs. Add: params = { max_tokens = 2048 }"
    return None
