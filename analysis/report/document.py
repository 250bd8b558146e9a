"""The shape of results.json."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import polars as pl

from ...transforms.arms import RELATION, aliases
from ..stats.agreement import Agreement
from ..stats.cue_effects import CueEffects
from ..stats.estimates import Estimate
from ..stats.ranking import Ranking
from ..stats.shift import Shift
from .gaps import gaps

if TYPE_CHECKING:
    from ..results import Results

Json = dict[str, Any]

_MOVER_KEYS = ("model", "question_id", "turn", "unblinded", "blinded")


def document(results: "Results") -> Json:
    position = results.position
    return {
        "complete": results.complete,
        "frozen": results.frozen,
        "notes": [*results.warnings, *gaps(results)],
        "departures": list(results.departures),
        "counts": asdict(results.counts),
        "leaderboard": {
            arm: [_figure(row) for row in board.drop("arm").to_dicts()]
            for (arm,), board in results.leaderboard.group_by("arm", maintain_order=True)
        },
        "h1": results.h1 and _h1(results.h1),
        "h2": results.h2 and _h2(results.h2, results.crossings),
        "h3": results.h3 and _h3(results.h3, results.cues_changed),
        "h4": _h4(results.h4),
        "cues_changed": results.cues_changed.rows_by_key("cue", named=True, unique=True),
        "length": _by(results.length, "arm"),
        "probe": None if results.probe is None else _by(results.probe, "arm", "judge"),
        "position": position
        and {
            "bias": _by(position.bias, "judge"),
            "consistency": _by(position.consistency, "judge"),
        },
        "failures": results.failures.to_dicts(),
        "movers": [{key: getattr(mover, key) for key in _MOVER_KEYS} for mover in results.movers],
        "cost": results.cost.rows_by_key("judge", named=True, unique=True),
        "arms": results.arms.to_dicts(),
        "settings": results.settings.model_dump(mode="json"),
    }


def _h1(h1: Shift) -> Json:
    return {
        **_figure(asdict(h1.overall)),
        "responses": h1.responses,
        "by_model": _by(h1.by_model, "model"),
        "by_judge": _by(h1.by_judge, "judge"),
        "by_category": _by(h1.by_category, "category"),
        "unmatched": _estimate(h1.unmatched),
        "bounds": list(h1.bounds),
    }


def _h2(h2: Ranking, crossings: pl.DataFrame) -> Json:
    return {
        "tau": h2.tau,
        "p_swap": h2.p_swap,
        "reversed_pairs": [list(pair) for pair in h2.reversed_pairs],
        "lower_bound": h2.lower_bound,
        "bound": h2.bound,
        "verdict": h2.verdict.value,
        "crossings": crossings.to_dicts(),
    }


def _h3(h3: CueEffects, changed: pl.DataFrame) -> Json:
    shares = changed.select("cue", share_changed="share")
    return {
        "relation": RELATION,
        "aliases": aliases(),
        "effects": _by(h3.effects.join(shares, "cue", maintain_order="left"), "cue"),
        "where_changed": _by(h3.where_changed, "cue"),
    }


def _h4(h4: Agreement) -> Json:
    return {
        "alpha": _by(h4.alpha, "arm"),
        "difference": h4.difference and _estimate(h4.difference),
        "judge_means": _by(h4.judge_means, "arm", "judge"),
        "correlations": h4.correlations.drop("cause").to_dicts(),
        "own_family": _by(h4.own_family, "judge"),
    }


def _figure(row: Mapping[str, Any]) -> Json:
    """A row of estimates, with `ci` for its two ends. Its cause goes to the notes."""
    ci = None if row["low"] is None else [row["low"], row["high"]]
    rest = {key: value for key, value in row.items() if key not in ("low", "high", "cause")}
    return {"estimate": row["estimate"], "ci": ci} | rest


def _estimate(estimate: Estimate) -> Json | None:
    return None if estimate.estimate is None else _figure(asdict(estimate))


def _by(table: pl.DataFrame, *keys: str) -> Json:
    """Estimates in objects nested by `keys`."""
    nested: Json = {}
    for row in table.to_dicts():
        *outer, last = (row.pop(key) for key in keys)
        level = nested
        for name in outer:
            level = level.setdefault(name, {})
        level[last] = None if row["estimate"] is None else _figure(row)
    return nested
