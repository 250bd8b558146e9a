"""Requests, replies and errors of the three protocols, and how judges are reached."""

import contextlib
import json
import ssl
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from blindpanel.panel.planning.plan import Plan
from blindpanel.panel.providers import anthropic, gemini, openai
from blindpanel.panel.providers.limits import read_wait
from blindpanel.panel.providers.replies import read_reply
from blindpanel.panel.simulator import Raw
from blindpanel.panel.study.loading import Source

KEY = "sk-test-0123456789"


@pytest.mark.parametrize(
    ("status", "error", "outcome"),
    [
        (429, {"type": "insufficient_quota"}, "no_credit"),
        (429, {"message": "You exceeded your current quota"}, "rate_limited"),
        (429, {"message": "Request too large for this model"}, "over_limit"),
        (429, {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}, "daily_quota"),
        (400, {"message": "Your credit balance is too low"}, "no_credit"),
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}, "bad_key"),
        (400, "Incorrect API key provided", "bad_key"),
        (400, {"message": "prompt is too long: 429 tokens"}, "too_long"),
        (400, {"code": "content_filter"}, "refused"),
        (400, {"code": None}, "rejected"),
        (402, {"metadata": {"reason": "in_flight_budget_exhausted"}}, "rate_limited"),
        (403, {"type": "permission_error"}, "bad_key"),
        (200, {"code": 429}, "rate_limited"),
        (200, {"type": "overloaded_error"}, "server_error"),
        (529, None, "server_error"),
    ],
)
def test_an_error_is_known_by_its_meaning_and_not_its_status(status, error, outcome):
    assert read_reply(openai.WIRE, status, json.dumps({"error": error})).outcome == outcome


@pytest.mark.parametrize(
    ("wire", "usage"),
    [
        (openai, {"usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 17}}),
        (
            anthropic,
            {"usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 7}},
        ),
        (gemini, {"usageMetadata": {"promptTokenCount": 10, "thoughtsTokenCount": 7}}),
    ],
)
def test_usage_includes_cached_and_reasoning_tokens(wire, usage):
    reply = wire.WIRE.read(usage)
    assert (reply.input_tokens, reply.output_tokens) == (10, 7)


@pytest.mark.parametrize(
    ("content", "visible"),
    [
        ("<think>[[1]]</think> [[9]]", "[[9]]"),
        ("[[1]]</think>[[9]]", "[[9]]"),
        ("<think>[[1]]", ""),
    ],
)
def test_reasoning_left_in_the_text_is_not_visible(content, visible):
    assert openai.WIRE.read({"choices": [{"message": {"content": content}}]}).text == visible


def test_each_form_of_a_wait_is_read():
    assert read_wait({"retry-after-ms": "250", "retry-after": "9"}, "") == 0.25
    assert read_wait({"retry-after": "1.5"}, "") == 1.5
    assert 90 < read_wait({"retry-after": formatdate(time.time() + 100, usegmt=True)}, "") <= 100
    assert read_wait({}, '{"retryDelay": "18.4s"}') == 18.4
    assert {read_wait({"retry-after": odd}, "") for odd in ("-1", "nan", "inf", "soon")} == {0}


def test_a_key_is_sent_and_never_stored_or_printed(lab, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    lab.behave(script=lambda _: Raw(401, json.dumps({"error": f"{KEY} is wrong"}).encode()))
    lab.write(each={"api_key_env": "MY_KEY"})
    ended = lab.cli("run", "study.toml")
    assert all(KEY in str(request.headers) for request in lab.sent())
    assert "[key] is wrong" in ended.stderr
    tables = ("calls", "runs", "log_events", "log_plans")
    assert KEY not in str([ended, *(lab.sql(f"FROM {table}") for table in tables)])


def test_a_providers_usual_key_goes_to_no_other_address(lab, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    lab.write()
    lab.run()
    assert not any(KEY in str(request.headers) for request in lab.sent())


def test_a_missing_key_is_named(lab):
    lab.study.write_text(
        'benchmark.path = "answers.jsonl"\nanalysis.min_families = 1\n'
        'judges = [{ model = "anthropic/claude-sonnet-5-5" }]'
    )
    with pytest.raises(Exception, match="ANTHROPIC_API_KEY"):
        Plan(Source.load(lab.study)).judges[0].endpoint()
    assert lab.cli("plan", "study.toml").returncode == 0


@contextlib.contextmanager
def plain_server(tls=None):
    """Answers any POST with a verdict, and keeps each one's path."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"choices": [{"message": {"content": "[[5]]"}}]}')

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}", paths
        server.shutdown()


def test_a_redirect_is_not_followed(lab):
    with plain_server() as (url, paths):
        lab.behave(script=lambda _: Raw(307, headers={"Location": url}))
        lab.write("b")
        assert (lab.run().exit_status, paths) == (4, [])


def test_proxy_variables_are_honoured(lab, monkeypatch):
    lab.write("a")
    with plain_server() as (url, paths):
        monkeypatch.setenv("HTTP_PROXY", url)
        lab.run(limit=1)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        lab.run()
    assert paths == [f"{lab.server.url}/v1/chat/completions"] * 2
    assert len(lab.sent()) == 10


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_ca_is_refused_until_it_is_named(lab, monkeypatch, variable):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(lab.folder / "ca.pem")
    with plain_server(tls) as (url, _):
        lab.write("a", {"base_url": url})
        assert lab.stops(lab.run(limit=1)) == {"a": "bad_certificate"}
        monkeypatch.setenv(variable, str(lab.folder / "ca.pem"))
        assert lab.run().exit_status == 0


@pytest.mark.parametrize("password", ["hunter2#x", "9#hunter2"])
def test_a_malformed_proxy_is_refused_without_its_password(lab, monkeypatch, password):
    lab.write("a")
    monkeypatch.setenv("HTTP_PROXY", lab.server.url.replace("//", f"//127.0.0.1:{password}@"))
    ended = lab.cli("run", "study.toml")
    assert ended.returncode == 2
    assert "hunter2" not in ended.stderr
