"""Bradley-Terry strengths from games between models, with intervals clustered by question.

A model whose strength is higher by d is expected to score 1 / (1 + e^-d) in a game, where a win
counts 1 and a tie a half. The fit is a logistic regression with one row for each verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from .estimates import CLUSTER, Floats, with_intervals
from .grid import places_in
from .panel import both_ends
from .ranks import beats, rank_ranges

# A little shrinkage keeps the strength of a model that never lost finite.
_RIDGE = 0.1
_TOLERANCE, _MOST_STEPS = 1e-4, 200
_CELLS_A_BATCH = 2_000_000
_NO_GAME = "the model has no game with a valid verdict"
_APART = "some models are not linked to the others by any chain of games"

Rows = sparse.csr_array
Places = NDArray[np.int64]


@dataclass(frozen=True)
class Strengths:
    """`table` is a table of estimates by `model`, the best first, and its estimates sum to zero.

    It also has `rank`; `best_rank` and `worst_rank`, which hold together with 95% confidence;
    `games`; and `one_sided`, for a model that won every game or lost every game, whose outer limit
    is arbitrary. `beats` has a row (`winner`, `loser`) for each gap that is more than chance.
    `style` is a table of estimates by `feature`: the strength that a typical difference brings.
    """

    table: pl.DataFrame
    beats: pl.DataFrame
    style: pl.DataFrame


def valid_games(scores: pl.DataFrame) -> pl.DataFrame:
    """The calls that name no order, or whose other order has a score too."""
    game = ["model", "opponent", CLUSTER, "turn", "judge", "repeat"]
    whole = pl.col("score").is_not_null().all() & (pl.col("side").count() != 1)
    return scores.filter(whole.over(game))


def bradley_terry(
    games: pl.DataFrame, styles: Sequence[str] = (), models: Sequence[str] = ()
) -> Strengths:
    """`games` has `model`, `opponent`, `question_id` and `score`, which is `model`'s, from 0 to 1.

    With `side` ("A" if `model` was shown first, "B", or null) and `judge`, each judge's liking for
    the first place is taken out. A `weight` column weighs the rows. `styles` name columns that hold
    a feature of `model`'s answer less the opponent's, which are taken out too. Any of `models`
    that has no game gets a row without an estimate.
    """
    games = games.filter(pl.col("model") != pl.col("opponent"))
    names = pl.concat([games["model"], games["opponent"]]).unique().sort()
    styles = [style for style in styles if (games[style] != 0).any()]
    questions, count = games[CLUSTER].n_unique(), len(names)
    first, second = (places_in(games[end], names) for end in ("model", "opponent"))
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    linked = count > 0 and connected_components(links, directed=False)[0] == 1
    if linked:
        rows = _design(games, first, second, count, styles)
        fitted, robust, plain = _fit(rows, games)
        strength = fitted[:count] - fitted[:count].mean()
        # Where a model never lost, no question moves it, and only the model's own variance is left.
        both = [_centred(matrix[:count, :count]) for matrix in (robust, plain)]
        se = np.sqrt(np.maximum(*(matrix.diagonal() for matrix in both)))
        gap_se = np.sqrt(np.maximum(*(_of_gaps(matrix) for matrix in both)))
        beaten = beats(strength[:, None] - strength, gap_se, questions)
        last = slice(len(fitted) - len(styles), None)
        slopes, slope_se = fitted[last], np.sqrt(robust.diagonal()[last])
    else:
        strength, se = np.full(count, np.nan), np.zeros(count)
        beaten = np.zeros((count, count), bool)
        slopes, slope_se = np.full(len(styles), np.nan), np.zeros(len(styles))
    best, worst = rank_ranges(beaten)
    table = pl.DataFrame(
        {
            "model": names,
            "estimate": strength,
            "se": se,
            "best_rank": best,
            "worst_rank": worst,
        }
    ).with_columns(questions=pl.lit(questions))
    style = pl.DataFrame(
        {"feature": pl.Series(styles, dtype=pl.String), "estimate": slopes, "se": slope_se}
    ).with_columns(questions=pl.lit(questions))
    winners, losers = np.nonzero(beaten)
    return Strengths(
        table=_ranked(with_intervals(table, _APART), games, models),
        beats=pl.DataFrame({"winner": names.gather(winners), "loser": names.gather(losers)}),
        style=with_intervals(style, _APART),
    )


def _design(
    games: pl.DataFrame,
    first: Places,
    second: Places,
    models: int,
    styles: Sequence[str],
) -> Rows:
    """A column for each model, then for each judge's position bias, then for each style."""
    height = games.height
    every, ones = np.arange(height), np.ones(height)
    blocks = [
        sparse.coo_array((ones, (every, first)), shape=(height, models))
        - sparse.coo_array((ones, (every, second)), shape=(height, models))
    ]
    if "side" in games and games["side"].count():
        sided = games.with_row_index().drop_nulls("side")
        judges = sided["judge"].unique().sort()
        signs = 2.0 * (sided["side"] == "A").to_numpy() - 1
        cells = (sided["index"].to_numpy(), places_in(sided["judge"], judges))
        blocks.append(sparse.coo_array((signs, cells), shape=(height, len(judges))))
    if styles:
        # They are scaled but not centred, since swapping the two answers must only turn the sign.
        values = games.select(styles).cast(pl.Float64).to_numpy()
        blocks.append(sparse.coo_array(values / np.sqrt((values**2).mean(0))))
    return sparse.csr_array(sparse.hstack(blocks))


def _fit(rows: Rows, games: pl.DataFrame) -> tuple[Floats, Floats, Floats]:
    """The coefficients, their jackknife covariance, and that which independent games would give."""
    score = games["score"].cast(pl.Float64).to_numpy()
    weight = games["weight"].to_numpy() if "weight" in games else 1.0
    width = rows.shape[1]
    fitted, steps = np.zeros(width), 0
    while True:
        expected = special.expit(rows @ fitted)
        curvature, residual = weight * expected * (1 - expected), weight * (score - expected)
        hessian = _gram(rows, curvature).toarray() + _RIDGE * np.eye(width)
        step = np.linalg.solve(hessian, rows.T @ residual - _RIDGE * fitted)
        longest = np.abs(step).max()
        fitted += step / max(longest, 1)
        if longest < _TOLERANCE or (steps := steps + 1) == _MOST_STEPS:
            break
    inverse = np.linalg.inv(hessian).astype(np.float64)
    question = places_in(games[CLUSTER], games[CLUSTER].unique().sort())
    pulls = _pulls(rows, question, curvature, residual, inverse)
    count, total = pulls.shape[0], np.asarray(pulls.sum(0))
    scatter = _gram(pulls, np.ones(count)).toarray() - np.outer(total, total) / count
    return fitted, (count - 1) / count * inverse @ scatter @ inverse, inverse


def _gram(rows: Rows, weights: Floats) -> Rows:
    return sparse.csr_array(rows.T @ (sparse.diags_array(weights) @ rows))


def _pulls(
    rows: Rows,
    question: Places,
    curvature: Floats,
    residual: Floats,
    inverse: Floats,
) -> Rows:
    """A row u for each question, such that leaving the question out moves the fit by `inverse` u.

    One Newton step gives that move as (H - H_q)^-1 g_q, where H_q and g_q are the question's parts
    of the Hessian and the gradient. Those are zero outside the columns that its games touch, so
    u = (I - H_q H^-1)^-1 g_q need only be solved on these columns. A question with one game then
    costs next to nothing, however many models there are. Questions of one size are solved together.
    """
    width, entries = len(inverse), rows.tocoo()
    cells, cell = np.unique(question[entries.row] * width + entries.col, return_inverse=True)
    owner, column = np.divmod(cells, width)
    size = np.bincount(owner)[owner]
    order = np.argsort(size, kind="stable")
    owner, column, size = owner[order], column[order], size[order]
    # Giving each question columns of its own makes every H_q a block on one matrix's diagonal.
    own = sparse.csr_array(
        (entries.data, (entries.row, np.argsort(order)[cell])), shape=(len(question), len(cells))
    )
    blocks, pull = _gram(own, curvature), own.T @ residual
    for start, end in pairwise([0, *np.flatnonzero(np.diff(size)) + 1, len(size)]):
        k = int(size[start])
        stride = k * max(1, _CELLS_A_BATCH // k**2)
        for low in range(start, end, stride):
            batch = slice(low, min(low + stride, int(end)))
            touched = column[batch].reshape(-1, k)
            inverses = inverse[touched[:, :, None], touched[:, None]].reshape(-1, k)
            leverage = (blocks[batch, batch] @ inverses).reshape(-1, k, k)
            solved = np.linalg.solve(np.eye(k) - leverage, pull[batch].reshape(-1, k, 1))
            pull[batch] = solved.ravel()
    return sparse.csr_array((pull, (owner, column)), shape=(question.max() + 1, width))


def _centred(covariance: Floats) -> Floats:
    """The covariance of the strengths less their mean."""
    means = covariance.mean(0)
    return covariance - means - means[:, None] + means.mean()


def _of_gaps(covariance: Floats) -> Floats:
    variances = covariance.diagonal()
    return np.maximum(variances + variances[:, None] - 2 * covariance, 0)


def _ranked(table: pl.DataFrame, games: pl.DataFrame, models: Sequence[str]) -> pl.DataFrame:
    score = pl.col("score")
    ends = both_ends(games.select("model", "opponent", CLUSTER, score.cast(pl.Float64)))
    played = ends.group_by("model").agg(
        questions=pl.n_unique(CLUSTER),
        games=pl.len(),
        one_sided=(score.min() == 1) | (score.max() == 0),
    )
    everyone = pl.DataFrame({"model": sorted({*models, *table["model"]})}, {"model": pl.String})
    known = pl.col("estimate").is_not_null()
    return (
        everyone.join(table.drop("p", "questions"), "model", how="left")
        .join(played, "model", how="left")
        .select(
            "model",
            "estimate",
            "low",
            "high",
            pl.col("questions", "games").fill_null(0),
            pl.col("one_sided").fill_null(False),
            pl.col("estimate").round(6).rank("min", descending=True).alias("rank"),
            pl.when(known).then(pl.col("best_rank", "worst_rank")),
            cause=pl.when(pl.col("games").is_null()).then(pl.lit(_NO_GAME)).otherwise("cause"),
        )
        .sort("rank", "model", nulls_last=True)
    )
