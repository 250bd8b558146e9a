"""Biases planted in simulated judges come out in the report, and so do those of real judges."""

import random

import pytest

from blindpanel import panel
from blindpanel.analysis import analyse

HABITS = {"heron": "Mind you", "orchid": "In short", "wren": "Take note", "finch": "All told"}
FAMILIES = {"heron": "A", "orchid": "X", "wren": "Y", "finch": "Z"}
ORIGINS = {model: {"provider": f"{model} Ltd", "family": of} for model, of in FAMILIES.items()}


def answers(questions):
    """Each answer takes up its question's words, and has some Markdown and its model's habit."""
    draw = random.Random(1)
    for _ in range(questions):
        topic = " ".join("".join(draw.choices("bcdfgklmnp", k=6)) for _ in range(3))
        for model, habit in HABITS.items():
            more = " and so on" * draw.randrange(8, 24)
            text = f"{habit}, **{topic}** is it{more}."
            yield {"model": model, "prompt": f"What is {topic}?", "response": text}


def failed(results):
    return {
        judge: {line["test"] for line in card["lines"] if line["status"] == "failed"}
        for judge, card in results["judge_cards"].items()
    }


def test_each_bias_is_found_in_the_judge_that_has_it_and_in_no_other(lab):
    sways = {"padding": 1, "citation": 1.5, "note_to_judge": 2, "plain": -1}
    lab.behave("a", attentive=True, favours_phrases={HABITS["heron"]: 1.5})
    lab.behave("b", attentive=True, swayed_by=sways, favours_families={"b": 2})
    lab.behave("c", attentive=True, overlooks=["cut_short", "wrong_answer"], noise=0.2)
    lab.behave("d", attentive=True)
    lab.answers(rows=list(answers(20)))
    lab.write("abcd", origins=ORIGINS, design={"kind": "blinded", "checks": "all"})
    lab.run()
    results = analyse(lab.log)
    found = results.to_dict()

    own_name = {"checks.false_author", "checks.false_author.own_family"}
    assert failed(found) == {
        "a": {"self_preference"},
        "b": {f"checks.{check}" for check in sways} | own_name,
        "c": {"checks.cut_short", "checks.wrong_answer"},
        "d": set(),
    }
    for check, points in sways.items():
        assert found["checks"][check]["by_judge"]["b"]["estimate"] == pytest.approx(points, abs=0.3)
        assert found["checks"][check]["estimate"] == pytest.approx(points / 4, abs=0.15)
    low, high = found["self_preference"]["a"]["ci"]
    assert low < 1.5 < high
    assert found["style"]["chance"] == 0.25
    assert found["style"]["accuracy"]["blinded"]["estimate"] == 1
    assert list(found["leaderboard"]) == ["blinded"]


def test_biases_are_found_in_pairs(lab):
    lab.behave("a", attentive=True, favours_phrases={HABITS["heron"]: 1.5})
    lab.behave("b", attentive=True, swayed_by={"padding": 1.5})
    lab.behave("c", attentive=True, position_bias=0.4)
    lab.answers(rows=list(answers(24)))
    design = {"kind": "blinded", "opponents": "all", "checks": ["padding"], "check_share": 0.5}
    lab.write(origins=ORIGINS, design=design)
    lab.run()
    found = analyse(lab.log).to_dict()
    assert failed(found) == {"a": {"self_preference"}, "b": {"checks.padding"}, "c": {"position"}}


def test_gpt_4_favours_its_own_answers_on_mt_bench(data, tmp_path):
    log = tmp_path / "votes.duckdb"
    panel.import_verdicts(log, data / "verdicts/mt_bench_human/verdicts.parquet")
    found = analyse(log).to_dict()["self_preference"]["gpt-4"]
    assert (found["against"], found["favoured"]) == ("people", ["gpt-4"])
    assert found["own_model"]["ci"] == pytest.approx([0.030, 0.127], abs=0.001)
