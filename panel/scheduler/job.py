"""All that the scheduler is given."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from structlog.typing import FilteringBoundLogger

from ...store.log import Log
from ...store.queue import Queue
from ...store.rows import Task
from ...store.writer import Writer
from ..providers.hosts import Host
from ..providers.http import Transport
from ..providers.limits import Limits
from ..providers.wire import Reply
from .budget import Budget
from .gate import Gate

# An outcome, and the score or the choice if it is `scored`.
Verdict = tuple[str, float | None, str | None]


class Judge(Protocol):
    """What the scheduler needs of a judge. `study.judges.Judge` says what each part means."""

    @property
    def name(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def digest(self) -> str: ...
    @property
    def host(self) -> Host: ...
    @property
    def model_id(self) -> str: ...
    @property
    def limits(self) -> Limits: ...
    @property
    def connections(self) -> int: ...
    @property
    def batch(self) -> bool: ...
    @property
    def retired(self) -> bool: ...
    @cached_property
    def output_cap(self) -> int | None: ...

    def transport(self, timeout_s: float | None, /) -> Transport: ...
    def body(self, prompt: Any, /) -> bytes: ...
    def stored(self, body: bytes, /) -> str: ...
    def restored(self, request: str, /) -> bytes: ...
    def read(
        self, status: int, body: str, headers: Mapping[str, str] | None = None, /
    ) -> Reply: ...
    def is_served_as(self, served: str, /) -> bool: ...
    def charge(self, reply: Reply, /, *, batch: bool) -> float | None: ...
    def most_cost(self, inputs: float, outputs: float, /, *, batch: bool) -> float | None: ...


@dataclass(frozen=True, kw_only=True)
class Job:
    """`render` gives a task's prompt, whose first two members are its texts.

    `share` is this process's part of each judge's limits. With `one_model`, a judge stops if
    another model answers in its name.
    """

    run_id: str
    log: Log
    queue: Queue
    writer: Writer
    render: Callable[[Task], Any]
    read: Callable[[Task, str], Verdict]
    parser_version: int
    reasks: int
    min_families: int
    timeout_s: float
    patience_s: float
    budget: Budget | None
    share: float
    give_up: bool
    one_model: bool
    logger: FilteringBoundLogger
    gate: Gate
    sequence: Iterator[int] = field(default_factory=lambda: itertools.count(1))
