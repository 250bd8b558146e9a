"""Edition 1's prompts and call ids never change: a started study would pay for them again."""

import json

import pytest


def write_and_freeze(lab, study):
    """Gives the lock's digest of all the prompts."""
    lab.study.write_text("edition = 1\n" + study.replace("SERVER", lab.server.url))
    ended = lab.cli("freeze", "study.toml")
    assert ended.returncode == 0, ended.stderr
    lock = json.loads((lab.folder / "study.lock.json").read_text())
    return lock["frozen"]["design"]["hashes"]["prompts"]


@pytest.mark.parametrize(
    "design", ["factorial_and_probe", "own_rubric", "official", "pairs", "own_pair_rubric"]
)
def test_its_requests_and_ids_are_those_of_the_first_release(lab, unpack, finishes_as, design):
    expected = unpack("prompts")[design]
    digest = write_and_freeze(lab, expected["study"])
    finishes_as(expected)
    assert digest == expected["digest"]


@pytest.mark.parametrize("design", ["paired", "pairs"])
def test_its_prompts_for_mt_bench_are_those_of_the_first_release(lab, unpack, data, design):
    expected = unpack("mt_bench")[design]
    (lab.folder / "mt_bench").symlink_to(data / "mt_bench")
    assert write_and_freeze(lab, expected["study"]) == expected["digest"]


def test_the_newest_edition_would_change_these_prompts_so_the_fixtures_guard_something(lab, unpack):
    expected = unpack("frozen")
    for name in ("study.duckdb", "study.lock.json", "answers/quiz.jsonl"):
        (lab.folder / name).unlink()
    lab.run()
    blinded = lab.sql("SELECT request FROM calls JOIN arms USING (arm_code) WHERE arm = 'blinded'")
    then, now = " ".join(expected["without_log"]["sent"]), " ".join(row[0] for row in blinded)
    assert "How long should green tea steep?" in now
    for text in ("As of my last update", "$ERROR$"):
        assert text in then
        assert text not in now
