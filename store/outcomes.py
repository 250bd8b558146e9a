"""What an attempt can come to, and what that means for its call. The SQL uses these groups too."""

from enum import StrEnum


class Outcome(StrEnum):
    SCORED = "scored"
    NO_VERDICT = "no_verdict"
    AMBIGUOUS = "ambiguous"
    OUT_OF_RANGE = "out_of_range"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    TOO_LONG = "too_long"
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
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    NO_MODEL = "no_model"
    NO_ACCESS = "no_access"
    BAD_CERTIFICATE = "bad_certificate"
    DAILY_QUOTA = "daily_quota"
    SUBSTITUTED = "substituted"


def _group(names: str) -> frozenset[Outcome]:
    return frozenset(map(Outcome, names.split()))


# The judge answered without a usable verdict. It is asked again, up to `reasks` times.
UNUSABLE = _group("no_verdict ambiguous out_of_range truncated")
# Asking again would not help.
HOPELESS = _group("refused too_long")
ANSWERED = UNUSABLE | HOPELESS | {Outcome.SCORED}
# The failures that may be the call's own. Only these count towards giving it up.
FAILURES = _group("server_error bad_reply connection_error timeout expired rejected over_limit")
# No call to this judge will work until something changes.
BLOCKING = _group("bad_key no_credit no_model no_access bad_certificate daily_quota substituted")

IN_SQL = {"unusable": UNUSABLE, "hopeless": HOPELESS, "failures": FAILURES}
