"""Reads every source, and checks its rows against the log and against each other."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from ...store.reader import Reader
from ...transforms.errors import InputError
from ...transforms.judgments import Judgments, is_fastchat, read_judgments, scored
from ...transforms.scales import Scale
from ..labelling.items import Criterion, Unit
from ..labelling.sheet import take_back
from .contents import ANSWER, LABEL, Contents, frame_of
from .criteria import WIN_SHARE, settle_criteria, with_criteria
from .fastchat import Recordings
from .games import are_pairs, named_baseline
from .labels import of_the_study
from .names import spelt_alike
from .plan import ARM

_TEXTS = ("category", "prompt", "response", "opponent_response", "model_family")
_COLUMNS = (*LABEL, *_TEXTS, "arm", "shown_first", "rater_family")
_HUMAN = pl.col("human")


@dataclass(frozen=True)
class Sources:
    """All that an import was given. `verdicts` are the judges' rows, and `labels` the people's."""

    recordings: Recordings
    verdicts: pl.DataFrame
    labels: pl.DataFrame
    criteria: dict[str, Criterion]
    pairwise: bool
    baseline: str | None
    """The baseline that the files or the log name."""
    families: dict[str, str]
    notes: list[str]

    @classmethod
    def read(
        cls,
        given: Sequence[Any],
        log: Path,
        held: Contents,
        scales: Mapping[str | None, Scale],
        *,
        human: bool,
        sampled: bool,
    ) -> Self:
        files, tables = _read(given, human)
        if files and (human or held.is_study):
            raise InputError(
                f"{log} is a study's log. Import into a new one."
                if held.is_study
                else f"{files[0]} holds the replies of FastChat's judges. Leave out --human."
            )
        recordings = Recordings(files, held.recorded)
        tables = [_with_models(table, log, held) for table in tables]
        tables = [with_criteria(table, held) for table in spelt_alike(tables, held)]
        pairwise = are_pairs(
            [
                held.pairwise,
                *(baseline is not None for baseline in recordings.baselines),
                *(bool(t.frame["opponent"].count()) for t in tables if t.frame.height),
            ]
        )
        named = [*recordings.baselines, *(table.baseline for table in tables)]
        criteria = settle_criteria(tables, held, scales, pairwise=pairwise, recorded=bool(files))
        by_name = {name: WIN_SHARE if pairwise else one.scale for name, one in criteria.items()}
        tables = [scored(table, by_name) for table in tables]
        if held.is_study:
            tables = [_for_a_study(table, log, held) for table in tables]
        none = frame_of(_COLUMNS).with_columns(human=False)
        rows = pl.concat([none, *(table.frame.select(none.columns) for table in tables)])
        labels, notes = _labels(rows.filter(_HUMAN), sampled)
        if not (files or rows.filter(~_HUMAN).height or labels.height):
            notes = [note for table in tables for note in table.notes]
            raise InputError(
                " ".join(notes) or f"{tables[0].table.source} holds no score. Fill some in."
            )
        return cls(
            recordings=recordings,
            verdicts=_verdicts(rows.filter(~_HUMAN), held),
            labels=labels,
            criteria=criteria,
            pairwise=pairwise,
            baseline=named_baseline([*named, held.baseline]),
            families=held.families | _families(tables),
            notes=[*(note for table in tables for note in table.notes), *notes],
        )


def _read(given: Sequence[Any], human: bool) -> tuple[list[Path], list[Judgments]]:
    """FastChat's files, and every other source as a table. A file named twice counts once."""
    files: list[Path] = []
    tables: list[Judgments] = []
    seen: set[Path] = set()
    for number, source in enumerate(given, 1):
        if not isinstance(source, str | os.PathLike):
            name = "the rows" if len(given) == 1 else f"source {number}"
            tables.append(read_judgments(source, name, human=human))
            continue
        path = Path(os.fspath(source))
        if path.is_dir() or not path.exists():
            what = "this is a folder. Name its files" if path.is_dir() else "there is no such file"
            raise InputError(f"{path}: {what}.{' Check the path.' * (not path.is_dir())}")
        if path.resolve() not in seen:
            seen.add(path.resolve())
            if is_fastchat(path):
                files.append(path)
            else:
                tables.append(read_judgments(path, str(path), human=human))
    return files, tables


def _with_models(table: Judgments, log: Path, held: Contents) -> Judgments:
    """A sheet names no model, and labels need not if the log has only one."""
    if table.is_sheet:
        if not held.settings:
            raise InputError(
                f"{table.table.source} is a sheet, and {log} holds no study. Name the study or the "
                "log that the sheet was written for."
            )
        with Reader(log) as reader:
            units = map(Unit._make, reader.rows("label_units", questions=None))
        return take_back(table, units, {row[:3]: row[3] for row in held.digests.iter_rows()})
    if table.frame["model"].count():
        return table
    models = held.digests["model"].unique()
    if len(models) != 1 or not table.frame["human"].all():
        raise table.table.missing("model")
    return replace(table, frame=table.frame.with_columns(model=pl.lit(models[0])))


def _for_a_study(table: Judgments, log: Path, held: Contents) -> Judgments:
    if not table.frame["human"].all():
        raise InputError(
            f"{log} is a study's log, which takes only people's labels. If people gave those in "
            f"{table.table.source}, add --human. Import judges' verdicts into a new log."
        )
    questions = table.frame.drop_nulls("response")["question_id"].unique().to_list()
    with Reader(log) as reader:
        answers = reader.named("label_texts", questions=questions).select(*ANSWER, "answer")
    return of_the_study(table, held, answers)


def _verdicts(rows: pl.DataFrame, held: Contents) -> pl.DataFrame:
    arms = held.tabled["arm"].unique()
    arm = pl.col("arm").fill_null(arms[0] if len(arms) == 1 else ARM)
    return rows.with_columns(arm, judge="rater", side="shown_first")


def _labels(rows: pl.DataFrame, sampled: bool) -> tuple[pl.DataFrame, list[str]]:
    rows, notes = rows.drop_nulls("score"), list[str]()
    if sampled and rows.is_empty():
        raise InputError("--sampled is about people's labels, and there are none. Add --human.")
    if "blinded" in rows["arm"] and (others := rows.filter(pl.col("arm") != "blinded").height):
        rows = rows.filter(pl.col("arm").fill_null("blinded") == "blinded")
        notes.append(f"Labels count in the blinded arm, so {others:,} in others were left out.")
    note = pl.col("note").str.strip_chars().replace("", None)
    return rows.with_columns(note, sampled=pl.col("sampled") | sampled), notes


def _families(tables: Sequence[Judgments]) -> dict[str, str]:
    families: dict[str, str] = {}
    for table in tables:
        named = table.frame.filter(~_HUMAN).drop_nulls("rater_family")
        firsts = named.unique(["rater", "rater_family"], keep="first", maintain_order=True)
        for place, (judge, family) in enumerate(firsts.select("rater", "rater_family").iter_rows()):
            if families.setdefault(judge, family) != family:
                table.refuse(
                    firsts[place],
                    "{rater} is of the family {rater_family!r} here, and of another before. Give "
                    "each judge one family.",
                )
    return families
