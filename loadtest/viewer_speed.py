"""Times each page of `view` and `label` on a made-up log of a million calls.

    python loadtest/viewer_speed.py [--calls 1000000] [--keep DIR]

The log has 10 models in 2 arms for 3 judges. Each judge's attempts lie together, so one response's
are as far apart as they can be. Every address is new to the server, so no page is served from a
cache. It exits with 1 if a page after the first takes a second or more.
"""

import argparse
import html
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from random import Random
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil
from report_speed import JUDGES, Shape

from blindpanel.store.log import Log
from blindpanel.store.rows import (
    ArmRow,
    Attempt,
    Call,
    JudgeRow,
    Label,
    PlannedCall,
    PlanRows,
    ResponseRow,
)
from blindpanel.transforms.arms import Kind

MODELS = [f"model-{number}" for number in range(10)]
ARMS = ["unblinded", "blinded"]
COMMAND = [str(Path(sys.executable).with_name("blindpanel"))]
OPENER = build_opener(ProxyHandler({}))


def write_log(path: Path, calls: int) -> None:
    random = Random(0)
    words = [random.randbytes(random.randrange(1, 5)).hex() for _ in range(5000)] + ["naïve"] * 20
    sentences = [" ".join(random.choices(words, k=16)) + "." for _ in range(20_000)]

    def prose(size: int) -> str:
        return " ".join(random.choices(sentences, k=size // 100))

    questions = [prose(300) for _ in range(-(-calls // (len(MODELS) * len(ARMS) * len(JUDGES))))]
    responses = [
        ResponseRow(place, model, str(n), 1, f"category-{n % 8}", question, answer, len(answer))
        for place, ((n, question), model) in enumerate(product(enumerate(questions), MODELS))
        for answer in [prose(random.randrange(400, 2400))]
    ]
    quality = [random.gauss(4 + 0.3 * MODELS.index(row.model), 1.2) for row in responses]

    def planned():
        for place, (judge, row, arm) in enumerate(product(JUDGES, responses, ARMS)):
            call_id = f"{place * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
            yield PlannedCall(call_id, judge, place, row.response, "single", arm, None, 1)

    def attempts():
        for call in planned():
            row, failed, reply = responses[call.response], random.random() < 0.01, prose(800)
            score = round(random.gauss(quality[call.response] + JUDGES[call.judge], 0.8))
            yield Attempt(
                Call(call.call_id, "single", row.model, row.question_id, 1, call.arm),
                *("run", call.send_index, 1, call.judge, call.judge),
                outcome="no_verdict" if failed else "scored",
                parser_version=99,
                score=None if failed else min(max(score, 1), 10),
                started=1.7e9 + call.send_index / 100,
                latency_ms=random.uniform(500, 9000),
                request=f'{{"messages":[{{"content":"{row.question} {row.answer}"}}]}}',
                response=f'{{"text":"{reply}"}}',
                reply_path="$.text",
                cost_usd=random.uniform(0.001, 0.002),
            )

    with Log(path) as log:
        log.adopt(
            PlanRows(
                digest="plan",
                reasks=0,
                min_families=len(JUDGES),
                settings=Shape(Kind.PAIRED, len(MODELS), criteria=0).settings,
                arms=[ArmRow(arm, arm, *[arm == "blinded"] * 4) for arm in ARMS],
                judges=[JudgeRow(judge, judge) for judge in JUDGES],
                responses=responses,
                edits=[],
                calls=planned(),
            )
        )
        remaining = attempts()
        while some := list(islice(remaining, 2048)):
            log.append(some)
        log.append_labels(
            Label(row.model, row.question_id, 1, "overall", None, "simulated", score, sampled=True)
            for row in responses[:1000]
            for score in [min(max(round(quality[row.response]), 1), 10)]
        )


class Server:
    def __init__(self, process: subprocess.Popen) -> None:
        self.process, self.times = psutil.Process(process.pid), []
        self.root, self.token = process.stdout.readline().strip().split("/?token=")

    def cpu(self) -> float:
        """With this process's, since it answers the queries while it holds the log."""
        return sum(self.process.cpu_times()[:2]) + time.process_time()

    def open(self, title: str, path: str, form: dict | None = None, **query: object) -> str:
        address = f"{self.root}{path}?{urlencode(query | {'token': self.token})}"
        began, cpu = time.perf_counter(), self.cpu()
        page = OPENER.open(address, form and urlencode(form).encode()).read().decode()
        self.times.append(time.perf_counter() - began)
        cpu = self.cpu() - cpu
        print(f"{title:44}{self.times[-1]:7.2f} s   CPU {cpu:5.2f} s", flush=True)
        return page


@contextmanager
def serving(*arguments: object):
    command = [*COMMAND, *map(str, arguments), "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def browse(server: Server, model: str, word: str) -> None:
    server.open("overview", "/")
    server.open("responses", "/responses")
    server.open("responses, filtered and sorted", "/responses", model=model, sort="disagreement")
    server.open("responses, one judge's, in another arm", "/responses", judge="strict", arm=ARMS[0])
    server.open("responses, searched", "/responses", q=word)
    server.open("responses, the last page", "/responses", sort="distance", page=10**6)
    server.open("a response", "/response", model=model, question=7, list="sort=shift")
    server.open("side by side", "/compare", a=model, b=MODELS[0])
    server.open("judges", "/judges")
    listed = server.open("attempts", "/attempts", judge="strict", sort="slowest")
    server.open("attempts, the last page", "/attempts", page=10**6)
    server.open("an attempt", "/attempt", row=re.search(r"row=(\d+)", listed)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder for the log, which is used again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        log = (options.keep or Path(scratch)) / f"{options.calls}.duckdb"
        if not log.exists():
            log.parent.mkdir(parents=True, exist_ok=True)
            writer = multiprocessing.Process(target=write_log, args=(log, options.calls))
            writer.start()
            writer.join()
        print(f"{options.calls:,} calls, log {log.stat().st_size / 1e6:,.0f} MB")
        with serving("view", log) as view:
            time.sleep(1)  # Now it is reading the scores.
            began = time.perf_counter()
            with Log(log):
                print(
                    f"A writer got the log from the viewer in {time.perf_counter() - began:.2f} s"
                )
            view.open("the first page", "/")
            browse(view, MODELS[3], "NAÏVE")
            print(f"The viewer holds {view.process.memory_info().rss / 2**20:,.0f} MiB")
            print("While a writer holds the log, and the viewer reads it again:")
            with Log(log):
                browse(view, MODELS[4], "a1 b2")
        with serving("label", log, "--rater", f"rater-{time.time():.0f}") as label:
            page = label.open("the first page of label", "/")
            for _ in range(3):
                item = html.unescape(re.search(r'name="item" value="(.*?)"', page)[1])
                page = label.open("a label, and the next", "/label", {"item": item, "verdict": 5})
        slowest = max(view.times[1:] + label.times[1:])
        print(f"The slowest page after the first took {slowest:.2f} s")
        sys.exit(slowest >= 1)


if __name__ == "__main__":
    main()
