import json
import random

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from blindpanel.analysis import compare
from blindpanel.analysis.comparing.margins import check_models, margins_of
from blindpanel.analysis.stats.gate import (
    CriterionTest,
    Differences,
    decide,
    questions_to_decide,
    questions_to_pass,
)
from blindpanel.panel import import_verdicts
from blindpanel.transforms.errors import InputError

ONE_ARM = {"kind": "official", "turns": 1, "models": ("old", "new")}


def gate_on(*criteria, margin=0.3):
    """Each criterion is the mean of 500 differences whose standard error is 0.045."""
    samples = [Differences(mean, 1, 0.1, 500, 9) for mean in criteria]
    return decide([CriterionTest(sample, sample, margin) for sample in samples])


def lower_by(drop):
    def score(call):
        noise = random.Random(f"{call.model} {call.question_id}").gauss(0, 0.5)
        return 6 + noise - drop * (call.model == "new")

    return score


@pytest.mark.parametrize(
    ("means", "margin", "verdict"),
    [
        ([0.2], 0.3, "better"),
        ([0], 0.3, "equivalent"),
        ([-0.15], 0.3, "equivalent"),
        ([0.05], 0.1, "not_worse"),
        ([-0.3], 0.3, "worse"),
        ([-0.05], 0.1, "undecided"),
        ([0.5, -0.3], 0.3, "worse"),
        ([0.5, -0.05], 0.1, "undecided"),
        ([-0.095], 0.1, "worse"),
        ([-0.095, 0, 0], 0.1, "undecided"),
        ([0.2], None, "better"),
        ([0], None, "undecided"),
        ([0.5, -0.2], None, "worse"),
    ],
)
def test_the_first_verdict_that_applies_is_given(means, margin, verdict):
    assert gate_on(*means, margin=margin) == verdict


def test_identical_answers_need_enough_questions_to_exclude_a_rare_collapse():
    assert (questions_to_pass(9, 0.3), questions_to_pass(1, 0.05)) == (81, 54)


def test_with_the_questions_needed_every_mean_gives_a_verdict():
    needed = questions_to_decide(Differences(0, 1.5, 0.1, 40, 9), 0.3, 1)

    def verdicts(questions):
        samples = [Differences(mean, 1.5, 0.1, questions, 9) for mean in np.linspace(-0.3, 0, 200)]
        return {decide([CriterionTest(sample, sample, 0.3)]) for sample in samples}

    assert "undecided" not in verdicts(needed) and "undecided" in verdicts(needed - 20)


def test_the_interval_is_the_paired_t_and_the_worst_drops_are_listed(log_with, scores_of):
    scores = scores_of(lower_by(1), questions=30, **ONE_ARM)
    found = compare(log_with(scores, text="`Why` | @you?"), "old", "new", margin=0.3)
    old, new = (scores.filter(model=m, judge="ash")["score"].to_numpy() for m in ("old", "new"))
    overall = found.to_dict()["criteria"]["overall"]
    assert overall["ci"] == approx(stats.ttest_rel(new, old).confidence_interval(), abs=1e-4)
    assert overall["drops"][0]["question_id"] == str((new - old).argmin() + 1)
    assert (found.verdict, found.exit_status, found.questions) == ("worse", 5, 30)
    assert str(found) == "Fail: new is worse than old."
    assert r"| \`Why\` \| \@you? |" in found.to_markdown()
    assert "That takes 81 or more" in found.notes[0]
    json.dumps(found.to_dict(), allow_nan=False)


def test_no_kind_of_missing_score_helps_the_new_model(log_with, scores_of):
    def score(call):
        if call.model == "waiting":
            return "pending"
        if call.model in ("refused", "absent") and int(call.question_id) <= 8:
            return "refused"
        return 6 if call.judge != "harsh" else "refused" if call.model == "spared" else 2

    models = ("old", "refused", "absent", "spared", "waiting")
    judges = {name: name for name in ("ash", "birch", "cedar", "harsh")}
    scores = scores_of(score, questions=60, judges=judges, **ONE_ARM | {"models": models})
    log = log_with(scores.remove(model="absent", status="missing"))
    for new in ("refused", "absent"):
        found = compare(log, "old", new, margin=0.6)
        assert (found.verdict, found.exit_status, found.questions) == ("undecided", 6, 52)
        assert "keeps it from a better verdict" in " ".join(found.notes)
    assert compare(log, "old", "spared").criteria["overall"].estimate == 0
    with pytest.raises(InputError, match=r"240 of the 480 calls .* pending(?s:.*)Too few"):
        compare(log, "old", "waiting", margin=0.3)


@pytest.mark.parametrize(
    ("new", "margin", "message"),
    [
        ("old", None, "Both models"),
        ("nwe", None, "Did you mean 'new'"),
        ("new", 0, "above 0"),
        ("new", 9, "which is 9"),
        ("new", float("nan"), "is nan"),
        ("new", {"overal": 0.3}, "Did you mean 'overall'"),
    ],
)
def test_a_bad_model_or_margin_is_named(new, margin, message):
    with pytest.raises(InputError, match=message):
        check_models("old", new, ["old", "new"])
        margins_of(margin, {"overall": 9})


def test_against_a_baseline_the_difference_is_of_win_rates(log_with, scores_of):
    def score(call):
        return float(int(call.question_id) <= (15 if call.model == "new" else 10))

    log = log_with(scores_of(score, questions=20, sides="AB", **ONE_ARM))
    for base, new, basis, estimate in [
        ("old", "new", "shared_opponents", 0.25),
        ("new", "base", "head_to_head", -0.25),
    ]:
        found = compare(log, base, new)
        assert (found.basis, found.criteria["overall"].estimate) == (basis, estimate)
        assert not found.notes


def test_peoples_labels_show_beside_the_judges_and_a_contradiction_is_noted(tmp_path):
    rng = random.Random(0)
    rows = [
        {"question_id": n, "model": model, "rater": kind, "rater_kind": kind}
        | {"score": rng.randint(1, 3) + 2 * (model == liked)}
        for kind, liked in [("judge", "new"), ("human", "old")]
        for model in ("old", "new")
        for n in range(30)
    ]
    import_verdicts(tmp_path / "log.duckdb", rows, scale=(1, 5))
    found = compare(tmp_path / "log.duckdb", "old", "new", margin=0.3)
    assert found.verdict == "better" and found.criteria["overall"].people.high < -1
    [note] = found.notes
    assert "point the other way" in note and "by people" in found.to_markdown()
