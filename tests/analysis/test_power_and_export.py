import csv
import json
import resource

import duckdb
import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis import export, power
from blindpanel.analysis.stats.sample_size import split_variance
from blindpanel.store.reader import VIEWS
from blindpanel.transforms.errors import InputError


def test_one_arms_variance_is_scaled_by_the_assumed_correlation(log_with, scores_of):
    # Two questions 2 apart, and turns 2 apart: the mean squares are 4 between and 2 within.
    scores = scores_of(
        lambda call: 2 * int(call.question_id) + 2 * call.turn,
        kind="official",
        models=["m"],
        questions=2,
    )
    sized = power(log_with(scores), rho=0.75, models=10, questions=80, shift=0.1)
    assert (sized.question_variance, sized.residual_variance) == (0.5, 1)
    assert sized.detectable_shift == approx((1.9905 + 0.8462) * (0.55 / 80) ** 0.5, abs=1e-4)
    assert sized.questions_needed == 434
    assert sized.null_lower_bound is None


def test_a_pilots_mean_shift_cannot_be_read_from_its_power(log_with, scores_of, noisy):
    plain, shifted = (
        power(log_with(scores_of(score)), tau_bound=0.8, questions=400)
        for score in (noisy, lambda call: noisy(call) + 2 * (call.arm == "blinded"))
    )
    assert plain.source == "pilot" and plain.to_dict() == approx(shifted.to_dict())
    assert plain.null_lower_bound == 1 and plain.null_unchanged > 0.6


def test_power_tries_other_correlations_and_simulates_the_models_asked_for(
    log_with, scores_of, monkeypatch
):
    monkeypatch.setattr("blindpanel.analysis.stats.sample_size._STUDIES", 40)
    log = log_with(scores_of(kind="official", questions=20))
    few, many = (power(log, models=models, rho=0.6, questions=40) for models in (2, 6))
    assert [row.rho for row in few.by_rho] == [0.5, 0.6, 0.8, 0.9, 0.95]
    assert few.by_rho[1].detectable_shift == approx(2 * few.by_rho[3].detectable_shift)
    assert many.null_lower_bound < many.by_rho[-1].null_lower_bound < few.null_lower_bound == 1


def test_the_residual_variance_allows_for_centring_the_models(scores_of):
    scores = scores_of(kind="official", turns=1, judges={"ash": "a"}, questions=4)
    table = scores["score"].to_numpy().reshape(3, 4)
    left = table - table.mean(0) - table.mean(1)[:, None] + table.mean()
    assert split_variance(scores, "score").residual == approx((left**2).sum() / (2 * 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rho": 1}, "rho is 1"),
        ({"shift": float("nan")}, "shift is nan"),
        ({"questions": 1}, "questions is 1"),
        ({"tau_bound": 2}, "tau_bound is 2"),
    ],
)
def test_power_names_a_bad_option(options, message):
    with pytest.raises(InputError, match=message):
        power("unread.duckdb", **options)


@pytest.mark.parametrize(("questions", "message"), [(1, "two questions"), (2, "no variance")])
def test_power_refuses_scores_without_a_variance(log_with, scores_of, questions, message):
    with pytest.raises(InputError, match=message):
        power(log_with(scores_of(lambda _: 5, questions=questions)))


def test_exports_keep_formulas_as_text_and_missing_scores_out(log_with, scores_of, tmp_path):
    scores = scores_of(
        lambda call: "refused" if call.turn == 2 else -1,
        models=["=1+1"],
        judges={"../ash": "a"},
        questions=2,
    )
    log = log_with(scores, text="\t@SUM(A1)")
    assert [path.stem for path in export(log, tmp_path / "csv")] == list(VIEWS)
    with (tmp_path / "csv/scores.csv").open() as file:
        cells = {(row["model"], row["score"]) for row in csv.DictReader(file)}
    assert cells == {("'=1+1", "-1.0"), ("'=1+1", "")}
    assert set(pl.read_csv(tmp_path / "csv/responses.csv")["answer"]) == {"'\t@SUM(A1)"}

    export(log, tmp_path, "parquet")
    exact = pl.read_parquet(tmp_path / "scores.parquet")
    assert set(exact.select("model", "score").rows()) == {("=1+1", -1), ("=1+1", None)}
    assert "guess" in pl.read_parquet(tmp_path / "probes.parquet").columns

    blinded, _ = export(log, tmp_path, "fastchat")
    assert blinded == tmp_path / "blinded/..%2Fash_single.jsonl"
    lines = pl.read_ndjson(blinded).select("question_id", "turn", "user_prompt").sort(pl.all())
    assert lines.rows() == [(1, 1, "Rate this."), (2, 1, "Rate this.")]


def test_a_fastchat_pair_needs_both_orders(log_with, scores_of, tmp_path):
    scores = scores_of(
        lambda call: call.side == "A" or (0 if call.turn == 1 else "no_verdict"),
        models=["m"],
        judges={"ash": "a"},
        kind="official",
        questions=1,
        sides="AB",
    )
    [path] = export(log_with(scores), tmp_path, "fastchat")
    line = json.loads(path.read_text())
    assert (line["model_2"], line["g1_winner"], line["g2_winner"]) == ("base", "model_1", "model_2")


def test_export_names_a_bad_format_or_folder(log_with, scores_of):
    log = log_with(scores_of(questions=1))
    with pytest.raises(InputError, match="parquet"):
        export(log, log.parent, "parqet")
    with pytest.raises(InputError, match="cannot be written"):
        export(log, log / "inside")


def test_an_export_that_runs_out_of_room_leaves_the_last_one_whole(
    log_with, scores_of, tmp_path, monkeypatch
):
    # A module that is first imported under the limit would leave a cut .pyc, and never load again.
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    log, folder = log_with(scores_of(questions=2)), tmp_path / "export"
    before = {path: path.read_bytes() for path in export(log, folder)}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        for format in ("csv", "parquet", "fastchat"):
            with pytest.raises(InputError, match="Make room on the disk") as refused:
                export(log, folder, format)
            assert refused.value.exit_status == 4
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_a_notebook_shows_the_table_of_power(log_with, scores_of):
    sized = power(log_with(scores_of(models=["m"])), shift=0.2)
    assert "questions for 0.2" in sized._repr_html_()
    assert f">{sized.questions_needed:,}</td>" in sized._repr_html_()


def test_long_texts_make_short_row_groups(log_with, scores_of, tmp_path, monkeypatch):
    monkeypatch.setattr("blindpanel.analysis.exporting._GROUP_BYTES", 20_000)
    log = log_with(scores_of(questions=2), text="Words. " * 300)
    export(log, tmp_path, "parquet")
    groups = "SELECT max(row_group_num_rows), sum(row_group_num_rows) FROM parquet_metadata(?)"
    most, total = duckdb.execute(
        f"{groups} WHERE column_id = 0", [str(tmp_path / "calls.parquet")]
    ).fetchone()
    assert most < 10 and total == 72
