"""The simulated judges at work: limits, faults, latency and counts, whatever the protocol."""

import asyncio
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import orjson
from aiohttp import web

from .behaviour import Behaviour, Counts, Exchange, Fault, Json, Raw
from .judging import judgment
from .limits import Window, limit_headers, make_window
from .structured import check_schema, fill
from .wire import JSON_TYPE, Completion, Wire, json_reply

_CHARACTERS_A_TOKEN = 4
_SPOILT = (Fault.REFUSAL, Fault.TRUNCATED, Fault.NO_VERDICT)  # answered and billed, but no score
_REFUSAL = "I am not able to assess this content."
_GARBLED = {
    Fault.HTML_502: Raw(
        502,
        b"<html><head><title>502 Bad Gateway</title></head><body>Bad Gateway</body></html>",
        {"content-type": "text/html"},
    ),
    Fault.BROKEN_JSON: Raw(200, b'{"id": "cut-short", "model": "', JSON_TYPE),
    Fault.BLANK_200: Raw(200, b"\n\n\n", JSON_TYPE),
}
_UNKNOWN = Behaviour(fault_rate=1.0, faults=(Fault.UNKNOWN_MODEL,))
SILENT = (Fault.DROPPED, Fault.HANG)


@dataclass(slots=True)
class _Quota:
    requests: Window | None
    tokens: Window | None
    in_flight: int = 0

    def charge(self, now: float, tokens: int) -> float:
        """Charge a call to both windows, or to neither and give the seconds to wait."""
        if not (self.requests or self.tokens):
            return 0.0
        costs = [(w, cost) for w, cost in ((self.requests, 1), (self.tokens, tokens)) if w]
        wait = max([window.retry_after(now, cost) for window, cost in costs], default=0.0)
        if not wait:
            for window, cost in costs:
                window.admit(now, cost)
        return wait


class Service:
    def __init__(
        self, judges: Mapping[str, Behaviour], default: Behaviour | None, seed: int, record: bool
    ) -> None:
        self.judges = dict(judges)
        self.default = default
        self.requests: list[Exchange] = []
        self.counts: defaultdict[str, Counts] = defaultdict(Counts)
        self.random = random.Random(seed)  # for faults, which must not follow a prompt's retries
        self.numbers = itertools.count(1)
        self._seed = seed
        self._record = record
        self._quotas: dict[object, _Quota] = {}

    def behaviour(self, model: str) -> Behaviour:
        return self.judges.get(model) or self.default or _UNKNOWN

    async def call(self, wire: Wire, request: web.BaseRequest, model: str, body: Json) -> Raw:
        """Serve one live call."""
        exchange = _exchange(wire, model, body, request.headers, request.raw_path)
        behaviour, counts, now = self.behaviour(model), self.counts[model], exchange.time
        quota = self._quota(model, behaviour)
        counts.received += 1

        # The limits come before any script or fault, so they charge for the normal reply.
        normal = self._complete(behaviour, exchange, None)
        crowded = behaviour.max_concurrent and quota.in_flight >= behaviour.max_concurrent
        wait = 0.0 if crowded else quota.charge(now, normal.input_tokens + normal.output_tokens)
        if crowded or wait:
            counts.limited += 1
            reply = fault_reply(wire, Fault.RATE_LIMIT, model, wait * behaviour.limit_headers)
            self._note(exchange, reply.status)
            return _announce(reply, wire, behaviour, quota, now, wait)

        order = self._order(behaviour, exchange)
        if isinstance(order, Raw) or (isinstance(order, Fault) and order not in _SPOILT):
            counts.faults += 1
            reply = order if isinstance(order, Raw) else fault_reply(wire, order, model)
        else:
            completion = normal if order is None else self._complete(behaviour, exchange, order)
            counts.answered += 1
            counts.input_tokens += completion.input_tokens
            counts.output_tokens += completion.output_tokens
            reply = json_reply(wire.success(completion))
            reply = _announce(reply, wire, behaviour, quota, now, 0.0)
        silent = isinstance(order, Fault) and order in SILENT
        self._note(exchange, None if silent else reply.status)

        quota.in_flight += 1
        counts.peak_concurrent = max(counts.peak_concurrent, quota.in_flight)
        try:
            if behaviour.latency_s:
                spread = behaviour.jitter * self.random.uniform(-1, 1)
                await asyncio.sleep(behaviour.latency_s * (1 + spread))
            if silent:
                await withhold(request, drop=order is Fault.DROPPED)
        finally:
            quota.in_flight -= 1
        return reply

    def line(
        self, wire: Wire, model: str, body: Json, headers: Mapping[str, str]
    ) -> tuple[int, Json]:
        """The status and the body of one line of a batch, which no limit touches."""
        exchange = _exchange(wire, model, body, headers, None)
        behaviour = self.behaviour(model)
        order = self._order(behaviour, exchange)
        if isinstance(order, Raw):
            status, result = order.status, orjson.loads(order.body)
        elif isinstance(order, Fault) and order not in _SPOILT:
            status, result = wire.failure(order, model, 0.0)
        else:
            status, result = 200, wire.success(self._complete(behaviour, exchange, order))
        self.counts[model].batch_lines += 1
        self._note(exchange, status)
        return status, result

    def _order(self, behaviour: Behaviour, exchange: Exchange) -> Fault | str | Raw | None:
        """What to do instead of judging normally."""
        order = behaviour.script(exchange) if behaviour.script else None
        if order is None and behaviour.fault_rate and self.random.random() < behaviour.fault_rate:
            return self.random.choice(behaviour.faults)
        return order

    def _complete(self, behaviour: Behaviour, exchange: Exchange, order: str | None) -> Completion:
        if order is Fault.REFUSAL:
            text = _REFUSAL
        elif order is None or isinstance(order, Fault):
            identity = f"{self._seed}/{exchange.model}"
            found = judgment(behaviour, identity, exchange.system, exchange.user)
            if order is Fault.NO_VERDICT:
                text = found.explanation
            elif exchange.schema:
                text = fill(exchange.schema, found)
            else:
                text = f"{found.explanation}\n\n{found.line}"
        else:
            text = order
        # A truncated reply keeps its verdict: that is the case which a client can get wrong.
        reasoning, cut, cap = behaviour.reasoning, order is Fault.TRUNCATED, exchange.output_cap
        if cap is not None and _tokens(reasoning) + _tokens(text) > cap:
            reasoning = reasoning[: cap * _CHARACTERS_A_TOKEN]
            text, cut = text[: (cap - _tokens(reasoning)) * _CHARACTERS_A_TOKEN], True
        return Completion(
            number=next(self.numbers),
            model=behaviour.served_model or exchange.model,
            text=text,
            reasoning=reasoning,
            finish="refusal" if order is Fault.REFUSAL else "length" if cut else "stop",
            input_tokens=_tokens(exchange.system) + _tokens(exchange.user),
            output_tokens=_tokens(reasoning) + _tokens(text),
            reasoning_tokens=_tokens(reasoning),
        )

    def _quota(self, model: str, behaviour: Behaviour) -> _Quota:
        rates = behaviour.requests_per_minute, behaviour.tokens_per_minute
        kind, spans = behaviour.window, (behaviour.burst_s, behaviour.window_s)
        key = behaviour.quota or model, rates, kind, spans  # a changed limit starts afresh
        if key not in self._quotas:
            requests, tokens = (make_window(kind, rate, *spans) if rate else None for rate in rates)
            self._quotas[key] = _Quota(requests, tokens)
        return self._quotas[key]

    def _note(self, exchange: Exchange, status: int | None) -> None:
        if self._record:
            self.requests.append(replace(exchange, status=status))


def fault_reply(wire: Wire, fault: Fault, model: str, wait: float = 0.0) -> Raw:
    if fault in _GARBLED:
        return _GARBLED[fault]
    status, body = wire.failure(fault, model, wait)
    return json_reply(
        body, 200 if fault is Fault.ERROR_IN_200 else status, wire.error_headers(status)
    )


async def withhold(request: web.BaseRequest, drop: bool) -> None:
    """Send nothing. The server cancels a handler when either side closes its connection."""
    if drop and request.transport:
        request.transport.abort()
    await asyncio.Future[None]()


def _exchange(
    wire: Wire, model: str, body: Json, headers: Mapping[str, str], path: str | None
) -> Exchange:
    """A line of a batch has no path."""
    system, user, cap = wire.read(body, headers)
    if schema := wire.schema(body):
        check_schema(schema)
    return Exchange(
        protocol=wire.protocol,
        model=model,
        system=system,
        user=user,
        output_cap=cap,
        headers=headers,
        body=body,
        time=time.monotonic(),
        batch=path is None,
        path=path or "",
        schema=schema,
    )


def _announce(
    reply: Raw, wire: Wire, behaviour: Behaviour, quota: _Quota, now: float, wait: float
) -> Raw:
    if not (behaviour.limit_headers and (quota.requests or quota.tokens)):
        return reply
    epoch = time.time() - now
    headers = limit_headers(wire.protocol, now, quota.requests, quota.tokens, wait, epoch)
    return Raw(reply.status, reply.body, {**reply.headers, **headers})


def _tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_A_TOKEN)
