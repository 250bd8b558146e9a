"""Times a whole report on a made-up factorial, from the start of a process to the written page.

    python loadtest/report_speed.py [--models 31] [--reply-bytes 1000] [--keep DIR]

Each model has 80 questions of 2 turns, in 8 arms for 3 judges: 31 models make 119,040 calls.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from random import Random

from blindpanel.store.log import Log
from blindpanel.store.rows import ArmRow, Attempt, PlanRows, ResponseRow
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue

REPORT = """
import sys
from blindpanel.analysis import analyse
analyse(sys.argv[1]).write(sys.argv[2])
"""
QUESTIONS, TURNS = 80, 2
JUDGES = {"strict": -0.4, "middling": 0.0, "lenient": 0.4}
CATEGORIES = [
    "writing",
    "roleplay",
    "reasoning",
    "maths",
    "coding",
    "extraction",
    "science",
    "arts",
]
ARMS = arms_of(Kind.FACTORIAL, list(Cue), disclose=True)
SETTINGS = {
    "name": "A made-up factorial",
    "seed": 0,
    "version": "0",
    "scale": [1, 10],
    "imported": False,
    "benchmark": {"name": "made up", "mt_bench": False, "rubric": "none", "licence": None},
    "design": {
        "kind": "factorial",
        "disclose": True,
        "cues": list(Cue),
        "repeats": 1,
        "baseline": None,
    },
    "analysis": {"prediction": None, "min_families": 3, "tau_bound": 0.8, "thresholds": [6.5]},
    "judges": [{"name": name, "model": name, "family": name, "params": {}} for name in JUDGES],
    "hashes": {},
    "length_questions": [],
    "shard": None,
    "notes": ["The scores are simulated."],
    "lock": None,
}


def prose(random: Random, size: int) -> str:
    """Random words, which compress no better than real ones."""
    return random.randbytes(size * 3 // 7).hex(" ", 3)


def responses(models: int, random: Random) -> list[ResponseRow]:
    keys = product(range(models), range(QUESTIONS), range(1, TURNS + 1))
    return [
        ResponseRow(
            place,
            f"model-{model:02}",
            str(question),
            turn,
            CATEGORIES[question % len(CATEGORIES)],
            question=prose(random, 300),
            answer=(answer := prose(random, random.randrange(200, 2000))),
            characters=len(answer),
            changes_identity=True,
            changes_provider=True,
            changes_self_reference=random.random() < 0.03,
            changes_length=True,
        )
        for place, (model, question, turn) in enumerate(keys)
    ]


def calls(rows: list[ResponseRow]):
    for place, call in enumerate(product(rows, ARMS, JUDGES)):
        yield place, f"{place:032x}", *call


def attempts(rows: list[ResponseRow], reply_bytes: int, random: Random):
    """Blinding costs each model its own amount, and one call in a hundred has no verdict."""
    models = {row.model: (random.uniform(4, 8), random.gauss(-0.2, 0.2)) for row in rows}
    quality = [random.gauss(models[row.model][0], 1.2) for row in rows]
    for place, call_id, row, arm, judge in calls(rows):
        mean = quality[row.response] + JUDGES[judge]
        mean += models[row.model][1] * (Cue.IDENTITY in arm.removed)
        failed = random.random() < 0.01
        reply = prose(random, reply_bytes)
        known = row._asdict() | {
            "run_id": "run",
            "sequence": place,
            "call_id": call_id,
            "attempt": 1,
            "kind": "single",
            "judge": judge,
            "started": 1e9 + place,
            "outcome": "no_verdict" if failed else "scored",
            "request": row.answer,
            "response": reply,
            "reply": reply,
            "served_model": judge,
            "score": None if failed else min(max(round(random.gauss(mean, 0.8)), 1), 10),
        }
        yield Attempt(*map(known.get, Attempt._fields))


def write_log(path: Path, models: int, reply_bytes: int) -> None:
    random = Random(0)
    rows = responses(models, random)
    plan = PlanRows(
        digest="plan",
        reasks=0,
        min_families=len(JUDGES),
        settings=SETTINGS,
        arms=[ArmRow(arm.name, arm.name, *(cue in arm.removed for cue in Cue)) for arm in ARMS],
        judges=[(judge, judge) for judge in JUDGES],
        responses=rows,
        edits=[],
        calls=(
            (call_id, judge, place, row.response, "single", arm.name, None, 0)
            for place, call_id, row, arm, judge in calls(rows)
        ),
    )
    with Log(path) as log:
        log.adopt(plan)
        remaining = attempts(rows, reply_bytes, random)
        while some := list(islice(remaining, 2_000_000 // (reply_bytes + 1000) + 1)):
            log.append(some)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", type=int, default=31)
    parser.add_argument("--reply-bytes", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a new folder for the log and the report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        log = folder / "study.duckdb"
        # In a process of its own, because a child's peak memory starts from its parent's.
        writer = multiprocessing.Process(
            target=write_log, args=(log, options.models, options.reply_bytes)
        )
        writer.start()
        writer.join()
        start = time.perf_counter()
        report = subprocess.Popen([sys.executable, "-c", REPORT, log, folder / "report"])
        _, status, usage = os.wait4(report.pid, 0)
        if writer.exitcode or status:
            sys.exit("The log or its report could not be written.")
        print(
            f"{options.models * QUESTIONS * TURNS * len(ARMS) * len(JUDGES):,} calls, "
            f"log {log.stat().st_size / 1e6:,.0f} MB: "
            f"report in {time.perf_counter() - start:.1f} s, "
            f"CPU {usage.ru_utime + usage.ru_stime:.1f} s, peak {usage.ru_maxrss / 1024:,.0f} MiB"
        )


if __name__ == "__main__":
    main()
