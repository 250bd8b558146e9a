"""The CPU time to read 30,000 answers of 3 KB, which every run pays as it starts.

python -m loadtest.reading_speed
"""

import csv
import random
import tempfile
import time
from pathlib import Path

import orjson
import polars as pl

from blindpanel.transforms.readers import read_benchmark

MODELS, QUESTIONS, CHARACTERS, REPEATS = 10, 3_000, 3_000, 3
SENTENCE = "the answer is that of a model, and it’s in plain words: see [1] or **this**.\n"


def write_files(folder: Path) -> None:
    text = " ".join(random.Random(0).choices(SENTENCE.split(" "), k=QUESTIONS + CHARACTERS))
    rows = [
        {"model": f"m{m}", "prompt": f"Question {q}?", "response": text[q + m :][:CHARACTERS]}
        for m in range(MODELS)
        for q in range(QUESTIONS)
    ]
    (folder / "answers.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    pl.DataFrame(rows).write_parquet(folder / "answers.parquet")
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def seconds_to_read(path: Path) -> float:
    start = time.process_time()
    responses = read_benchmark(path).responses
    seconds = time.process_time() - start
    assert len(responses) == MODELS * QUESTIONS
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        write_files(Path(name))
        for path in sorted(Path(name).iterdir()):
            print(f"{path.name}: {min(seconds_to_read(path) for _ in range(REPEATS)):.2f} s")
