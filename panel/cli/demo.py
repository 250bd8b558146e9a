"""The `demo` command: a whole small study that needs no key."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .terminal import say, suggest

_SIMULATED = "The judges are simulated, with a planted effect. No call leaves this machine."
_LOCAL = (
    "Three real models of 0.35 to 1.5 billion parameters judge here (4 GB to download). Models so "
    "small are poor judges: this shows the plumbing, and says nothing about the answers."
)


def demo(
    folder: Annotated[Path, Argument(help="Where to put it.")] = Path("blindpanel-demo"),
    local: Annotated[
        bool, Option("--local", help="Judge with three small real models, in process.")
    ] = False,
) -> None:
    """Run a whole small study, with no key."""
    from ...analysis import analyse
    from ..demo import JUDGES, planted_shift, write_demo
    from ..demo.labels import simulate_labels
    from ..running.driving import drive
    from ..running.progress import Progress
    from ..running.run import Options, Run
    from ..simulator import Simulator
    from .report import print_summary
    from .running import print_result

    say(f"{_LOCAL if local else _SIMULATED}\n")
    with nullcontext() if local else Simulator(JUDGES, seed=1) as server:
        source = write_demo(folder, server.url if server else None)
        print_result(drive(Run(source, Options(), Progress())))
    if not local:
        say(f"Added {simulate_labels(source)} simulated labels, where people's would stand.")
    results = analyse(source.log)
    page = results.write(folder / "report")
    say()
    print_summary(results)
    if not local:
        planted, found = planted_shift(source, JUDGES.values()), results.to_dict()["h1"]
        say(
            f"\nPlanted shift: {planted:+.2f}. Recovered: {found['estimate']:+.2f} "
            f"(95% interval {found['ci'][0]:+.2f} to {found['ci'][1]:+.2f})."
        )
    study = shlex.quote(str(folder / "study.toml"))
    say(f"\nReport: {page}\nOne prompt, blinded and not: blindpanel show {study} orchid-70b 1")
    suggest("view", folder / "study.toml", why="to read the judges' reasons in your browser")
