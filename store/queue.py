"""The calls that a run still has to send. DuckDB holds them, so memory does not grow."""

from collections.abc import Sequence

from .log import Log, Places
from .rows import Queued


class Queue:
    def __init__(self, log: Log, places: Places) -> None:
        self.places = places
        self._log = log

    def fill(self, judges: Sequence[str]) -> None:
        """Line up afresh the pending calls of `judges`."""
        names = list(judges)
        with self._log.writing():
            self._log.execute("DELETE FROM memory.queue WHERE judge IN $judges", judges=names)
            self._log.named("queue_fill", judges=names, places=self.places, calls=None)

    def page(self, judge: str, after: int, size: int) -> list[Queued]:
        """The judge's next calls after the position `after`."""
        rows = self._log.named("queue_page", judge=judge, after=after, size=size)
        return list(map(Queued.of, rows))

    def reopen_after_collapse(self, judge: str, call_ids: Sequence[str]) -> list[Queued]:
        """Make the missing ones of these calls pending, unless a collapse has done so before."""
        calls = [row[0] for row in self._log.named("reopen_collapsed", calls=list(call_ids))]
        with self._log.writing():  # One transaction cannot write to both the file and memory.
            self._log.named("queue_take", calls=calls)  # They are still there as they first were.
            self._log.named("queue_fill", judges=[judge], places=self.places, calls=calls)
            return list(map(Queued.of, self._log.named("queue_take", calls=calls)))
