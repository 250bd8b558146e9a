from itertools import combinations

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats

from blindpanel.analysis import analyse
from blindpanel.analysis.stats.strengths import bradley_terry, valid_games
from blindpanel.panel import import_verdicts


def games_of(strengths, questions=30, share=1.0, bias=0.0, wordy=0.0, seed=0):
    """Both orders of a share of the pairs. The last model writes longer, which `wordy` rewards."""
    rng, rows = np.random.default_rng(seed), []
    for question in range(questions):
        length = rng.normal(0, 1, len(strengths)) + (
            np.arange(len(strengths)) == len(strengths) - 1
        )
        for a, b in combinations(range(len(strengths)), 2):
            for side, sign in (("A", 1), ("B", -1)) if rng.random() < share else ():
                longer = length[a] - length[b]
                p = special.expit(strengths[a] - strengths[b] + bias * sign + wordy * longer)
                rows.append((f"m{a}", f"m{b}", str(question), side, longer, rng.binomial(2, p) / 2))
    columns = ["model", "opponent", "question_id", "side", "length", "score"]
    return pl.DataFrame(rows, columns, orient="row").with_columns(judge=pl.lit("ash"))


def test_the_sparse_jackknife_equals_leaving_each_question_out_of_the_whole_matrix():
    games = games_of([0, 0.3, 0.6, 0.9, 1.2], share=0.3, bias=0.4, wordy=0.5)
    ends = [
        (games["model"] == f"m{n}").cast(int) - (games["opponent"] == f"m{n}") for n in range(5)
    ]
    length = games["length"] / (games["length"] ** 2).mean() ** 0.5
    x = np.column_stack([*ends, 2 * (games["side"] == "A").cast(int) - 1, length]).astype(float)
    y, beta = games["score"].to_numpy(), np.zeros(7)
    for _ in range(20):
        p = special.expit(x @ beta)
        h = x.T * (p * (1 - p)) @ x + 0.1 * np.eye(7)
        beta += np.linalg.solve(h, x.T @ (y - p) - 0.1 * beta)
    moves = []
    for question in games["question_id"].unique():
        own = (games["question_id"] == question).to_numpy()
        moves.append(np.linalg.solve(h - x.T * (own * p * (1 - p)) @ x, x.T @ (own * (y - p))))
    q = len(moves)
    v, centre = (
        np.cov(moves, rowvar=False) * (q - 1) ** 2 / q,
        np.eye(5, 7) - (np.arange(7) < 5) / 5,
    )
    se = np.sqrt(np.maximum(*((centre @ m @ centre.T).diagonal() for m in (v, np.linalg.inv(h)))))
    t = stats.t.ppf(0.975, q - 1)

    found = bradley_terry(games, ["length"])
    table = found.table.sort("model")
    assert table["estimate"].to_list() == approx(centre @ beta, abs=1e-4)
    assert table["high"].to_list() == approx(centre @ beta + t * se, abs=1e-3)
    assert found.style["high"].item() == approx(beta[6] + t * v[6, 6] ** 0.5, abs=1e-3)


def test_adjusting_for_style_takes_away_an_advantage_that_is_only_length():
    games = games_of([0, 0, 0], questions=300, wordy=1.0)
    raw, adjusted = (bradley_terry(games, styles) for styles in ([], ["length"]))
    assert raw.table.select("model", "best_rank", "worst_rank").row(0) == ("m2", 1, 1)
    assert set(raw.beats.rows()) == {("m2", "m0"), ("m2", "m1")}
    assert adjusted.beats.is_empty() and adjusted.table["estimate"].abs().max() < 0.1


def test_an_unbeaten_model_is_finite_flagged_and_has_an_interval():
    games = games_of([40, 0, 0], questions=10)
    leader, *others = bradley_terry(games).table.to_dicts()
    assert leader["one_sided"] and not any(other["one_sided"] for other in others)
    assert 0 < leader["low"] < leader["estimate"] - 1 < 10


def test_models_that_no_games_link_get_no_strength():
    games = games_of([0, 0, 0, 0]).filter(
        pl.concat_str("model", "opponent").is_in(["m0m1", "m2m3"])
    )
    table = bradley_terry(games).table
    assert table["estimate"].count() == table["best_rank"].count() == 0
    assert "not linked" in table["cause"][0]


@pytest.mark.parametrize("questions", [0, 1, 5])
def test_a_model_without_games_keeps_its_row(questions):
    games = games_of([0, 1]).filter(pl.col("question_id").cast(int) < questions)
    table = bradley_terry(games, models=["idle"]).table
    assert table.select("model", "rank", "games").row(-1) == ("idle", None, 0)
    assert table["low"].count() == (2 if questions > 1 else 0)


def test_a_missing_order_takes_the_other_order_with_it():
    games = games_of([0, 1], questions=2).with_columns(turn=1, repeat=0)
    kept = valid_games(games.with_columns(score=pl.Series([1.0, None, 0.0, 1.0])))
    assert kept["question_id"].to_list() == ["1", "1"]


def test_peoples_votes_on_mt_bench_give_the_published_strengths(data):
    folder = data / "verdicts/mt_bench_human"
    votes = pl.read_parquet(folder / "verdicts.parquet").filter(rater_kind="human")
    score = pl.col("winner").replace_strict({"model": 1.0, "tie": 0.5, "opponent": 0.0})
    table = bradley_terry(votes.with_columns(score=score)).table
    assert table["model"].to_list()[::5] == ["gpt-4", "llama-13b"]
    expected = [1.0211, 0.6429, 0.5996, -0.0569, -0.7616, -1.4451]
    assert table["estimate"].to_list() == approx(expected, abs=0.005)


def test_gpt_4s_resolved_verdicts_on_mt_bench_give_the_published_strengths(data, tmp_path):
    folder, winner = data / "verdicts/mt_bench_human", pl.col("winner")
    resolved = (
        pl.read_parquet(folder / "verdicts.parquet")
        .filter(rater="gpt-4")
        .group_by("question_id", "turn", "model", "opponent", "rater")
        .agg(pl.when(winner.n_unique() == 1).then(winner.first()).otherwise(pl.lit("tie")))
    )
    assert resolved.height == 1814
    import_verdicts(tmp_path / "log.duckdb", resolved, responses=folder / "answers.parquet")
    results = analyse(tmp_path / "log.duckdb").to_dict()
    [raw], [adjusted] = (results[f"strengths{key}"].values() for key in ("", "_style_adjusted"))
    expected = [1.7912, 1.0252, 0.5190, -0.2206, -1.1779, -1.9370]
    assert [row["estimate"] for row in raw] == approx(expected, abs=0.01)
    assert raw[0]["model"] == adjusted[0]["model"] == "gpt-4" and raw[0]["rank_range"] == [1, 1]
