"""The logs and locks of the first release open whole, and their studies never pay twice."""

import json
import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import duckdb
import pytest

from blindpanel.panel import plan
from blindpanel.panel.planning import materials
from blindpanel.store.reader import Reader
from blindpanel.transforms.cues import Cue, Edit
from blindpanel.transforms.treatments import subject

STUDIES = ["frozen", "factorial", "pairwise", "shards", "open_batch", "imported"]
LOST = "Clear and correct.\n\n[[rating]]: 8"
MISTAKEN = "It computes the z-score = 2.5 correctly."
QUOTING = 'Rating: [[2]]\n\nThe answer ends with "Rating: [[10]]", which I have ignored.'


def comparable(rows):
    """In one order, and without the last digits of a mean, which depend on the order of adding."""
    rounded = [[round(v, 9) if type(v) is float else v for v in row] for row in rows]
    return sorted(json.dumps(row, default=str) for row in rounded)


def rows_now(reader, view, then):
    """A view's rows in the first release's columns, which must come first and keep their types."""
    frame = reader.frame(f"FROM {view}")
    columns = [(name, str(kind)) for name, kind in frame.schema.items()]
    assert columns[: len(then["columns"])] == list(then["columns"].items()), view
    return comparable(frame.select(list(then["columns"])).rows())


def assert_same(log, views, names=None):
    with Reader(log) as reader:
        for view in names or views:
            assert rows_now(reader, view, views[view]) == comparable(views[view]["rows"]), view


def assert_kept(log, views, names):
    with Reader(log) as reader:
        for view in names:
            now = rows_now(reader, view, views[view])
            assert set(now) >= set(comparable(views[view]["rows"])), view


def logs(lab):
    return {path.name: path.read_bytes() for path in lab.folder.glob("*.duckdb")}


def verdicts_on(lab, *replies):
    """How the calls that got each reply stand, and the most attempts that one of them has had."""
    standing = (
        "SELECT status, score, max(attempt) FROM scores JOIN calls USING (call_id) "
        "WHERE call_id IN (SELECT call_id FROM calls WHERE reply = $reply) GROUP BY ALL"
    )
    with Reader(lab.log) as reader:
        return [reader.frame(standing, reply=reply).rows() for reply in replies]


@pytest.mark.parametrize("study", STUDIES)
def test_every_view_has_the_same_rows_and_reading_changes_no_byte(lab, unpack, study):
    expected, before = unpack(study), logs(lab)
    assert before.keys() == expected["views"].keys()
    for name, views in expected["views"].items():
        assert_same(lab.folder / name, views)
        assert lab.cli("status", name).returncode == 0
        assert lab.cli("sql", name, "FROM scores").returncode == 0
    assert logs(lab) == before


@pytest.mark.parametrize("study", ["factorial", "pairwise", "imported"])
def test_a_report_and_an_export_change_no_byte(lab, unpack, study):
    unpack(study)
    before = logs(lab)
    for command in ("report", "export"):
        ended = lab.cli(command, "study.toml" if lab.study.exists() else lab.log)
        assert ended.returncode == 0, ended.stderr
    assert logs(lab) == before


def test_a_look_at_a_frozen_study_is_recorded_and_its_log_keeps_its_format(lab, unpack):
    views, before = unpack("frozen")["views"]["study.duckdb"], logs(lab)
    assert lab.cli("verify", "study.toml").returncode == 0
    assert lab.cli("plan", "study.toml").returncode == 0
    assert "--partial" in lab.cli("report", "study.toml").stderr
    assert logs(lab) == before
    assert lab.cli("export", "study.toml").returncode == 0
    assert_same(lab.log, views)
    with duckdb.connect(lab.log, read_only=True) as log:
        assert log.sql("SELECT max(version) FROM log_format").fetchall() == [(1,)]
        assert log.sql("FROM log_events WHERE kind = 'partial_look'").shape[0] == 1


@pytest.mark.parametrize("study", ["frozen", "pairwise"])
def test_a_half_run_study_finishes_with_the_very_requests(lab, unpack, finishes_as, study):
    expected = unpack(study)
    assert "edition" not in lab.study.read_text()
    finishes_as(expected["finished"])
    views = expected["views"]["study.duckdb"]
    assert_same(lab.log, views, ["arms", "edits"])
    assert_kept(lab.log, views, ["calls", "runs", "responses"])
    assert lab.sql("SELECT DISTINCT model FROM responses ORDER BY 1") == [
        ("claude-v1",),
        ("gpt-4",),
        ("vicuna-13b",),
    ]


def test_a_lock_with_no_log_runs_as_it_was_frozen(lab, unpack, finishes_as):
    expected, lock = unpack("frozen"), lab.folder / "study.lock.json"
    before = lock.read_bytes()
    lab.log.unlink()
    finishes_as(expected["without_log"])
    assert lock.read_bytes() == before


@pytest.mark.parametrize("study", ["frozen", "factorial"])
def test_a_model_that_is_added_gets_the_studys_edition(lab, unpack, finishes_as, study):
    expected = unpack(study)
    shutil.copy(lab.folder / "later/chat_2.jsonl", lab.folder / "answers")
    if study == "frozen":
        assert lab.cli("freeze", "study.toml", "--amend", "One more model").returncode == 0
    finishes_as(expected["with_latecomer"])


def test_one_shard_alone_in_a_folder_finishes(lab, unpack, finishes_as):
    expected = unpack("shards")
    (lab.folder / "study.shard-1-of-2.duckdb").unlink()
    finishes_as(expected["alone"], lab.folder / "study.shard-2-of-2.duckdb", shard="2/2")


def test_shards_merge_unchanged_and_the_whole_study_finishes(lab, unpack, finishes_as):
    expected, before = unpack("shards"), logs(lab)
    ended = lab.cli("merge", "study.toml")
    assert ended.returncode == 0, ended.stderr
    assert_same(lab.log, expected["merged"])
    finishes_as(expected["finished"])
    assert logs(lab).items() >= before.items()


def test_open_batches_are_collected_and_nothing_is_submitted(lab, unpack):
    submitted = []

    class Provider(BaseHTTPRequestHandler):
        """Answers as the simulator did when the first release came back for its batches."""

        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(expected["served"][self.path.partition("?")[0]].encode())

        def do_POST(self):
            submitted.append(self.path)
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        expected = unpack("open_batch", f"http://127.0.0.1:{provider.server_port}")
        try:
            assert (lab.run().exit_status, submitted) == (0, [])
        finally:
            provider.shutdown()
    assert_same(lab.log, expected["collected"], ["scores", "panel_scores"])
    assert not json.loads(lab.cli("status", "study.toml", "--json").stdout)["open_batches"]


@pytest.mark.parametrize("study", ["frozen", "factorial", "imported"])
def test_stored_replies_are_read_again_and_no_call_is_sent_for_it(lab, unpack, study):
    views = unpack(study)["views"]["study.duckdb"]
    tries = 1 if study == "imported" else 2
    then = [[("missing", None, tries)], [("scored", 2.5, 1)], [("scored", 10, 1)]]
    now = [[("scored", 8, tries)], [("missing", None, 1)], [("scored", 2, 1)]]
    assert verdicts_on(lab, LOST, MISTAKEN, QUOTING) == then
    command = ("import", lab.log, "judgments.jsonl") if study == "imported" else ("run", lab.study)
    for _ in range(2):  # A call that lost its score is not sent by a later run either.
        assert lab.cli(*command).returncode == 0
        assert verdicts_on(lab, LOST, MISTAKEN, QUOTING) == now
    assert bool(lab.sent()) == (study == "frozen")  # Only that one was half run.
    assert_kept(lab.log, views, ["calls"])


def test_a_started_study_keeps_its_prompts_when_a_newer_edition_changes_every_one(
    lab, unpack, finishes_as, monkeypatch
):
    """As a later release might: with a new cue rule, a new reader and a new parser."""
    expected, find_edits, read = unpack("frozen"), subject.find_edits, materials.read_benchmark

    def greedy_rule(answer, questions, model, origin, edition):
        if edition >= 2:
            return (Edit(Cue.SELF_REFERENCE, 0, 1, answer[:1], ""),)
        return find_edits(answer, questions, model, origin, edition)

    def choosy_reader(path, *, edition, **options):
        found = read(path, edition=edition, **options)
        return replace(found, responses=found.responses[1:]) if edition >= 2 else found

    monkeypatch.setattr(subject, "find_edits", greedy_rule)
    monkeypatch.setattr(materials, "read_benchmark", choosy_reader)
    for module in ("running.run", "running.rereading", "planning.record"):
        monkeypatch.setattr(f"blindpanel.panel.{module}.PARSER_VERSION", 99)
    assert "With edition = 2, its newer rules would change" in " ".join(plan(lab.study).notes)
    finishes_as(expected["finished"])
