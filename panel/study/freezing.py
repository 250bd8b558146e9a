"""Freezes and amends a study, and writes the text that registers it."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import orjson

from ...store.errors import NoLogError
from ...store.reader import Reader
from ...transforms.errors import InputError
from ...transforms.files import file_sha256
from ...transforms.text import printable
from ..planning.record import Json, PlanRecord
from ..summaries import Block, Summary
from .lock import Lock

_NEEDED = ("rescoring", "publication")
_MARKDOWN = str.maketrans({c: f"\\{c}" for c in "\\`*_[]<>|#&~"} | {"\n": " "})


@dataclass(frozen=True)
class Frozen(Summary):
    """What `freeze` wrote.

    Attributes:
        lock: The path of the lock file. `sha256` is the digest of its frozen part.
        registration: The path of the text to lodge with it.
        changes: What an amendment changed, or None if this was no amendment.
        warnings: What you should know before you lodge it.
    """

    lock: Path
    sha256: str = field(repr=False)
    registration: Path = field(repr=False)
    changes: list[str] | None = field(repr=False)
    warnings: list[str] = field(repr=False)

    def to_dict(self) -> Json:
        """The same in plain types, for JSON."""
        return vars(self) | {"lock": str(self.lock), "registration": str(self.registration)}

    def _blocks(self) -> list[Block]:
        return [
            *(f"Warning: {warning}" for warning in self.warnings),
            f"{'Frozen' if self.changes is None else 'Amended'}: {self.lock} ({self.sha256})",
            *(f"  {change}" for change in self.changes or ()),
            f"To lodge with it: {self.registration}",
        ]


def freeze(record: PlanRecord, amend: str | None) -> Frozen:
    """Write the lock and the registration."""
    source = record.plan.source
    if not (licence := source.settings.benchmark.licence):
        raise InputError(
            f"{source.place}: freezing needs a record of the benchmark's licence. Read it, and add "
            'under [benchmark]:\nlicence = { terms = "...", source = "https://...", '
            'read = YYYY-MM-DD, permits = ["rescoring", "publication"] }'
        )
    lock, warnings = Lock.read(source), list[str]()
    if amend is not None:
        if not lock or not amend.strip():
            fault = "Give the reason after --amend" if lock else "Freeze it first, without --amend"
            raise InputError(f"{source.place} cannot be amended. {fault}.")
        lock.amend(record.design(), amend.strip())
        lock.write()
    elif lock:
        lock.verify(record.design())  # Freezing twice changes nothing.
    else:
        _check_unscored(record)
        lock = Lock.new(source, record.design(), *_pilot(record, warnings))
        lock.write()
    registration = source.beside("registration.md")
    registration.write_text(_registration(lock), encoding="utf-8")
    if lacking := [use for use in _NEEDED if use not in licence.permits]:
        warnings.append(f"The licence record's `permits` does not list {' or '.join(lacking)}.")
    if "..." in licence.terms + licence.source:
        warnings.append("The licence record still holds `...`. Fill it in, and amend.")
    changes = None if amend is None else lock.amendments[-1]["changes"]
    return Frozen(lock.path, lock.sha256, registration, changes, [*record.notes, *warnings])


def checked_lock(record: PlanRecord) -> Lock | None:
    """The study's lock, if it has one. Raises InputError unless the study matches it."""
    if lock := Lock.read(record.plan.source):
        lock.verify(record.design())
    return lock


def _check_unscored(record: PlanRecord) -> None:
    source = record.plan.source
    for log in [source.log, *source.shard_logs()]:
        with suppress(NoLogError), Reader(log) as reader:
            if reader.attempts() or reader.open_batches():
                raise InputError(
                    f"{log} already holds attempts, and a study is frozen before its first. Keep "
                    f"it as a pilot: rename it to {source.beside('pilot.duckdb')}, then freeze."
                )


def _pilot(record: PlanRecord, warnings: list[str]) -> tuple[Json | None, Json | None]:
    path, items = record.plan.source.beside("pilot.duckdb"), record.plan.items
    if not path.exists():
        return None, None
    from ...analysis import power

    pilot = {"file": path.name, "sha256": file_sha256(path)}
    responses = [item.subject.response for item in items]
    try:
        return pilot, power(
            path,
            models=len({response.model for response in responses}),
            turns=len({response.turn for response in responses}),
            questions=len({response.question_id for response in responses}),
            tau_bound=record.plan.settings.analysis.tau_bound,
        ).to_dict()
    except InputError as error:
        warnings.append(f"The lock holds no sample size. {error}")
        return pilot, None


def _registration(lock: Lock) -> str:
    def inert(value: object) -> str:
        text = orjson.dumps(value).decode() if isinstance(value, dict) else str(value)
        return printable(text).translate(_MARKDOWN)

    environment = jinja2.Environment(
        finalize=inert,
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    template = Path(__file__).with_name("registration.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(lock=lock, **lock.designs[0])
