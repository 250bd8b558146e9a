"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import polars as pl

from ..transforms.arms import Kind
from ..transforms.cues import Cue
from .data import CriterionData
from .wording import counted, listed

_PROTOCOL_FAMILIES = 3
_EVEN_COVERAGE = 0.9


def discloses(arms: pl.DataFrame) -> bool:
    """Whether the arms differ in a cue that a line above the answer can state."""
    return arms.select((pl.col("identity") | pl.col("provider")).any()).item()


def warnings(data: CriterionData, leaderboard: pl.DataFrame) -> Iterator[str]:
    settings = data.settings
    yield from settings.notes
    if data.pending:
        yield (
            f"The run is unfinished, with {counted(data.pending, 'call')} pending. "
            "Every figure may change."
        )
    if settings.shard:
        yield f"This log holds only shard {settings.shard}. Merge the shards for the whole study."
    changed = data.responses.select(pl.any_horizontal(f"changes_{cue}" for cue in Cue).any())
    if data.two_arms and not changed.item():
        yield "No cue changes any prompt, so the arms differ only by the judges' own noise."
    by_judge = data.scores.group_by("judge", maintain_order=True).agg(pl.count("score"))
    if silent := by_judge.filter(score=0)["judge"].to_list():
        yield (
            f"There is no score from {listed(silent)}. A panel score needs "
            f"{counted(settings.analysis.min_families, 'family', 'families')} (min_families)."
        )
    covered = leaderboard["questions"].sort()
    if covered.len() and covered[0] < _EVEN_COVERAGE * covered[-1]:
        yield (
            f"The models have panel scores for different numbers of questions, from {covered[0]:,} "
            f"to {covered[-1]:,}, so a rank may reflect which questions were scored."
        )
    served = data.served_models.group_by("judge", maintain_order=True).agg("served_model")
    for judge, models in served.filter(pl.col("served_model").list.len() > 1).rows():
        yield f"The served model of judge {judge} changed: its scores mix {listed(models)}."
    for judge, models in data.kin().group_by("judge", maintain_order=True).agg("model").rows():
        yield f"Judge {judge} shares a family with {listed(models)}, which it scores."


def departures(data: CriterionData) -> Iterator[str]:
    """Where the study leaves the rescoring protocol, or adds to it."""
    settings = data.settings
    design, lock = settings.design, settings.lock
    if lock is None:
        yield "The study was not frozen before scoring."
    else:
        if lock.pilot:
            yield f"A pilot ({lock.pilot.file}) was scored before the study was frozen."
        if lock.amendments:
            yield f"The frozen study has {counted(len(lock.amendments), 'amendment')}."
    if data.looks:
        yield f"The log records {counted(data.looks, 'look')} at partial results."
    if settings.analysis.min_families < _PROTOCOL_FAMILIES:
        yield (
            "A panel score may rest on fewer than three families "
            f"(min_families = {settings.analysis.min_families})."
        )
    if not settings.benchmark.mt_bench:
        yield "The benchmark is not known to be MT-Bench, which the protocol names."
    if settings.imported:
        yield "The judgments were recorded elsewhere and imported."
    if design.baseline is not None:
        yield f"Responses are compared with {design.baseline}, not scored alone."
    if not data.two_arms:
        yield "There is one arm, so nothing is blinded."
        return
    if design.kind is not Kind.FACTORIAL:
        yield "The design has two arms, not the protocol's eight, so no cue's effect is isolated."
    if kept := [cue.value for cue in Cue if cue not in data.removed_cues]:
        yield f"The blinded arm leaves out the cue {listed(kept)}."
    if design.disclose and discloses(data.arms):
        yield (
            "Our addition: a line above the answer states each shown origin cue. The shift "
            "measures that disclosure, which the benchmark's own prompts do not make."
        )
    if data.responses["changes_length"].any():
        yield (
            "Our addition: the length cue is a sentence that tells the judge to disregard length. "
            "Only stated word counts and blank padding are cut."
        )
