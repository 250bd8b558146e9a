"""Where a study leaves its own registration, or the rescoring protocol."""

from collections.abc import Iterator, Sequence

import polars as pl

from ..transforms.arms import Kind
from ..transforms.cues import Cue
from .criterion_results import Revision
from .data import CriterionData
from .stats.panel import BLINDED
from .wording import counted, listed

_PROTOCOL_FAMILIES = 3


def discloses(arms: pl.DataFrame) -> bool:
    """Whether the arms differ in a cue that a line above the answer can state."""
    return arms.select((pl.col("identity") | pl.col("provider")).any()).item()


def from_registration(data: CriterionData, revisions: Sequence[Revision]) -> Iterator[str]:
    lock = data.settings.lock
    if lock is None:
        yield "The study was not frozen before scoring."
    else:
        if lock.pilot:
            yield f"A pilot ({lock.pilot.file}) was scored before the study was frozen."
        if lock.amendments:
            yield f"The frozen study has {counted(len(lock.amendments), 'amendment')}."
    if data.history.looks:
        yield f"The log records {counted(data.history.looks, 'look')} at partial results."
    yield from (revision.what for revision in revisions)


def from_protocol(data: CriterionData) -> Iterator[str]:
    settings, design = data.settings, data.settings.design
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
    if data.all_play:
        yield "Responses are compared with each other, not scored alone."
    if not data.two_arms:
        lack = "blinding is not measured" if data.main_arm == BLINDED else "nothing is blinded"
        yield f"There is one arm, so {lack}."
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
