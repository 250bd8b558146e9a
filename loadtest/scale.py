"""Memory, cost and start-up as a study grows.

python loadtest/scale.py [main_job] [million] [rerun] [connections] [long_replies] [long_prompts]
                         [export_during_run] [start_up]
"""

import random
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median

import psutil
from bench import (
    BLINDPANEL,
    ask,
    judges,
    measure,
    real_replies,
    run_named,
    write_answers,
    write_study,
)

from blindpanel.analysis import analyse
from blindpanel.panel.demo import planted_shift
from blindpanel.panel.simulator import Behaviour, serve_in_process
from blindpanel.panel.study.loading import Source

SCORED = "SELECT count(score) FROM scores"


def main_job(folder: Path) -> None:
    """All of MT-Bench, paired, with three judges on three protocols and a planted shift."""
    judge = Behaviour(effects={"identity": -0.2, "provider": -0.1}, replies=real_replies())
    with serve_in_process(default=judge) as server:
        study = write_study(folder, judges(server.url, 3))
        run = measure([BLINDPANEL, "run", study])
    found = analyse(study.with_suffix(".duckdb")).to_dict()["h1"]
    print(
        f"main job: {ask(study, SCORED)[0]:,} calls in {run.seconds:.1f} s; planted "
        f"{planted_shift(Source.load(study), [judge]):+.3f}, recovered {found['estimate']:+.3f} "
        f"({found['ci'][0]:+.3f} to {found['ci'][1]:+.3f})"
    )


def million(folder: Path) -> None:
    """Two factorials with four judges. Then the larger one again, and its report."""
    with serve_in_process(default=Behaviour(replies=real_replies())) as server:
        for roster, repeats in [(20, 1), (28, 7)]:
            design = {"kind": "factorial", "repeats": repeats}
            study = write_study(folder, judges(server.url, 4), roster, design=design)
            run = measure([BLINDPANEL, "run", study])
            [calls], size = ask(study, SCORED), study.with_suffix(".duckdb").stat().st_size
            print(
                f"{calls:,} calls: {run.seconds:.0f} s, {1000 * run.cpu / calls:.3f} ms of CPU a "
                f"call, peak {run.peak_mb:.0f} MB, {size / calls:,.0f} bytes a call",
                flush=True,
            )
        for command in (["run", study], ["report", study, "--out", folder / "report"]):
            again = measure([BLINDPANEL, *command])
            print(f"then {command[0]}: {again.seconds:.1f} s, peak {again.peak_mb:.0f} MB")
        began = time.perf_counter()
        ask(study, "SELECT * FROM calls LIMIT 5")
        print(
            f"SELECT * FROM calls LIMIT 5, opening the log too: {time.perf_counter() - began:.2f} s"
        )


def rerun(folder: Path) -> None:
    with serve_in_process(default=Behaviour(replies=real_replies())) as server:
        study = write_study(folder, judges(server.url, 8), design={"kind": "factorial"})
        measure([BLINDPANEL, "run", study])
        calls, before = ask(study, f"SELECT ({SCORED}), count(*) FROM calls")
        again = measure([BLINDPANEL, "run", study])
    [sent] = ask(study, f"SELECT count(*) - {before} FROM calls")
    print(f"rerun of {calls:,} finished calls: {again.seconds:.1f} s, {sent} sent")


def connections(folder: Path) -> None:
    """2,000 connections to a judge that takes 2 s can make 1,000 calls a second."""
    with serve_in_process(default=Behaviour(replies=real_replies(), latency_s=2)) as server:
        panel = judges(server.url, 1, max_connections=2000)
        study = write_study(folder, panel, 25, design={"kind": "factorial", "repeats": 3})
        run = measure([BLINDPANEL, "run", study])
    [rate] = ask(
        study,
        "SELECT count(*) / (max(epoch(started_at) + latency_ms / 1000) - min(epoch(started_at))) "
        "FROM calls WHERE outcome = 'scored'",
    )
    print(f"2,000 connections: {rate / 1000:.1%} of the possible rate, peak {run.peak_mb:.0f} MB")


def long_replies(folder: Path) -> None:
    """Replies of 50 KB: a tenth of the study, then the rest, then the report."""
    words, draw = " ".join(real_replies()).replace("[", "").split(), random.Random(0).choices
    replies = [" ".join(draw(words, k=10_000))[:50_000] for _ in range(500)]
    assert fmean(map(len, replies)) == 50_000
    with serve_in_process(default=Behaviour(replies=replies)) as server:
        panel = judges(server.url, 3, params={"max_tokens": 20_000})
        study = write_study(folder, panel, 21)
        for command in (
            ["run", "--limit", 336],
            ["run"],
            ["run"],
            ["report", "--out", folder / "r"],
        ):
            run = measure([BLINDPANEL, command[0], study, *command[1:]])
            print(
                f"{command[0]}, {ask(study, SCORED)[0]:,} long replies: peak {run.peak_mb:.0f} MB"
            )


def long_prompts(folder: Path) -> None:
    """200 answers of 400 KB, and then one of 5 MB among 300 short ones."""
    with serve_in_process(default=Behaviour()) as server:
        long, short = write_answers(folder, 200, 400_000), write_answers(folder, 301, 3000)
        huge = write_answers(folder, 1, 5_000_000).read_text().replace('"id": 0', '"id": -1')
        short.write_text(huge + short.read_text())
        for name, path, design in [
            ("400 KB prompts", long, {"kind": "official", "repeats": 2}),
            ("one 5 MB answer", short, {"kind": "paired"}),
        ]:
            benchmark = {"path": str(path), "models": ["gpt-4"]}
            study = write_study(folder, judges(server.url, 3), benchmark=benchmark, design=design)
            run = measure([BLINDPANEL, "run", study])
            print(f"{name}, {ask(study, SCORED)[0]:,} calls: peak {run.peak_mb:.0f} MB", flush=True)


def export_during_run(folder: Path) -> None:
    """A run has 30,000 attempts with 8 KB replies in its log, and is sending slowly."""
    replies = [" ".join(random.Random(n).choices(real_replies(), k=8)) for n in range(200)]
    judge = Behaviour(replies=[reply.replace("[", "") for reply in replies])
    with serve_in_process(default=judge) as server:
        study = write_study(folder, judges(server.url, 3))
        measure([BLINDPANEL, "run", study, "--limit", 4900])
        study.write_text(study.read_text().replace("base_url", "requests_per_minute = 6, base_url"))
        with ThreadPoolExecutor(1) as pool:
            exports: list[Future] = []

            def watch(run: psutil.Process, _: float) -> None:
                if not exports and study.with_suffix(".duckdb.holder").exists():
                    command = [BLINDPANEL, "export", study, "--out", folder / "export"]
                    exports.append(pool.submit(measure, command))
                    exports[0].add_done_callback(lambda _: run.terminate())

            run = measure([BLINDPANEL, "run", study], watch=watch, expect=[143])
    export = exports[0].result()
    print(f"export during a run: peak {run.peak_mb:.0f} MB, and {export.peak_mb:.0f} in the export")


def start_up(folder: Path) -> None:
    print(f"--help: {median(measure([BLINDPANEL, '--help']).seconds for _ in range(9)):.2f} s")
    with serve_in_process(default=Behaviour()) as server:
        benchmark = {"path": str(write_answers(folder, 30_000, 3000)), "models": ["gpt-4"]}
        study = write_study(
            folder, judges(server.url, 1), benchmark=benchmark, design={"kind": "official"}
        )
        again = [measure([BLINDPANEL, "run", study]) for _ in range(2)][1]
    print(f"a finished study of 30,000 answers of 3 KB, run again: {again.seconds:.1f} s")


if __name__ == "__main__":
    run_named(
        [
            main_job,
            million,
            rerun,
            connections,
            long_replies,
            long_prompts,
            export_during_run,
            start_up,
        ]
    )
