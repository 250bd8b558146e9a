"""What `compare --run` saves, from whole runs against simulated judges on loopback.

    python loadtest/early_stop.py [--questions 500] [--runs 5]

Each answer carries the four scores that the calibration's panel drew for it, and a judge reads off
its own. So the scores are as noisy as real judges', and the calls are counted by the server.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from calibration.shapes import PANEL

from blindpanel.panel import Study, run_comparison
from blindpanel.panel.simulator import Behaviour, Simulator

MARGIN = 0.3


def read_off(exchange):
    scores = re.findall(r"Marks: ([\d ]+)\.", exchange.user)[-1].split()
    return f"Rating: [[{scores[int(exchange.model[-1])]}]]"


def one_run(seed, drop, questions):
    quality = [0, PANEL.quality_for(PANEL.mean(0) - drop)]
    scores = PANEL.draw(np.random.default_rng(seed), quality, questions)[..., 0].astype(int)
    rows = [
        {
            "model": ("base", "new")[model],
            "question_id": question,
            "turn": turn + 1,
            "prompt": f"Question {question}, part {turn + 1}?",
            "response": f"Marks: {' '.join(map(str, scores[model, question, turn]))}.",
        }
        for model, question, turn in np.ndindex(scores.shape[:3])
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulator(default=Behaviour(script=read_off), record=True) as server,
    ):
        judges = [
            {"model": f"openai/j{n}", "family": f"f{n}", "base_url": f"{server.url}/v1"}
            for n in range(PANEL.judges)
        ]
        log = Path(folder) / "study.duckdb"
        study = Study.build(rows, judges=judges, log=log, design={"kind": "blinded"}, seed=seed)
        found = run_comparison(study, "base", "new", MARGIN, progress=False)
        return found.verdict.value, 1 - len(server.requests) / scores.size


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--runs", type=int, default=5)
    asked = parser.parse_args()
    print("| The new model | Verdicts | Calls saved | Least | Most |\n|---|---|---|---|---|")
    for title, drop in [("Equal", 0), ("Lower by three margins", 3 * MARGIN)]:
        runs = [one_run(seed, drop, asked.questions) for seed in range(asked.runs)]
        verdicts, saved = zip(*runs, strict=True)
        counts = ", ".join(f"{n} `{verdict}`" for verdict, n in Counter(verdicts).items())
        shares = " | ".join(f"{share:.0%}" for share in (np.mean(saved), min(saved), max(saved)))
        print(f"| {title} | {counts} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
