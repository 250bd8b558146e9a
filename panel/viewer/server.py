"""Serves pages on 127.0.0.1, to this user's browser alone."""

import asyncio
import errno
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import anyio.to_thread
from aiohttp import web
from aiohttp.typedefs import Handler

from ...analysis import pages
from ...store.errors import LogError
from ...transforms.errors import InputError
from .addresses import Address
from .rendering import render

_STATIC = Path(__file__).with_name("static")
_FILES = {
    "/style.css": (
        "text/css",
        [Path(pages.__file__).with_name("style.css"), _STATIC / "viewer.css"],
    ),
    "/viewer.js": ("text/javascript", [_STATIC / "viewer.js"]),
    "/icon.svg": ("image/svg+xml", [_STATIC / "icon.svg"]),
}
# Any other name that leads here belongs to a site that has pointed its own at this machine.
_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would give our own forms the origin "null".
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LONGEST_ADDRESS = 65_536  # bytes; a question's id can be its whole text


class Html(NamedTuple):
    text: str
    status: int = 200


class Redirect(NamedTuple):
    address: str


Page = Callable[[Address], Html | Redirect]
"""It may block. For a POST, the address's query holds the form's fields."""


class Site:
    def __init__(self, gets: dict[str, Page], posts: dict[str, Page] | None = None) -> None:
        self.token = secrets.token_urlsafe(18)
        self.app = web.Application(middlewares=[self._guard])
        self.app.on_response_prepare.append(_add_headers)
        for path, (kind, files) in _FILES.items():
            self.app.router.add_get(path, _file(kind, b"\n".join(map(Path.read_bytes, files))))
        for path, page in gets.items():
            self.app.router.add_get(path, self._handler(page))
        for path, page in (posts or {}).items():
            self.app.router.add_post(path, self._handler(page))

    def serve(self, listener: socket.socket, ready: Callable[[str], None]) -> None:
        """Give `ready` the address, and serve until Ctrl-C or SIGTERM."""

        async def until_stopped() -> None:
            stop = asyncio.Event()
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            runner, address = await self.start(listener)
            try:
                ready(address)
                await stop.wait()
            finally:
                await runner.cleanup()

        asyncio.run(until_stopped())

    async def start(self, listener: socket.socket) -> tuple[web.AppRunner, str]:
        runner = web.AppRunner(
            self.app, access_log=None, shutdown_timeout=1, max_line_size=_LONGEST_ADDRESS
        )
        await runner.setup()
        await web.SockSite(runner, listener).start()
        return runner, f"http://127.0.0.1:{listener.getsockname()[1]}/?token={self.token}"

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if host.rsplit(":", 1)[0].lower() not in _HOSTS:
            raise web.HTTPForbidden(text="This server answers only as 127.0.0.1 or localhost.")
        given = request.query.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(given, self.token.encode()):
            raise web.HTTPForbidden(
                text="Open the address that blindpanel printed, with its token. "
                "The token is new each time that the command starts."
            )
        own = f"http://{host}"
        if request.method not in ("GET", "HEAD") and request.headers.get("Origin", own) != own:
            raise web.HTTPForbidden(text="Only this server's own pages may write to it.")
        return await handler(request)

    def _handler(self, page: Page) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            fields = await request.post() if request.method == "POST" else request.query
            query = {k: v for k, v in fields.items() if isinstance(v, str) and k != "token"}
            address = Address(request.path, query, self.token)
            answer = await anyio.to_thread.run_sync(_answer, page, address, abandon_on_cancel=True)
            if isinstance(answer, Redirect):
                raise web.HTTPSeeOther(answer.address)
            return web.Response(text=answer.text, status=answer.status, content_type="text/html")

        return handle


def listen(port: int) -> socket.socket:
    """On any free port, if it is 0."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened by this user"
        raise InputError(f"Port {port} {why}. Give another, or leave out --port.") from None


def _answer(page: Page, address: Address) -> Html | Redirect:
    try:
        return page(address)
    except (InputError, LogError) as error:
        status = 400 if isinstance(error, InputError) else 503
        return Html(render("problem", address, problem=str(error)), status)


def _file(kind: str, body: bytes) -> Handler:
    async def handle(_: web.Request) -> web.Response:
        return web.Response(body=body, content_type=kind, charset="utf-8")

    return handle


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
