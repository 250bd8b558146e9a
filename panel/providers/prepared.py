"""Sends one POST over and over, with only its body changed.

`ClientSession.request` builds the address, the headers, a payload, a task and a response anew for
each call, which is over a third of all the CPU that a call costs. Here aiohttp builds the request
once. It still makes the connections, speaks TLS and parses the replies.
"""

import asyncio
import time
from collections.abc import Mapping

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from yarl import URL

_SWITCHING, _FIRST_FINAL = 101, 200
# A server may close an idle connection at any moment, so an older one is not trusted.
_IDLE_SECONDS = 15


class PreparedPost:
    """Not for use through a proxy, which may want the request spelt otherwise."""

    def __init__(self, session: aiohttp.ClientSession, url: URL) -> None:
        assert session.connector
        self._connector, self._timeout = session.connector, session.timeout
        self._idle: list[tuple[Connection, float]] = []
        headers = {**session.headers, "Content-Type": "application/json"}
        loop = asyncio.get_running_loop()
        self._request = aiohttp.ClientRequest("POST", url, headers=headers, loop=loop)
        self._request.headers.pop("Content-Length", None)
        lines = [f"POST {url.raw_path_qs} HTTP/1.1", *map(": ".join, self._request.headers.items())]
        if any("\r" in line or "\n" in line for line in lines):
            raise ValueError("A header holds a line break.")
        self._head = "\r\n".join([*lines, "Content-Length: "]).encode()

    async def send(self, body: bytes, most: int) -> tuple[int, Mapping[str, str], bytes | None]:
        """The reply's status, headers and body. It raises what `ClientSession.request` would."""
        connection, reusable = self._idle_connection() or await self._connect(), False
        try:
            protocol, transport = connection.protocol, connection.transport
            if protocol is None or transport is None or transport.is_closing():
                raise aiohttp.ServerDisconnectedError
            transport.write(b"%b%d\r\n\r\n%b" % (self._head, len(body), body))
            message, stream = await protocol.read()
            while message.code < _FIRST_FINAL and message.code != _SWITCHING:
                message, stream = await protocol.read()
            received = await read_at_most(stream, most)
            # A server can refuse a request before it has all of it.
            reusable = not (
                protocol.should_close or transport.is_closing() or transport.get_write_buffer_size()
            )
            return message.code, message.headers, received
        except HttpProcessingError as error:
            raise aiohttp.ClientPayloadError(f"the reply is not HTTP: {error.message}") from error
        finally:
            if reusable:
                self._idle.append((connection, time.monotonic()))
            else:
                connection.close()

    def release(self) -> None:
        """Hand the idle connections back, for the session to close."""
        while self._idle:
            self._idle.pop()[0].release()

    def _idle_connection(self) -> Connection | None:
        while self._idle:
            connection, since = self._idle.pop()
            protocol = connection.protocol
            is_open = protocol is not None and protocol.is_connected() and not protocol.should_close
            if is_open and time.monotonic() - since < _IDLE_SECONDS:
                return connection
            connection.close()
        return None

    async def _connect(self) -> Connection:
        try:
            connection = await self._connector.connect(self._request, [], self._timeout)
        except TimeoutError as error:
            raise aiohttp.ConnectionTimeoutError("no connection in time") from error
        if connection.protocol is not None:  # Its truth is whether a reply is waiting.
            connection.protocol.set_response_params(read_until_eof=True)
        return connection


async def read_at_most(stream: aiohttp.StreamReader, most: int) -> bytes | None:
    """None if there are more bytes than that."""
    chunks, size = list[bytes](), 0
    while not stream.at_eof():
        chunks.append(stream.read_nowait() or await stream.readany())
        if (size := size + len(chunks[-1])) > most:
            return None
    return b"".join(chunks)
