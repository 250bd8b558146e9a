"""The statistics behind the checks, self-preference, style and the judges' cards."""

import json
import random

import numpy as np
import polars as pl
import pytest

from blindpanel.analysis import analyse
from blindpanel.analysis.data import read_criteria
from blindpanel.analysis.kinship import kinship
from blindpanel.analysis.sections.cards import Cards
from blindpanel.analysis.stats.authorship import accuracy
from blindpanel.analysis.stats.checks import check_effects, sound_under
from blindpanel.analysis.stats.favouritism import Kin, preferences
from blindpanel.analysis.stats.grid import Grid
from blindpanel.analysis.stats.judge_figures import correlation, repeat_gaps, without
from blindpanel.analysis.stats.panel import judge_scores

JUDGES = {"ash": "a", "birch": "b", "cedar": "c", "elm": "e"}
MODELS = ("m0", "m1", "m2", "m3")


@pytest.fixture(scope="module")
def fair(scores_of):
    """Four judges who agree but for noise. The last model is clearly the best."""
    return scores_of(models=MODELS, questions=40, judges=JUDGES, kind="official")


def changed(frame, by, **where):
    holds = pl.all_horizontal(pl.col(key) == value for key, value in where.items())
    return frame.with_columns(score=pl.when(holds).then(by).otherwise("score"))


def effects(base, check, treated, criterion="overall", credited=None):
    judged = judge_scores(pl.concat([base, treated.with_columns(arm=pl.lit(check))]))
    checks = pl.DataFrame({"arm": [check], "against": [base["arm"][0]]})
    judges = pl.DataFrame({"judge": list(JUDGES)})
    table = check_effects(judged, checks, judges, (1, 10), 3, credited, sound_under(criterion))
    return table.rows_by_key(["judge", "own_family"], named=True, unique=True)


@pytest.mark.parametrize(
    ("check", "move", "criterion", "result"),
    [
        ("padding", 1, "overall", "failed"),
        ("padding", -1, "overall", "passed"),
        ("padding", 0.05, "overall", "passed"),
        ("plain", -1, "overall", "failed"),
        ("cut_short", -1, "overall", "passed"),
        ("cut_short", 0, "overall", "failed"),
        ("cut_short", 0, "faithfulness", "measured"),
        ("paraphrase", 1, "overall", "measured"),
    ],
)
def test_a_check_is_failed_only_by_a_wrong_move_that_matters(fair, check, move, criterion, result):
    moved = changed(fair, pl.col("score") + move, judge="ash")
    found = effects(fair, check, moved, criterion)
    assert found["ash", False]["status"] == result
    assert found["ash", False]["estimate"] == pytest.approx(move)
    assert found[None, False]["estimate"] == pytest.approx(move / 4)


def test_a_few_questions_that_show_no_fault_are_no_pass(fair):
    few = fair.filter(pl.col("question_id").is_in(["1", "2", "3"]))
    assert effects(few, "padding", few)["ash", False]["status"] == "undecided"


def test_scores_that_are_at_the_bottom_already_need_not_fall(fair):
    bottom = fair.with_columns(score=1.0)
    assert effects(bottom, "cut_short", bottom)["ash", False]["status"] == "undecided"


def test_a_check_compares_only_what_has_a_score_both_ways(fair):
    harsh = changed(fair, pl.col("score") - 3, judge="ash")
    treated = changed(harsh.filter(model="m3"), None, judge="ash")
    found = effects(harsh, "padding", treated)
    assert (found[None, False]["estimate"], found[None, False]["responses"]) == (0, 80)
    assert found["ash", False]["status"] == "not tested"


def test_a_judge_that_likes_only_its_own_name_fails_as_its_own_family(fair):
    credited = fair.filter(judge="ash").select(
        "model", "question_id", "turn", credited=pl.col("model").replace(MODELS, list("ABCE"))
    )
    treated = changed(fair, pl.col("score") + 1, judge="ash", model="m0")
    found = effects(fair, "false_author", treated, credited=credited)
    assert (found["ash", True]["estimate"], found["ash", True]["status"]) == (1, "failed")
    assert found["birch", True]["status"] == "passed"


def preference(scores, labels=None, **kin):
    return preferences(judge_scores(scores), labels, kin or {"ash": Kin(["m3"], "m3")}, 9)


def test_a_wide_scale_and_a_good_model_do_not_make_a_favourite(fair):
    usual = preference(fair)["ash"]
    wide = preference(changed(fair, 2 * pl.col("score") - 7, judge="ash"))["ash"]
    assert wide.kin.estimate == pytest.approx(2 * usual.kin.estimate)
    assert wide.kin.low < 0 < wide.kin.high
    assert (usual.status, wide.favoured) == ("passed", None)


def test_a_favourite_is_found_and_the_other_judges_are_not_blamed(fair):
    biased = changed(fair, pl.col("score") + 2, judge="ash", model="m3")
    found = preference(biased, ash=Kin(["m3"]), birch=Kin(["m0"]))
    assert found["ash"].kin.estimate - preference(fair)["ash"].kin.estimate == pytest.approx(2)
    assert (found["ash"].favoured.models, found["birch"].favoured) == (["m3"], None)


def test_a_judge_that_likes_a_stranger_more_is_not_said_to_favour_its_own(fair):
    biased = changed(fair, pl.col("score") + 2, judge="ash", model="m3")
    found = preference(changed(biased, pl.col("score") + 3, judge="ash", model="m0"))["ash"]
    assert found.kin.low > 0
    assert (found.status, found.rival.models) == ("undecided", ["m0"])


def test_a_lone_judge_has_a_figure_only_against_people(fair):
    alone = changed(fair.filter(judge="ash"), pl.col("score") + 2, model="m3")
    assert "two other families" in preference(alone)["ash"].kin.cause
    found = preference(alone, fair.filter(judge="birch"))["ash"]
    assert (found.against, found.status) == ("people", "failed")
    assert found.kin.low < 2 < found.kin.high


def test_a_judge_with_no_stranger_to_score_has_no_figure(fair):
    assert preference(fair, ash=Kin(MODELS))["ash"].status == "not tested"


def test_the_wording_names_authors_only_if_they_have_habits():
    draw = random.Random(1)
    question, author = np.indices((20, 3)).reshape(2, -1)
    words = ["".join(chr(0x4E00 + draw.randrange(99)) for _ in range(30)) for _ in author]
    habits = [f"{text}{'甲乙丙'[who] * 4}" for text, who in zip(words, author, strict=True)]
    assert accuracy(pl.Series(habits), author, question).low > 0.7
    blank = accuracy(pl.Series(words), author, question)
    assert blank.low < 1 / 3 < blank.high


def test_a_correlation_is_pearsons_over_what_both_scored():
    ours, noise = np.random.default_rng(1).normal(size=(2, 60))
    theirs = np.where(np.arange(60) < 5, np.nan, ours + noise)
    found = correlation(np.arange(60) // 2, ours, theirs)
    assert found.estimate == pytest.approx(np.corrcoef(ours[5:], theirs[5:])[0, 1])
    assert correlation(np.arange(60), np.ones(60), theirs).estimate is None


def test_repeatability_is_the_step_between_repeats(scores_of):
    scores = scores_of(lambda call: 5 + 3 * call.repeat * (call.judge == "ash"), repeats=2)
    assert repeat_gaps(scores, 9)["estimate"].to_list() == pytest.approx([1 / 3, 0, 0])


def test_leaving_a_judge_out_counts_both_ends_of_a_game():
    games = pl.DataFrame(
        {"judge": ["ash", "birch"], "family": ["a", "b"], "score": [1.0, 0.25]}
    ).with_columns(model=pl.lit("x"), opponent=pl.lit("y"), question_id=pl.lit("1"), turn=1)
    left = without(Grid.of(games), "ash", 2, all_play=True)
    assert (left.means, left.moved) == ({"x": 0.25, "y": 0.75}, {"x": (1, 2), "y": (2, 1)})


def test_a_card_names_the_judge_that_made_the_winner(fair, log_with):
    scores = changed(fair, (pl.col("score") + 6).clip(1, 10), judge="ash", model="m2")
    scores = changed(scores, pl.col("score").shuffle(seed=1), judge="elm")
    results = analyse(log_with(scores, families={"m2": "A"}))
    found = json.loads(json.dumps(results.to_dict(), allow_nan=False))
    assert found["self_preference"]["ash"]["favoured"] == ["m2"]
    assert found["self_preference"]["birch"] is None
    failed = {
        card.judge: [line.test for line in card.lines if line.status == "failed"]
        for card in results.section(Cards).cards
    }
    assert failed == {"ash": ["self_preference"], "birch": [], "cedar": [], "elm": ["panel"]}
    assert found["judge_cards"]["ash"]["without"]["leaders"] == ["m3"]
    assert any(
        "without it m3 would lead" in doubt.problem for doubt in results.doubts if doubt.serious
    )


def test_a_judges_kin_share_its_family_or_its_maker(scores_of, log_with):
    models = ("claude-v1", "gpt-4", "o3-mini", "mystery")
    judges = {"gpt-4": "GPT", "ash": "anthropic", "birch": "unknown"}
    scores = scores_of(models=models, judges=judges, questions=1, kind="official")
    kin = kinship(read_criteria(log_with(scores, families={"mystery": "Unknown"}))["overall"])
    assert {judge: (own.models, own.itself) for judge, own in kin.items()} == {
        "gpt-4": (["gpt-4", "o3-mini"], "gpt-4"),
        "ash": (["claude-v1"], None),
        "birch": ([], None),
    }
