"""Says why each null figure is null."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from ..criterion_results import CriterionResults
from ..wording import listed

_KEYS = ("arm", "model", "judge", "other", "category", "cue")


def gaps(results: CriterionResults) -> list[str]:
    """One sentence for each cause, naming the figures that it touches."""
    touched: defaultdict[str, list[str]] = defaultdict(list)
    for figure, cause in _causes(results):
        if cause:
            touched[cause].append(figure)
    return [f"{'; '.join(figures)}: {cause}." for cause, figures in touched.items()]


def _causes(results: CriterionResults) -> Iterator[tuple[str, str | None]]:
    if h1 := results.h1:
        yield "H1", h1.overall.cause
        yield "H1 unmatched", h1.unmatched.cause
        yield from _table("H1 by model", h1.by_model)
        yield from _table("H1 by judge", h1.by_judge)
        yield from _table("H1 by category", h1.by_category)
    if h2 := results.h2:
        yield "H2", h2.cause
    if h3 := results.h3:
        yield from _table("H3", h3.effects)
        yield from _table("H3 where the prompt changed", h3.where_changed)
    elif results.h1:
        yield "H3", "it needs the factorial design"
    yield from _table("H4 alpha" if results.h1 else "Agreement", results.h4.alpha)
    if difference := results.h4.difference:
        yield "H4 difference between arms", difference.cause
    yield from _table("Judge means", results.h4.judge_means)
    yield from _table("Correlations", results.h4.correlations)
    yield from _table("Own-family shift", results.h4.own_family)
    yield from _table("Leaderboard", results.leaderboard)
    yield from _table("Length slope", results.length)
    if results.probe is not None:
        yield from _table("Probe", results.probe)
    if results.position:
        yield from _table("Position bias", results.position.bias)
        yield from _table("Consistency", results.position.consistency)


def _table(title: str, table: pl.DataFrame) -> Iterator[tuple[str, str]]:
    keys = [key for key in _KEYS if key in table.columns]
    name = pl.concat_str([k for k in keys if table[k].n_unique() > 1] or keys, separator=" / ")
    by_cause = table.drop_nulls("cause").group_by("cause", maintain_order=True).agg(names=name)
    for cause, names in by_cause.rows():
        yield title if len(names) == table.height else f"{title} ({listed(names)})", cause
