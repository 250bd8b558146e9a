"""Verdicts from elsewhere: tables, frames and other tools' files."""

import contextlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis import analyse
from blindpanel.analysis.sections.cards import Cards
from blindpanel.panel import import_verdicts
from blindpanel.panel.labelling.items import criteria_of
from blindpanel.store import query
from blindpanel.store.reader import stored_settings
from blindpanel.transforms import InputError
from blindpanel.transforms.judgments import read_judgments, scored
from blindpanel.transforms.scales import Choices, Range

PAGE = (Path(__file__).parents[2] / "docs/importing.md").read_text()
CLEAN = "question_id,model,rater,score\n1,old,j,3.5\n1,new,j,5\n2,old,j,\n"
GAME = "question_id,model,opponent,winner,shown_first\n"
SIZES = " + ".join(
    f"(SELECT count(*) FROM log_{name})"
    for name in ("plans", "planned", "verdicts", "labels", "runs")
)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "verdicts.duckdb"


def saved(folder, text, name="table.csv"):
    (folder / name).write_text(text)
    return folder / name


def rows(log, text):
    return query(log, text).rows()


def game(model, opponent, winner, **more):
    return {"question_id": 1, "model": model, "opponent": opponent, "winner": winner} | more


def means(log):
    return dict(rows(log, "SELECT model, avg(score) FROM panel_scores GROUP BY model"))


@pytest.mark.parametrize(
    "text",
    [
        "Run of 3 May\n\nQuestion ID;Model;Judge;Rating\r\n"
        "1;old;j;3,5\r\n;;;\r\n1; new ;j;5\r\n2;old;j;NA",
        "\ufeffscore\tqid\tmodel_name\tannotator\tx\n3.50\t1\told\tj\t\n5.0\t1\tnew\tj\t\n#N/A\t2\told\tj\t",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    table = read_judgments(saved(tmp_path, text), "", human=False)
    named = replace(table, frame=table.frame.with_columns(criterion=pl.lit("x")))
    found = scored(named, {"x": Range(1, 5)}).frame.select("question_id", "model", "rater", "score")
    assert found.rows() == [("1", "old", "j", 3.5), ("1", "new", "j", 5), ("2", "old", "j", None)]


@pytest.mark.parametrize(
    ("text", "scale", "complaint"),
    [
        (CLEAN, None, r"never guessed.*scale=\(1, 5\)"),
        (CLEAN, (1, 4), "line 3: the score is '5'.*from 1 to 4"),
        (CLEAN, (3, 3), "cannot run from 3 to 3"),
        (CLEAN, {"overal": (1, 5)}, "Did you mean 'overall'"),
        (CLEAN + "3,old,j,inf", (1, 5), "line 5: the score is 'inf'"),
        (CLEAN + "3,,j,2", (1, 5), "line 5: the model is blank"),
        ("question_id,score\n1,2", (1, 5), "no column for 'model'"),
        ("question_id,model,human_score\n1,m,2", (1, 5), "human=True"),
        ("question_id,model,score,turn\n1,m,2,0", (1, 5), "line 2: the turn is '0'"),
        ("question_id,model,score,arm\n1,m,2,x\n1,m,2,y", (1, 5), "arms x, y"),
        ("id,model,score,rater_family\n1,m,2,x\n2,m,2,y", (1, 5), "line 3.*one family"),
        (GAME + "1,a,b,c,", None, "line 2: the winner is 'c'"),
        (GAME + "1,x,y,A,opponent", None, "a column or a place on the screen"),
        (GAME + "1,a,a,tie,", None, "its own opponent"),
        (GAME + "1,a,b,tie,", (1, 5), "A pair's score is a number from 0 to 1"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(tmp_path, log, text, scale, complaint):
    with pytest.raises(InputError, match=complaint):
        import_verdicts(log, saved(tmp_path, text), scale=scale)
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_the_manuals_table_is_reported_and_a_refused_one_changes_nothing(lab):
    saved(lab.folder, re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1], "verdicts.csv")
    command = re.search(r"```sh\nblindpanel (.*)", PAGE)[1].split()
    assert json.loads(lab.cli(*command, "--json").stdout)["new_verdicts"] == 6
    log = lab.folder / "verdicts.duckdb"
    board = analyse(log).leaderboard.select("model", "estimate", "questions")
    assert board.rows() == [("new", 4.5, 2), ("old", 3, 3)]
    before = log.read_bytes()
    for more, complaint in [
        (["--scale", "1..10"], "In this log, overall takes"),
        ([saved(lab.folder, GAME + "1,a,b,tie,")], "Give each a log"),
    ]:
        ended = lab.cli(*command[:3], *more)
        assert (ended.returncode, complaint in ended.stderr) == (2, True)
    assert log.read_bytes() == before


def test_the_same_rows_add_nothing_in_any_form_and_mended_ones_take_over(tmp_path, log):
    first = [{"id": "007", "model": "m", "rater": "j", "score": score} for score in (2, 4)]
    second = [first[0] | {"score": 3}]
    assert import_verdicts(log, first, second, scale=(1, 5)).new_verdicts == 3
    size = query(log, f"SELECT {SIZES}").item()
    shouted = saved(tmp_path, "ID,MODEL,JUDGE,METRIC,SCORE\n007.0,M,J,Overall.,\uff14")
    assert import_verdicts(log, pd.DataFrame(second), shouted).new_verdicts == 0
    assert query(log, f"SELECT {SIZES}").item() == size
    mended = import_verdicts(log, [first[0] | {"score": 5}, first[0] | {"id": "8"}])
    assert "1 of the log's verdicts were replaced" in mended.notes[0]
    found = rows(log, "SELECT question_id, repeat, score FROM scores ORDER BY ALL")
    assert found == [("007", 1, 5), ("007", 2, 4), ("007", 3, 3), ("8", 1, 2)]


def test_a_mended_verdict_keeps_its_call_and_can_be_mended_back(log):
    calls = set()
    for score in (2, 4, None, 2):
        import_verdicts(log, [{"id": 1, "model": "m", "score": score}], scale=(1, 5))
        [(call_id, found)] = rows(log, "SELECT call_id, score FROM scores")
        calls.add(call_id)
        assert (found, len(calls)) == (score, 1)


def test_peoples_column_beside_the_judges_is_one_persons_own_verdict(tmp_path, log):
    text = (
        "id,model_a,model_b,judge,winner,human_label\n1,m,n,j,model_a,model_b\n1,m,n,k,tie,model_b"
    )
    done = import_verdicts(log, saved(tmp_path, text), human=True)
    assert (rows(log, "SELECT rater, score FROM labels"), done.notes) == ([("table", 0)], ())


def test_a_choice_is_not_taken_for_an_empty_cell():
    given = [{"id": 1, "criterion": "harm", "score": score} for score in ("None", "NA")]
    harm = {"harm": Choices({"none": 1, "some": 0})}
    assert scored(read_judgments(given, "", human=True), harm).frame["score"].to_list() == [1, None]


def test_criteria_keep_their_own_scales_and_siblings_share_a_vote(log):
    given = [("a1", "a", 1, "PASS"), ("a2", "a", 3, "true"), ("b", "b", 5, "Fail")]
    table = [
        {"question_id": 1, "model": "m", "rater": judge, "rater_family": family}
        | {"criterion": criterion, "score": score}
        for judge, family, tone, safe in given
        for criterion, score in [("tone", tone), ("safe", safe)]
    ]
    import_verdicts(log, table, scale={"tone": (1, 5), "safe": "pass_fail"})
    assert dict(rows(log, "SELECT criterion, score FROM panel_scores")) == {
        "tone": 3.5,
        "safe": 0.5,
    }
    assert rows(log, "SELECT DISTINCT choice FROM scores WHERE family = 'b' ORDER BY 1") == [
        ("fail",),
        (None,),
    ]
    assert criteria_of(stored_settings(log))["tone"].scale == Range(1, 5)


def test_a_game_needs_both_orders_unless_it_names_none(log):
    table = [
        game("a", "b", "a", shown_first="model"),
        game("b", "a", "tie", shown_first="model"),
        game("a", "b", "b"),
        game("a", "b", "model", question_id=2, shown_first="a"),
        game("a", "b", "model", question_id=3, shown_first="a"),
        game("a", "b", None, question_id=3, shown_first="b"),
        game("b", "a", "model", question_id=4),
    ]
    assert "1 of the games were judged in only one order" in import_verdicts(log, table).notes[-1]
    found = rows(log, "SELECT model, opponent, score FROM panel_scores ORDER BY question_id")
    assert found == [("a", "b", score) for score in ((0.75 + 0) / 2, None, None, 0)]


def test_verdicts_and_labels_follow_their_game_when_a_baseline_appears(log):
    person = {"rater_kind": "human", "rater": "ana"}
    import_verdicts(log, [game("a", "b", "a")], [game("b", "a", "b", **person)])
    assert import_verdicts(log, [game("a", "c", "tie")]).new_verdicts == 1
    assert stored_settings(log)["design"]["baseline"] == "a"
    assert means(log) == {"b": 0, "c": 0.5}
    assert rows(log, "SELECT model, opponent, score FROM labels") == [("b", "a", 1)]


def test_two_arms_give_a_blinding_study(log):
    table = [
        {"question_id": n, "model": "m", "arm": arm, "score": 2 + n % 3 + lift}
        for n in range(6)
        for arm, lift in [("Unblinded", 1), ("blinded", 0)]
    ]
    results = analyse(import_verdicts(log, table, scale=(1, 5)))
    assert results.h1.overall.estimate == approx(-1)
    assert not [warning for warning in results.warnings if "No cue changes" in warning]
    cards = results.criteria["overall"].section(Cards).cards
    assert {line.detail for line in cards[0].running} == {"Its verdicts were imported."}


def test_a_table_joins_fastchats_judgments_as_further_repeats(tmp_path, log):
    line = {"question_id": 1, "model": "m", "judge": ["gpt-4", "single-v1"], "judgment": "[[8]]"}
    import_verdicts(
        log, [{"question_id": 1, "model": "m", "rater": "gpt-4", "score": 4}], scale="1..10"
    )
    import_verdicts(log, saved(tmp_path, json.dumps(line), "j.jsonl"))
    assert rows(log, "SELECT repeat, score FROM scores ORDER BY 1") == [(1, 8), (2, 4)]


@pytest.mark.parametrize(
    ("files", "rates"),
    [
        ("alpaca_eval/*/annotations.json", [0.034841, 0.135583, 0.087577]),
        ("arena_hard/model_judgment/*/*", [0.45, 0.145, 0.525]),
    ],
)
def test_other_tools_files_give_their_win_rates(data, log, files, rates):
    import_verdicts(log, *data.glob(f"verdicts/{files}"))
    assert [rate for _, rate in sorted(means(log).items())] == approx(rates, abs=1e-6)


def flatten(folder, tool):
    [code] = [c for c in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL) if f'"{tool}.' in c]
    with contextlib.chdir(folder):
        exec(code, {})
    return rows(folder / f"{tool}.duckdb", "SELECT count(score), avg(score) FROM scores")[0]


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("promptfoo/results.json", "results.json", (10, 0)),
        ("inspect/r_eval_claude-3-7-sonnet.json", "log.json", (26, 0.596154)),
    ],
)
def test_the_manuals_lines_flatten_real_results(data, tmp_path, log, source, name, expected):
    shutil.copyfile(data / "verdicts" / source, tmp_path / name)
    with pytest.raises(InputError, match="few lines that flatten"):
        import_verdicts(log, tmp_path / name)
    assert flatten(tmp_path, source.split("/")[0]) == approx(expected, abs=1e-6)


def test_the_manuals_lines_flatten_a_made_up_run_of_deepeval(tmp_path):
    metrics = [{"name": "Faithfulness", "score": 0.75}, {"name": "Relevancy", "error": "Timeout"}]
    cases = [{"input": "Why?", "actualOutput": "Because.", "metricsData": metrics}]
    saved(tmp_path, json.dumps({"testCases": cases}), "test_run.json")
    assert flatten(tmp_path, "deepeval") == (1, 0.75)
