"""What a study keeps from when it began, so that no upgrade or new model moves a call."""

from contextlib import suppress
from pathlib import Path

import orjson

from ...store.errors import NoLogError
from ...store.reader import Reader, stored_settings
from ...transforms.editions import FIRST, NEWEST
from ..planning.pairings import Joined
from .loading import Source
from .lock import Lock


def edition_of(source: Source) -> int:
    """The study file's, else its lock's, else its log's or a shard's, else the newest."""
    if source.settings.edition:
        return source.settings.edition
    if lock := Lock.read(source):
        return lock.design["edition"]
    logged = next(filter(None, map(stored_settings, _logs(source))), None)
    return logged.get("edition", FIRST) if logged else NEWEST


def last_joined(source: Source) -> Joined | None:
    """Who arrived when. It outlasts a spell without `opponents`, so that no game moves after it."""
    if lock := Lock.read(source):
        return next((one["joined"] for one in reversed(lock.designs) if one["joined"]), None)
    for log in _logs(source):
        with suppress(NoLogError), Reader(log) as reader:
            for (joined,) in reader.rows("last_joined"):
                return orjson.loads(joined)
    return None


def _logs(source: Source) -> list[Path]:
    return [log for log in (source.log, *source.shard_logs()) if log.exists()]
