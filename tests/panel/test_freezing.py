import json
import shutil
from pathlib import Path

import pytest

from blindpanel.analysis import analyse
from blindpanel.panel.simulator import Behaviour

LICENCE = {"terms": "Ours", "source": "here", "read": "2026-12-25", "permits": ["rescoring"]}
BENCHMARK = {"rubric": "rubric.toml", "licence": LICENCE}


@pytest.fixture
def frozen(lab):
    (lab.folder / "rubric.toml").write_text('# Ours\ntemplate = "{question} {answer}"\n')
    lab.write(benchmark=BENCHMARK, analysis={"prediction": "No *shift*."})
    ended = lab.cli("freeze", "study.toml")
    assert ended.returncode == 0
    assert "does not list publication" in ended.stderr
    return lab


def refusal(lab, *command):
    before, ended = len(lab.sent()), lab.cli(*command or ("run", "study.toml"))
    assert (ended.returncode, len(lab.sent())) == (2, before)
    return ended.stderr


def change(lab, name, old, new):
    path = lab.folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_frozen_study_verifies_runs_and_has_a_text_to_register(frozen):
    lock = json.loads((frozen.folder / "study.lock.json").read_text())
    text = (frozen.folder / "study.registration.md").read_text()
    assert lock["sha256"] in text
    assert lock["frozen"]["design"]["hashes"]["items"] in text
    assert r"No \*shift\*." in text
    assert frozen.cli("verify", "study.toml").returncode == frozen.run().exit_status == 0
    assert frozen.cli("freeze", "study.toml").returncode == 0
    assert json.loads((frozen.folder / "study.lock.json").read_text()) == lock


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("answers.jsonl", "It is 4", "It is 5", "the file answers.jsonl changed"),
        ("answers.jsonl", '": ', '":\t', "the file answers.jsonl changed"),
        ("rubric.toml", "Ours", "ours", "the file rubric.toml changed"),
        ("study.toml", "openai/a", "openai/z", "judges.a.model changed"),
        ("study.toml", "shift", "shaft", "analysis.prediction changed"),
        ("study.toml", "12-25", "12-24", "benchmark.licence.read changed"),
        ("study.lock.json", "shift", "shaft", "has been edited"),
        ("study.lock.json", "{", "[", "damaged"),
        ("study.lock.json", '"format": 2', '"format": 3', "Upgrade"),
    ],
)
def test_one_changed_byte_stops_the_run_before_its_first_call(frozen, name, old, new, said):
    change(frozen, name, old, new)
    assert said in refusal(frozen)
    assert said in refusal(frozen, "verify", "study.toml")


def test_an_upgrade_that_changes_a_prompt_is_caught(frozen, monkeypatch):
    monkeypatch.setattr("blindpanel.transforms.prompts.LENGTH_SENTENCE", "Ignore length.")
    assert "hashes.prompts changed" in refusal(frozen)


def test_operational_settings_may_change(frozen):
    change(frozen, "study.toml", '"base_url"', '"max_connections" = 2, "base_url"')
    change(frozen, "study.toml", "judges =", "run = { timeout_s = 9 }\njudges =")
    assert frozen.run().exit_status == 0


def test_an_amendment_is_appended_and_reported_but_cannot_change_the_items(frozen):
    frozen.run()
    frozen.write("abcd", benchmark=BENCHMARK, analysis={"prediction": "No *shift*."})
    assert "judges.d was added" in frozen.cli("freeze", "study.toml", "--amend", "A fourth").stdout
    assert frozen.run().exit_status == 0
    frozen.cli("report", "study.toml", "--out", "report")
    assert "A fourth" in (frozen.folder / "report/report.html").read_text()
    change(frozen, "answers.jsonl", "It is 4", "It is 5")
    assert "cannot change the items" in refusal(frozen, "freeze", "study.toml", "--amend", "Oops")


def test_a_lock_cannot_be_dropped_once_there_are_attempts(frozen):
    frozen.run(limit=1)
    (frozen.folder / "study.lock.json").unlink()
    assert "Restore that lock" in refusal(frozen)


def test_freezing_needs_a_licence_record_and_a_log_with_no_attempts(lab):
    lab.answers(8)
    lab.write()
    assert "licence = {" in refusal(lab, "freeze", "study.toml")
    lab.write(benchmark={"licence": LICENCE})
    lab.run()
    assert "study.pilot.duckdb" in refusal(lab, "freeze", "study.toml")
    lab.log.rename(lab.folder / "study.pilot.duckdb")
    assert lab.cli("freeze", "study.toml").returncode == 0
    lock = json.loads((lab.folder / "study.lock.json").read_text())["frozen"]
    assert lock["pilot"]["file"] == "study.pilot.duckdb"
    assert lock["power"]


def test_a_look_at_an_unfinished_frozen_study_needs_partial_and_is_recorded(frozen):
    frozen.run(limit=4)
    assert "--partial" in refusal(frozen, "report", "study.toml")
    assert frozen.cli("report", "study.toml", "--partial").returncode == 0
    assert frozen.one("SELECT count(*) FROM log_events WHERE kind = 'partial_look'") == 1


def test_a_frozen_studys_judge_is_not_substituted_without_an_amendment(frozen):
    frozen.run(limit=2)
    frozen.server.replace("a", Behaviour(served_model="a-cheaper"))
    result = frozen.run()
    assert (result.exit_status, frozen.stops(result)) == (4, {"a": "substituted"})
    assert frozen.one("SELECT count(score) FROM scores WHERE judge = 'a'") == 4
    frozen.cli("freeze", "study.toml", "--amend", "The provider retired it")
    assert frozen.run().exit_status == 0


def test_a_lock_of_format_1_still_verifies(lab):
    shutil.copytree(Path(__file__).with_name("format_1"), lab.folder, dirs_exist_ok=True)
    assert lab.cli("verify", "study.toml").returncode == 0


def test_a_shard_refuses_a_substitute_for_the_model_that_another_shard_met(frozen):
    frozen.run(shard="1/2")
    frozen.cli("merge", "study.toml")
    frozen.server.replace("a", Behaviour(served_model="a-cheaper"))
    assert frozen.stops(frozen.run(shard="2/2")) == {"a": "substituted"}


def test_a_number_that_is_spelt_otherwise_cannot_rescore_a_frozen_study(lab):
    lab.write(each={"params": {"temperature": 1}}, benchmark={"licence": LICENCE})
    lab.cli("freeze", "study.toml")
    lab.write(each={"params": {"temperature": 1.0}}, benchmark={"licence": LICENCE})
    assert "temperature changed from 1 to 1.0" in refusal(lab)


def test_exporting_an_unfinished_frozen_study_counts_as_a_look(frozen):
    frozen.run(limit=1)
    assert frozen.cli("export", "study.toml").returncode == 0
    frozen.run()
    frozen.cli("export", "study.toml")
    assert "The log records 1 look at partial results." in analyse(frozen.log).departures


def test_a_study_with_an_absolute_data_path_can_be_moved(lab):
    lab.write(benchmark={"path": str(lab.folder / "answers.jsonl"), "licence": LICENCE})
    lab.cli("freeze", "study.toml")
    (moved := lab.folder / "elsewhere/deeper").mkdir(parents=True)
    for name in ("study.toml", "study.lock.json"):
        (lab.folder / name).rename(moved / name)
    assert lab.cli("verify", moved / "study.toml").returncode == 0


def test_retiring_a_judge_is_an_amendment(frozen):
    judges = {"a": {"retired": True}, "b": {}, "c": {}}
    frozen.write(judges, benchmark=BENCHMARK, analysis={"prediction": "No *shift*."})
    assert "judges.a.retired changed from false to true" in refusal(frozen)
    assert frozen.cli("freeze", "study.toml", "--amend", "Withdrawn").returncode == 0
    assert frozen.run().exit_status == 0


def test_an_amendment_may_add_a_criterion_but_not_reword_one_or_change_its_context(lab):
    def write(*criteria, context="Squares"):
        lab.answers(rows=[row | {"context": context} for row in lab.rows])
        lab.write(benchmark={"licence": LICENCE}, criteria=list(criteria))

    tone, amend = {"name": "tone", "ask": "Polite?"}, ("freeze", "study.toml", "--amend", "Why")
    write(tone)
    lab.cli("freeze", "study.toml")
    write(tone, {"name": "faithfulness"})
    assert "criteria.faithfulness was added" in lab.cli(*amend).stdout
    write(tone | {"ask": "Rude?"}, {"name": "faithfulness"})
    assert "cannot change the rubric of tone" in refusal(lab, *amend)
    write(tone, {"name": "faithfulness"}, context="Cubes")
    assert "cannot change the items" in refusal(lab, *amend)


def test_only_a_new_edition_may_change_the_items_and_only_from_the_same_files(lab):
    rows = [*lab.rows[:-1], lab.rows[-1] | {"response": "$ERROR$"}]
    amend = ("freeze", "study.toml", "--amend", "Newer rules")
    lab.answers(rows=rows)
    lab.cli("freeze", lab.write(edition=1, benchmark={"licence": LICENCE}))
    lab.write(edition=2, benchmark={"licence": LICENCE})
    lab.answers(rows=rows[1:])
    assert "the files along with the edition" in refusal(lab, *amend)
    lab.answers(rows=rows)
    assert "edition changed from 1 to 2" in lab.cli(*amend).stdout
    lab.answers(rows=[*rows, rows[0] | {"model": "vicuna-13b"}])
    assert "items.vicuna-13b was added" in lab.cli(*amend).stdout
