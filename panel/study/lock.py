"""The lock file, which fixes a study's design before any score exists."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

import orjson

from ...transforms.arms import RELATION, Kind, aliases
from ...transforms.errors import InputError
from ...transforms.files import file_sha256
from ...transforms.verdicts import PARSER_VERSION
from ..planning.plan import digest
from ..planning.record import Json, Record
from ..version import VERSION
from .loading import Source

LOCK_FORMAT = 1
_MOST_SHOWN = 12
_ABSENT = object()


class Lock:
    """`frozen` never changes. Each amendment holds the whole design as it stood afterwards."""

    def __init__(self, path: Path, frozen: Json, amendments: list[Json]) -> None:
        self.path, self.frozen, self.amendments = path, frozen, amendments

    @staticmethod
    def path_of(source: Source) -> Path:
        return source.beside("lock.json")

    @staticmethod
    def new(record: Record, pilot: Json | None, power: Json | None) -> "Lock":
        frozen = {"pilot": pilot, "power": power, **_stamped(record)}
        return Lock(Lock.path_of(record.plan.source), frozen, [])

    @staticmethod
    def read(source: Source) -> "Lock | None":
        path = Lock.path_of(source)
        if not path.exists():
            return None
        try:
            stored = orjson.loads(path.read_bytes())
            if stored["format"] > LOCK_FORMAT:
                raise InputError(f"{path} has lock format {stored['format']}. Upgrade blindpanel.")
            lock = Lock(path, stored["frozen"], stored["amendments"])
            if lock._contents() == stored:
                return lock
        except (orjson.JSONDecodeError, KeyError, TypeError):
            pass
        raise InputError(
            f"{path} is damaged or has been edited. Restore it from your own or the lodged copy. "
            "To change the design, edit the study file and run `blindpanel freeze --amend WHY`."
        )

    @property
    def design(self) -> Json:
        return [self.frozen, *self.amendments][-1]["design"]

    @property
    def sha256(self) -> str:
        return digest(self.frozen).hex()

    @property
    def last_change(self) -> float:
        return datetime.fromisoformat([self.frozen, *self.amendments][-1]["at"]).timestamp()

    def summary(self) -> Json:
        """What the log keeps of the lock."""
        return {
            "frozen_at": self.frozen["at"],
            "sha256": self.sha256,
            "pilot": self.frozen["pilot"],
            "power": self.frozen["power"],
            "amendments": [{k: a[k] for k in ("at", "why", "changes")} for a in self.amendments],
        }

    def verify(self, record: Record) -> None:
        if changes := list(_differences(self.design, _design(record))):
            more = [f"and {len(changes) - _MOST_SHOWN} more"] * (len(changes) > _MOST_SHOWN)
            raise InputError(
                f"The study no longer matches {self.path}:\n"
                + "".join(f"  {change}\n" for change in changes[:_MOST_SHOWN] + more)
                + "Undo that, or record it with `blindpanel freeze STUDY --amend WHY`."
            )

    def amend(self, record: Record, why: str) -> None:
        stamped = _stamped(record)
        now = stamped["design"]
        for earlier in [self.frozen, *self.amendments]:
            if swapped := _swapped(earlier["design"], now):
                raise InputError(
                    f"An amendment cannot change {swapped}. Restore the frozen files and "
                    "settings, or start a new study under another file name."
                )
        changes = list(_differences(self.design, now))
        self.amendments.append({"why": why, "changes": changes, **stamped})

    def write(self) -> None:
        draft = self.path.with_name(f"{self.path.name}.part")
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        draft.write_bytes(orjson.dumps(self._contents(), option=options))
        draft.replace(self.path)

    def _contents(self) -> Json:
        return {
            "format": LOCK_FORMAT,
            "sha256": self.sha256,
            "frozen": self.frozen,
            "amendments": self.amendments,
            "amendments_sha256": digest(self.sha256, self.amendments).hex(),
        }


def checked_lock(record: Record) -> Lock | None:
    """The study's lock, if it has one. Raises InputError unless the study matches it."""
    if lock := Lock.read(record.plan.source):
        lock.verify(record)
    return lock


def check_log(lock: Lock | None, logged: Json | None, attempts: int, log: Path) -> None:
    """A frozen study's log belongs to one lock. `logged` is the summary that the log holds."""
    if not attempts:
        return
    if logged and not (
        lock
        and lock.sha256 == logged["sha256"]
        and lock.summary()["amendments"][: len(logged["amendments"])] == logged["amendments"]
    ):
        raise InputError(
            f"{log} was run under the lock of {logged['frozen_at']}, which is now missing or has "
            "been replaced. Restore that lock file, with its amendments."
        )
    if lock and not logged:
        raise InputError(
            f"{log} holds attempts from before the study was frozen. Move it away, and run again."
        )


def _stamped(record: Record) -> Json:
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"at": at, "version": VERSION, "design": _design(record)}


def _design(record: Record) -> Json:
    plan = record.plan
    files = [*plan.benchmark.files, *filter(None, [plan.rubric.file])]
    factorial = plan.settings.design.kind is Kind.FACTORIAL
    return {
        "files": {
            Path(os.path.relpath(file, plan.source.folder)).as_posix(): file_sha256(file)
            for file in sorted(files)
        },
        **record.science,
        "judges": {judge["name"]: judge for judge in record.science["judges"]},
        "items": record.items_by_model,
        "matrix": {arm.arm: arm._asdict() for arm in record.arms()},
        "aliases": [RELATION, *aliases()] if factorial else [],
        "counts": {"responses": len(plan.items), "calls": plan.calls_a_judge * len(plan.judges)},
        "parser_version": PARSER_VERSION,
    }


def _swapped(old: Json, new: Json) -> str | None:
    if old["hashes"]["rubric"] != new["hashes"]["rubric"]:
        return "the rubric"
    if old["hashes"]["split"] != new["hashes"]["split"]:
        return "which questions are asked"
    kept = sorted(old["items"].keys() & new["items"].keys())
    changed = [model for model in kept if old["items"][model] != new["items"][model]]
    if changed or not kept:
        return f"the items (those of {', '.join(changed[:5]) or 'every model'} differ)"
    return None


def _differences(old: object, new: object, name: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        was, now = cast(Json, old), cast(Json, new)
        for key in was | now:
            inner = f"the file {key}" if name == "files" else f"{name}.{key}".lstrip(".")
            yield from _differences(was.get(key, _ABSENT), now.get(key, _ABSENT), inner)
    elif old is _ABSENT or new is _ABSENT:
        yield f"{name} was {'added' if old is _ABSENT else 'removed'}"
    elif digest(cast(object, old)) != digest(new):  # As in a call's id, 1 is not 1.0.
        values = [orjson.dumps(value).decode() for value in (cast(object, old), new)]
        short = all(len(value) < 60 for value in values)
        yield f"{name} changed" + (f" from {values[0]} to {values[1]}" if short else "")
