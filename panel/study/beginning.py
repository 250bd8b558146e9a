"""What a study keeps from when it began, so that no upgrade or new model moves a call."""

from functools import cached_property
from typing import Any

from ...store.reader import stored_settings
from ...transforms.editions import FIRST, NEWEST
from ..planning.pairings import Joined
from .loading import Source
from .lock import Lock


class Beginning:
    """It looks in the lock, else in the log, else in a shard's log, and only when it has to."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @property
    def edition(self) -> int:
        if edition := self._source.settings.edition:
            return edition
        return NEWEST if self._earlier is None else self._earlier.get("edition", FIRST)

    @property
    def joined(self) -> Joined | None:
        return (self._earlier or {}).get("joined")

    @cached_property
    def _earlier(self) -> dict[str, Any] | None:
        if lock := Lock.read(self._source):
            return lock.design
        logs = [self._source.log, *self._source.shard_logs()]
        return next(filter(None, (stored_settings(log) for log in logs if log.exists())), None)
