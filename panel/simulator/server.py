"""Serves the simulated judges over HTTP on the loopback address, from a background thread."""

import asyncio
import re
import sys
import threading
from collections.abc import Mapping
from functools import partial
from typing import Self

from aiohttp import web

from .anthropic import Anthropic
from .bedrock import Bedrock
from .behaviour import Behaviour, Raw
from .gemini import Gemini
from .openai import OpenAI
from .responses import Responses
from .service import Service
from .wire import Rejected, json_reply

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

_HOST = "127.0.0.1"
_BACKLOG = 4096
_MOST_BODY_BYTES = 256 * 2**20  # the largest batch that can be sent in one request


class Simulator:
    """Simulated judges, keyed by the model that a request names. Use it in a `with` block.

    `default` serves any other model; without it, such a model is unknown. With `record`, every
    request for a judgment is kept in `requests`.
    """

    url: str

    def __init__(
        self,
        judges: Mapping[str, Behaviour] | None = None,
        default: Behaviour | None = None,
        seed: int = 0,
        record: bool = False,
    ) -> None:
        service = Service(judges or {}, default, seed, record)
        self.judges = service.judges
        self.requests = service.requests
        self.counts = service.counts
        apis = (
            OpenAI(service),
            Anthropic(service),
            Gemini(service),
            Responses(service),
            Bedrock(service),
        )
        self._routes = [
            (method, re.compile(path), handler, api.wire)
            for api in apis
            for method, path, handler in api.routes
        ]

    def replace(self, model: str, behaviour: Behaviour) -> None:
        """Change how a judge behaves, from its next request on."""
        self.judges[model] = behaviour

    def __enter__(self) -> Self:
        self._loop = new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        server = web.Server(
            self._handle,
            request_factory=partial(
                web.BaseRequest, loop=self._loop, client_max_size=_MOST_BODY_BYTES
            ),
            handler_cancellation=True,
            access_log=None,
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, _HOST, 0, backlog=_BACKLOG).start()
        self.url = f"http://{_HOST}:{self._runner.addresses[0][1]}"

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        reply = await self._route(request)
        return web.Response(status=reply.status, body=reply.body, headers=reply.headers)

    async def _route(self, request: web.BaseRequest) -> Raw:
        method, path = request.method, request.path
        for route_method, pattern, handler, wire in self._routes:
            if route_method == method and (match := pattern.fullmatch(path)):
                try:
                    return await handler(request, *match.groups())
                except Rejected as error:
                    why = error
                except (AttributeError, LookupError, TypeError, ValueError) as error:
                    # Reading a body is the only check of its shape.
                    why = Rejected(f"A field is missing or invalid: {error!r}")
                return json_reply(wire.rejection(why), why.status, wire.error_headers(why.status))
        return json_reply({"error": {"message": f"There is no route {method} {path}."}}, 404)
