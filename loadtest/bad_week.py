"""The drill `week`: one frozen study under a budget, and a mishap in every run.

The unit of docs/long-runs.md decides what happens after each exit. A person steps in only to make
room on a full disk. The seed fixes which mishaps come and after how many calls, but not the timing.
"""

import json
import os
import random
import re
import resource
import shutil
import signal
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import duckdb
from bench import ask, judges, write_study
from forked import Forked, succeed, write_short_answers

from blindpanel.panel.simulator import Behaviour, Fault, Raw, Simulator
from blindpanel.store.live import Holder

RESTARTS, SEED, RESPONSES = 200, 14, 1500
JUDGES = ("j0", "j1", "j2")
PRICE, CAP, REASONING = {"input": 3, "output": 15}, 4096, 6000
TIMEOUT_S = 3
LICENCE = {
    "terms": "Made up for this drill",
    "source": "https://example.org",
    "read": "2026-01-01",
    "permits": ["rescoring", "publication"],
}
KEYS = {name: f"sk-{name}/Zq7{name[::-1]}81xK4mTw29PvLc" for name in ("header", "query", "params")}


def _echo(request) -> Raw:
    """An error that quotes the keys that it was sent, in the way that some JSON writers have."""
    sent = [request.path, *request.headers.values(), request.body.get("api_key", "")]
    return Raw(500, json.dumps({"error": {"message": " ".join(sent)}}).replace("/", "\\/").encode())


OUTAGES = [
    _echo,
    lambda _: Fault.HTML_502,
    lambda _: Fault.DROPPED,
    lambda _: Raw(403, b"<html>Blocked by policy</html>"),
    lambda request: Raw(404, f"<html>No page at {request.path}</html>".encode()),
]


def unit_restarts(status: int) -> bool:
    """Restart=on-failure, RestartPreventExitStatus=1 2 4, SuccessExitStatus=143."""
    return status not in (0, 143, 1, 2, 4)


class Week:
    """Each public method is a mishap. It starts a run, and gives it back once it must end."""

    def __init__(self, server: Simulator, study: Path) -> None:
        self._server, self._study, self._log = server, study, study.with_suffix(".duckdb")
        self._draw, self._per_call = random.Random(SEED), random.Random(SEED)
        self.exits, self.said, self.long_replies = Counter(), [], 0

    def kill(self) -> Forked:
        return self._signalled(signal.SIGKILL)

    def hang_up(self) -> Forked:
        return self._signalled(signal.SIGHUP)

    def reboot(self) -> Forked:
        return self._signalled(signal.SIGTERM)

    def kill_at_start(self) -> Forked:
        run = self._start()
        time.sleep(self._draw.uniform(0.02, 0.3))
        run.send(signal.SIGKILL)
        return run

    def cut_write_ahead(self) -> Forked:
        run, cut = self.kill(), self._draw.randrange(1, 20_000)
        run.until(lambda: False)
        if (ahead := Path(f"{self._log}.wal")).exists():
            os.truncate(ahead, max(0, ahead.stat().st_size - cut))
        return run

    def outage(self) -> Forked:
        run = self._start()
        self._after(run, self._draw.randrange(1, 30))
        self._behave(script=self._draw.choice(OUTAGES))
        return run

    def collapse(self) -> Forked:
        """One judge's replies turn empty. Every other time, a kill comes before that is noticed."""
        bad, killed = self._draw.choice(JUDGES), self._draw.random() < 0.5
        empty, run = self._server.counts[bad], self._start()
        self._after(run, 12, bad)
        self._behave(latency_s=1)
        self._server.replace(bad, Behaviour(script=lambda _: ""))
        if killed:
            enough = empty.received + self._draw.randrange(10, 60)
            run.until(lambda: empty.received >= enough)
            run.send(signal.SIGKILL)
            self.ended(run)
            run = Forked("run", self._study)
        return run

    def full_disk(self) -> Forked:
        run = self._start()
        self._after(run, self._draw.randrange(1, 30))
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (1, 1))
        return run

    def notebook(self) -> Forked:
        with duckdb.connect(self._log, read_only=True):
            run = self._start()
            run.until(lambda: False)
        return run

    def suspension(self) -> Forked:
        run = self._start()
        self._after(run, 12)
        run.send(signal.SIGSTOP)
        time.sleep(TIMEOUT_S + 0.2)
        run.send(signal.SIGCONT)
        self._after(run, 6)
        run.send(signal.SIGHUP)
        return run

    def cleaned_tmp(self) -> Forked:
        run = self._start(latency_s=1)
        self._after(run, 1)
        shutil.rmtree(Path(Holder.of(self._log).address).parent)
        assert ask(self._study, "SELECT count(*) FROM calls")
        run.send(signal.SIGKILL)
        return run

    def calm(self) -> Forked:
        return self._start(latency_s=0)

    def ended(self, run: Forked) -> int:
        status = run.wait()
        self.exits[status] += 1
        self.said.append(run.said)
        return status

    def _start(self, latency_s: float = 0.15) -> Forked:
        self._behave(latency_s=latency_s, fault_rate=0.02 * bool(latency_s))
        return Forked("run", self._study, unread=self._draw.random() < 0.2)

    def _behave(self, **behaviour) -> None:
        for name in JUDGES:
            self._server.replace(name, Behaviour(**{"script": self._reasoning} | behaviour))

    def _reasoning(self, request) -> Raw | None:
        """One in a hundred of j0's replies is billed beyond its cap."""
        if request.model != "j0" or self._per_call.random() > 0.01:
            return None
        self.long_replies += 1
        choice = {"message": {"content": "Rating: [[7]]"}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 0, "completion_tokens": REASONING}
        return Raw(200, json.dumps({"choices": [choice], "usage": usage}).encode())

    def _after(self, run: Forked, calls: int, judge: str | None = None) -> None:
        def received() -> int:
            return sum(
                self._server.counts[name].received for name in JUDGES if judge in (None, name)
            )

        enough = received() + calls
        run.until(lambda: received() >= enough)

    def _signalled(self, number: int) -> Forked:
        run = self._start()
        self._after(run, self._draw.randrange(1, 50))
        run.send(number)
        return run


WEIGHTS = {
    Week.kill: 60,
    Week.kill_at_start: 25,
    Week.hang_up: 30,
    Week.reboot: 8,
    Week.cut_write_ahead: 8,
    Week.outage: 45,
    Week.collapse: 8,
    Week.full_disk: 8,
    Week.notebook: 2,
    Week.suspension: 2,
    Week.cleaned_tmp: 2,
}


def week(folder: Path) -> None:
    environment = mock.patch.dict(os.environ, DRILL_KEY=KEYS["header"], TMPDIR=str(folder))
    with environment, Simulator(default=Behaviour()) as server:
        study, budget = _prepare(folder, server)
        days, met = Week(server, study), Counter()
        deck = [mishap for mishap, times in WEIGHTS.items() for _ in range(times)]
        random.Random(SEED).shuffle(deck)
        while (restarts := sum(n for s, n in days.exits.items() if unit_restarts(s))) < RESTARTS:
            mishap = deck[met.total() % len(deck)]
            met[mishap.__name__] += 1
            status = days.ended(run := mishap(days))
            excused = (mishap, status) in [(Week.reboot, 143), (Week.full_disk, 4)]
            assert unit_restarts(status) or excused, f"{mishap.__name__}: {status}\n{run.said}"
        [left] = ask(study, "SELECT count(*) FROM scores WHERE status = 'pending'")
        while status := days.ended(run := days.calm()):
            assert unit_restarts(status), run.said
        billed = days.long_replies * REASONING * PRICE["output"] / 1e6 + _billed(server)

    calls, unscored = ask(study, "SELECT count(*), count(*) - count(score) FROM scores")
    attempts, scores, cost, charged, timeouts = ask(
        study,
        "SELECT count(*), count(*) FILTER (outcome = 'scored'), sum(cost_usd), sum(charged_usd), "
        "count(*) FILTER (outcome = 'timeout') FROM calls",
    )
    files, leaks = _leaks(study, days.said)
    print(
        f"week: {restarts} restarts by the unit, with {left:,} calls left for the last run\n"
        f"  mishaps: {dict(met.most_common())}\n  exits: {dict(days.exits.most_common())}\n"
        f"  {calls:,} calls, {unscored} unscored, {scores:,} scores in {attempts:,} attempts, "
        f"{timeouts} timeouts\n  of a budget of ${budget:.2f}: ${billed:.2f} billed, ${cost:.2f} "
        f"logged, ${charged - cost:.2f} held\n  a key in {len(leaks)} of {files} files and outputs"
    )
    assert (unscored, scores, leaks) == (0, calls, [])
    assert max(billed, charged) <= budget


def _prepare(folder: Path, server: Simulator) -> tuple[Path, float]:
    """The budget is half as much again as a trial says that the study will cost."""
    keys = {"price": PRICE, "max_connections": 4, "api_key_env": "DRILL_KEY"}
    panel = judges(server.url, 3, params={"max_tokens": CAP}, **keys)
    panel[0]["base_url"] += f"?key={KEYS['query']}"
    panel[0]["params"] = {"max_tokens": CAP, "api_key": KEYS["params"]}
    benchmark = write_short_answers(folder, RESPONSES) | {"licence": LICENCE}
    tables = {"benchmark": benchmark, "design": {"repeats": 1}}
    trial = write_study(folder, panel, **tables)
    succeed("run", trial, "--limit", 50)
    trial_usd = _billed(server)
    budget = round(1.5 * trial_usd * RESPONSES / 50, 2)
    settings = {"budget_usd": budget, "patience_s": 0.3, "timeout_s": TIMEOUT_S}
    study = write_study(folder, panel, run=settings, **tables)
    succeed("freeze", study)
    server.counts.clear()
    study.with_suffix(".duckdb").touch()  # as a full disk can leave it
    succeed("run", study, "--limit", 10)
    return study, budget


def _billed(server: Simulator) -> float:
    counts = server.counts.values()
    usd = [PRICE["input"] * c.input_tokens + PRICE["output"] * c.output_tokens for c in counts]
    return sum(usd) / 1e6


def _leaks(study: Path, said: list[str]) -> tuple[int, list[str]]:
    """The log is compressed, so the export stands in for it. The study file is the user's own."""
    for command in ("report", "export"):
        succeed(command, study)
    files = [path for path in study.parent.rglob("*") if path.is_file() and path != study]
    texts = {str(path): path.read_bytes().decode("latin-1") for path in files}
    texts |= {f"the output of run {number}": text for number, text in enumerate(said)}
    [texts["events"]] = ask(study, "SELECT string_agg(detail) FROM log_events")
    secret = re.compile("|".join(key.partition("/")[2] for key in KEYS.values()))
    return len(texts), [name for name, text in texts.items() if secret.search(text)]
