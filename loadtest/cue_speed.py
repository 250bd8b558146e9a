"""The CPU time of finding the edits of MT-Bench's answers, and how many there are.

python loadtest/cue_speed.py PATH/TO/mt_bench
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from blindpanel.transforms.cues import find_edits
from blindpanel.transforms.editions import FIRST, NEWEST
from blindpanel.transforms.origins import find_origin

ROUNDS = 7


def rows(path):
    return map(json.loads, path.read_bytes().splitlines())


def main(folder):
    asked = {row["question_id"]: row["turns"] for row in rows(folder / "question.jsonl")}
    cases = [
        (answer, asked[row["question_id"]][:turn], path.stem, find_origin(path.stem))
        for path in sorted(folder.glob("model_answer/*.jsonl"))
        for row in rows(path)
        for turn, answer in enumerate(row["choices"][0]["turns"], 1)
    ]
    for edition in range(FIRST, NEWEST + 1):
        seconds = []
        for _ in range(ROUNDS):
            start = time.process_time()
            found = [find_edits(*case, edition) for case in cases]
            seconds.append(time.process_time() - start)
        counts = Counter(str(edit.cue) for edits in found for edit in edits)
        print(
            f"Edition {edition}: {min(seconds) / len(cases) * 1e6:.0f} µs an answer at best; "
            f"{sum(map(bool, found))} of {len(cases)} answers edited: {dict(counts)}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
