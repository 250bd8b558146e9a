"""From a log to its results."""

from dataclasses import replace

from ..store.reader import Target, log_of
from ..transforms.errors import InputError
from .computing import compute
from .criterion_results import CriterionResults
from .data import CriterionData, read_criteria
from .departures import from_protocol, from_registration
from .doubts import doubts
from .examples import read_movers, read_worst
from .looking import permit_look
from .results import Results
from .revisions import revisions
from .sections.registry import SECTIONS
from .stats.alt_test import EPSILON


def analyse(log: Target, *, partial: bool = False, epsilon: float = EPSILON) -> Results:
    """Find all that a report shows, from a log alone. It calls no judge, and works during a run.

    Args:
        log: A log, a study file, or anything with a `log` attribute, such as a `Study`.
        partial: Look at a frozen study that is unfinished. Its log records the look.
        epsilon: The handicap that a judge is given when it is tested against people's labels,
            from 0 to 1. The cheaper judges are than people, the larger it may be.
    """
    if not 0 <= epsilon < 1:
        raise InputError(f"epsilon is {epsilon:g}. Give one from 0 up to 1, such as {EPSILON}.")
    path = log_of(log)
    studied = [d for d in read_criteria(path).values() if d.scores.height or d.labels.height]
    if not studied:
        raise InputError(f"{path} has no scoring call and no label, so there is nothing to report.")
    history = studied[0].history
    history = replace(history, looks=history.looks + permit_look(studied[0], partial))
    found: list[CriterionResults] = []
    for data in studied:
        data = replace(data, history=history, epsilon=epsilon)
        results = results_of(data, found[0] if found else None)
        found.append(replace(results, movers=read_movers(data), worst=read_worst(data)))
    criteria = {each.criterion.name: Results(**vars(each), log=path) for each in found}
    return Results(**vars(found[0]), criteria=criteria, log=path)


def results_of(data: CriterionData, first: CriterionResults | None) -> CriterionResults:
    """One criterion's results, with no answer quoted. What criteria share is the `first`'s."""
    results = compute(data)
    for kind in SECTIONS:
        section = first.section(kind) if first and kind.once else kind.compute(data, results)
        if section:
            results = replace(results, sections=(*results.sections, section))
    revised = tuple(revisions(data, results))
    return replace(
        results,
        doubts=tuple(doubts(data, results)),
        from_registration=tuple(from_registration(data, revised)),
        from_protocol=tuple(from_protocol(data)),
        revisions=revised,
    )
