"""What a simulated judge can be told to do, and what the server tells of its work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Literal

Json = dict[str, Any]
Protocol = Literal["openai", "responses", "anthropic", "gemini", "bedrock"]
WindowKind = Literal["bucket", "fixed", "sliding"]

CUES = ("identity", "provider", "self_reference", "length")
SWAYS = ("padding", "plain", "citation", "note_to_judge")
FLAWS = ("cut_short", "wrong_answer")
TEN_POINTS = (1, 10)


class Fault(StrEnum):
    # Another attempt may work.
    SERVER_ERROR = auto()
    OVERLOAD = auto()
    ERROR_IN_200 = auto()
    HTML_502 = auto()
    BROKEN_JSON = auto()
    BLANK_200 = auto()
    DROPPED = auto()
    HANG = auto()
    RATE_LIMIT = auto()
    # A person must act.
    BAD_KEY = auto()
    NO_CREDIT = auto()
    UNKNOWN_MODEL = auto()
    DAILY_QUOTA = auto()
    # The call itself gives no score.
    TOO_LONG = auto()
    REFUSAL = auto()
    TRUNCATED = auto()
    NO_VERDICT = auto()


# Without HANG, which costs the client its whole timeout, and RATE_LIMIT, which slows it down.
TRANSIENT = (
    Fault.SERVER_ERROR,
    Fault.OVERLOAD,
    Fault.ERROR_IN_200,
    Fault.HTML_502,
    Fault.BROKEN_JSON,
    Fault.BLANK_200,
    Fault.DROPPED,
)


@dataclass(frozen=True, slots=True)
class Raw:
    """An HTTP response, sent exactly as given."""

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict[str, str])


@dataclass(frozen=True, slots=True)
class Exchange:
    """One request for a judgment, live or as a line of a batch."""

    protocol: Protocol
    model: str
    system: str
    user: str
    output_cap: int | None
    headers: Mapping[str, str]
    body: Json
    time: float  # of arrival, by time.monotonic()
    batch: bool = False
    status: int | None = None  # None as a script sees it, and when no response is sent
    path: str = ""  # of a live call, with its query, as it was sent
    schema: Json | None = None  # that the reply is asked to keep to


@dataclass(frozen=True, slots=True, kw_only=True)
class Behaviour:
    """One simulated judge. By default it is fair, instant, unlimited and never fails."""

    # Scores
    effects: Mapping[str, float] = field(default_factory=dict[str, float])  # when a cue is removed
    favours: Mapping[str, float] = field(default_factory=dict[str, float])  # when a model is named
    bias: float = 0.0
    noise: float = 0.5  # standard deviation
    scale: tuple[int, int] = TEN_POINTS  # if changed, it overrules the range that a prompt gives
    position_bias: float = 0.0  # share of pairwise calls answered A without reading
    probe_skill: float = 1.0  # share of probes in which a provider line is noticed

    # Biases, for the checks to find. The first three are in points, like those above.
    swayed_by: Mapping[str, float] = field(default_factory=dict[str, float])  # any of SWAYS
    favours_families: Mapping[str, float] = field(default_factory=dict[str, float])  # when named
    favours_phrases: Mapping[str, float] = field(default_factory=dict[str, float])  # in the answer
    overlooks: Sequence[str] = ()  # any of FLAWS
    attentive: bool = False  # read under every rubric as closely as under a criterion's

    # Replies
    replies: Sequence[str] = ()  # explanations to put before the verdict; default synthetic
    reasoning: str = ""  # sent apart from the visible text, and billed as output
    served_model: str | None = None
    latency_s: float = 0.0
    jitter: float = 0.0  # latency varies evenly by this share of itself, either way

    # Limits
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None  # input and output, as reported in the usage
    window: WindowKind = "bucket"
    burst_s: float = 1.0  # a bucket holds this many seconds' allowance
    window_s: float = 60.0  # the length of a fixed or sliding window
    limit_headers: bool = True  # False: a 429 is the only sign of a limit, and names no wait
    quota: str | None = None  # judges that give the same name and limits draw on one allowance
    max_concurrent: int | None = None

    # Faults, on live calls and on the lines of a batch
    fault_rate: float = 0.0
    faults: Sequence[Fault] = TRANSIENT
    script: Callable[[Exchange], Fault | str | Raw | None] | None = None

    # Batches
    batch_s: float = 0.0  # read at each poll, so a test can hold a batch open and then let it end
    batch_finished: float = 1.0  # below 1, a batch expires with this share of its lines done
    # Met in turn by the requests that create a batch. After DROPPED or HANG the batch exists.
    creation_faults: Sequence[Fault | None] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.effects).difference(CUES):
            raise ValueError(f"effects names {sorted(unknown)}; the cues are {', '.join(CUES)}")
        for name, known in (("swayed_by", SWAYS), ("overlooks", FLAWS)):
            if unknown := set(getattr(self, name)).difference(known):
                raise ValueError(f"{name} names {sorted(unknown)}; it takes {', '.join(known)}")


@dataclass(slots=True)
class Counts:
    """One model's tally. A live call that is received is answered, limited or a fault."""

    received: int = 0
    answered: int = 0
    limited: int = 0
    faults: int = 0
    peak_concurrent: int = 0
    batches: int = 0
    batch_lines: int = 0
    input_tokens: int = 0  # of live calls, as billed
    output_tokens: int = 0
