import ipaddress
import socket

import anyio
import pytest
import tenacity

from blindpanel.panel.scheduler import batch_lane, health, live_lane, trials, verdict_watch
from blindpanel.panel.study import schema
from blindpanel.panel.study.judges import judges_of


@pytest.fixture
def make_judge():
    """A judge from the keys of its table, with no study around it."""

    def make(model, run=None, **keys):
        tables = {"benchmark": {"path": "answers.jsonl"}, "analysis": {"min_families": 1}}
        tables |= {"judges": [{"model": model, "family": "f", **keys}], "run": run or {}}
        return judges_of(schema.Settings.model_validate(tables), {}, "study.toml", 2)[0]

    return make


@pytest.fixture
def ask():
    """Sends a judge one prompt, and reads its reply."""

    async def ask(judge, prompt):
        async with judge.transport(10) as transport:
            status, headers, body = await transport.post(judge.body(prompt), prompt)
        return judge.read(status, body, headers)

    return lambda judge, prompt: anyio.run(ask, judge, prompt)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    """The pauses that spare a real provider. A wait that a reply asks for is still kept."""
    monkeypatch.setattr(live_lane, "_JITTER", tenacity.wait_fixed(0.05))
    monkeypatch.setattr(batch_lane, "_POLL", tenacity.wait_exponential(multiplier=0.05, max=1))
    monkeypatch.setattr(batch_lane, "_BACKOFF", tenacity.wait_exponential(multiplier=0.05, max=1))


@pytest.fixture
def no_ramp(monkeypatch):
    """With the pauses shortened, a lone call could use up its tries before a second one starts."""
    monkeypatch.setattr(live_lane, "_RAMP_SECONDS", 0)


@pytest.fixture
def quick_trials(monkeypatch):
    """For a judge whose trouble lasts for so many calls, and not for so many seconds."""
    monkeypatch.setattr(live_lane, "_FIRST_JITTER", 0.01)
    monkeypatch.setattr(trials, "_FIRST_WAIT", 0.01)
    monkeypatch.setattr(health, "_LONGEST_WAIT", 0.01)
    monkeypatch.setattr(verdict_watch, "_LONGEST_WAIT", 0.05)


@pytest.fixture
def only_loopback(monkeypatch):
    """A cloud's library that looks past its dummy credentials fails before it sends anything."""
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert ipaddress.ip_address(host).is_loopback
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
