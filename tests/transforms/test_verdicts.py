import json
from collections import Counter

import pytest

from blindpanel.transforms.scales import TEN_POINTS, Preference
from blindpanel.transforms.verdicts import read_choice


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
        ("Rating: 7-8", "no_verdict"),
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


def test_real_judges_replies_are_read_as_recorded_but_for_known_cases(data):
    differences = Counter()
    for row in rows(*data.glob("recorded/**/*_single.jsonl")):
        outcome, score, _ = TEN_POINTS.read(row["judgment"])
        recorded = None if row["score"] in (-1, None) else row["score"]
        if score != recorded:
            differences[outcome, "none recorded" if recorded is None else "recorded"] += 1
    # FastChat misses "Rating: 9" and "[[8/10]]", and takes a "[7]" in prose for a verdict.
    assert differences == {("scored", "none recorded"): 85, ("no_verdict", "recorded"): 2}


def test_real_pairwise_replies_give_their_recorded_winners(data):
    shares = {"model_1": 1, "tie": 0.5, "model_2": 0, "error": None}
    for row in rows(data / "recorded/gpt-4_pair.jsonl"):
        for game, side in [("g1", "A"), ("g2", "B")]:
            assert (
                Preference().read(row[f"{game}_judgment"], side).score
                == shares[row[f"{game}_winner"]]
            )
