"""The CPU that a call costs blindpanel, beside a bare loop, an earlier commit and other clients.

    python loadtest/speed.py [SHAPE...] [--rounds 3] [--against COMMIT] [--peers DIR]

Each client sends a small study and a large one. The difference between the two, for each call,
leaves out start-up and keeps in reading, blinding and logging. The shapes:

    one_protocol      MT-Bench, paired, four judges; 3 models and 31
    three_protocols   the same, with three judges on three protocols
    one_judge         1,000 and 30,000 answers of 3 KB, each sent once to one judge

DIR may hold the virtual environments sdk (openai), lmeval (lm-eval[api]) and inspectai
(inspect-ai, openai). Run with them only where loopback is the only network.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import orjson
from bench import (
    BLINDPANEL,
    Measured,
    ask,
    judges,
    measure,
    real_replies,
    write_answers,
    write_study,
)

from blindpanel.panel.planning.plan import Plan
from blindpanel.panel.simulator import Behaviour, serve_in_process
from blindpanel.panel.study.loading import Source
from blindpanel.store.rows import Task

# The share of the prompts that each peer gets. All of them would take inspect-ai an hour.
PEERS = {"sdk": 1 / 4, "lmeval": 1 / 4, "inspectai": 1 / 16}
QUIET = {
    "TELEMETRY_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
    "OPENAI_API_KEY": "none",
}


class Trial(NamedTuple):
    calls: int
    stored_bytes: int
    measured: Measured


def mt_bench(count: int, protocols: int, folder: Path, url: str, large: bool) -> Path:
    return write_study(folder, judges(url, count, protocols), 31 if large else 3)


def one_judge(folder: Path, url: str, large: bool) -> Path:
    answers = write_answers(folder, 30_000 if large else 1000, 3000)
    benchmark = {"path": str(answers), "models": ["gpt-4"]}
    return write_study(folder, judges(url, 1), benchmark=benchmark, design={"kind": "official"})


SHAPES = {
    "one_protocol": partial(mt_bench, 4, 1),
    "three_protocols": partial(mt_bench, 3, 3),
    "one_judge": one_judge,
}


def ours(environment: dict[str, str], study: Path) -> Trial:
    measured = measure([BLINDPANEL, "run", study], environment)
    [calls] = ask(study, "SELECT count(score) FROM scores")
    return Trial(calls, study.with_suffix(".duckdb").stat().st_size, measured)


def theirs(name: str, python: object, study: Path) -> Trial:
    plan = Plan(Source.load(study))
    prompts = [
        [{"role": "system", "content": system}, {"role": "user", "content": user}]
        for place, item in enumerate(plan.items[: round(len(plan.items) * PEERS.get(name, 1))])
        for system, user, _ in (plan.render(Task(place, *cell)) for cell in plan.cells(item))
    ]
    file, store = study.with_name("prompts.json"), Path(tempfile.mkdtemp(dir=study.parent))
    file.write_bytes(orjson.dumps(prompts))
    script, url = (
        Path(__file__).with_name("clients") / f"{name}.py",
        plan.judges[0].settings.base_url,
    )
    measured = measure([python, script, url, file, len(plan.judges), store], QUIET)
    stored = sum(path.stat().st_size for path in store.iterdir())
    return Trial(len(prompts) * len(plan.judges), stored, measured)


def checked_out(commit: str, folder: Path) -> dict[str, str]:
    """The environment in which `blindpanel` is that commit's code, on today's libraries."""
    archive = ["git", "-C", Path(__file__).parents[1], "archive", "--prefix=blindpanel/", commit]
    subprocess.run(["tar", "-x", "-C", folder], input=subprocess.check_output(archive), check=True)
    return {"PYTHONPATH": str(folder)}


def margins(small: Trial, large: Trial) -> tuple[float, float, float, float]:
    """CPU ms a call, calls a second, peak MB and stored bytes a call."""
    calls, a, b = large.calls - small.calls, small.measured, large.measured
    stored = (large.stored_bytes - small.stored_bytes) / calls
    return 1000 * (b.cpu - a.cpu) / calls, calls / (b.seconds - a.seconds), b.peak_mb, stored


def compare(
    shape: str,
    clients: dict[str, Callable[[Path], Trial]],
    study: Callable[[bool], Path],
    count: int,
) -> None:
    rounds: dict[str, list] = {name: [] for name in clients}
    for _ in range(count):
        for name, client in clients.items():
            trials = [client(study(large)) for large in (False, True)]
            rounds[name].append(margins(*trials))
            print(f"{shape}, {name}: {rounds[name][-1][0]:.3f} ms a call", file=sys.stderr)
    print(f"\n| {shape} | CPU ms a call | To the floor | Calls a second | Peak MB | Bytes a call |")
    print("|---|---|---|---|---|---|")
    for name, results in rounds.items():
        cpu, rate, peak, stored = (median(column) for column in zip(*results, strict=True))
        ratios = [own[0] / bare[0] for own, bare in zip(results, rounds["floor"], strict=True)]
        ratio = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(
            f"| {name} | {cpu:.3f} | {ratio} | {rate:,.0f} | {peak:,.0f} | {stored:,.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    judge = Behaviour(replies=real_replies())
    with tempfile.TemporaryDirectory() as scratch, serve_in_process(default=judge) as server:
        clients = {
            "floor": partial(theirs, "floor", sys.executable),
            "blindpanel": partial(ours, {}),
        }
        if options.against:
            clients[options.against] = partial(ours, checked_out(options.against, Path(scratch)))
        for name in PEERS if options.peers else ():
            if (python := options.peers / name / "bin" / "python").exists():
                clients[name] = partial(theirs, name, python)
        for shape in options.shapes:
            compare(
                shape, clients, partial(SHAPES[shape], Path(scratch), server.url), options.rounds
            )


if __name__ == "__main__":
    main()
