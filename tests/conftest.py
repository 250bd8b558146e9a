import contextlib
import gc
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from blindpanel.panel import run
from blindpanel.panel.cli import main
from blindpanel.panel.simulator import Behaviour, Simulator
from blindpanel.store import query


def pytest_configure():
    gc.set_threshold(50_000)  # As `blindpanel run` does.
    # Under nohup, or in the background, the commands that tests start would ignore these too.
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_collection_finish():
    gc.freeze()  # Spares every collection a walk over the providers' SDKs and the other libraries.


@pytest.fixture(scope="session")
def data():
    """The folder of real third-party data, which is not part of the project."""
    folder = os.environ.get("BLINDPANEL_TEST_DATA")
    if not folder:
        pytest.skip("BLINDPANEL_TEST_DATA is not set")
    return Path(folder).resolve()


PROTOCOLS = {"a": ("openai", "/v1"), "b": ("anthropic", ""), "c": ("gemini", "")}
COMMAND = [str(Path(sys.executable).with_name("blindpanel"))]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Lab:
    """A folder with a study in it, and simulated judges a, b and c on the three protocols."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.study, self.log = folder / "study.toml", folder / "study.duckdb"
        self.answers()

    def answers(self, questions=3, models=("gpt-4", "claude-v1"), rows=None):
        self.rows = rows or [
            {
                "model": model,
                "question_id": question,
                "prompt": f"What is {question} squared?",
                "response": f"It is {question**2}." + " Check it." * (question % 7 + place),
            }
            for place, model in enumerate(models)
            for question in range(1, questions + 1)
        ]
        lines = "".join(json.dumps(row) + "\n" for row in self.rows)
        (self.folder / "answers.jsonl").write_text(lines)

    def write(self, judges="abc", each=None, **tables):
        """`judges` are letters, or a mapping from a letter to its keys. `each` is for them all."""
        judges = judges if isinstance(judges, dict) else {name: {} for name in judges}
        tables["benchmark"] = {"path": "answers.jsonl"} | tables.get("benchmark", {})
        tables["analysis"] = {"min_families": min(3, len(judges))} | tables.get("analysis", {})
        tables["judges"] = [
            {"model": f"{provider}/{name}", "name": name, "family": name}
            | {"base_url": self.server.url + root}
            | (each or {})
            | keys
            for name, keys in judges.items()
            for provider, root in [PROTOCOLS.get(name, PROTOCOLS["a"])]
        ]
        self.study.write_text("".join(f"{key} = {toml(v)}\n" for key, v in tables.items()))
        return self.study

    def behave(self, names="abc", **behaviour):
        for name in names:
            self.server.replace(name, Behaviour(**behaviour))

    def run(self, **options):
        return run(self.study, progress=False, **options)

    def sql(self, text):
        return query(self.log, text).rows()

    def one(self, text):
        return query(self.log, text).item()

    def stops(self, result):
        return {tally.judge: tally.stop_reason for tally in result.tallies if tally.stop_reason}

    def sent(self, judge=None):
        return [request for request in self.server.requests if judge in (None, request.model)]

    def cli(self, *arguments):
        """The command, in this process."""
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch("sys.argv", ["blindpanel", *map(str, arguments)]),
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        return subprocess.CompletedProcess(
            arguments, ended.value.code or 0, out.getvalue(), err.getvalue()
        )

    def start(self, *arguments, **options):
        """The command, in a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        child = subprocess.Popen([*COMMAND, *arguments], cwd=self.folder, **pipes | options)
        self.cleanup.enter_context(child)
        self.cleanup.callback(child.kill)
        return child

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


@pytest.fixture
def lab(tmp_path):
    with Simulator(default=Behaviour(), record=True) as server, contextlib.ExitStack() as cleanup:
        made = Lab(tmp_path, server)
        made.cleanup = cleanup
        yield made


@pytest.fixture(autouse=True)
def print_figures(monkeypatch):
    """Reports leave out figures/, which takes most of their time, until a test calls this."""
    from blindpanel.analysis.report import charts, page

    def print_figures(saved=True):
        monkeypatch.setattr(page, "chart", charts.chart)
        if saved:
            monkeypatch.setattr(page, "save", save)

    save = page.save
    monkeypatch.setattr(page, "chart", lambda _: None)
    monkeypatch.setattr(page, "save", lambda *_: None)
    return print_figures


@pytest.fixture(autouse=True)
def _no_keys_or_proxies(monkeypatch, request):
    """With no key in the environment, no test can reach a real provider."""
    for name in list(os.environ):
        proxy = name.lower().endswith("_proxy") and "local_model" not in request.keywords
        cloud = name.startswith(("AWS_", "AZURE_", "GOOGLE_", "CLOUD_ML_", "ANTHROPIC_"))
        if proxy or cloud or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
