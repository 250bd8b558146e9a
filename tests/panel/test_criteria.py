"""Several criteria, each a call of its own on its own scale."""

import pytest

from blindpanel.panel import plan, show
from blindpanel.store.labels import append_labels
from blindpanel.store.rows import Label
from blindpanel.transforms.criteria import BUILT_IN

BLINDED = {"kind": "blinded"}
TONE = {"name": "tone", "ask": "Is it polite, as in {thanks}?", "scale": "pass_fail"}


@pytest.fixture
def rag(lab):
    further = {"contexts": ["First passage.", "Second passage."], "Source Text": "From a book."}
    lab.answers(2, models=["mine", "yours"])
    lab.answers(rows=[row | further | {"reference": "The key."} for row in lab.rows])
    return lab


def prompts(lab, *criteria, **design):
    lab.write(design=BLINDED | design, criteria=list(criteria))
    return {one.criterion: one.user for one in show(lab.study, "mine", 1).prompts}


def test_each_criterion_sees_only_what_it_needs_and_asks_for_reasons_first(rag):
    shown = prompts(rag, *BUILT_IN, TONE, TONE | {"name": "cites", "show": ["source text"]})
    sees = {
        text: {name for name, prompt in shown.items() if text in prompt}
        for text in ("[1] First passage.\n\n[2] Second passage.", "The key.", "From a book.")
    }
    assert [*sees.values()] == [{"faithfulness"}, {"correctness", "tone", "cites"}, {"cites"}]
    assert "as in {thanks}?" in shown["tone"]
    for name, prompt in shown.items():
        in_words = name in ("faithfulness", "safety", "tone", "cites")
        assert prompt.endswith("Verdict: [[CHOICE]]" if in_words else "Rating: [[n]]")
        assert prompt.index("</answer>") < prompt.index("Give your reasons first")


def test_a_column_is_a_slot_and_enters_the_log_only_if_a_prompt_shows_it(rag):
    template = {
        "name": "own",
        "template": "{question}|{source_text}|{answer} [[n]]",
        "scale": [0, 3],
    }
    assert prompts(rag, template) == {
        "own": "What is 1 squared?|From a book.|It is 1. Check it. [[n]]"
    }
    rag.run(limit=1)
    assert rag.sql("SELECT DISTINCT shown FROM responses") == [('{"source_text":"From a book."}',)]


def test_a_new_name_or_value_is_free_and_a_new_criterion_pays_only_for_itself(rag):
    rag.behave(script=lambda asked: "Verdict: [[Partly]]" if "PARTLY" in asked.user else "[[4]]")
    grade = {"name": "grade", "ask": "Good?", "scale": {"good": 1, "partly": 0.5, "bad": 0}}
    rag.write(design=BLINDED, criteria=[grade])
    rag.run()
    assert rag.sql("SELECT DISTINCT criterion, choice, score FROM scores") == [
        ("grade", "partly", 0.5)
    ]
    revalued = grade | {"name": "mark", "scale": {"bad": 0, "PARTLY": 0.25, "good": 1}}
    rag.write(design=BLINDED, criteria=[revalued, "Relevance"])
    assert plan(rag.study).pending_calls == 12
    assert (rag.run().exit_status, len(rag.sent())) == (0, 24)
    scores = rag.sql("SELECT DISTINCT criterion, score FROM panel_scores ORDER BY 1")
    assert scores == [("mark", 0.25), ("relevance", 4)]


@pytest.mark.parametrize(
    ("design", "each", "calls"),
    [
        ({"baseline": "claude-v1"}, {}, 2 * 2 * 2),
        ({"kind": "factorial", "probe": 0}, {}, 4 * 8),
        (BLINDED, {"batch": True}, 4),
    ],
)
def test_criteria_work_in_pairs_factorials_batches_and_shards(lab, design, each, calls):
    lab.answers(2)
    lab.write("a", each, design=design, criteria=["relevance", TONE])
    assert [lab.run(shard=part).exit_status for part in ("1/2", "2/2")] == [0, 0]
    lab.cli("merge", "study.toml")
    counts = lab.sql("SELECT criterion, count(score) FROM scores GROUP BY 1 ORDER BY 1")
    assert counts == [("relevance", calls), ("tone", calls)]


@pytest.mark.parametrize(
    ("criteria", "said"),
    [
        (["faithfullness"], "Did you mean 'faithfulness'?"),
        ([TONE | {"show": ["sauce_text"]}], "Did you mean 'source_text'?"),
        ([TONE | {"show": ["model"]}], "cannot give judges the model's name"),
        ([{"name": "x", "template": "{model} {answer}"}], "{model} is not a slot"),
        ([TONE | {"scale": {"good": 1, "fine": 1}}], "a scale with one value"),
        ([TONE | {"scale": {"good": 1, "GOOD": 0}}], "given twice"),
        ([TONE | {"scale": [3, 3]}], "its lowest and highest"),
        ([TONE | {"template": "{answer}"}], "both `ask` and `template`"),
        ([{"name": "tone", "rubric": "Be polite."}], "Give the words themselves as `ask`"),
        ([TONE, TONE | {"name": "Tone", "ask": "Kind?"}], "two are named 'tone'"),
        ([TONE, TONE | {"name": "manner"}], "tone and manner give judges the same prompt"),
    ],
)
def test_a_bad_criterion_is_refused_before_any_call_or_write(rag, criteria, said):
    ended = rag.cli("run", rag.write(design=BLINDED, criteria=criteria))
    assert (ended.returncode, rag.sent(), rag.log.exists()) == (2, [], False)
    assert said in ended.stderr


def test_faithfulness_needs_a_context_and_an_ask_that_speaks_of_one_is_told_to_show_it(lab):
    ended = lab.cli("plan", lab.write(criteria=["faithfulness"]))
    assert (ended.returncode, 'context = "YOURS"' in ended.stderr) == (2, True)
    lab.answers(rows=[row | {"context": "Squares"} for row in lab.rows])
    lab.write(criteria=["faithfulness", {"name": "cites", "ask": "Does it cite the context?"}])
    assert [note for note in plan(lab.study).notes if 'show = ["context"]' in note]


@pytest.mark.parametrize(
    ("criterion", "said"),
    [
        ({"ask": "Is it concise?"}, "blinding tells judges to disregard length"),
        ({"template": "{Source Text} {answer}"}, "To show that column, write {source_text}."),
    ],
)
def test_a_criterion_that_would_not_do_what_it_seems_to_gets_a_note(rag, criterion, said):
    rag.write(design=BLINDED, criteria=[{"name": "own"} | criterion])
    assert said in " ".join(plan(rag.study).notes)


def test_in_a_pair_each_answer_has_its_own_context_in_edition_1_too(lab):
    lab.answers(rows=[row | {"context": f"Found by {row['model']}."} for row in lab.rows])
    lab.write(edition=1, design=BLINDED | {"opponents": 1}, criteria=["faithfulness"])
    [prompt] = show(lab.study, "gpt-4", 1).prompts
    assert "For A:\nFound by claude-v1.\n\nFor B:\nFound by gpt-4." in prompt.user


def test_a_label_follows_a_new_name_and_new_words_but_not_a_new_scale(lab):
    def labels_under(**changes):
        lab.write("a", design=BLINDED, criteria=[TONE | changes])
        lab.run(limit=1)
        return lab.sql("SELECT criterion, score FROM labels")

    labels_under()
    append_labels(lab.log, [Label("gpt-4", "1", 1, "tone", None, "ann", 1, "pass")])
    assert labels_under(name="manner") == [("manner", 1)]
    assert labels_under(ask="Kind?", scale={"FAIL": 0, "PASS": 2}) == [("tone", 2)]
    assert labels_under(scale=[0, 10]) == []
