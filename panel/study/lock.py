"""The lock file, which fixes a study's design before any score exists."""

from datetime import UTC, datetime
from pathlib import Path

import orjson

from ...transforms.errors import InputError
from ..planning.ids import digest
from ..version import VERSION
from .loading import Source
from .locked_design import Json, differences, in_todays_terms, swapped

LOCK_FORMAT = 2
_MOST_SHOWN = 12


class Lock:
    """`frozen` never changes. Each amendment holds the whole design as it stood afterwards."""

    def __init__(self, path: Path, frozen: Json, amendments: list[Json]) -> None:
        self.path, self.frozen, self.amendments = path, frozen, amendments

    @staticmethod
    def path_of(source: Source) -> Path:
        return source.beside("lock.json")

    @staticmethod
    def new(source: Source, design: Json, pilot: Json | None, power: Json | None) -> "Lock":
        return Lock(Lock.path_of(source), {"pilot": pilot, "power": power, **_stamped(design)}, [])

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
            if lock._contents() | {"format": stored["format"]} == stored:
                return lock
        except (orjson.JSONDecodeError, KeyError, TypeError):
            pass
        raise InputError(
            f"{path} is damaged or has been edited. Restore it from your own or the lodged copy. "
            "To change the design, edit the study file and run `blindpanel freeze --amend WHY`."
        )

    @property
    def designs(self) -> list[Json]:
        """The frozen design, and then that after each amendment."""
        return [in_todays_terms(entry["design"]) for entry in [self.frozen, *self.amendments]]

    @property
    def design(self) -> Json:
        return self.designs[-1]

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
            "designs": [
                {"at": entry["at"], "analysis": design["analysis"], "design": design["design"]}
                | {"judges": list(design["judges"]), "models": list(design["items"])}
                | {"criteria": design["criteria"]}
                for entry, design in zip([self.frozen, *self.amendments], self.designs, strict=True)
            ],
        }

    def verify(self, design: Json) -> None:
        if changes := differences(self.design, in_todays_terms(design)):
            more = [f"and {len(changes) - _MOST_SHOWN} more"] * (len(changes) > _MOST_SHOWN)
            raise InputError(
                f"The study no longer matches {self.path}:\n"
                + "".join(f"  {change}\n" for change in changes[:_MOST_SHOWN] + more)
                + "Undo that, or record it with `blindpanel freeze STUDY --amend WHY`."
            )

    def amend(self, design: Json, why: str) -> None:
        now = in_todays_terms(design)
        # Older designs count too, or a model could be dropped and come back with other answers.
        # Those of another edition hold other hashes of the same items, and so say nothing.
        alike = [earlier for earlier in self.designs if earlier["edition"] == now["edition"]]
        for earlier in [*alike, self.design]:
            if part := swapped(earlier, now):
                raise InputError(
                    f"An amendment cannot change {part}. Restore the frozen files and "
                    "settings, or start a new study under another file name."
                )
        changes = differences(self.design, now)
        self.amendments.append({"why": why, "changes": changes, **_stamped(design)})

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


def _stamped(design: Json) -> Json:
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"at": at, "version": VERSION, "design": design}
