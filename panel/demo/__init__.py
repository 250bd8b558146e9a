"""A small study that needs no key: a made-up benchmark, and simulated or small local judges."""

import shutil
from collections.abc import Collection
from pathlib import Path
from statistics import fmean

import jinja2

from ...store.rows import OVERALL, Task
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..simulator import Behaviour, expected_score
from ..study.loading import Source

_HERE = Path(__file__).parent
_MARK = "# Written by `blindpanel demo`"
_EFFECTS = {"identity": -0.2, "provider": -0.1, "self_reference": 0.3}

# They favour a famous name, and one is harsh, one slow and one unreliable.
JUDGES = {
    "amber": Behaviour(effects=_EFFECTS, favours={"orchid-7b": 1.8}, latency_s=0.15, jitter=0.5),
    "birch": Behaviour(
        effects=_EFFECTS, favours={"orchid-7b": 1.6}, bias=-0.6, latency_s=0.3, jitter=0.5
    ),
    "cobalt": Behaviour(
        effects=_EFFECTS, favours={"orchid-7b": 1.4}, latency_s=0.1, jitter=0.5, fault_rate=0.04
    ),
}


def write_demo(folder: Path, url: str | None) -> Source:
    """The study, for the simulator at `url`, or else for local models."""
    study = folder / "study.toml"
    mark = f"{_MARK}{'' if url else ' with --local'}."
    ours = study.is_file() and study.read_bytes().startswith(mark.encode())
    if not ours and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds something other than this demo. Name another folder.")
    (folder / "benchmark").mkdir(parents=True, exist_ok=True)
    template = jinja2.Template((_HERE / "study.toml.jinja").read_text("utf-8"), trim_blocks=True)
    study.write_text(template.render(mark=mark, url=url), encoding="utf-8")
    shutil.copytree(_HERE / "benchmark", folder / "benchmark", dirs_exist_ok=True)
    return Source.load(study)


def planted_shift(source: Source, judges: Collection[Behaviour]) -> float:
    """The true mean of blinded minus unblinded, for these simulated judges on its prompts."""
    plan = Plan(source)

    def mean(arm: str) -> float:
        prompts = [
            plan.render(Task(n, "single", OVERALL, arm, None, None)) for n in range(len(plan.items))
        ]
        return fmean(expected_score(j, *prompt[:2]) for j in judges for prompt in prompts)

    return mean("blinded") - mean("unblinded")
