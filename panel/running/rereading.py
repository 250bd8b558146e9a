"""One log has one reading: when the parser has changed, the stored replies are read again, free."""

from collections.abc import Callable

from ...store.log import Log
from ...store.outcomes import ANSWERED
from ...store.rows import StoredReply, VerdictRow
from ...transforms.verdicts import PARSER_VERSION
from ..planning.plan import Plan
from ..scheduler.job import Verdict


def reread(log: Log, read: Callable[[StoredReply], Verdict | None]) -> int:
    """Append the verdicts that now differ, and count them. `read` gives None to leave one alone."""
    changed = 0
    for page in log.older_replies(PARSER_VERSION):
        rows = [
            VerdictRow(
                old.call_id, str(new[0]), new[1], new[2], old.run_id, old.sequence, PARSER_VERSION
            )
            for old in page
            if (new := read(old)) and _differs(old, new)
        ]
        if rows:
            log.append_verdicts(rows)
            changed += len(rows)
    return changed


def reread_study(log: Log, plan: Plan) -> int:
    judges = {judge.name: judge for judge in plan.judges}

    def read(stored: StoredReply) -> Verdict | None:
        reply = judges[stored.judge].read(stored.http_status or 200, stored.response or "")
        if reply.outcome is None:
            return plan.scale(stored.criterion).read(reply.text or "", stored.side)
        return (reply.outcome, None, None) if reply.outcome in ANSWERED else None

    return reread(log, read)


def rereading_note(changed: int) -> str:
    return (
        f"The stored replies were read again by the newer parser, at no cost, and {changed:,} of "
        "their verdicts changed. A call that lost its score is missing, until --retry-missing."
    )


def _differs(old: StoredReply, new: Verdict) -> bool:
    """A choice's value belongs to the plan, so a new value is no new reading."""
    outcome, score, choice = new
    return (outcome, choice) != (old.outcome, old.choice) or (not choice and score != old.score)
