"""The real command against limits, faults, kills and a full disk.

    python loadtest/drills.py [pacing] [faults] [kills] [full_disk] [budget] [live_query] [soak]

full_disk mounts a small tmpfs, and so needs root.
"""

import random
import signal
import socket
import subprocess
import time
from pathlib import Path
from statistics import fmean, median
from urllib.request import urlopen

import psutil
from bench import BLINDPANEL, ask, judges, measure, real_replies, run_named, write_study

from blindpanel.panel.simulator import TRANSIENT, Behaviour, Fault, serve_in_process

COUNTS = (
    "SELECT count(*), count(*) FILTER (outcome = 'scored'), "
    "(SELECT count(*) FROM scores WHERE status <> 'scored') FROM calls"
)


def received(server) -> int:
    return sum(count.received for count in server.counts.values())


def pacing(folder: Path) -> None:
    """The first 40 s against an undisclosed limit, with a second's burst and replies of 0.3 s."""
    requests, tokens = {"requests_per_minute": 3600}, {"tokens_per_minute": 3600 * 900}
    for limit, headers in [(requests, True), (requests, False), (tokens, True), (tokens, False)]:
        judge = Behaviour(**limit, limit_headers=headers, latency_s=0.3, replies=real_replies())
        with serve_in_process(default=judge) as server:
            study = write_study(folder, judges(server.url, 1), 10)
            run = measure([BLINDPANEL, "run", study])
        [(unit, a_minute)] = limit.items()
        cost = "1" if limit is requests else "input_tokens + output_tokens"
        used, seconds, refused = ask(
            study,
            f"""SELECT sum({cost}) FILTER (outcome = 'scored'), max(t),
                avg((http_status = 429)::INT)
            FROM (SELECT *, epoch(started_at - min(started_at) OVER ()) AS t FROM calls)
            WHERE t < 40""",
        )
        print(
            f"{unit}, {'with' if headers else 'no'} headers, {seconds:.0f} s: "
            f"{used / (a_minute / 60 * 40):.1%} of the limit used, {refused:.1%} "
            f"refused, {ask(study, COUNTS)[2]} lost, CPU {run.cpu / run.seconds:.0%}",
            flush=True,
        )


def faults(folder: Path) -> None:
    judge = Behaviour(fault_rate=0.2, faults=[*TRANSIENT, Fault.HANG], latency_s=0.02)
    with serve_in_process(default=judge) as server:
        study, runs = write_study(folder, judges(server.url, 3), 10, run={"timeout_s": 2}), 1
        while measure([BLINDPANEL, "run", study], expect=(0, 3)).status:
            runs += 1
        attempts, scored, left = ask(study, COUNTS)
        print(
            f"faults: {received(server):,} attempts received, {attempts:,} logged; {scored:,} "
            f"verdicts for {ask(study, 'SELECT count(*) FROM scores')[0]:,} calls, "
            f"{left} unscored, in {runs} runs"
        )


def kills(folder: Path) -> None:
    """Kill at a random moment from the start on, after noting what a live query saw committed."""
    draw, committed, lost, unlogged = random.Random(0), 0, 0, [0]
    with serve_in_process(default=Behaviour(replies=real_replies(), latency_s=0.05)) as server:
        panel = judges(server.url, 3, max_connections=16)
        study = write_study(folder, panel, 4, design={"kind": "factorial", "repeats": 10})
        for _ in range(100):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([BLINDPANEL, "run", study], **quiet) as child:
                time.sleep(draw.uniform(0.2, 4))
                if received(server) > committed + sum(unlogged):
                    [committed] = ask(study, "SELECT count(*) FROM calls")
                    time.sleep(draw.uniform(0, 0.2))
                child.kill()
            assert child.returncode == -signal.SIGKILL, "the study ended too soon"
            if received(server):
                [found] = ask(study, "SELECT count(*) FROM calls")
                lost, committed = lost + max(0, committed - found), found
                unlogged.append(received(server) - found - sum(unlogged))
        measure([BLINDPANEL, "run", study])
    attempts, scored, left = ask(study, COUNTS)
    [whole] = ask(
        study, "SELECT count(*) FROM calls WHERE json_valid(request) AND json_valid(response)"
    )
    print(
        f"100 kills: {lost} committed rows lost, {attempts - whole} damaged; {scored:,} scored, "
        f"{left} not; paid twice for a kill: at most {max(unlogged)} (48 in flight, and a quarter "
        "second is up to 240)"
    )


def full_disk(folder: Path) -> None:
    for megabytes in (3, 8, 20, 30):
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True
        )
        try:
            with serve_in_process(default=Behaviour(replies=real_replies())) as server:
                study = write_study(folder, judges(server.url, 3))
                measure([BLINDPANEL, "run", study], expect=(4,))
                sent, [kept] = received(server), ask(study, "SELECT count(*) FROM calls")
                subprocess.run(["mount", "-o", "remount,size=200m", folder], check=True)
                measure([BLINDPANEL, "run", study])
            _, scored, left = ask(study, COUNTS)
            print(
                f"a disk of {megabytes} MB: exit 4 with {kept:,} of {sent:,} attempts logged; "
                f"with room, {scored:,} scored and {left} not"
            )
        finally:
            subprocess.run(["umount", folder], check=True)


def budget(folder: Path) -> None:
    """One judge is ten times slower than the others, and the budget is a fifth of the cost."""
    keys = {"price": {"input": 3, "output": 15}, "params": {"max_tokens": 2048}}
    fast = Behaviour(replies=real_replies(), latency_s=0.05)
    slow = Behaviour(replies=real_replies(), latency_s=0.5)
    with serve_in_process({"j0": slow}, default=fast) as server:
        panel = judges(server.url, 3, **keys)
        whole = write_study(folder, panel, 10)
        measure([BLINDPANEL, "run", whole])
        usd = ask(whole, "SELECT sum(cost_usd) FROM calls")[0] / 5
        study = write_study(folder, panel, 10, run={"budget_usd": usd})
        measure([BLINDPANEL, "run", study], expect=(4,))
    spent, on_panels = ask(
        study,
        """SELECT sum(cost_usd), sum(cost_usd) FILTER (whole) FROM calls JOIN (
            SELECT model, question_id, turn, count(score) = 2 AS whole
            FROM panel_scores GROUP BY ALL
        ) USING (model, question_id, turn)""",
    )
    print(f"budget: {spent / usd:.1%} of ${usd:.2f} spent, {on_panels / spent:.1%} on whole panels")


def live_query(folder: Path) -> None:
    sql, seconds = "SELECT judge, status, count(*) FROM scores GROUP BY ALL", []

    def watch(_: psutil.Process, age: float) -> None:
        if received(server) > 1000 and ask(study, "SELECT max(ended_at) IS NULL FROM runs")[0]:
            seconds.append(measure([BLINDPANEL, "sql", study, sql]).seconds)
            time.sleep(1)

    with serve_in_process(default=Behaviour(replies=real_replies())) as server:
        study = write_study(folder, judges(server.url, 3), design={"kind": "factorial"})
        measure([BLINDPANEL, "run", study], watch=watch)
    print(
        f"{len(seconds)} live queries: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    )


def soak(folder: Path) -> None:
    """Twenty minutes under a limit, with faults, and a query every ten seconds."""
    samples: list[tuple[float, ...]] = []
    judge = Behaviour(
        requests_per_minute=6000, latency_s=0.3, fault_rate=0.02, replies=real_replies()
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def watch(process: psutil.Process, age: float) -> None:
        if age > 10 * (len(samples) + 1) and len(samples) < 120:
            ask(study, "SELECT count(*) FROM calls")
            with urlopen(f"http://127.0.0.1:{port}/metrics") as page:
                tasks = float(page.read().rpartition(b"\nblindpanel_tasks ")[2].split()[0])
            samples.append((process.memory_info().rss / 1e6, process.num_fds(), tasks))
            if len(samples) == 120:
                process.terminate()

    with serve_in_process(default=judge) as server:
        study = write_study(
            folder, judges(server.url, 3), design={"kind": "factorial", "repeats": 4}
        )
        measure([BLINDPANEL, "run", study, "--metrics", port], watch=watch, expect=(143,))
    print(f"soak: {ask(study, COUNTS)[0]:,} attempts. Means of each five minutes:")
    for name, series in zip(
        ["MB", "descriptors", "tasks"], zip(*samples, strict=True), strict=True
    ):
        print(f"  {name}:", *(round(fmean(series[n : n + 30])) for n in range(0, 120, 30)))


if __name__ == "__main__":
    run_named([pacing, faults, kills, full_disk, budget, live_query, soak])
