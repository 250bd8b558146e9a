"""Adds what was read to a log. All that can be refused is worked out before the first write."""

import uuid
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from ...store.errors import BusyError
from ...store.labels import answer_digest, append_labels
from ...store.log import Log
from ...store.rows import OVERALL, StoredReply
from ...transforms.errors import InputError
from ...transforms.scales import TEN_POINTS
from ...transforms.verdicts import Verdict
from ..running.rereading import reread
from ..version import VERSION
from .contents import ANSWER, Contents
from .fastchat import read_reply
from .games import baseline_of, oriented
from .labels import additions
from .plan import ARM, ImportedPlan
from .responses import described
from .result import Imported
from .sources import Sources
from .verdicts import merge, numbered, unstored

_ROWS_A_COMMIT = 2000


def add_labels(path: Path, held: Contents, given: Sources) -> Imported:
    """This leaves the plan alone, so it works on a study's log, also while a run holds it."""
    labels = additions(held.labels, given.labels, held.digests, held.baseline)
    if labels.rows:
        append_labels(path, labels.rows)
    notes = (*given.notes, *labels.notes)
    return Imported(path, labels=given.labels.height, new_labels=labels.new, notes=notes)


def add_all(
    path: Path, held: Contents, given: Sources, answers: pl.DataFrame | None, names: Sequence[str]
) -> Imported:
    """Verdicts go in before the plan that counts them, so an import that is cut can be repeated."""
    recordings = given.recordings
    recorded = pl.concat([held.recorded, recordings.new]).with_columns(
        criterion=pl.lit(OVERALL), arm=pl.lit(ARM)
    )
    baseline = _baseline(recorded, held, given)
    merged = merge(oriented(held.tabled, baseline), oriented(given.verdicts, baseline))
    rows = pl.concat([given.verdicts, given.labels], how="diagonal")
    responses, lacking = described(held.responses, rows, recorded, answers)
    plan = ImportedPlan(
        name=held.settings.get("name", path.stem),
        calls=numbered(recorded, merged.calls),
        responses=responses,
        criteria=given.criteria,
        given_families=given.families,
        pairwise=given.pairwise,
        baseline=baseline,
    )
    plan.design  # noqa: B018 - it refuses arms that make no study
    digests = pl.Series("digest", map(answer_digest, responses["answer"]), pl.String)
    labels = additions(held.labels, given.labels, responses.select(*ANSWER, digests), baseline)
    scale = given.criteria[OVERALL].scale if OVERALL in given.criteria else TEN_POINTS

    def read(reply: StoredReply) -> Verdict:
        return read_reply(reply.response or "", reply.side, scale)

    run_id = uuid.uuid4().hex[:12]
    with Log(path) as log:
        if log.settings() != held.settings or log.attempts() != held.recorded.height:
            raise BusyError(f"{path} was changed by another command meanwhile. Run this again.")
        attempts = recordings.attempts(run_id, scale, plan.families)
        while some := list(islice(attempts, _ROWS_A_COMMIT)):
            log.append(some)
        log.append_verdicts(unstored(merged.calls, held.tabled))
        notes = [*plan.notes(), *_conflicts(log)]
        planned = plan.rows(notes)
        log.adopt(planned)
        log.abandon()
        log.append_labels(labels.rows)
        if new := recordings.new.height + merged.new:
            log.begin_run(run_id, VERSION, {**planned.settings, "files": names})
            log.end_run(run_id)
        return Imported(
            path,
            verdicts=recordings.read + given.verdicts.height,
            new_verdicts=new,
            labels=given.labels.height,
            new_labels=labels.new,
            reread=reread(log, read),
            notes=(*given.notes, *merged.notes, *labels.notes, *lacking, *notes),
            tallies=tuple(log.tallies()),
        )


def _baseline(recorded: pl.DataFrame, held: Contents, given: Sources) -> str | None:
    """The judges' games decide it. People's do only where there are no others."""
    judged, labelled = (
        pl.concat(frame.select("model", "opponent") for frame in frames)
        for frames in ([recorded, held.tabled, given.verdicts], [held.labels, given.labels])
    )
    baseline = baseline_of(judged if judged.height else labelled, given.baseline)
    if recorded["opponent"].count() and baseline != recorded["opponent"][0]:
        raise InputError(
            f"FastChat's judgments compare models with {recorded['opponent'][0]}, and the other "
            "verdicts have games without it. Give each a log."
        )
    return baseline


def _conflicts(log: Log) -> Iterator[str]:
    if conflicts := log.named("imported_conflicts"):
        model, question = conflicts[0]
        yield (
            f"In {len(conflicts):,} cases, such as {model} on question {question}, a judge's "
            "judgments of different prompts are averaged. If answers were made again, remove "
            "the old lines and import into a new log."
        )
