"""Times a whole audit of made-up rows, from the start of a process to the written page.

python loadtest/audit_speed.py [--rows 1000000] [--tasks 200]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

AUDIT = """
import sys
from blindpanel.analysis import audit
audit(sys.argv[1], budget=2, published=66).write(sys.argv[2])
"""
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "parquet": pl.DataFrame.write_parquet,
    "jsonl": pl.DataFrame.write_ndjson,
}


def attempts(rows: int, tasks: int) -> pl.DataFrame:
    generator = np.random.default_rng(0)
    index = np.arange(rows)
    return pl.DataFrame(
        {
            "task_id": [f"{task:08x}" for task in index % tasks],
            "test_index": generator.integers(0, 2, rows),
            "session_id": [f"s{session}" for session in index // tasks],
            "submissions": generator.geometric(0.55, rows),
            "correct_submissions": generator.binomial(1, 0.66, rows),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--tasks", type=int, default=200)
    options = parser.parse_args()
    frame = attempts(options.rows, options.tasks)
    print(f"{options.rows:,} rows over {options.tasks:,} tasks")
    with tempfile.TemporaryDirectory() as folder:
        for kind, write in WRITERS.items():
            path = Path(folder, f"attempts.{kind}")
            write(frame, path)
            start, before = time.perf_counter(), os.times()
            subprocess.run([sys.executable, "-c", AUDIT, path, folder], check=True)
            seconds, after = time.perf_counter() - start, os.times()
            cpu = sum(after[2:4]) - sum(before[2:4])  # the child's user and system time
            print(f"{kind:<8} {seconds:5.1f} s, {cpu:5.1f} s of CPU")


if __name__ == "__main__":
    main()
