"""One judge's connections. Every request to a provider passes through here."""

import os
import re
import socket
import ssl
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

import aiohttp
from yarl import URL

from ...store.outcomes import Outcome
from ...transforms.errors import InputError
from ...transforms.templates import Prompt
from .prepared import PreparedPost, read_at_most
from .redaction import Secrets

MAX_REPLY_BYTES = 8 * 2**20
_CONNECT_SECONDS = 30
_ADDRESS = re.compile(r"https?://[^\s'\"]+")  # It can hold a password, or a key in its query.


class Credentials(Protocol):
    """The hook for credentials that change during a run: tokens and signatures."""

    async def headers(self, url: URL, body: bytes, /) -> Mapping[str, str]:
        """The headers for one attempt. Raises TransportError if there are none to be had."""
        ...

    def refused(self, sent_at: float, /) -> None:
        """Hear that the headers which were sent at that monotonic time did not work."""
        ...


@dataclass(frozen=True)
class Endpoint:
    base: URL = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    secrets: Secrets = field(repr=False)
    credentials: Credentials | None = None

    def url(self, path: str) -> URL:
        return self.base.joinpath(path, encoded=True).with_query(self.base.query)


class Received(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: str


class TransportError(Exception):
    """No usable reply came. `sent` says whether the provider may have acted on the request.

    Where a batch API answered with an error, `status` is its HTTP status and `wait` the seconds
    that it asked us to wait. `is_page` says that the answer was not JSON, as a proxy's is not.
    """

    def __init__(
        self,
        outcome: Outcome,
        message: str,
        *,
        sent: bool = True,
        status: int | None = None,
        wait: float = 0,
        is_page: bool = False,
    ) -> None:
        super().__init__(message)
        self.is_page = is_page
        self.outcome, self.sent, self.status, self.wait = outcome, sent, status, wait


class Transport(Protocol):
    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *_: object) -> None: ...
    async def post(self, body: bytes, prompt: Prompt, /) -> Received: ...


class Http:
    """Make it before any call, so that a bad proxy or CA setting is found then.

    With no `timeout_s`, only connecting has a deadline, and the caller keeps the time.
    """

    def __init__(self, endpoint: Endpoint, path: str, timeout_s: float | None) -> None:
        self.endpoint = endpoint
        self._url = endpoint.url(path)
        self._timeout_s = timeout_s
        self._proxy = proxy_for(endpoint.base)
        self._tls = tls_context() if endpoint.base.scheme == "https" else True

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            # The lane limits connections itself: waiting for the pool would count as timing out.
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, socket_factory=_kept_alive),
            headers=self.endpoint.headers,
            timeout=aiohttp.ClientTimeout(
                self._timeout_s, sock_connect=_CONNECT_SECONDS, ceil_threshold=60
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=self._proxy,
        )
        # A prepared request has no proxy, no deadline and no header that changes.
        always_the_same = not (self._proxy or self._timeout_s or self.endpoint.credentials)
        self._prepared = PreparedPost(self._session, self._url) if always_the_same else None
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._prepared:
            self._prepared.release()
        await self._session.close()

    async def post(self, body: bytes, _prompt: Prompt, /) -> Received:
        if self._prepared:
            try:
                status, headers, received = await self._prepared.send(body, MAX_REPLY_BYTES)
            except (aiohttp.ClientError, OSError) as error:
                raise self._failure(error) from None
            return self._received(status, headers, received, MAX_REPLY_BYTES)
        credentials = self.endpoint.credentials
        if credentials is None:
            return await self.request("POST", self._url, body)
        headers = await credentials.headers(self._url, body)
        sent_at = time.monotonic()
        received = await self.request("POST", self._url, body, headers=headers)
        # A token can expire or be withdrawn on the way. That is free, and no fault of the call.
        if _may_have_expired(received):
            credentials.refused(sent_at)
            headers = await credentials.headers(self._url, body)
            return await self.request("POST", self._url, body, headers=headers)
        return received

    async def request(
        self,
        method: str,
        url: URL,
        body: bytes | aiohttp.FormData | None = None,
        most: int = MAX_REPLY_BYTES,
        headers: Mapping[str, str] | None = None,
    ) -> Received:
        data = (
            aiohttp.BytesPayload(body, content_type="application/json")
            if isinstance(body, bytes)
            else body
        )
        try:
            # A redirect to another host would carry some providers' key headers with it.
            async with self._session.request(
                method, url, data=data, headers=headers, allow_redirects=False
            ) as reply:
                received = await read_at_most(reply.content, most)
        except (aiohttp.ClientError, OSError) as error:
            raise self._failure(error) from None
        return self._received(reply.status, reply.headers, received, most)

    def _received(
        self, status: int, headers: Mapping[str, str], body: bytes | None, most: int
    ) -> Received:
        if body is None:
            raise TransportError(Outcome.BAD_REPLY, f"the reply is over {most >> 20} MB")
        return Received(
            status, headers, self.endpoint.secrets.redact(body.decode(errors="replace"))
        )

    def _failure(self, error: Exception) -> TransportError:
        if isinstance(error, aiohttp.ClientHttpProxyError):  # Its text holds the proxy's password.
            outcome = Outcome.BAD_KEY if error.status == 407 else Outcome.CONNECTION_ERROR
            return TransportError(outcome, f"the proxy answered {error.status}", sent=False)
        said = self.endpoint.secrets.redact(
            _ADDRESS.sub("[address]", f"{type(error).__name__}: {error}")
        )
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            return TransportError(Outcome.BAD_CERTIFICATE, said, sent=False)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return TransportError(Outcome.CONNECTION_ERROR, said, sent=False)
        if isinstance(error, TimeoutError) and self._timeout_s:
            return TransportError(Outcome.TIMEOUT, f"no whole reply in {self._timeout_s:g} s")
        return TransportError(Outcome.CONNECTION_ERROR, said)


def _may_have_expired(received: Received) -> bool:
    status, _, body = received
    return status == 401 or (status == 403 and "expired" in body.lower())  # AWS answers 403.


def proxy_for(url: URL) -> URL | None:
    """Read once. aiohttp's `trust_env` would read the environment, and .netrc, on every call."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.host_port_subcomponent or ""):
        return None
    with suppress(ValueError):
        parsed = URL(proxy if "://" in proxy else f"http://{proxy}")
        whole = "@" not in parsed.path_qs + parsed.fragment
        if parsed.scheme in ("http", "https") and parsed.host and whole:
            return parsed
    raise InputError(
        f"The proxy in {url.scheme.upper()}_PROXY or ALL_PROXY is not an HTTP address. Write it as "
        "http://USER:PASSWORD@HOST:PORT, with any symbol in the password percent-encoded."
    )


def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()  # This reads SSL_CERT_FILE and SSL_CERT_DIR.
    if bundle := os.environ.get("REQUESTS_CA_BUNDLE"):
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise InputError(f"REQUESTS_CA_BUNDLE names {bundle}: {error}. Mend it.") from None
    return context


def _kept_alive(address: tuple[Any, ...]) -> socket.socket:
    """A judge can think for minutes, and a NAT drops a connection that is silent for so long."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_KEEPIDLE"):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)
    return connection
