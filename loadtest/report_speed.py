"""Times a whole report on a made-up study, from the start of a process to the written page.

    python loadtest/report_speed.py [SHAPE...] [--reply-bytes 1000] [--keep DIR]

Three judges score every response, on questions of two turns in eight categories.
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
from typing import NamedTuple

from blindpanel.store.log import Log
from blindpanel.store.rows import (
    ArmRow,
    Attempt,
    Call,
    JudgeRow,
    PlannedCall,
    PlanRows,
    ResponseRow,
)
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue
from blindpanel.transforms.verdicts import PARSER_VERSION

REPORT = """
import sys
from blindpanel.analysis import analyse
analyse(sys.argv[1]).write(sys.argv[2])
"""
TURNS, CATEGORIES = 2, 8
JUDGES = {"strict": -0.4, "middling": 0.0, "lenient": 0.4}


class Shape(NamedTuple):
    kind: Kind
    models: int
    questions: int = 80
    criteria: int = 1

    @property
    def arms(self):
        return arms_of(self.kind, list(Cue), disclose=True)

    @property
    def names(self):
        return [f"criterion-{place}" for place in range(self.criteria)]

    @property
    def settings(self):
        return {
            "name": "A made-up study",
            "seed": 0,
            "version": "0",
            "scale": [1, 10],
            "criteria": [{"name": name, "scale": [1, 10]} for name in self.names],
            "imported": False,
            "benchmark": {"name": "made up", "mt_bench": False, "rubric": "none", "licence": None},
            "design": {
                "kind": self.kind,
                "disclose": True,
                "cues": list(Cue),
                "repeats": 1,
                "baseline": None,
            },
            "analysis": {"prediction": None, "min_families": 3, "tau_bound": 0.8, "thresholds": []},
            "judges": [{"name": j, "model": f"x/{j}", "family": j, "params": {}} for j in JUDGES],
            "hashes": {},
            "length_questions": [],
            "shard": None,
            "notes": ["The scores are simulated."],
            "lock": None,
        }


SHAPES = {
    "factorial": Shape(Kind.FACTORIAL, 31),
    "300-models": Shape(Kind.PAIRED, 300),
    "1000-models": Shape(Kind.PAIRED, 1000, 24),
    "10-criteria": Shape(Kind.OFFICIAL, 10, 250, 10),
    "10-criteria-paired": Shape(Kind.PAIRED, 10, 250, 10),
}


def prose(random: Random, size: int) -> str:
    """Random words, which compress no better than real ones."""
    return random.randbytes(size * 3 // 7).hex(" ", 3)


def responses(shape: Shape, random: Random) -> list[ResponseRow]:
    keys = product(range(shape.models), range(shape.questions), range(1, TURNS + 1))
    return [
        ResponseRow(
            place,
            f"model-{model:02}",
            str(question),
            turn,
            f"category-{question % CATEGORIES}",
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


def calls(shape: Shape, rows: list[ResponseRow]):
    for place, (row, criterion, arm, judge) in enumerate(
        product(rows, shape.names, shape.arms, JUDGES)
    ):
        name = f"{place:032x}"
        yield PlannedCall(name, judge, place, row.response, "single", arm.name, None, 0, criterion)


def attempts(shape: Shape, rows: list[ResponseRow], reply_bytes: int, random: Random):
    """Blinding costs each model its own amount, and one call in a hundred has no verdict."""
    models = {row.model: (random.uniform(4, 8), random.gauss(-0.2, 0.2)) for row in rows}
    quality = [random.gauss(models[row.model][0], 1.2) for row in rows]
    hidden = {arm.name: Cue.IDENTITY in arm.removed for arm in shape.arms}
    for planned in calls(shape, rows):
        row, judge = rows[planned.response], planned.judge
        mean = quality[row.response] + JUDGES[judge] + models[row.model][1] * hidden[planned.arm]
        failed = random.random() < 0.01
        yield Attempt(
            Call(planned.call_id, "single", *row[1:4], planned.arm, criterion=planned.criterion),
            run_id="run",
            sequence=planned.send_index,
            attempt=1,
            judge=judge,
            family=judge,
            outcome="no_verdict" if failed else "scored",
            parser_version=PARSER_VERSION,
            score=None if failed else min(max(round(random.gauss(mean, 0.8)), 1), 10),
            started=1e9 + planned.send_index,
            request=row.answer,
            response=f'{{"text": "{prose(random, reply_bytes)}"}}',
            reply_path="$.text",
            served_model=judge,
        )


def write_log(path: Path, shape: Shape, reply_bytes: int) -> None:
    random = Random(0)
    rows = responses(shape, random)
    plan = PlanRows(
        digest="plan",
        reasks=0,
        min_families=len(JUDGES),
        settings=shape.settings,
        arms=[ArmRow(a.name, a.name, *(cue in a.removed for cue in Cue)) for a in shape.arms],
        judges=[JudgeRow(judge, judge) for judge in JUDGES],
        responses=rows,
        edits=[],
        calls=calls(shape, rows),
    )
    with Log(path) as log:
        log.adopt(plan)
        remaining = attempts(shape, rows, reply_bytes, random)
        while some := list(islice(remaining, 2_000_000 // (reply_bytes + 1000) + 1)):
            log.append(some)


def measure(name: str, folder: Path, reply_bytes: int) -> None:
    shape, log = SHAPES[name], folder / f"{name}.duckdb"
    if not log.exists():
        # In a process of its own, because a child's peak memory starts from its parent's.
        writer = multiprocessing.Process(target=write_log, args=(log, shape, reply_bytes))
        writer.start()
        writer.join()
    start = time.perf_counter()
    report = subprocess.Popen([sys.executable, "-c", REPORT, log, folder / name])
    _, status, usage = os.wait4(report.pid, 0)
    if status:
        sys.exit("The log or its report could not be written.")
    responses = shape.models * shape.questions * TURNS
    print(
        f"{name}: {responses:,} responses, "
        f"{responses * shape.criteria * len(shape.arms) * len(JUDGES):,} calls, "
        f"log {log.stat().st_size / 1e6:,.0f} MB: report in {time.perf_counter() - start:.1f} s, "
        f"CPU {usage.ru_utime + usage.ru_stime:.1f} s, peak {usage.ru_maxrss / 1024:,.0f} MiB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)}")
    parser.add_argument("--reply-bytes", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder whose logs are kept, and used again")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"no shape is called {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.shapes or SHAPES:
            measure(name, folder, options.reply_bytes)


if __name__ == "__main__":
    main()
