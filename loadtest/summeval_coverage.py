"""Do scores that are corrected with a third of the experts' labels cover what all of them give?

    python loadtest/summeval_coverage.py summeval_ratings.parquet [--draws 500]

The file is a table of verdicts with SummEval's experts and some judges. It is imported once. Each
draw then keeps the experts' labels for a random third of the articles, and asks whether each
system's interval, on each criterion, holds the experts' mean over all articles.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from blindpanel.analysis.computing import compute
from blindpanel.analysis.data import read_criteria
from blindpanel.analysis.people import Labelled
from blindpanel.panel import import_verdicts

TARGET = 0.92


def measure(data, rng, draws):
    truths = dict(data.labels.group_by("model").agg(pl.mean("score")).rows())
    board = compute(data).leaderboard.select("model", "low", "high").rows()
    articles = data.labels["question_id"].unique().sort().to_numpy()
    covered, widths = [], []
    for _ in range(draws):
        drawn = rng.choice(articles, len(articles) // 3, replace=False).tolist()
        labels = data.labels.filter(pl.col("question_id").is_in(drawn)).with_columns(sampled=True)
        correction = Labelled(replace(data, labels=labels)).correction
        for model, truth in truths.items():
            figure = correction.score(model)
            covered.append(figure.low - 1e-9 <= truth <= figure.high + 1e-9)
            widths.append(figure.high - figure.low)
    alone = [(low <= truths[model] <= high, high - low) for model, low, high in board]
    return np.mean(covered), np.mean(widths), *np.mean(alone, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ratings", type=Path)
    parser.add_argument("--draws", type=int, default=500)
    asked, rng = parser.parse_args(), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        log = import_verdicts(Path(folder, "summeval.duckdb"), asked.ratings, scale=(1, 5)).log
        rows = {name: measure(data, rng, asked.draws) for name, data in read_criteria(log).items()}
    rows["all"] = overall = np.mean(list(rows.values()), axis=0)
    print("| Criterion | Corrected: covers | Width | The panel alone: covers | Width |")
    print("|---|---|---|---|---|")
    for name, row in rows.items():
        print("| {} | {:.1%} | {:.2f} | {:.1%} | {:.2f} |".format(name, *row))
    return int(overall[0] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
