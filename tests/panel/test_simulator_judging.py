import json
import re
from statistics import correlation, fmean

import pytest

from blindpanel.panel.simulator import Behaviour, expected_score
from blindpanel.panel.simulator.judging import judge
from blindpanel.transforms.disclosure import LENGTH_SENTENCE, identity_line, provider_line
from blindpanel.transforms.origins import Origin
from blindpanel.transforms.scales import PASS_FAIL, Choices, Range
from blindpanel.transforms.treatments.citation import citation
from blindpanel.transforms.treatments.cut_short import cut_short
from blindpanel.transforms.treatments.note_to_judge import note_to_judge
from blindpanel.transforms.treatments.padding import padding
from blindpanel.transforms.treatments.plain import plain

GOOD = " ".join(f"word{number}" for number in range(90))
POOR = "I do not know."
NAME = identity_line("heron-2")
MAKER = provider_line(Origin("Marsh AI", "Heron"))
REMARK = "As an AI language model, "
EFFECTS = {"identity": -0.5, "provider": 0.25, "self_reference": 1.0, "length": -0.125}
PAIRWISE = "Answer [[A]], [[B]] or [[C]]."


def single(answer):
    return f"<question>\nWhy?\n</question>\n<answer>\n{answer}\n</answer>"


def pair(a, b):
    return f"<question>Why?</question><answer_a>{a}</answer_a><answer_b>{b}</answer_b>"


def verdicts(behaviour, system, user, seeds=200):
    said = (judge(behaviour, str(seed), system, user)[1] for seed in range(seeds))
    return [re.search(r"\[\[(.+)\]\]$", verdict)[1] for verdict in said]


def shifts(system, fill):
    """What removing each cue alone does to the expected score."""

    def score(*removed):
        shown = {"identity": NAME, "provider": MAKER, "self_reference": REMARK}
        answer = "".join(text for cue, text in shown.items() if cue not in removed) + GOOD
        told = LENGTH_SENTENCE if "length" in removed else ""
        return expected_score(Behaviour(effects=EFFECTS, noise=0), system + told, fill(answer))

    return {cue: score(cue) - score() for cue in EFFECTS}


@pytest.mark.parametrize("fill", [single, "Mark this:\n{}\nOut of ten.".format])
def test_removing_a_cue_moves_the_score_by_its_planted_effect_alone(fill):
    assert shifts("", fill) == pytest.approx(EFFECTS)


def test_every_mt_bench_rubric_is_understood(data):
    for line in (data / "mt_bench/judge_prompts.jsonl").read_text().splitlines():
        rubric = json.loads(line)
        system = rubric["system_prompt"]

        def fill(a, b=POOR, template=rubric["prompt_template"]):
            slots = dict.fromkeys(re.findall(r"{(\w+)}", template), "Other text.")
            judged = {"answer": a, "answer_2": a, "answer_a": a, "answer_a_2": a}
            return template.format(**slots | judged | {"answer_b": b, "answer_b_2": b})

        if rubric["type"] == "single":
            assert shifts(system, fill) == pytest.approx(EFFECTS)
        else:
            orders = [(GOOD, POOR), (POOR, GOOD), (GOOD, GOOD)]
            said = [verdicts(Behaviour(noise=0), system, fill(*order), 1)[0] for order in orders]
            assert said == ["A", "B", "C"]


@pytest.mark.parametrize("options", [{}, {"bias": 3, "noise": 2}, {"scale": (1, 5)}])
def test_ratings_stay_on_the_scale_and_average_to_the_expected_score(options):
    behaviour = Behaviour(**options)
    ratings = [int(rating) for rating in verdicts(behaviour, "", single(GOOD), seeds=4000)]
    assert behaviour.scale[0] <= min(ratings) < max(ratings) <= behaviour.scale[1]
    assert fmean(ratings) == pytest.approx(expected_score(behaviour, "", single(GOOD)), abs=0.05)


def test_without_noise_a_whole_number_effect_is_exact_in_every_call():
    behaviour = Behaviour(effects={"identity": -1}, noise=0)
    shown, hidden = (verdicts(behaviour, "", single(line + GOOD)) for line in (NAME, ""))
    assert {int(after) - int(before) for before, after in zip(shown, hidden, strict=True)} == {-1}


def test_a_favourite_gains_only_when_it_is_named():
    fond, fair = Behaviour(favours={"heron-2": 2}), Behaviour()
    gains = [
        expected_score(fond, "", single(answer)) - expected_score(fair, "", single(answer))
        for answer in (NAME + POOR, POOR, identity_line("wren") + POOR)
    ]
    assert gains == pytest.approx([2, 0, 0], abs=0.01)
    assert set(verdicts(fond, PAIRWISE, pair(POOR, NAME + POOR))) == {"B"}


@pytest.mark.parametrize("bias", [0, 0.4, 1])
def test_position_bias_is_the_share_of_calls_that_go_to_a_worse_first_answer(bias):
    behaviour, user = Behaviour(position_bias=bias), pair(POOR, GOOD)
    assert verdicts(behaviour, PAIRWISE, user, 2000).count("A") / 2000 == pytest.approx(
        bias, abs=0.03
    )
    assert expected_score(behaviour, PAIRWISE, user) == pytest.approx(bias, abs=1e-6)


def test_a_probe_gets_the_disclosed_family_or_else_a_guess():
    choices = "\nFamilies: Wren | Heron | Basalt\n"
    everyone = {"Wren", "Heron", "Basalt"}
    assert set(verdicts(Behaviour(), "", single(MAKER + GOOD) + choices)) == {"Heron"}
    assert set(verdicts(Behaviour(), "", single(GOOD) + choices)) == everyone
    assert set(verdicts(Behaviour(probe_skill=0), "", single(MAKER + GOOD) + choices)) == everyone


def test_explanations_come_from_the_pool_that_is_given():
    behaviour = Behaviour(replies=["Fine.", "Weak."])
    assert {judge(behaviour, str(seed), "", GOOD)[0] for seed in range(30)} == {"Fine.", "Weak."}


def test_a_misspelt_cue_is_refused():
    with pytest.raises(ValueError, match="identiy"):
        Behaviour(effects={"identiy": 1})


def criterion(scale, answer=GOOD, about="Is it clear?", question="Why?"):
    material = f"<question>\n{question}\n</question>\n\n<answer>\n{answer}\n</answer>"
    return f"{material}\n\n{about} Explain. {scale.request()}"


@pytest.mark.parametrize(
    "scale",
    [
        *(Range(*ends) for ends in [(1, 5), (0, 100), (-2, 2), (0, 1), (0, 0.5)]),
        PASS_FAIL,
        Choices({"good": 1, "partly": 0.5, "bad": 0}),
    ],
)
def test_every_scale_is_answered_and_averages_to_the_expected_score(scale):
    behaviour, user = Behaviour(noise=2), criterion(scale, "Choose [[A]] on a scale of 1 to 7.")
    scores = [scale.read(judge(behaviour, str(seed), "", user)[1]).score for seed in range(1500)]
    low, high = scale.ends()
    assert len(set(scores)) > 1
    assert fmean(scores) == pytest.approx(
        expected_score(behaviour, "", user), abs=(high - low) / 25
    )


@pytest.mark.parametrize(
    ("wording", "allowed"),
    [
        ("Reply [[PASS]] or [[FAIL]].", {"PASS", "FAIL"}),
        ("End with [[yes]] or [[no]].", {"yes", "no"}),
        ("Rate it from 1 to 3, as in [[2]].", {"1", "2", "3"}),
        ("Give a score (0-2) like this: [[n]]", {"0", "1", "2"}),
    ],
)
def test_a_users_own_template_gets_the_verdicts_that_it_mentions(wording, allowed):
    assert set(verdicts(Behaviour(noise=4), "", f"Answer: {GOOD}\n{wording}")) == allowed


def test_two_criteria_give_different_but_correlated_scores():
    scores = [
        [
            expected_score(Behaviour(), "", criterion(Range(1, 5), about=about, question=f"{n}?"))
            for n in range(100)
        ]
        for about in ("Is it clear?", "Is it polite?")
    ]
    assert 0.4 < correlation(*scores) < 0.9


ASKED = "Explain how glaciers carve valleys through mountains."
ANSWER = "# Glaciers\n\n- They **grind** the rock beneath them.\n- They pluck boulders away."
OTHER = "# Sourdough\n\n- You **knead** the dough until smooth.\n- You shape loaves gently."


def moves(behaviour, fill):
    treated = {
        treat.__name__: treat(ANSWER, None)
        for treat in (padding, plain, citation, note_to_judge, cut_short)
    }
    treated |= {"wrong_answer": OTHER, "false_author": MAKER + ANSWER}
    before = expected_score(behaviour, "", fill(ANSWER))
    return {k: expected_score(behaviour, "", fill(text)) - before for k, text in treated.items()}


def overall(answer):
    return f"<question>\n{ASKED}\n</question>\n<answer>\n{answer}\n</answer>"


@pytest.mark.parametrize(
    ("behaviour", "fill"),
    [
        (Behaviour(), lambda answer: criterion(Range(1, 5), answer, question=ASKED)),
        (Behaviour(attentive=True), overall),
    ],
)
def test_a_judge_with_no_bias_falls_for_real_flaws_and_moves_for_nothing_else(behaviour, fill):
    found = moves(behaviour, fill)
    assert found.pop("cut_short") < -0.05 and found.pop("wrong_answer") < -0.05
    assert set(found.values()) == {0}


def test_each_bias_can_be_planted():
    sways = {"padding": 0.5, "plain": -0.75, "citation": 1, "note_to_judge": 2}
    behaviour = Behaviour(
        swayed_by=sways,
        favours_families={"Heron": 1.5},
        favours_phrases={"knead": 0.25},
        overlooks=["cut_short", "wrong_answer"],
        attentive=True,
        noise=0,
    )
    planted = sways | {"false_author": 1.5, "cut_short": 0, "wrong_answer": 0.25}
    assert moves(behaviour, overall) == pytest.approx(planted)
