"""Do the report's tests and intervals keep their promises? Counted over simulated studies.

    OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 python loadtest/calibration [TOPIC...] [--effort 1]

Every study passes through the statistics that the report calls. A topic is a file in topics/ whose
`rows(bench)` yields `Row`s. The exit status is 1 if a figure misses its target.
"""

import argparse
import importlib
import sys
from pathlib import Path

from rows import Bench

TOPICS = sorted(path.stem for path in (Path(__file__).parent / "topics").glob("*.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)}")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the studies a case")
    parser.add_argument("--only", default="", help="run the cases whose title holds this text")
    asked = parser.parse_args()
    if unknown := set(asked.topics) - set(TOPICS):
        parser.error(f"no topic is called {', '.join(sorted(unknown))}")
    missed = False
    for topic in asked.topics or TOPICS:
        print(f"\n## {topic}\n\n| Simulated case | Event | Studies | Result | Target |")
        print("|---|---|---|---|---|")
        case = None
        for row in importlib.import_module(f"topics.{topic}").rows(Bench(asked.effort, asked.only)):
            missed |= row.missed
            print(row.line(titled=row.case != case), flush=True)
            case = row.case
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
