"""The CPU that a call costs blindpanel, beside a bare loop and other clients.

    python loadtest/speed.py [--rounds 3] [--peers DIR] [--judges 4] [--protocols 1]

Each client sends a paired study of MT-Bench for 3 models and for 31. The difference between the
two, for each call, leaves out start-up and keeps in reading, blinding and logging.

DIR may hold the virtual environments sdk (openai), lmeval (lm-eval[api]) and inspectai
(inspect-ai, openai). Run with them only where loopback is the only network.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

import orjson
from bench import BLINDPANEL, Measured, ask, judges, measure, real_replies, write_study

from blindpanel.panel.planning.plan import Plan
from blindpanel.panel.simulator import Behaviour, serve_in_process
from blindpanel.panel.study.loading import Source

ROSTERS = 3, 31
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


def ours(folder: Path, panel: list[dict], roster: int) -> Trial:
    study = write_study(folder, panel, roster)
    measured = measure([BLINDPANEL, "run", study])
    [calls] = ask(study, "SELECT count(score) FROM scores")
    return Trial(calls, study.with_suffix(".duckdb").stat().st_size, measured)


def theirs(folder: Path, panel: list[dict], roster: int, name: str, python: object) -> Trial:
    plan = Plan(Source.load(write_study(folder, panel, roster)))
    items = plan.items[: round(len(plan.items) * PEERS.get(name, 1))]
    prompts = [
        [{"role": "system", "content": system}, {"role": "user", "content": user}]
        for item in items
        for system, user in (plan.prompt(item, *cell) for cell in plan.cells(item))
    ]
    file, store = folder / "prompts.json", Path(tempfile.mkdtemp(dir=folder))
    file.write_bytes(orjson.dumps(prompts))
    script = Path(__file__).with_name("clients") / f"{name}.py"
    measured = measure([python, script, panel[0]["base_url"], file, len(panel), store], QUIET)
    stored = sum(path.stat().st_size for path in store.iterdir())
    return Trial(len(prompts) * len(panel), stored, measured)


def margins(small: Trial, large: Trial) -> tuple[float, float, float, float]:
    """CPU ms a call, calls a second, peak MB and stored bytes a call."""
    calls, a, b = large.calls - small.calls, small.measured, large.measured
    stored = (large.stored_bytes - small.stored_bytes) / calls
    return 1000 * (b.cpu - a.cpu) / calls, calls / (b.seconds - a.seconds), b.peak_mb, stored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--judges", type=int, default=4)
    parser.add_argument("--protocols", type=int, choices=[1, 2, 3], default=1)
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    pythons = {"floor": sys.executable, "blindpanel": None}
    for name in PEERS if options.peers else ():
        if (python := options.peers / name / "bin" / "python").exists():
            pythons[name] = python

    rounds: dict[str, list] = {name: [] for name in pythons}
    with serve_in_process(default=Behaviour(replies=real_replies())) as server:
        panel = judges(server.url, options.judges, options.protocols)
        for _ in range(options.rounds):
            for name, python in pythons.items():
                with tempfile.TemporaryDirectory() as scratch:
                    trials = [
                        theirs(Path(scratch), panel, roster, name, python)
                        if python
                        else ours(Path(scratch), panel, roster)
                        for roster in ROSTERS
                    ]
                rounds[name].append(margins(*trials))
                print(f"{name}: {rounds[name][-1][0]:.3f} ms a call", file=sys.stderr)

    print(
        "| Client | CPU ms a call | To the floor | Calls a second | Peak MB | Stored bytes a call |"
    )
    print("|---|---|---|---|---|---|")
    floor = [median(column) for column in zip(*rounds["floor"], strict=True)]
    for name, results in rounds.items():
        cpu, rate, peak, stored = (median(column) for column in zip(*results, strict=True))
        ratios = [own[0] / bare[0] for own, bare in zip(results, rounds["floor"], strict=True)]
        print(
            f"| {name} | {cpu:.3f} | {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) "
            f"| {rate:,.0f} (×{rate / floor[1]:.2f}) | {peak:,.0f} (×{peak / floor[2]:.1f}) "
            f"| {stored:,.0f} |"
        )


if __name__ == "__main__":
    main()
