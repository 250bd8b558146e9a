"""The real command against limits, faults, kills and a full disk.

    python loadtest/drills.py [week] [migration] [dask] [pacing] [faults] [kills] [full_disk]
        [budget] [live_query] [soak]

full_disk mounts a small tmpfs, and so needs root.
"""

import functools
import random
import shutil
import signal
import socket
import subprocess
import tarfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import fmean, median
from urllib.request import urlopen

import psutil
from bad_week import week
from bench import BLINDPANEL, ask, judges, measure, real_replies, run_named, write_study
from forked import FORKS, Forked, write_short_answers
from lost_cluster import dask

from blindpanel.panel.simulator import TRANSIENT, Behaviour, Fault, serve_in_process
from blindpanel.store import log, query
from blindpanel.store.reader import VIEWS, Reader

# A recorded explanation can state a rating of its own, beside the one that the simulator adds.
COUNTS = (
    "SELECT count(*), count(*) FILTER (outcome = 'scored'), "
    "(SELECT count(*) FROM scores WHERE coalesce(reason, status) NOT IN ('scored', 'ambiguous')) "
    "FROM calls"
)


def received(server) -> int:
    return sum(count.received for count in server.counts.values())


def pacing(folder: Path) -> None:
    """The first 40 s against an undisclosed limit, with a second's burst and replies of 0.3 s."""
    requests, tokens = {"requests_per_minute": 3600}, {"tokens_per_minute": 3600 * 900}
    cases = {f"j{n}": case for n, case in enumerate(product([requests, tokens], [True, False]))}
    replies = real_replies()
    limited = {
        name: Behaviour(**limit, limit_headers=headers, latency_s=0.3, replies=replies)
        for name, (limit, headers) in cases.items()
    }
    with serve_in_process(limited) as server:
        study = write_study(folder, judges(server.url, 4, protocols=1), 10)
        measure([BLINDPANEL, "run", study])
    for name, (limit, headers) in cases.items():
        [(unit, a_minute)] = limit.items()
        cost = "1" if limit is requests else "input_tokens + output_tokens"
        used, seconds, refused = ask(
            study,
            f"""SELECT sum({cost}) FILTER (outcome = 'scored'), max(t),
                avg((http_status = 429)::INT)
            FROM (
                SELECT *, epoch(started_at - min(started_at) OVER ()) AS t FROM calls
                WHERE judge = '{name}'
            ) WHERE t < 40""",
        )
        print(
            f"{unit}, {'with' if headers else 'no'} headers, {seconds:.0f} s: "
            f"{used / (a_minute / 60 * 40):.1%} of the limit used, {refused:.1%} refused"
        )
    print(f"pacing: {ask(study, COUNTS)[2]} calls lost")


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
    """Kill as the log opens, or among the calls, after noting what a live query saw committed."""
    draw, committed, lost, unlogged = random.Random(0), 0, 0, [0]
    with serve_in_process(default=Behaviour(replies=real_replies(), latency_s=0.05)) as server:
        panel, answers = (
            judges(server.url, 3, max_connections=16),
            write_short_answers(folder, 1000),
        )
        study = write_study(folder, panel, benchmark=answers, design={"repeats": 10})
        for _ in range(100):
            run, before = Forked("run", study), received(server)
            if draw.random() < 0.3:
                time.sleep(draw.uniform(0.05, 0.6))
            else:
                enough = before + draw.randrange(1, 400)
                run.until(lambda enough=enough: received(server) >= enough)
                [committed] = ask(study, "SELECT count(*) FROM calls")
            run.send(signal.SIGKILL)
            assert run.wait() == -signal.SIGKILL, f"the run ended too soon: {run.said}"
            if received(server) > before:
                [found] = ask(study, "SELECT count(*) FROM calls")
                lost, committed = lost + max(0, committed - found), found
                unlogged.append(received(server) - found - sum(unlogged))
        for judge in panel:
            server.replace(judge["name"], Behaviour())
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
    assert (lost, whole, left) == (0, attempts, 0)


def _migrate(path: Path, news) -> None:
    """Open a log for writing, and tell when its migration begins and when all is stored."""
    migrate = log.migrate
    log.migrate = lambda *arguments: (news.send(None), migrate(*arguments))
    with log.Log(path):
        pass
    news.send(None)


def migration(folder: Path) -> None:
    """Kill between the start of a format 1 log's migration and the end of the checkpoint after."""
    with tarfile.open(Path(__file__).parents[1] / "tests/releases/first/frozen.tar.xz") as archive:
        first = archive.extractfile("study.duckdb").read()

    def views(path: Path) -> list[list[str]]:
        with Reader(path) as reader:
            return [sorted(map(str, reader.frame(f"FROM {view}").rows())) for view in VIEWS]

    def migrating(number: int, kill_after: float | None) -> tuple[Path, float]:
        (path := folder / f"{number}.duckdb").write_bytes(first)
        ours, theirs = FORKS.Pipe()
        (child := FORKS.Process(target=_migrate, args=(path, theirs))).start()
        ours.recv()
        began = time.perf_counter()
        ours.poll(kill_after)
        seconds = time.perf_counter() - began
        child.kill()
        child.join()
        return path, seconds

    (folder / "first.duckdb").write_bytes(first)
    expected, formats, (_, seconds) = views(folder / "first.duckdb"), Counter(), migrating(0, None)
    for number in range(1, 17):
        path, _ = migrating(number, seconds * number / 16)
        formats[query(path, "SELECT max(version) FROM log.log_format").item()] += 1
        assert views(path) == expected
        with log.Log(path):
            pass
        assert views(path) == expected
    print(
        f"16 kills over a migration of {seconds * 1000:.0f} ms: {formats[1]} left format 1 and "
        f"{formats[2]} format 2. Each had the same {sum(map(len, expected)):,} rows in its views, "
        "then and after the next start"
    )


def full_disk(folder: Path) -> None:
    # The disk fills as the log is created, in its write-ahead file, and in its first checkpoint.
    for megabytes, models in [(0.008, 1), (3, 2), (35, 12)]:
        size = f"size={round(megabytes * 1000)}k"
        subprocess.run(["mount", "-t", "tmpfs", "-o", size, "tmpfs", folder], check=True)
        try:
            with serve_in_process(default=Behaviour(replies=real_replies())) as server:
                study = write_study(folder, judges(server.url, 3), models)
                assert "Make room" in measure([BLINDPANEL, "run", study], expect=(4,)).output
                sent = received(server)
                [kept] = ask(study, "SELECT count(*) FROM calls") if sent else [0]
                subprocess.run(["mount", "-o", "remount,size=200m", folder], check=True)
                measure([BLINDPANEL, "run", study])
            _, scored, left = ask(study, COUNTS)
            print(
                f"a disk of {megabytes} MB: exit 4 with {kept:,} of {sent:,} attempts logged; "
                f"with room, {scored:,} scored and {left} not"
            )
            assert not left
            if megabytes == 3:
                _write_on_a_full_disk(folder, study)
        finally:
            subprocess.run(["umount", folder], check=True)


def _write_on_a_full_disk(folder: Path, study: Path) -> None:
    before = set(folder.rglob("*"))
    size = f"remount,size={shutil.disk_usage(folder).used + 50_000}"
    subprocess.run(["mount", "-o", size, folder], check=True)
    for command in ("export", "report"):
        assert "room on the disk" in measure([BLINDPANEL, command, study], expect=(4,)).output
    assert not [path for path in set(folder.rglob("*")) - before if path.is_file()]
    print("export and report on a full disk: exit 4, and no file left behind")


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
    """Four minutes under a limit, with faults, and a query every four seconds."""
    samples: list[tuple[float, ...]] = []
    judge = Behaviour(
        requests_per_minute=12_000, latency_s=0.2, fault_rate=0.02, replies=real_replies()
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def watch(process: psutil.Process, age: float) -> None:
        if age > 4 * (len(samples) + 3) and len(samples) < 60:
            ask(study, "SELECT count(*) FROM calls")
            with urlopen(f"http://127.0.0.1:{port}/metrics") as page:
                tasks = float(page.read().rpartition(b"\nblindpanel_tasks ")[2].split()[0])
            samples.append((process.memory_info().rss / 1e6, process.num_fds(), tasks))
            if len(samples) == 60:
                process.terminate()

    with serve_in_process(default=judge) as server:
        study = write_study(
            folder, judges(server.url, 3), design={"kind": "factorial", "repeats": 2}
        )
        measure([BLINDPANEL, "run", study, "--metrics", port], watch=watch, expect=(143,))
    print(f"soak: {ask(study, COUNTS)[0]:,} attempts. Means of each minute:")
    for name, series in zip(
        ["MB", "descriptors", "tasks"], zip(*samples, strict=True), strict=True
    ):
        print(f"  {name}:", *(round(fmean(series[n : n + 15])) for n in range(0, 60, 15)))


def timed(drill: Callable[[Path], None]) -> Callable[[Path], None]:
    @functools.wraps(drill)
    def run(folder: Path) -> None:
        began = time.monotonic()
        drill(folder)
        print(f"({drill.__name__} took {time.monotonic() - began:.0f} s)")

    return run


if __name__ == "__main__":
    drills = [week, migration, dask, pacing, faults, kills, full_disk, budget, live_query, soak]
    run_named(list(map(timed, drills)))
