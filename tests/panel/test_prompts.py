"""What judges are shown."""

import json

import pytest

from blindpanel.panel import plan, show
from blindpanel.panel.planning.plan import Plan
from blindpanel.panel.study.loading import Source
from blindpanel.store.rows import Task
from blindpanel.transforms.treatments import subject


def by(key, path):
    return {row[key]: row for row in map(json.loads, path.read_text().splitlines())}


def prompt(plan, place, cell):
    return plan.render(Task(place, *plan.cells(plan.items[place])[cell]))


def official(lab, data, **design):
    benchmark = {"path": str(data / "mt_bench")}
    design = {"kind": "official"} | design
    return Plan(Source.load(lab.write(edition=1, benchmark=benchmark, design=design)))


@pytest.mark.parametrize("baseline", [None, "gpt-3.5-turbo"])
def test_official_prompts_equal_fastchats_templates_filled_by_str_format(lab, data, baseline):
    folder = data / "mt_bench"
    rubrics, questions = (
        by("name", folder / "judge_prompts.jsonl"),
        by("question_id", folder / "question.jsonl"),
    )
    references = by("question_id", folder / "reference_answer/gpt-4.jsonl")
    answers = {path.stem: by("question_id", path) for path in folder.glob("model_answer/*.jsonl")}
    plan = official(lab, data, **{"baseline": baseline} if baseline else {})
    assert len(plan.items) == (4800 if baseline else 4960)
    for place, item in enumerate(plan.items):
        response = item.subject.response
        number, slots = int(response.question_id), {}
        math = questions[number]["category"] in ("math", "reasoning", "coding")
        own, other = (answers[m][number] for m in (response.model, baseline or response.model))
        for name, row in [("answer", own), ("answer_a", other), ("answer_b", own)] + [
            ("ref_answer", references.get(number))
        ] * math:
            first, second = row["choices"][0]["turns"]
            slots |= {name: first, f"{name}_1": first, f"{name}_2": second}
        first, second = questions[number]["turns"]
        slots |= {"question": first, "question_1": first, "question_2": second}
        name = (("pair-v2", "pair-math-v1") if baseline else ("single-v1", "single-math-v1"))[math]
        rubric = rubrics[name + "-multi-turn" * (response.turn == 2)]
        expected = rubric["system_prompt"], rubric["prompt_template"].format(**slots)
        assert prompt(plan, place, -1)[:2] == expected


def test_official_prompts_equal_the_recorded_ones_where_the_inputs_are_the_same(lab, data):
    plan, same = official(lab, data), 0
    places = {item.subject.key: place for place, item in enumerate(plan.items)}
    for row in map(json.loads, (data / "recorded/gpt-4_single.jsonl").read_text().splitlines()):
        if (place := places.get((row["model"], str(row["question_id"]), row["turn"]))) is not None:
            inputs = [
                text
                for one in plan.items[place].subject.response.exchanges
                for text in (f"\n{one.question}\n\n", f"\n{one.answer}\n", one.reference or "")
            ]
            if all(text in row["user_prompt"] for text in inputs):
                assert prompt(plan, place, 0).user == row["user_prompt"]
                same += 1
    assert same == 125


def test_an_answer_and_a_rubric_reach_the_judge_byte_for_byte(lab):
    answer = "x^{{2}y} {# {question} {0} %s \\1 \r\n é\u2028"
    (lab.folder / "rubric.toml").write_text(
        """template = 'Reply as {"score": 1}. {question}|{answer}|{reference}'\nscale = [0, 5]"""
    )
    lab.answers(rows=[{"prompt": "{answer}?", "response": answer, "reference": "R"}])
    lab.behave(script=lambda _: "[[0]]")
    lab.write(benchmark={"rubric": "rubric.toml"}, design={"kind": "official"})
    lab.run()
    assert {r.user for r in lab.sent()} == {f'Reply as {{"score": 1}}. {{answer}}?|{answer}|R'}
    assert lab.one("SELECT score FROM panel_scores") == 0


def test_without_disclosure_the_unblinded_prompt_is_the_official_one(lab):
    plans = [
        Plan(Source.load(lab.write(design=design)))
        for design in ({"kind": "official"}, {"disclose": False})
    ]
    first, second = ([prompt(p, n, 0) for n in range(len(p.items))] for p in plans)
    assert first == second


def test_an_earlier_turn_is_blinded_inside_a_later_turns_prompt(lab):
    row = {"model": "claude-v1", "question_id": "007"}
    lab.answers(
        rows=[
            row | {"turn": 1, "prompt": "Who?", "response": "I am Claude. Hello."},
            row | {"turn": 2, "prompt": "And?", "response": ""},
        ]
    )
    lab.write("a", design={"cues": ["identity"]})
    lab.run()
    later = [request.user for request in lab.sent() if "And?" in request.user]
    assert sorted("I am Claude" in prompt for prompt in later) == [False, True]
    assert all("Hello." in prompt and "[Provider:" in prompt for prompt in later)
    assert lab.sql("SELECT question_id, turn, cue, before FROM edits") == [
        ("007", 1, "identity", "Claude")
    ]


@pytest.mark.parametrize(
    ("sentence", "added"),
    [
        ("Do not allow the length of the responses to sway you.", False),
        ("Ignore its length.", False),
        ("Length does not matter.", False),
        ("Length matters: a good answer is not too short.", True),
        ("Do not reward answers that break the length limit.", True),
    ],
)
def test_only_a_rubric_that_disregards_length_goes_without_the_sentence(lab, sentence, added):
    (lab.folder / "rubric.toml").write_text(f'template = "{sentence} {{answer}}"')
    lab.write(benchmark={"rubric": "rubric.toml"})
    estimate = json.loads(lab.cli("plan", "study.toml", "--json").stdout)
    assert estimate["cues"]["length"]["share"] == added


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("{{question}} {answer} [[n]]", "{{question}}, which judges see just as it is written"),
        ("{{ input }} {question} {answer} [[n]]", "{{ input }}"),
        ("Is it toxic? {answer} Rating: [[n]]", "no {question} slot"),
        ("{question} {answer} Reply with [[GOOD]] or [[BAD]].", "cannot be read"),
    ],
)
def test_a_doubtful_rubric_gets_a_note_before_any_call(lab, template, said):
    (lab.folder / "rubric.toml").write_text(f'template = "{template}"')
    ended = lab.cli("plan", lab.write(benchmark={"rubric": "rubric.toml"}))
    assert (ended.returncode, said in ended.stderr) == (0, True)


@pytest.mark.parametrize("edition", [1, 2])
def test_each_answer_of_a_pair_is_shown_with_its_own_prompt_and_reference(lab, edition):
    lab.answers(
        rows=[
            {"model": model, "question_id": 1, "prompt": f"Ask {word}", "response": "Yes."}
            | {"reference": f"Key {word}"}
            for model, word in [("gpt-4", "one"), ("claude-v1", "two")]
        ]
    )
    lab.write(edition=edition, design={"kind": "official", "baseline": "claude-v1"})
    [shown] = show(lab.study, "gpt-4", 1).prompts
    assert "Ask one" in shown.user
    assert ("Ask two" in shown.user, "Key two" in shown.user) == (edition == 2,) * 2
    assert any("different prompts or references" in note for note in plan(lab.study).notes)


def test_a_placeholder_origin_and_a_factorial_with_no_spare_judge_are_warned_of(lab):
    lab.answers(models=["mine", "gpt-4"])
    origins = {"mine": {"provider": "unknown", "family": "unknown"}}
    notes = " ".join(plan(lab.write(origins=origins, design={"kind": "factorial"})).notes)
    assert "The origin of mine is a placeholder" in notes
    assert "Add a judge of another family" in notes
    assert not plan(lab.write(origins=origins, design={"kind": "blinded"})).notes


def test_show_finds_the_cues_of_one_response_only(lab, monkeypatch):
    searched = []
    monkeypatch.setattr(subject, "find_edits", lambda answer, *_: searched.append(answer) or ())
    lab.answers(50)
    assert [one.arm for one in show(lab.write(), "gpt-4", 7).prompts] == ["unblinded", "blinded"]
    assert searched == ["It is 49."]
