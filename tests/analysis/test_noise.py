import numpy as np
import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis.data import read_criteria
from blindpanel.analysis.sections.noise import Noise
from blindpanel.analysis.stats.noise import cells_of, components, gap_error
from blindpanel.analysis.stats.prices import price_of
from blindpanel.panel import import_verdicts


def test_the_forecast_for_the_study_as_it_is_equals_the_paired_standard_error(scores_of):
    scores = scores_of(kind="official", models=("old", "new"), questions=30, repeats=2)
    parts, size = components(cells_of(scores))
    old, new = scores["score"].to_numpy().reshape(2, 30, -1).mean(2)
    assert gap_error(parts, size) == approx(np.std(new - old, ddof=1) / 30**0.5, rel=0.02)
    assert parts.repeat == approx(0.6**2 / 2, rel=0.2)  # A call's noise, over two turns.


@pytest.mark.parametrize("design", [{"models": ["m"]}, {"judges": {"ash": "a", "elm": "a"}}])
def test_one_model_or_one_family_gives_no_components(scores_of, design):
    assert components(cells_of(scores_of(kind="official", **design))) is None


def test_a_few_repeated_calls_do_not_count_as_a_second_repeat(scores_of):
    scores = scores_of(kind="official", repeats=2)
    few = scores.filter((pl.col("repeat") == 0) | pl.col("question_id").is_in(["1", "2"]))
    parts, size = components(cells_of(few))
    assert (parts.repeat, size.repeats) == (None, 1)


def test_calls_have_a_price_only_if_every_judge_has_one():
    cost = pl.DataFrame({"judge": ["a", "b"], "cost_usd": [3.0, None], "priced_attempts": [6, 0]})
    assert price_of(pl.DataFrame({"judge": ["a"] * 4}), cost) == 2
    assert price_of(pl.DataFrame({"judge": ["a", "b"]}), cost) is None


def test_on_the_recorded_panel_questions_beat_judges_except_in_general(data, tmp_path):
    import_verdicts(tmp_path / "log.duckdb", *sorted((data / "recorded/panel").iterdir()))
    section = Noise.compute(read_criteria(tmp_path / "log.duckdb")["overall"], None)
    forecasts = section.to_dict()["noise"]["forecasts"]
    assert forecasts.pop("repeats") is None
    assert [one["se"] for one in forecasts.values()] == approx([0.153, 0.108, 0.145], abs=0.002)
    general = [one["se_any_judges"] for one in forecasts.values()]
    assert general == approx([0.252, 0.228, 0.203], abs=0.002)
