"""A prepared POST does what aiohttp's session does, against servers that behave in many ways."""

import asyncio
import contextlib
import gzip
import re
import ssl

import pytest
import trustme
import uvloop
from yarl import URL

from blindpanel.panel.providers.http import MAX_REPLY_BYTES, Endpoint, Http, TransportError
from blindpanel.panel.providers.redaction import Secrets

KEY = "sk-test-0123456789"
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
GZIP = b"Content-Encoding: gzip\r\n"
CLOSE, ECHO, HANG = "close", "echo", "hang"
BROKEN = "connection_error"


def sized(body, head=OK):
    return b"%bContent-Length: %d\r\n\r\n%b" % (head, len(body), body)


# What the server does with the first request, what comes of it, and the connections that two take.
CASES = {
    "plain": ([sized(b"one")], (200, "one"), 1),
    "chunked": ([CHUNKED + b"1\r\no\r\n", b"2\r\nne\r\n0\r\n\r\n"], (200, "one"), 1),
    "gzip": ([sized(gzip.compress(b"x" * 2**20), OK + GZIP)], (200, "x" * 2**20), 1),
    "hints first": ([b"HTTP/1.1 103 Early Hints\r\n\r\n", sized(b"one")], (200, "one"), 1),
    "no content": ([b"HTTP/1.1 204 No Content\r\n\r\n"], (204, ""), 1),
    "ended by closing": ([b"HTTP/1.0 200 OK\r\n\r\non", b"e", CLOSE], (200, "one"), 2),
    "asks to close": ([sized(b"one", OK + b"Connection: close\r\n")], (200, "one"), 2),
    "closed when idle": ([sized(b"one"), CLOSE], (200, "one"), 2),
    "speaks when idle": (
        [sized(b"one"), sized(b"", b"HTTP/1.1 408 Late\r\n"), CLOSE],
        (200, "one"),
        2,
    ),
    "no reply": ([CLOSE], BROKEN, 2),
    "cut short": ([sized(b"one")[:-1], CLOSE], BROKEN, 2),
    "cut between chunks": ([CHUNKED + b"1\r\no\r\n", CLOSE], BROKEN, 2),
    "bad gzip": ([sized(b"not gzip", OK + GZIP)], BROKEN, 2),
    "not HTTP": ([ECHO], BROKEN, 2),
    "too large": ([sized(gzip.compress(bytes(2 * MAX_REPLY_BYTES)), OK + GZIP)], "bad_reply", 2),
    "cancelled": ([sized(b"one")[:-1], HANG], "cancelled", 2),
}


async def two_posts(steps, timeout_s, tls):
    """What came of each, how many connections they took, and the first request."""
    requests, handlers, hanging = [], [], asyncio.Event()

    async def serve(reader, writer):
        handlers.append(asyncio.current_task())
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                body = await reader.readexactly(int(re.search(rb"Length: (\d+)", head)[1]))
                requests.append(re.sub(rb":\d+\r", b"\r", head + body))
                for step in [sized(b"two")] if requests[1:] else steps:
                    if step is CLOSE:
                        return
                    if step is HANG:
                        hanging.set()
                    else:
                        writer.write(head if step is ECHO else step)
                        await asyncio.sleep(0.002)

    async def post(http):
        try:
            status, _, body = await http.post(b"{}", None)
        except TransportError as error:
            assert KEY not in str(error)
            return error.outcome.value
        except asyncio.CancelledError:
            return "cancelled"
        return status, body

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls) as server:
        port = server.sockets[0].getsockname()[1]
        base = URL(f"http{'s' if tls else ''}://127.0.0.1:{port}/a b?key={KEY}&v=1%262")
        endpoint = Endpoint(base, {"Authorization": f"Bearer {KEY}"}, Secrets([KEY]))
        async with asyncio.timeout(20), Http(endpoint, "chat", timeout_s) as http:
            first = asyncio.create_task(post(http))
            if HANG in steps:
                await hanging.wait()
                first.cancel()
            await first
            if CLOSE in steps:
                await handlers[0]
                await asyncio.sleep(0.02)
            second = await post(http)
        await asyncio.wait(handlers, timeout=5)
    return first.result(), second, len(handlers), sorted(requests[0].split(b"\r\n"))


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_a_reply_means_the_same_and_never_spoils_the_next(case, secure, authority, monkeypatch):
    steps, first, connections = CASES[case]
    tls = None
    if secure:
        tls, trusting = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.configure_trust(trusting)
        monkeypatch.setattr("blindpanel.panel.providers.http.tls_context", lambda: trusting)
    # Only a transport with no deadline of its own prepares its request.
    prepared, by_session = (uvloop.run(two_posts(steps, limit, tls)) for limit in (None, 30))
    assert prepared[:3] == (first, (200, "two"), connections)
    assert prepared == by_session
