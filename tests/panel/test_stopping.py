"""Signals, kills and other processes, against the real command."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import duckdb
import pytest

from blindpanel.panel.simulator import Fault
from blindpanel.store import live


def judge_status(lab):
    return json.loads(lab.cli("status", "study.toml", "--json").stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_calls_in_flight_and_sends_no_more(lab, number):
    lab.behave(latency_s=1)
    lab.write(each={"max_connections": 2})
    child = lab.start("run", "study.toml")
    lab.until(lambda: len(lab.sent()) >= 6)
    child.send_signal(number)
    assert child.wait() == 128 + number
    assert lab.one("SELECT count(score) FROM scores") == len(lab.sent()) < 36
    lines = [json.loads(line) for line in child.stderr if line.startswith("{")]
    assert {"judge", "calls_per_s", "seconds_left", "cost_usd", "failures"} <= lines[-1].keys()


def test_under_nohup_with_a_suspension_and_nobody_reading_the_run_pays_once(lab, monkeypatch):
    lab.answers(2, ["gpt-4"])
    lab.behave(latency_s=0.5)
    lab.write("a", run={"timeout_s": 2})
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A child inherits that.
    child = lab.start("run", "study.toml")
    signal.signal(signal.SIGHUP, before)
    lab.until(lambda: len(lab.sent()) == 4)
    child.send_signal(signal.SIGHUP)
    child.send_signal(signal.SIGSTOP)
    child.stdout.close()
    monkeypatch.setattr(live, "_GREETING_SECONDS", 0.5)
    asked = lab.cli("status", "study.toml")
    assert asked.returncode == 3
    assert f"kill -CONT {child.pid}" in asked.stderr
    time.sleep(2)
    child.send_signal(signal.SIGCONT)
    assert child.wait() == 0
    assert lab.sql("SELECT outcome FROM calls") == [("scored",)] * 4


def test_a_full_stdout_does_not_change_the_exit_status(lab):
    lab.behave(script=lambda _: Fault.DAILY_QUOTA)
    lab.write("c")
    with Path("/dev/full").open("w") as full:
        child = lab.start("run", "study.toml", stdout=full)
    assert child.wait() == 3
    assert "the output was not written: No space left" in child.stderr.read()


def test_text_that_stdout_cannot_encode_is_escaped():
    code = (
        "from blindpanel.panel.cli import streams, terminal\n"
        "with streams.forgiving_streams(): terminal.say('\\u4f60')"
    )
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.check_output([sys.executable, "-c", code], env=ascii_only) == b"\\u4f60\n"


def test_a_second_signal_stops_at_once_and_logs_what_was_cut_off(lab):
    lab.behave(latency_s=600)
    lab.write(each={"max_connections": 1})
    child = lab.start("run", "study.toml")
    lab.until(lambda: len(lab.sent()) == 3)
    child.send_signal(signal.SIGINT)
    assert "stopping" in child.stderr.readline()
    child.send_signal(signal.SIGINT)
    assert child.wait(20) == 130
    assert lab.sql("SELECT outcome FROM calls") == [("interrupted",)] * 3


def test_after_kill_9_the_rerun_scores_every_call_and_repeats_none_that_was_committed(lab):
    lab.answers(50)
    lab.behave(latency_s=0.05)
    lab.write(each={"max_connections": 2})
    child = lab.start("run", "study.toml")
    lab.until(lambda: len(lab.sent()) > 100)
    seen = lab.one("SELECT count(*) FROM calls")
    child.kill()
    child.wait()
    committed, before = lab.one("SELECT count(*) FROM calls"), len(lab.sent())
    assert committed >= seen > 0
    lab.behave()
    assert lab.run().exit_status == 0
    assert len(lab.sent()) - before == 600 - committed


def test_a_running_study_can_be_watched_but_not_written_or_run_twice(lab):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    lab.behave("d", latency_s=600)
    lab.write("abcd")
    child = lab.start("run", "study.toml", "--metrics", str(port))
    lab.until(lambda: lab.sent() and lab.one("SELECT count(score) FROM scores") == 36)

    assert judge_status(lab)["running"]
    assert lab.cli("report", "study.toml", "--out", "report").returncode == 0
    assert not json.loads((lab.folder / "report/results.json").read_text())["complete"]
    assert lab.cli("export", "study.toml").returncode == 0
    for query in ("DELETE FROM log_attempts", "COPY calls TO 'out.csv'", "FROM 'answers.jsonl'"):
        assert lab.cli("sql", "study.toml", query).returncode == 2
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
        assert b'blindpanel_calls{judge="d",status="pending"} 12' in page.read()
    second = lab.cli("run", "study.toml")
    assert second.returncode == 2
    assert f"PID {child.pid}" in second.stderr


def test_a_log_that_another_program_holds_is_named_and_worth_a_retry(lab):
    lab.write()
    lab.run(limit=1)
    with duckdb.connect(lab.log, read_only=True):
        child = lab.start("run", "study.toml")
        assert child.wait() == 3
    assert f"PID {os.getpid()}" in child.stderr.read()


def test_when_the_log_takes_no_more_the_sending_stops_and_the_log_opens(lab):
    lab.answers(600)
    lab.write()
    lab.run(limit=1)
    child = lab.start("run", "study.toml", env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (10**6, 10**6))
    assert child.wait() == 4
    assert "Make room" in child.stderr.read()
    assert 6 <= lab.one("SELECT count(score) FROM scores") <= len(lab.sent()) < 7200


def test_too_few_descriptors_are_raised_or_named(lab):
    lab.answers(200, ["gpt-4"])
    lab.behave(latency_s=1.5)
    lab.write("a", {"max_connections": 400})
    for hard, status in [(200, 2), (4096, 0)]:
        child = lab.start("run", "study.toml")
        resource.prlimit(child.pid, resource.RLIMIT_NOFILE, (100, hard))
        assert child.wait() == status
        assert ("ulimit -n" in child.stderr.read()) == (status == 2)
    assert lab.one("SELECT count(*) FROM calls") == 400
