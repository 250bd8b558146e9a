"""What an attempt can come to, grouped by what it means for the call and for the judge."""

from enum import StrEnum


class Outcome(StrEnum):
    SCORED = "scored"
    # The judge answered without a usable verdict. It is asked again, up to `reasks` times.
    NO_VERDICT = "no_verdict"
    AMBIGUOUS = "ambiguous"
    OUT_OF_RANGE = "out_of_range"
    TRUNCATED = "truncated"
    # This call can never work.
    REFUSED = "refused"
    TOO_LONG = "too_long"
    # Try again.
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    BAD_REPLY = "bad_reply"
    CONNECTION_ERROR = "connection_error"
    TIMEOUT = "timeout"
    EXPIRED = "expired"
    INTERRUPTED = "interrupted"
    # The provider will not take the request, and does not say whether any other would do.
    REJECTED = "rejected"
    # This call alone passes the account's limit by the minute.
    OVER_LIMIT = "over_limit"
    # No call to this judge will work until something changes.
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    NO_MODEL = "no_model"
    NO_ACCESS = "no_access"
    BAD_CERTIFICATE = "bad_certificate"
    DAILY_QUOTA = "daily_quota"
    SUBSTITUTED = "substituted"


UNUSABLE = frozenset(
    {Outcome.NO_VERDICT, Outcome.AMBIGUOUS, Outcome.OUT_OF_RANGE, Outcome.TRUNCATED}
)
HOPELESS = frozenset({Outcome.REFUSED, Outcome.TOO_LONG})
ANSWERED = UNUSABLE | HOPELESS | {Outcome.SCORED}
# The failures that may be the call's own. Only these count towards giving it up.
FAILURES = frozenset(
    {
        Outcome.SERVER_ERROR,
        Outcome.BAD_REPLY,
        Outcome.CONNECTION_ERROR,
        Outcome.TIMEOUT,
        Outcome.EXPIRED,
        Outcome.REJECTED,
    }
)
BLOCKING = frozenset(
    {
        Outcome.BAD_KEY,
        Outcome.NO_CREDIT,
        Outcome.NO_MODEL,
        Outcome.NO_ACCESS,
        Outcome.BAD_CERTIFICATE,
        Outcome.DAILY_QUOTA,
        Outcome.SUBSTITUTED,
    }
)
