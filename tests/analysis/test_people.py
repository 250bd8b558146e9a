"""The judges set against people's labels."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis import analyse, compare
from blindpanel.analysis.data import read_criteria
from blindpanel.analysis.sections.people import People
from blindpanel.analysis.sections.people.figures import Figures
from blindpanel.analysis.stats.accuracy import Labels, agreement, among_people
from blindpanel.analysis.stats.corrected import Correction
from blindpanel.panel import import_verdicts


def row(rater, question, model, score):
    kind = "human" if rater in ("ana", "ben") else "judge"
    return {"id": question, "model": model, "rater": rater, "rater_kind": kind, "score": score}


def section(log):
    [data] = read_criteria(log).values()
    return People(Figures.of(data, "score"))


def figures(log):
    return json.loads(json.dumps(section(log).to_dict(), allow_nan=False))["people"]


def test_a_biased_judge_is_corrected_only_by_a_random_sample(tmp_path):
    rng, log = np.random.default_rng(0), tmp_path / "x.duckdb"
    worth = {"good": rng.uniform(4, 8, 60), "slick": rng.uniform(2, 6, 60)}
    bias = {"good": -1, "slick": 3}
    judged = [row("j", n, m, worth[m][n] + bias[m]) for m in worth for n in range(60)]
    labels = [
        row(person, n, model, worth[model][n] + rng.normal(0, 0.3))
        for person in ("ana", "ben")
        for model in worth
        for n in range(20)
    ]
    import_verdicts(log, judged, labels, scale=(1, 10))
    assert figures(log)["corrected"] is None

    results = analyse(import_verdicts(log, labels, sampled=True), epsilon=0.1)
    found = results.to_dict()["people"]
    assert (found["labels"], found["raters"], found["epsilon"]) == (80, 2, 0.1)
    assert [one["model"] for one in found["corrected"]] == ["good", "slick"]
    for one in found["corrected"]:
        assert one["estimate"] == approx(worth[one["model"]].mean(), abs=0.15)
        assert one["ci"][0] < worth[one["model"]].mean() < one["ci"][1] < one["ci"][0] + 1
    assert found["alt_test"]["j"]["verdict"] == "failed"
    assert [(more["questions"], more["labels"]) for more in found["more_labels"]] == [
        (40, 40),
        (60, 80),
    ]
    assert any("people prefer good" in doubt.problem and doubt.serious for doubt in results.doubts)
    difference = compare(log, "good", "slick").to_dict()["criteria"]["overall"]
    good, slick = (one["estimate"] for one in found["corrected"])
    assert difference["estimate"] > 0 > difference["people"]["estimate"] == approx(slick - good)


@pytest.mark.parametrize(("noise", "status"), [(1, "undecided"), (4, "failed")])
def test_a_card_fails_a_judge_on_evidence_and_not_for_want_of_labels(tmp_path, noise, status):
    rng = np.random.default_rng(0)
    worth = rng.uniform(30, 70, 30)
    rows = [
        row(rater, n, "m", worth[n] + rng.normal(0, 3 * spread))
        for rater, spread in {"ana": 1, "ben": 1, "j": noise}.items()
        for n in range(30)
    ]
    found = analyse(import_verdicts(tmp_path / "x.duckdb", rows, scale=(0, 100))).to_dict()
    assert found["people"]["alt_test"]["j"]["verdict"] == "failed"
    lines = {line["test"]: line["status"] for line in found["judge_cards"]["j"]["lines"]}
    assert lines["people"] == status


def test_a_judge_who_passes_nearly_everything_is_shown_up(tmp_path):
    people = [row("ana", n, "m", "fail" if n < 20 else "pass") for n in range(100)]
    judge = [row("j", n, "m", "fail" if n < 2 else "pass") for n in range(100)]
    log = import_verdicts(tmp_path / "x.duckdb", people, judge, scale="pass_fail").log
    found = figures(log)
    keys = ("agreement", "passes_caught", "failures_caught", "kappa")
    chance = 0.2 * 0.02 + 0.8 * 0.98
    expected = [0.82, 1, 0.1, (0.82 - chance) / (1 - chance)]
    assert [found[key]["j"]["estimate"] for key in keys] == approx(expected)
    assert found["sampled"] and found["among_people"] is None
    assert "catches only 10.0%" in next(section(log).doubts()).problem


def test_a_log_with_no_judges_reports_the_peoples_means(tmp_path):
    labels = [row(p, n, "m", n + 2 * (p == "ben")) for p in ("ana", "ben") for n in (1, 2, 3)]
    results = analyse(import_verdicts(tmp_path / "x.duckdb", labels, scale=(1, 5)))
    assert results.leaderboard["estimate"].to_list() == [3]
    assert results.to_dict()["people"]["agreement"] == {}


def test_peoples_votes_correct_a_head_to_head_comparison(tmp_path):
    game = {"opponent": "old"}
    judged = [row("j", n, "new", 1) | game for n in range(20)]
    voted = [row("ana", n, "new", n % 4 == 0) | game for n in range(20)]
    log = import_verdicts(tmp_path / "x.duckdb", judged, voted)
    found = compare(log, "old", "new").to_dict()["criteria"]["overall"]
    assert (found["estimate"], found["people"]["estimate"]) == approx((0.5, -0.25))


def test_agreement_is_pooled_over_single_people():
    people = np.random.default_rng(1).normal(size=(2, 30))
    judge = people.mean(0)
    labels = Labels(np.tile(np.arange(30), 2), np.repeat([0, 1], 30), people.ravel(), np.arange(30))
    pooled = np.corrcoef(np.tile(judge, 2), people.ravel())[0, 1]
    assert agreement(labels, judge).estimate == approx(pooled)
    assert among_people(labels).estimate == approx(
        np.corrcoef(people.ravel(), people[::-1].ravel())[0, 1]
    )
    assert "same verdict throughout" in agreement(labels, np.ones(30)).cause


def test_half_a_verdict_weighs_half():
    labels = Labels(np.arange(2), np.zeros(2, int), np.zeros(2), np.arange(2), kinds=2)
    assert agreement(labels, np.array([[0.5, 0], [0, 1]])).estimate == approx(1 / 3)


@pytest.mark.parametrize("labelled", [9, 10])
def test_labels_that_all_tie_leave_an_interval_but_only_from_ten_questions(labelled):
    people = [1.0] * labelled + [None] * (40 - labelled)
    answers = pl.DataFrame({"model": "m", "question_id": range(40), "panel": 1.0, "people": people})
    figure = Correction.of(answers, (0, 1)).score("m")
    assert figure.estimate is None if labelled < 10 else figure.low < 0.75


def test_the_alternative_annotator_test_gives_its_authors_figures(data, tmp_path):
    source = data / "verdicts/alt_test/10k_prompts_ratings.parquet"
    tests = figures(import_verdicts(tmp_path / "x.duckdb", source, scale=(1, 5)).log)["alt_test"]
    assert {judge: round(13 * test["winning_rate"]) for judge, test in tests.items()} == dict(
        zip(sorted(tests), [4, 1, 9, 12, 2, 2], strict=True)
    )
    advantages = [0.6737, 0.6300, 0.7590, 0.7968, 0.6692, 0.6736]
    assert [tests[judge]["advantage"] for judge in sorted(tests)] == approx(advantages, abs=5e-5)
    verdicts = {judge: test["verdict"] for judge, test in tests.items() if "gpt" in judge}
    assert verdicts == {"gpt-4o": "uninformative", "gpt-4o-mini": "uninformative"}


def test_mt_benchs_experts_agree_with_gpt_4_as_its_paper_says(data, tmp_path):
    votes = pl.read_parquet(data / "verdicts/mt_bench_human/verdicts.parquet")
    experts = votes.filter(pl.col("rater").str.contains("^(expert_|gpt-4)"), turn=1)
    found = figures(import_verdicts(tmp_path / "x.duckdb", experts).log)
    judge = [found[key]["gpt-4"]["estimate"] for key in ("agreement_without_ties", "agreement")]
    people = [found[key]["estimate"] for key in ("among_people_without_ties", "among_people")]
    assert judge + people == approx([0.8462, 0.6605, 0.8100, 0.6297], abs=5e-5)
    everyone = import_verdicts(tmp_path / "y.duckdb", votes.filter(rater_kind="human"))
    strengths = [one["estimate"] for one in figures(everyone.log)["strengths"]]
    assert strengths == approx([1.0211, 0.6429, 0.5996, -0.0569, -0.7616, -1.4451], abs=0.003)
