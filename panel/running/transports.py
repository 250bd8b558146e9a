"""Makes each judge's transport before any call, so that a missing key is found then."""

import math
import resource

from ...transforms.errors import InputError
from ..planning.plan import Plan
from ..providers.http import Transport

_SPARE_DESCRIPTORS = 128


def transports(plan: Plan, share: float) -> dict[str, Transport]:
    """A retired judge gets none, and needs no key. They have no timeout: a lane keeps the time."""
    active = [judge for judge in plan.judges if not judge.retired]
    made = {judge.name: judge.transport(None) for judge in active}
    live = [judge for judge in active if not judge.batch]
    _allow(sum(min(math.ceil(judge.connections * share), plan.calls_a_judge) for judge in live))
    return made


def _allow(connections: int) -> None:
    needed = connections + _SPARE_DESCRIPTORS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError):
        raise InputError(
            f"{connections:,} connections need {needed:,} file descriptors, and this process may "
            f"have {hard:,}. Lower max_connections, or raise the limit (`ulimit -n`, LimitNOFILE)."
        ) from None
