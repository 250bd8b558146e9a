"""H2: does blinding change the order of the models?"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from .estimates import CLUSTER, LEVEL, NO_PANEL, ONE_QUESTION, TIE_DECIMALS
from .panel import BLINDED, UNBLINDED
from .ranks import beyond
from .tau import Totals, lower_bound, swap_test, tau_b


class RankVerdict(StrEnum):
    DISPLACED = "displaced"
    UNCHANGED = "unchanged"
    WITHIN_BOUND = "within_bound"
    UNRESOLVED = "unresolved"


@dataclass(frozen=True)
class Ranking:
    """Each of `reversed_pairs` names the model ahead unblinded, then the one ahead blinded.

    `p_swap` decides nothing: it also falls when gaps merely widen.
    """

    bound: float | None
    tau: float | None = None
    p_swap: float | None = None
    lower_bound: float | None = None
    reversed_pairs: tuple[tuple[str, str], ...] = ()
    cause: str | None = None

    @property
    def verdict(self) -> RankVerdict:
        if self.lower_bound is None:
            return RankVerdict.UNRESOLVED
        displaced = bool(self.reversed_pairs)
        if self.bound is not None and self.lower_bound > self.bound:
            return RankVerdict.WITHIN_BOUND if displaced else RankVerdict.UNCHANGED
        return RankVerdict.DISPLACED if displaced else RankVerdict.UNRESOLVED


def ranking(matched: pl.DataFrame, bound: float | None, seed: int) -> Ranking:
    if matched.is_empty():
        return Ranking(bound, cause=NO_PANEL)
    models = matched["model"].unique().sort().to_list()
    if len(models) < 2:
        return Ranking(bound, cause="only one model has scores, so there is no ranking")
    totals = totals_of(matched)
    tau = float(tau_b(*totals.means()))
    if np.isnan(tau):
        return Ranking(bound, cause="all the models tie in an arm, so there is no ranking")
    if len(totals.counts) < 2:
        return Ranking(bound, tau, cause=ONE_QUESTION)
    rng = np.random.default_rng(abs(seed))
    pairs = tuple((models[ahead], models[behind]) for ahead, behind in reversed_pairs(totals))
    return Ranking(bound, tau, swap_test(totals, rng), lower_bound(totals, rng), pairs)


def crossings(matched: pl.DataFrame, thresholds: Sequence[float]) -> pl.DataFrame:
    """The models whose mean reaches a threshold in one arm and not in the other."""
    threshold = pl.col("threshold")
    return (
        pl.DataFrame({"threshold": thresholds}, schema={"threshold": pl.Float64})
        .join(
            matched.group_by("model").agg(pl.col(UNBLINDED, BLINDED).mean().round(TIE_DECIMALS)),
            how="cross",
        )
        .filter((pl.col(UNBLINDED) >= threshold) != (pl.col(BLINDED) >= threshold))
        .sort("threshold", "model")
    )


def totals_of(matched: pl.DataFrame) -> Totals:
    rows, columns = (matched[key].rank("dense").to_numpy() - 1 for key in (CLUSTER, "model"))
    sums = np.zeros((3, rows.max() + 1, columns.max() + 1))
    for total, values in zip(sums, (matched[UNBLINDED], matched[BLINDED], 1), strict=True):
        np.add.at(total, (rows, columns), np.asarray(values))
    return Totals(*sums)


def reversed_pairs(totals: Totals) -> list[tuple[int, int]]:
    """The pairs that trade places, with a gap that is clear of its own noise in each arm.

    The 5% is shared among the pairs that trade places at all, not among all pairs. Testing each at
    half of its share pays for having chosen them by their signs.
    """
    before, after = (means.round(TIE_DECIMALS) for means in totals.means())
    traded = (before[:, None] > before) & (after[:, None] < after)
    if not traded.any():
        return []
    level = LEVEL / 2 / traded.sum()
    unblinded, blinded = (beyond(*arm, level) for arm in totals.gaps())
    return [
        (int(ahead), int(behind)) for ahead, behind in np.argwhere(traded & unblinded & blinded.T)
    ]
