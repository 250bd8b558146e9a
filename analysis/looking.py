"""A look at a frozen study's scores before it is finished: allowed when asked for, and recorded."""

from ..store.reader import record_look
from ..transforms.errors import InputError
from .data import CriterionData


def permit_look(data: CriterionData, partial: bool) -> bool:
    """Refuse an early look without `partial`, or else record it. Says whether this is one."""
    if data.complete or data.settings.lock is None:
        return False
    if not partial:
        raise InputError(
            f"{data.log}: this frozen study is unfinished, and an early look at its scores weakens "
            "its tests. Finish the run first, or pass --partial: the log will record that you "
            "looked."
        )
    record_look(data.log)
    return True
