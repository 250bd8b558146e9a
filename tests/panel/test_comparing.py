import json
import re
import shlex
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from blindpanel.analysis import analyse, compare, export, power
from blindpanel.panel import run_comparison
from blindpanel.panel.planning import pairings
from blindpanel.panel.simulator import Fault
from blindpanel.transforms.errors import InputError

BLINDED = {"kind": "blinded"}
WORKFLOW = Path(__file__).parents[2] / "examples/compare.yml"


def answers(lab, questions, **endings):
    """Each model gives the same answers but for its ending. Judges take 3 points for "Oops"."""
    lab.answers(
        rows=[
            {"model": model, "question_id": n, "prompt": f"Is {n} odd?", "response": f"Yes. {end}"}
            for model, end in endings.items()
            for n in range(questions)
        ]
    )
    lab.behave(favours_phrases={"Oops": -3})


def test_a_run_stops_at_a_clear_regression_and_the_stop_holds_only_for_its_own_question(lab):
    answers(lab, 60, released="Fine.", candidate="Oops.", other="Well.")
    lab.write("a", each={"price": {"input": 100, "output": 100}}, design=BLINDED)
    asked = ["compare", "study.toml", "released", "candidate", "--margin", "0.3"]
    before = lab.cli(*asked)
    assert before.returncode == 3 and "That takes 81" in before.stderr and not lab.log.exists()

    ran = lab.cli(*shlex.split(re.search(r"blindpanel (compare .*) \|", WORKFLOW.read_text())[1]))
    assert ran.returncode == 5 and "That takes 81" in ran.stderr
    assert ran.stdout.startswith("### Fail: candidate is worse than released.")
    assert "saved 80 of 120 calls (67%), about" in ran.stdout
    assert len(lab.sent()) == 40

    assert json.loads(lab.cli(*asked, "--json").stdout)["questions"] == 20
    with pytest.raises(InputError, match="early stop holds only"):
        compare(lab.log, "released", "candidate", 0.5)
    results = analyse(lab.log)
    assert "stopped early, after 20 of 60 questions" in " ".join(results.warnings)
    assert len(results.to_dict()["stopped_early"]) == 1

    lab.run()
    whole = compare(lab.log, "released", "candidate", 0.3)
    assert (whole.questions, whole.stopped_early) == (60, None)

    answers(lab, 60, released="Fine.", candidate="Mended.", other="Well.")
    changed = lab.cli(*asked)
    assert changed.returncode == 3 and "has changed since its last run" in changed.stderr


def test_a_run_that_no_look_decides_ends_with_the_usual_test_on_each_criterion(lab, tmp_path):
    answers(lab, 25, old="Fine.", new="Fine.")
    criteria = [{"name": "relevance"}, {"name": "tone", "ask": "Polite?", "scale": "pass_fail"}]
    lab.write("a", design=BLINDED, criteria=criteria)
    with pytest.raises(InputError, match="none for tone"):
        run_comparison(lab.study, "old", "new", {"relevance": 0.1})
    assert not lab.log.exists()
    found = run_comparison(lab.study, "old", "new", {"tone": 0.01, "*": 2}, progress=False)
    assert (found.questions, found.stopped_early, found.exit_status) == (25, None, 6)
    assert [one.passes for one in found.criteria.values()] == [True, False]
    assert str(found).endswith("by the margin or more on tone.")

    assert list(power(lab.log, models=1).to_dict()["criteria"]) == ["relevance", "tone"]
    _, tone = export(lab.log, tmp_path / "out", "fastchat")
    assert tone == tmp_path / "out/blinded/tone/a_single.jsonl"
    lines = pl.read_ndjson(tone)
    assert lines.height == 50 and lines["judgment"].str.contains("[[", literal=True).all()


def test_a_run_that_cannot_go_on_gives_its_own_exit_status_and_no_verdict(lab):
    answers(lab, 30, old="Fine.", new="Fine.")
    lab.write("a", design=BLINDED)
    lab.behave(fault_rate=1, faults=[Fault.BAD_KEY])
    ended = lab.cli("compare", "study.toml", "old", "new", "--run")
    assert (ended.returncode, ended.stdout) == (4, "") and "Set a key that works" in ended.stderr


@pytest.mark.parametrize("obstacle", ["frozen", "shard", "batches"])
def test_a_run_that_could_not_stop_early_is_refused_before_any_call(lab, obstacle):
    licence = {
        "terms": "MIT",
        "source": "LICENSE",
        "read": "2026-01-01",
        "permits": ["rescoring", "publication"],
    }
    lab.write("a", each={"batch": obstacle == "batches"}, benchmark={"licence": licence})
    if obstacle == "frozen":
        assert lab.cli("freeze", "study.toml").returncode == 0
    elif obstacle == "shard":
        (lab.folder / "study.shard-1-of-2.duckdb").touch()
    ended = lab.cli("compare", "study.toml", "gpt-4", "claude-v1", "--run")
    assert ended.returncode == 2 and obstacle in ended.stderr and not lab.sent()


def test_models_that_play_each_other_get_strengths_and_a_late_one_pays_for_its_own_games(lab):
    endings = {"ash": "So.", "elm": "Well.", "oak": "Fine.", "yew": "Oops."}
    answers(lab, 12, **endings)
    lab.write("a", design=BLINDED | {"opponents": 2})
    lab.run()
    meetings = "SELECT count(*) FROM scores WHERE side = 'A' GROUP BY model, opponent"
    assert lab.sql(meetings) == [(8,)] * 6

    answers(lab, 12, **endings, fir="Good.")
    lab.run()
    assert len(lab.sent()) == 96 + 12 * 2 * 2
    results = analyse(lab.log).to_dict()
    for key in ("strengths", "strengths_style_adjusted"):
        assert {row["model"] for row in results[key]["blinded"]} == {*endings, "fir"}
    assert results["strengths"]["blinded"][-1]["model"] == "yew"
    found = compare(lab.log, "ash", "yew")
    assert (found.verdict, found.basis, found.questions) == ("worse", "head_to_head", 8)
    [games] = export(lab.log, lab.folder / "out", "fastchat")
    assert pl.read_ndjson(games).n_unique(["model_1", "model_2"]) == 10


@pytest.mark.parametrize(
    ("size", "opponents"), [(2, 2), (3, 1), (6, 2), (7, 2), (10, 4), (9, None)]
)
def test_every_pair_meets_about_equally_often_and_no_arrival_moves_a_game(size, opponents):
    models, questions = [f"m{n}" for n in range(size)], [f"q{n}" for n in range(23)]
    joined = pairings.joining(None, models, questions)
    first = pairings.games(joined, opponents, seed=1)
    met = Counter(game for games in first.values() for game in games)
    assert len(met) == size * (size - 1) / 2 and max(met.values()) - min(met.values()) <= 1

    grown = pairings.joining(joined, [*models, "late"], [*questions, "later"])
    second = pairings.games(grown, opponents, seed=1)
    rivals = Counter()
    for question, games in first.items():
        added = set(second[question]) - set(games)
        assert set(games) <= set(second[question]) and len(added) == (opponents or size)
        rivals.update(rival for late, rival in added if late == "late")
    assert len(rivals) == size and max(rivals.values()) - min(rivals.values()) <= 1
