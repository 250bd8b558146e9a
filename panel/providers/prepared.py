"""Sends one POST over and over, with only its body changed.

`ClientSession.request` builds the address, the headers, a payload, a task and a response anew for
each call, which is over a third of all the CPU that a call costs. Here aiohttp builds the request
once. It still pools the connections, speaks TLS and parses the replies.
"""

import asyncio
from collections.abc import Mapping
from weakref import WeakSet

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

_SWITCHING, _FIRST_FINAL = 101, 200


class PreparedPost:
    """Not for use through a proxy, which may want the request spelt otherwise."""

    def __init__(self, session: aiohttp.ClientSession, url: URL) -> None:
        assert session.connector
        self._connector, self._timeout = session.connector, session.timeout
        self._with_parser = WeakSet[object]()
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
        try:
            connection = await self._connector.connect(self._request, [], self._timeout)
        except TimeoutError as error:
            raise aiohttp.ConnectionTimeoutError("no connection in time") from error
        try:
            protocol, transport = connection.protocol, connection.transport
            if protocol is None or transport is None or transport.is_closing():
                raise aiohttp.ServerDisconnectedError
            if protocol not in self._with_parser:
                protocol.set_response_params(read_until_eof=True)
                self._with_parser.add(protocol)
            transport.write(b"%b%d\r\n\r\n%b" % (self._head, len(body), body))
            message, stream = await protocol.read()
            while message.code < _FIRST_FINAL and message.code != _SWITCHING:
                message, stream = await protocol.read()
            received = await read_at_most(stream, most)
            # A server can refuse a request before it has all of it.
            if not transport.is_closing() and not transport.get_write_buffer_size():
                connection.release()
            return message.code, message.headers, received
        except HttpProcessingError as error:
            raise aiohttp.ClientPayloadError(f"the reply is not HTTP: {error.message}") from error
        finally:
            connection.close()  # After a release, this does nothing.


async def read_at_most(stream: aiohttp.StreamReader, most: int) -> bytes | None:
    """None if there are more bytes than that."""
    chunks, size = list[bytes](), 0
    while not stream.at_eof():
        chunks.append(stream.read_nowait() or await stream.readany())
        if (size := size + len(chunks[-1])) > most:
            return None
    return b"".join(chunks)
