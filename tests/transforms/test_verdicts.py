import json
from collections import Counter
from pathlib import Path

import pytest

from blindpanel.transforms.scales import FIVE_POINTS, PASS_FAIL, TEN_POINTS, Preference, Range
from blindpanel.transforms.verdicts import advice_on, read_choice, read_preference, unreadable_form
from blindpanel.transforms.verdicts.reading import read, read_in_full
from blindpanel.transforms.verdicts.values import Numbers


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The format is [[5]]. Rating: [[2]]", 2),
        ("Rating: [[3]]. On second thought, **Rating:** [[4]]. See [[9]].", 4),
        ("[[6]], so [[6]]", 6),
        ("rating: [[ 7.5 ]]", 7.5),
        ("Rating: [[8/10]]", 8),
        ("Rating: [7]", 7),
        ("**Rating:** 7/10", 7),
        ("Clarity score: 9. Final score: 6", 6),
        (" [9]\n", 9),
        ("10", 10),
        ("Rating: [[7,5]]", 7.5),
        ("It returns [[1,2]].\nRating: 9", 9),
        ("[[5]] or [[6]]", "ambiguous"),
        ("[[85]]", "out_of_range"),
        ("Rating: [[0]]", "out_of_range"),
        ("Rating: [[-1]]", "out_of_range"),
        ("Rating: 4/5", "out_of_range"),
        ("It reads arr[3], as in [1].", "no_verdict"),
        ("Rating: 7-8", "ambiguous"),
        ("Rating:\n1. Helpfulness is good.", "no_verdict"),
        ("Rating: [[rating]]", "no_verdict"),
        ("", "no_verdict"),
    ],
)
def test_a_rating_is_read_or_missing_with_a_reason(text, expected):
    outcome, score, _ = TEN_POINTS.read(text)
    assert (outcome if score is None else score) == expected


@pytest.mark.parametrize(
    ("text", "for_a", "for_b"),
    [
        ("Not [[A]]. Verdict: [[B]]", 0, 1),
        ("[[C]]", 0.5, 0.5),
        ("**Verdict:** A", 1, 0),
        ("[[A]] or [[B]]", None, None),
        ("Verdict: A good one is hard to give.", None, None),
    ],
)
def test_a_choice_is_a_win_tie_or_loss_for_its_side(text, for_a, for_b):
    assert [Preference().read(text, side).score for side in "AB"] == [for_a, for_b]


def test_a_guess_must_be_one_of_the_families():
    assert read_choice("Family: [[ claude ]]", ["GPT", "Claude"]).choice == "Claude"
    assert read_choice("Family: [[Llama]]", ["GPT", "Claude"]).outcome == "out_of_range"


def rows(*paths):
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


@pytest.mark.parametrize("case", rows(Path(__file__).with_name("verdict_cases.jsonl")))
def test_untidy_replies_are_read_right_or_not_at_all(case):
    if "scale" in case:
        assert Range(*case["scale"]).read(case["reply"]).score == case["expect"]
    else:
        assert read_preference(case["reply"]).choice == case["expect"]


def test_a_choice_scores_the_value_that_the_scale_gives_it():
    assert PASS_FAIL.read("It holds. Verdict: [[Pass]]") == ("scored", 1, "pass")


def test_a_reply_that_rates_only_parts_points_to_criteria():
    reply = "Clarity rating: [[8]]\nDepth rating: [[3]]\nTone rating: [[6]]"
    assert TEN_POINTS.read(reply).outcome == "ambiguous"
    assert "[[criteria]]" in advice_on(reply)
    assert advice_on("Rating: [[6]] or [[7]]") is None


def test_a_judge_stuck_in_a_loop_gives_no_score():
    assert TEN_POINTS.read("Rating: [[5]]\n" * 6000).outcome == "ambiguous"


@pytest.mark.parametrize(
    ("rubric", "scale", "warning"),
    [
        ("{answer}\nRespond with YES or NO.", TEN_POINTS, "YES or NO"),
        ("{answer}\nEnd with [[GOOD]] or [[BAD]].", PASS_FAIL, "`[[GOOD]]` or `[[BAD]]`"),
        ("{answer}\nRate it from 1 to 5. Rating: [[n]]", TEN_POINTS, "its scale is 1 to 10"),
        ('Reply in JSON: {"fluent": 1, "apt": 1}', TEN_POINTS, "`fluent`, `apt`"),
        ("Write\nClarity: [[n]]\nDepth: [[n]]", TEN_POINTS, "[[criteria]]"),
        ("Which is better? Write [[1]] or [[2]].", Preference(), "`[[A]]`"),
        ("Is {answer} polite?", PASS_FAIL, "names none of the verdicts"),
    ],
)
def test_a_rubric_that_asks_for_an_unreadable_form_gets_a_warning(rubric, scale, warning):
    assert warning in unreadable_form(rubric, scale.kind, scale.options())


@pytest.mark.parametrize(
    ("rubric", "scale"),
    [
        *[(scale.request(), scale) for scale in (TEN_POINTS, Range(0, 1), PASS_FAIL, Preference())],
        ("Score it from 1 to 5 in 2 to 3 sentences, then write [RESULT] n.", FIVE_POINTS),
        ('Reply in JSON: {"reason": "...", "score": 7}', TEN_POINTS),
        ("Write\nClarity: [[n]]\nDepth: [[n]]\nOverall: [[n]]", TEN_POINTS),
        ("Answer PASS or FAIL.", PASS_FAIL),
    ],
)
def test_a_readable_rubric_gets_no_warning(rubric, scale):
    assert unreadable_form(rubric, scale.kind, scale.options()) is None


def test_the_shortcut_for_usual_replies_agrees_with_the_full_reading(data):
    values = Numbers(1, 10)
    for row in rows(*data.glob("recorded/**/*_single.jsonl"))[::5]:
        assert read(row["judgment"], values) == read_in_full(row["judgment"], values)


def test_real_judges_replies_are_read_as_recorded_but_for_known_cases(data):
    differences = Counter()
    for row in rows(*data.glob("recorded/**/*_single.jsonl")):
        outcome, score, _ = TEN_POINTS.read(row["judgment"])
        recorded = None if row["score"] in (-1, None) else row["score"]
        if score != recorded:
            differences[outcome, "none recorded" if recorded is None else "recorded"] += 1
    # FastChat misses "Rating: 9" and "I would rate it 9", and takes any "[7]" for a verdict.
    assert differences == {("scored", "none recorded"): 109, ("no_verdict", "recorded"): 1}


def test_real_pairwise_replies_give_their_recorded_winners(data):
    shares = {"model_1": 1, "tie": 0.5, "model_2": 0, "error": None}
    for row in rows(data / "recorded/gpt-4_pair.jsonl"):
        for game, side in [("g1", "A"), ("g2", "B")]:
            assert (
                Preference().read(row[f"{game}_judgment"], side).score
                == shares[row[f"{game}_winner"]]
            )
