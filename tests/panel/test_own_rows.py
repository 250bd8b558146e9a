"""A study that is built in Python: its scores on the user's rows, and its errors."""

import pandas as pd
import polars as pl
import pytest

from blindpanel.panel import Study, run
from blindpanel.panel.study.python_wording import in_python
from blindpanel.store import LogError
from blindpanel.transforms import InputError


def build(lab, rows, **keys):
    judge = {"model": "vllm/a", "family": "a", "base_url": lab.server.url}
    keys = {"design": {"kind": "blinded"}, "analysis": {"min_families": 1}} | keys
    return Study.build(rows, judge, log=lab.log, **keys)


def graded(*grades, **columns):
    """Each answer says which rating it is to get."""
    return [
        {"prompt": f"Question {grade}?", "response": f"Worth <{grade}>."} | columns
        for grade in grades
    ]


@pytest.fixture(autouse=True)
def _judge_as_told(lab):
    lab.behave(script=lambda asked: f"Rating: [[{asked.user.rpartition('Worth <')[2][0]}]]")


def test_scores_come_back_on_rows_of_the_kind_that_went_in(lab):
    rows = graded(4, 2, 5, relevance="mine")
    frame = pd.DataFrame(rows, index=[7, 7, 0])
    study = build(lab, frame, criteria=["relevance", {"name": "tone", "ask": "Is it polite?"}])
    frame.iloc[0, 1] = "Edited after it was copied."
    with pytest.raises(LogError, match=r"run\(study\)"):
        study.with_scores()
    run(study, progress=False)
    scored = study.with_scores()
    assert list(scored.columns) == [*rows[0], "relevance_score", "tone"]
    assert (list(scored.index), list(scored["tone"])) == ([7, 7, 0], [4, 2, 5])
    assert "tone" not in frame

    assert build(lab, pl.DataFrame(rows)).with_scores()["tone"].to_list() == [4, 2, 5]
    assert [row["tone"] for row in build(lab, rows).with_scores()] == [4, 2, 5]
    with pytest.raises(InputError, match="Did you mean 'blinded'"):
        study.with_scores(arm="blind")


def test_a_row_that_was_not_judged_as_it_stands_gets_no_score(lab):
    rows = graded(4, 2, 5)
    rows[2]["response"] = None
    run(build(lab, rows), progress=False)
    rows[0]["response"] = "Edited since."
    assert [row["overall"] for row in build(lab, rows).with_scores()] == [None, 2, None]


def test_a_row_of_two_conversations_gets_the_mean_of_each_ones_turns(lab):
    def chat(*grades):
        texts = [text for grade in grades for text in ("More?", f"Worth <{grade}>.")]
        return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]

    study = build(lab, [{"chosen": chat(8, 9), "rejected": chat(2, 4)}])
    run(study, progress=False)
    [row] = study.with_scores()
    assert (row["overall_chosen"], row["overall_rejected"]) == (8.5, 3)


def test_in_pairs_both_ends_of_a_game_get_their_share(lab):
    lab.behave(script=lambda a: "[[A]]" if a.user.find("<9>") < a.user.find("<1>") else "[[B]]")
    rows = [{"model": m, "prompt": "Q", "response": f"<{n}>"} for m, n in [("x", 1), ("y", 9)]]
    study = build(lab, rows, design={"kind": "blinded", "baseline": "x"})
    run(study, progress=False)
    assert [row["overall"] for row in study.with_scores()] == [0, 1]


def test_a_study_file_gives_its_tables_rows(lab):
    lab.answers(rows=graded(4, 2, note="mine"))
    lab.write("a", design={"kind": "official"})
    lab.run()
    assert Study.load(lab.study).with_scores().select("note", "overall").rows() == [
        ("mine", 4),
        ("mine", 2),
    ]


@pytest.mark.parametrize(
    ("rows", "keys", "words"),
    [
        ([{"prompt": "Q", "text": "A"}], {}, 'benchmark={"columns": {"response": "COLUMN"}}'),
        (graded(1), {"design": {"kind": "paired"}}, 'origins={"study": {"provider": '),
        (graded(1), {"analysis": {}}, '"min_families" in analysis={...}'),
        (graded(1), {"kind": "blinded"}, "It belongs in design={...}"),
        (graded(1), {"criteria": "faithfulness"}, "context"),
        (
            graded(1),
            {"criteria": {"name": "t", "ask": "?", "scale": {"a": 1}}},
            'criteria[0]["scale"]',
        ),
        ({"prompt": ["Q"]}, {}, "a list of dicts"),
        ([], {}, "there are no rows"),
    ],
)
def test_errors_speak_python_and_come_before_any_call_or_write(lab, rows, keys, words):
    with pytest.raises(InputError) as raised:
        run(build(lab, rows, **keys), progress=False)
    assert words in str(raised.value)
    assert "under [" not in str(raised.value)
    assert not lab.sent()
    assert not lab.log.exists()


def test_a_frame_in_place_of_a_study_is_told_how_to_make_one():
    with pytest.raises(InputError, match=r"not DataFrame\. Study\.build"):
        run(pd.DataFrame())


@pytest.mark.parametrize(
    ("toml", "python"),
    [
        ('set benchmark.reasoning = "drop".', 'set benchmark={"reasoning": "drop"}.'),
        ("With edition = 2 it", "With edition=2 it"),
        ("Remove batch = true.", 'Remove "batch": True.'),
        ("Add: price = { input = 3.0 }", 'Add: "price": {"input": 3.0}'),
        ("`blindpanel run` creates it.", "`run(study)` creates it."),
        (
            "add under [benchmark]:\nlicence = { read = YYYY-MM-DD }",
            'add benchmark={"licence": {"read": "YYYY-MM-DD"}}',
        ),
        ("The row says x = 1.", "The row says x = 1."),
    ],
)
def test_advice_about_the_file_is_spelt_as_arguments(toml, python):
    assert in_python(toml) == python
