"""The logs of a study that is split between machines, and how they come together again."""

import re
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from ...store.database import explaining
from ...store.errors import NoLogError
from ...store.log import Log
from ...store.reader import Reader
from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..planning.record import WHOLE, PlanRecord, Shard
from ..study.freezing import checked_lock
from ..study.loading import Source
from ..study.lock import Lock, check_log
from .rereading import reread_study
from .result import Merged

_MOST_SHARDS = 10_000


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*(\d{1,5})\s*/\s*(\d{1,5})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= _MOST_SHARDS:
        raise InputError(
            f"{text!r} is not a shard. Write I/N, as in 2/3, with I from 1 to N and N at most "
            f"{_MOST_SHARDS:,}."
        )
    return Shard(int(match[1]), int(match[2]))


def log_path(source: Source, shard: Shard) -> Path:
    return (
        source.log
        if shard == WHOLE
        else source.beside(f"shard-{shard.number}-of-{shard.of}.duckdb")
    )


def split_of(path: Path) -> str:
    """The N in the name of a shard's log."""
    return path.stem.rpartition("-")[2]


@contextmanager
def starting_alone(source: Source) -> Generator[None]:
    """A whole run and a shard each look for the other as they start, so they must take turns."""
    lock = filelock.FileLock(f"{source.log}.starting")
    with explaining(source.log):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def logs_to_draw_on(record: PlanRecord, lock: Lock | None, shard: Shard) -> list[Path]:
    """The other logs whose attempts a run takes in first, so that no call is paid for twice."""
    source = record.plan.source
    own_split = None if shard == WHOLE else str(shard.of)
    strangers = [path for path in source.shard_logs() if split_of(path) != own_split]
    if shard == WHOLE:
        return _unmerged(record, lock, strangers)
    if unmerged := _unmerged(record, lock, strangers):
        raise InputError(
            f"{unmerged[0]} is from another split. Run `blindpanel merge` before changing the "
            "number of shards."
        )
    with suppress(NoLogError), Reader(source.log) as reader:
        _check_idle(reader)
        _check_lock(reader, lock)
        return [source.log]
    return []


def merge(source: Source) -> Merged:
    """Copy the shards' logs into the study's."""
    record = PlanRecord(Plan(source))
    lock, logs = checked_lock(record), source.shard_logs()
    if not logs:
        raise InputError(
            f"There is no {source.beside('shard-I-of-N.duckdb')}. Copy the shards' logs there."
        )
    unmerged = _unmerged(record, lock, logs)
    with Log(source.log, unmerged) as log:
        check_log(lock, log.settings().get("lock"), log.attempts(), source.log)
        log.adopt(record.rows(lock and lock.summary()))
        attempts = sum(map(log.absorb, unmerged))
        return Merged(
            source.log, len(logs), attempts, reread_study(log, record.plan), log.tallies()
        )


def _unmerged(record: PlanRecord, lock: Lock | None, logs: list[Path]) -> list[Path]:
    main, merged = record.plan.source.log, dict[object, float]()
    if logs:
        with suppress(NoLogError), Reader(main) as reader:
            merged = _how_far(reader)
    found: list[Path] = []
    for path in logs:
        with suppress(NoLogError), Reader(path) as reader:  # A kill can leave one that is empty.
            _check_idle(reader)
            if any(far > merged.get(what, -1) for what, far in _how_far(reader).items()):
                if reader.settings().get("study") != record.digest:
                    raise InputError(
                        f"{path} is a shard of another study, or of this one before it changed. "
                        "Move it away, or run that shard again with today's study file."
                    )
                _check_lock(reader, lock)
                found.append(path)
    return found


def _how_far(reader: Reader) -> dict[object, float]:
    """Each run's attempts, and the time of each label. A log with more of any has news."""
    far: dict[object, float] = {row[:-1]: row[-1] for row in reader.rows("label_times")}
    return far | reader.attempts_by_run()


def _check_idle(reader: Reader) -> None:
    if reader.open_batches() or reader.running:
        doing = "a run in progress" if reader.running else "batches that it has not collected"
        raise InputError(f"{reader.path} has {doing}. Let that run finish first.")


def _check_lock(reader: Reader, lock: Lock | None) -> None:
    if attempts := reader.attempts():
        check_log(lock, reader.settings()["lock"], attempts, reader.path)
