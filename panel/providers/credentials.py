"""Credentials that change during a run. Each cloud's own library finds and renews them."""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from importlib import import_module
from typing import Any, NamedTuple

import anyio
from anyio.to_thread import run_sync
from yarl import URL

from ...store.outcomes import Outcome
from ...transforms.errors import InputError
from .http import TransportError
from .redaction import Secrets

AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_RENEW_EARLY_SECONDS = 240
_PAUSE_SECONDS = 5
_FETCH_SECONDS = 120


class Grant(NamedTuple):
    """What a library has handed out: a way to make a request's headers, good until `expires`."""

    headers: Callable[[URL, bytes], Mapping[str, str]]
    secrets: Sequence[str]
    expires: float


# It is told whether its last grant was refused. It may block, so it runs in a thread.
Source = Callable[[bool], Grant]


class Renewing:
    """Keeps one grant for all of a judge's calls, and gets the next before it expires."""

    def __init__(self, source: Source, secrets: Secrets) -> None:
        self._source, self._secrets = source, secrets
        self._lock = anyio.Lock()
        self._grant: Grant | None = None
        self._granted_at = 0.0
        self._was_refused = False
        self._renew_at = 0.0
        self._failure = ""

    async def headers(self, url: URL, body: bytes, /) -> Mapping[str, str]:
        # Expiry goes by the wall clock, which keeps counting while a laptop sleeps.
        if time.time() >= self._renew_at:
            async with self._lock:
                if time.time() >= self._renew_at:
                    await self._renew()
        grant = self._grant
        if grant and not (self._failure and (self._was_refused or time.time() >= grant.expires)):
            return grant.headers(url, body)
        # The libraries do not tell an outage from a refusal. What has worked may work again.
        outcome = Outcome.CONNECTION_ERROR if grant else Outcome.BAD_KEY
        raise TransportError(outcome, self._failure, sent=False)

    def refused(self, sent_at: float, /) -> None:
        # Many calls in flight meet the same expiry, and one renewal serves them all.
        if sent_at >= self._granted_at and not self._was_refused:
            self._was_refused, self._renew_at = True, 0.0

    async def _renew(self) -> None:
        try:
            with anyio.fail_after(_FETCH_SECONDS):
                grant = await run_sync(self._source, self._was_refused, abandon_on_cancel=True)
        except Exception as error:  # Each library has errors of its own, with no common base.
            said = " ".join(self._secrets.redact(f"{type(error).__name__}: {error}").split())
            self._failure = f"signing in failed: {said[:500]}"
            self._renew_at = time.time() + _PAUSE_SECONDS
            return
        self._secrets.add(grant.secrets)
        self._grant, self._granted_at = grant, time.monotonic()
        self._was_refused, self._failure = False, ""
        life = max(grant.expires - time.time(), 1)
        self._renew_at = time.time() + life - min(_RENEW_EARLY_SECONDS, life / 2)


def aws(region: str) -> Source:
    """Signs each attempt, since a signature covers the time and the body."""
    sessions, auth, requests = (
        _library(f"botocore.{name}", "bedrock") for name in ("session", "auth", "awsrequest")
    )
    found: Any = None

    def source(refused: bool) -> Grant:
        nonlocal found
        if refused or found is None:  # A new session reads the credentials file again.
            found = sessions.Session().get_credentials()
        if found is None:
            raise LookupError("no AWS credentials. Sign in, or set AWS_BEARER_TOKEN_BEDROCK")
        keys = found.get_frozen_credentials()
        signer = auth.SigV4Auth(keys, "bedrock", region)

        def sign(url: URL, body: bytes) -> Mapping[str, str]:
            headers = {"Content-Type": "application/json"}
            request = requests.AWSRequest("POST", str(url), headers, body)
            signer.add_auth(request)
            return dict(request.headers)

        # botocore renews temporary keys a quarter of an hour early, provided that it is asked.
        return Grant(sign, [key for key in keys[:3] if key], time.time() + 600)

    return source


def google() -> Source:
    auth = _library("google.auth", "vertex")
    transport = _library("google.auth.transport.requests", "vertex")
    found: Any = None

    def source(refused: bool) -> Grant:
        nonlocal found
        if refused or found is None:
            found, _ = auth.default(scopes=[_GOOGLE_SCOPE])
        found.refresh(transport.Request())
        billed = {"x-goog-user-project": found.quota_project_id} if found.quota_project_id else {}
        expiry = found.expiry  # It is in UTC, without saying so.
        expires = expiry.replace(tzinfo=UTC).timestamp() if expiry else time.time() + 3600
        return _token(found.token, expires, billed)

    return source


def azure(scope: str) -> Source:
    identity = _library("azure.identity", "azure")
    found: Any = None

    def source(refused: bool) -> Grant:
        nonlocal found
        if refused or found is None:  # The old one would give the refused token from its cache.
            found = identity.DefaultAzureCredential()
        token = found.get_token(scope)
        return _token(token.token, token.expires_on, {})

    return source


def _token(token: str, expires: float, more: Mapping[str, str]) -> Grant:
    def headers(_url: URL, _body: bytes) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {token}", **more}

    return Grant(headers, [token], expires)


def _library(name: str, extra: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"Signing in to {extra.title()} needs its maker's library. "
            f"Install it: pip install 'blindpanel[{extra}]'"
        ) from None
