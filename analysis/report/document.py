"""The shape of results.json."""

from collections.abc import Sequence
from dataclasses import asdict

import polars as pl

from ...transforms.arms import RELATION, aliases
from ..criterion_results import CriterionResults
from ..sections.registry import SECTIONS
from ..sections.section import Json, by_keys, estimate_json, figure_json
from ..stats.agreement import Agreement
from ..stats.cue_effects import CueEffects
from ..stats.ranking import Ranking
from ..stats.shift import Shift
from .gaps import gaps
from .tables import MOST_PAIRED

_MOVER_KEYS = ("model", "question_id", "turn", "unblinded", "blinded")
_ONE_ARM = "H1 to H3: the study has one arm."
_WORST_KEYS = ("model", "question_id", "turn", "score")
_RANGES = {
    "ci_joint": ("joint_low", "joint_high"),
    "rank_range": ("best_rank", "worst_rank"),
    "bounds": ("bound_low", "bound_high"),
}


def document(criteria: Sequence[CriterionResults]) -> Json:
    """The first criterion's figures, and under `criteria` each one's."""
    each = {results.criterion.name: _criterion(results) for results in criteria}
    return next(iter(each.values())) | {"criteria": each}


def _criterion(results: CriterionResults) -> Json:
    position = results.position
    return {
        "criterion": results.criterion.name,
        "complete": results.complete,
        "frozen": results.frozen,
        "notes": [*results.warnings, *[_ONE_ARM] * (not results.h1), *gaps(results)],
        "doubts": [doubt._asdict() for doubt in results.doubts],
        "departures": list(results.departures),
        "revisions": [
            {
                "kind": kind,
                "what": what,
                "verdicts": {
                    name: {"without": old, "with": new} for name, (old, new) in both.items()
                },
            }
            for kind, what, both in results.revisions
        ],
        "counts": asdict(results.counts),
        "leaderboard": _boards(results.leaderboard),
        "beats": _beats(results) if results.counts.models <= MOST_PAIRED else None,
        "by_category": _grouped(results.by_category, "category"),
        "by_turn": _grouped(results.by_turn, "turn"),
        "judges_compared": results.judges_compared and list(results.judges_compared),
        "h1": results.h1 and _h1(results.h1),
        "h2": results.h2 and _h2(results.h2, results.crossings),
        "h3": results.h3 and _h3(results.h3, results.cues_changed),
        "h4": _h4(results.h4),
        "cues_changed": results.cues_changed.rows_by_key("cue", named=True, unique=True),
        "length": by_keys(results.length, "arm"),
        "probe": None if results.probe is None else by_keys(results.probe, "arm", "judge"),
        "position": position
        and {
            "bias": by_keys(position.bias, "judge"),
            "consistency": by_keys(position.consistency, "judge"),
        },
        "failures": results.failures.to_dicts(),
        "failures_by_model": results.failures_by_model.to_dicts(),
        "worst": [{key: getattr(worst, key) for key in _WORST_KEYS} for worst in results.worst],
        "movers": [{key: getattr(mover, key) for key in _MOVER_KEYS} for mover in results.movers],
        "cost": results.cost.rows_by_key("judge", named=True, unique=True),
        "arms": results.arms.to_dicts(),
        "settings": results.settings.model_dump(mode="json"),
        **{key: None for kind in SECTIONS for key in kind.keys},
        **{key: value for part in results.sections for key, value in part.to_dict().items()},
    }


def _boards(boards: pl.DataFrame) -> Json:
    return {
        str(arm): [_standing(row) for row in board.drop("arm").to_dicts()]
        for (arm,), board in boards.group_by("arm", maintain_order=True)
    }


def _beats(results: CriterionResults) -> Json:
    losers = results.beats.group_by("arm", "winner", maintain_order=True).agg("loser")
    arms = results.leaderboard["arm"].unique(maintain_order=True)
    return {arm: dict(losers.filter(arm=arm).drop("arm").rows()) for arm in arms}


def _standing(row: Json) -> Json:
    ranges = {
        name: [row.pop(low), row.pop(high)] for name, (low, high) in _RANGES.items() if low in row
    }
    return figure_json(row) | {
        name: None if None in ends else ends for name, ends in ranges.items()
    }


def _grouped(boards: pl.DataFrame, key: str) -> Json:
    groups = boards.group_by(key, maintain_order=True)
    return {str(name): _boards(board.drop(key)) for (name,), board in groups}


def _h1(h1: Shift) -> Json:
    return {
        **figure_json(asdict(h1.overall)),
        "responses": h1.responses,
        "by_model": by_keys(h1.by_model, "model"),
        "by_judge": by_keys(h1.by_judge, "judge"),
        "by_category": by_keys(h1.by_category, "category"),
        "unmatched": estimate_json(h1.unmatched),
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
        "effects": by_keys(h3.effects.join(shares, "cue", maintain_order="left"), "cue"),
        "where_changed": by_keys(h3.where_changed, "cue"),
        "interactions": by_keys(h3.interactions, "contrast"),
    }


def _h4(h4: Agreement) -> Json:
    return {
        "alpha": by_keys(h4.alpha, "arm"),
        "difference": h4.difference and estimate_json(h4.difference),
        "judge_means": by_keys(h4.judge_means, "arm", "judge"),
        "bunched": h4.bunched,
        "correlations": h4.correlations.drop("cause").to_dicts(),
        "own_family": by_keys(h4.own_family, "judge"),
    }
