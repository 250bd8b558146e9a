"""Why a lane can end with calls still pending, and what the user should do about it."""

from dataclasses import dataclass

LATER, NEEDS_A_PERSON = 3, 4

_AGAIN = "Run again later."
# A blocking outcome is its own reason.
_REASONS = {
    "bad_key": (NEEDS_A_PERSON, "Set a key that works, and run again."),
    "no_credit": (NEEDS_A_PERSON, "Add credit or raise the account's limit, and run again."),
    "no_model": (
        NEEDS_A_PERSON,
        "Check the judge's model and base_url. If the provider has withdrawn it, set retired = "
        "true.",
    ),
    "no_access": (NEEDS_A_PERSON, "Do as the provider says there, and run again."),
    "bad_certificate": (NEEDS_A_PERSON, "Name your CA's file in SSL_CERT_FILE, and run again."),
    "substituted": (
        NEEDS_A_PERSON,
        "Wait for the first model to return, or accept this one with `freeze --amend WHY`.",
    ),
    "rejected": (
        NEEDS_A_PERSON,
        "Check the judge's params. If it rejects only a few calls, --give-up makes them missing.",
    ),
    "no_verdicts": (NEEDS_A_PERSON, "Raise its max_tokens, or mend the rubric, or drop the judge."),
    "collapsed_again": (
        NEEDS_A_PERSON,
        "It has given no score since it last stopped so. Look at its replies in `calls`. When it "
        "is sound, run with --retry-missing, or else set retired = true.",
    ),
    "over_limit": (
        NEEDS_A_PERSON,
        "Each of these calls alone passes the account's limit by the minute. Have the limit "
        "raised, or lower the judge's max_tokens, or add --give-up to settle them as missing.",
    ),
    "stuck": (NEEDS_A_PERSON, "Mend the cause, or add --give-up to settle them as missing."),
    "lost_batch": (
        NEEDS_A_PERSON,
        "Run again with the key that sent it, or add --give-up to pay for those calls again.",
    ),
    "budget": (NEEDS_A_PERSON, "Raise budget_usd to go on, or report what there is."),
    "daily_quota": (LATER, "Run again when the quota has been reset."),
    "collapsed": (LATER, "Its calls stay pending. Run again later."),
    "decided": (LATER, "`blindpanel run` sends the rest."),
    "unavailable": (LATER, _AGAIN),
    "failing": (LATER, _AGAIN),
    "too_few_families": (LATER, "It goes on when the judge that stopped does."),
    "interrupted": (LATER, "Run again to resume."),
}


@dataclass(frozen=True)
class Stop:
    reason: str
    cause: str

    @property
    def detail(self) -> str:
        return f"{self.cause.rstrip('. ')}. {_REASONS[self.reason][1]}"


def exit_status(reason: str | None) -> int:
    return _REASONS[reason][0] if reason in _REASONS else LATER


INTERRUPTED = Stop("interrupted", "The run was told to stop")
# With these reasons the judge is sound, and only some of its calls are not.
CALLS_AT_FAULT = ("failing", "stuck", "over_limit")
# With these it may be either.
CALLS_MAY_BE_AT_FAULT = (*CALLS_AT_FAULT, "rejected", "unavailable")
