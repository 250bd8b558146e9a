"""Keys stay secret, and each cloud's real library renews dummy credentials during a run."""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import anyio
import pytest
import trustme
from yarl import URL

from blindpanel.panel.providers.credentials import Grant, Renewing
from blindpanel.panel.providers.http import TransportError
from blindpanel.panel.providers.redaction import Secrets
from blindpanel.panel.simulator import Fault, Raw
from blindpanel.store.outcomes import Outcome
from blindpanel.transforms import InputError
from blindpanel.transforms.secrets import find_secrets
from blindpanel.transforms.templates import Prompt

pytestmark = pytest.mark.usefixtures("only_loopback")

KEY = "dummy/Key+0123456789=="
EXPIRED = Raw(401, b'{"error": {"message": "The token has expired."}}')


def everything_kept(lab):
    """All of the log's tables, and every other file that a command has written."""
    tables = lab.sql("SELECT table_name FROM duckdb_tables()")
    rows = lab.sql(" UNION ALL ".join(f"SELECT t::VARCHAR FROM {name} t" for (name,) in tables))
    kept = [row for (row,) in rows]
    assert any("[key]" in row for row in kept)
    files = [p for p in lab.folder.rglob("*") if p.is_file() and p not in (lab.study, lab.log)]
    return "".join([*kept, *(file.read_text(errors="replace") for file in files)])


def aws(folder, monkeypatch, cleanup):
    file = folder / "credentials"
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(file))
    monkeypatch.setenv("AWS_CONFIG_FILE", str(folder / "none"))
    keys = "[default]\naws_access_key_id = dummy-id\naws_secret_access_key = dummy-secret\n"
    return lambda token: file.write_text(f"{keys}aws_session_token = {token}\n")


def google(folder, monkeypatch, cleanup):
    tokens = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": tokens[-1], "expires_in": 3600}).encode())

    server = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    cleanup.callback(server.shutdown)
    account = {
        "type": "service_account",
        "project_id": "p",
        "client_email": "dummy@example.com",
        "private_key": trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode(),
        "token_uri": f"http://127.0.0.1:{server.server_port}/token",
    }
    (folder / "account.json").write_text(json.dumps(account))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(folder / "account.json"))
    return tokens.append


def azure(folder, monkeypatch, cleanup):
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")  # It looks nowhere else.
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)

    def issue(token):
        said = json.dumps({"accessToken": token, "expires_on": int(time.time()) + 3600})
        (folder / "az").write_text(f"#!/bin/sh\necho '{said}'\n")
        (folder / "az").chmod(0o755)

    return issue


@pytest.mark.parametrize(
    ("cloud", "keys", "root", "refusal"),
    [
        (aws, {"model": "bedrock/a", "region": "us-east-1"}, "", Fault.BAD_KEY),
        (google, {"model": "vertex/a"}, "/v1/projects/p/locations/global", EXPIRED),
        (azure, {"model": "azure/a"}, "", EXPIRED),
    ],
)
def test_a_token_that_expires_during_a_run_costs_no_call_and_is_not_kept(
    lab, monkeypatch, tmp_path_factory, cloud, keys, root, refusal
):
    issue = cloud(tmp_path_factory.mktemp("cloud"), monkeypatch, lab.cleanup)
    tokens, answered = ["dummy-token-one"], []
    issue(tokens[0])

    def judge(exchange):
        if len(answered) == 5 and len(tokens) == 1:
            tokens.append("dummy-token-two")
            issue(tokens[-1])
        if tokens[-1] not in str(exchange.headers):
            return refusal
        answered.append(exchange)
        return f"You sent {tokens[-1]}. Rating: [[7]]"

    lab.behave(script=judge)
    lab.write("a", keys | {"base_url": lab.server.url + root, "sign_in": True})
    assert lab.run().exit_status == 0
    assert lab.server.counts["a"].faults > 0
    assert lab.sql("SELECT outcome, count(*) FROM calls GROUP BY ALL") == [("scored", 12)]
    assert len(answered) == 12
    assert "dummy-token" not in everything_kept(lab)


def test_a_token_is_renewed_early_and_serves_on_while_renewing_fails(monkeypatch):
    now, down = [0.0], []
    monkeypatch.setattr("blindpanel.panel.providers.credentials.time.time", lambda: now[0])

    def source(_refused):
        if down:
            raise OSError("no route")
        at = now[0]
        return Grant(lambda *_: {"granted": at}, [], at + 3600)

    async def story():
        renewing = Renewing(source, Secrets())

        async def granted(at):
            now[0] = at
            return (await renewing.headers(URL(), b""))["granted"]

        assert [await granted(at) for at in (0, 3000, 3400)] == [0, 0, 3400]
        down.append(True)
        assert await granted(6900) == 3400
        with pytest.raises(TransportError, match="no route") as failure:
            await granted(7001)
        assert (failure.value.outcome, failure.value.sent) == (Outcome.CONNECTION_ERROR, False)
        down.clear()
        assert await granted(7010) == 7010

    anyio.run(story)


@pytest.mark.parametrize(
    ("model", "keys", "library"),
    [
        ("bedrock/m", {"region": "us-east-1"}, "botocore.session"),
        ("vertex/m", {"project": "p"}, "google.auth"),
        ("azure/m", {"sign_in": True, "base_url": "http://127.0.0.1"}, "azure.identity"),
    ],
)
def test_a_missing_extra_gives_its_install_command(make_judge, monkeypatch, model, keys, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"pip install 'blindpanel\[{model.split('/')[0]}\]'"):
        make_judge(model, **keys).endpoint()


@pytest.mark.parametrize("provider", ["bedrock", "vertex", "azure"])
def test_a_clouds_credentials_go_to_no_other_address_unasked(make_judge, monkeypatch, provider):
    for name in ("AWS_BEARER_TOKEN_BEDROCK", "AZURE_OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    endpoint = make_judge(f"{provider}/m", base_url="http://127.0.0.1").endpoint()
    assert (endpoint.credentials, endpoint.headers) == (None, {})


def test_headers_come_from_the_environment_and_are_redacted(lab, make_judge, ask, monkeypatch):
    monkeypatch.setenv("TEAM", f"Bearer {KEY}")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", lab.server.url)
    lab.behave(script=lambda _: f"Hello, {KEY}")
    judge = make_judge("anthropic/b", headers_env={"x-team": "TEAM"})
    assert ask(judge, Prompt("", "Hi")).text == "Hello, [key]"
    headers = lab.sent()[0].headers
    assert (headers["x-team"], headers["anthropic-workspace-id"]) == (f"Bearer {KEY}", "wrkspc_1")


@pytest.mark.parametrize(
    "echo",
    [
        KEY.replace("/", "\\/"),
        KEY.replace("/", "\\\\\\/"),
        KEY.replace("=", "\\u003d").replace("+", "\\u002B"),
        "".join(f"\\u{ord(character):04x}" for character in KEY),
        quote(KEY, safe=""),
        quote(quote(KEY, safe="")),
        KEY.replace("/", "&#x2F;").replace("+", "&#43;"),
    ],
)
def test_a_key_is_redacted_however_it_is_escaped(echo):
    assert Secrets([KEY]).redact(f'{{"error": "Bad: {echo}."}}') == '{"error": "Bad: [key]."}'


def test_a_key_in_the_address_that_a_404_echoes_is_not_kept_or_printed(lab):
    lab.behave(script=lambda exchange: Raw(404, f"Cannot POST {exchange.path}".encode()))
    lab.write("a", {"base_url": f"{lab.server.url}/v1?code={quote(KEY, safe='')}"})
    ended = lab.cli("run", "study.toml")
    assert "code=[key]" in ended.stderr
    assert "0123456789" not in ended.stdout + ended.stderr + everything_kept(lab)


def test_a_secret_in_params_is_sent_and_warned_of_and_never_kept_or_shown(lab):
    lab.behave(script=lambda exchange: f"You sent {exchange.body['api_key']}. Rating: [[7]]")
    licence = {"terms": "CC0", "source": "ours", "read": "2026-12-25"}
    licence["permits"] = ["rescoring", "publication"]
    judges = {"a": {}, "b": {"batch": True}}
    lab.write(judges, {"params": {"api_key": KEY}}, benchmark={"licence": licence})
    commands = [["plan"], ["show", "gpt-4", "1"], ["freeze"], ["run"], ["export"], ["report"]]
    ended = [lab.cli(command, "study.toml", *more) for command, *more in commands]
    assert [end.returncode for end in ended] == [0] * len(ended)
    assert "has a secret in params (api_key)" in ended[0].stdout + ended[0].stderr
    assert {exchange.body["api_key"] for exchange in lab.sent()} == {KEY}
    assert "0123456789" not in str(ended) + everything_kept(lab)


def test_params_that_only_look_like_secrets_are_left_alone():
    params = {"max_tokens": 5, "eos_token": "</s>", "prompt_cache_key": "study", "stop": ["sk-"]}
    assert find_secrets(params) == {}
    assert find_secrets({"extra_headers": {"X-Api-Key": KEY}}) == {KEY: "X-Api-Key"}
