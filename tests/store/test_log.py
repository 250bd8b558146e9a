"""Queries of a real log, from the file and through the process that holds it."""

import contextlib

import duckdb
import pytest

from blindpanel.store import LogError, query
from blindpanel.store.database import connect, shed_cache
from blindpanel.store.formats import migrate
from blindpanel.store.log import Log
from blindpanel.store.reader import Reader

VIEWS = {
    "calls": "attempt_id call_id attempt run_id kind judge family model question_id turn arm_code "
    "repeat side started_at latency_ms http_status outcome request response reply served_model "
    "input_tokens output_tokens cost_usd",
    "scores": "call_id model question_id turn category arm judge family repeat side send_index "
    "status score reason",
    "panel_scores": "model question_id turn arm families score",
    "arms": "arm arm_code identity provider self_reference length",
    "edits": "model question_id turn cue before after",
    "responses": "model question_id turn category question answer",
    "probes": "model question_id turn arm judge guess truth",
    "runs": "run_id started_at ended_at version settings",
}


@pytest.fixture(params=["file", "live"])
def log(request, tmp_path):
    path = tmp_path / "it's a.duckdb"
    with contextlib.ExitStack() as holding:
        holding.enter_context(Log(path)).begin_run("one", "0", {})
        if request.param == "file":
            holding.close()
        yield path


def test_the_views_keep_their_columns(log):
    with Reader(log) as reader:
        for view, columns in VIEWS.items():
            assert set(columns.split()) <= set(reader.frame(f"FROM {view}").columns)


def test_a_query_cannot_write_to_the_log_or_touch_files(log):
    out = log.with_name("out.csv")
    for text in [
        "DELETE FROM log_runs",
        "COMMIT; DELETE FROM log_runs",
        "WITH d AS (DELETE FROM log_runs RETURNING *) SELECT * FROM d",
        "EXPLAIN ANALYZE DELETE FROM log_runs",
        "FROM query('DELETE FROM log_runs')",
        f"COPY runs TO '{out}'",
        f"ATTACH '{out}'",
        f"FROM read_text('{__file__}')",
        "SET enable_external_access = true",
        "FROM checkpoint()",
        "",
    ]:
        with pytest.raises(LogError):
            query(log, text)
    assert query(log, "FROM runs").height == 1
    assert not out.exists()


def test_everyday_queries_work(log):
    assert query(log, "SELECT now() - now() AS gap, sum(1) AS n, [1] AS l;").row(0) == (
        "00:00:00",
        1,
        [1],
    )
    assert query(log, "FROM range(10000)").height == 10_000
    assert "call_id" in query(log, "DESCRIBE calls")["column_name"]
    assert query(log, "SUMMARIZE runs").height == 5
    assert query(log, "PIVOT runs ON version IN ('0') USING count(*) GROUP BY run_id").shape == (
        1,
        2,
    )
    with pytest.raises(LogError, match=r"IN \("):
        query(log, "PIVOT runs ON version USING count(*)")
    with pytest.raises(LogError, match="scores"):
        query(log, "FROM scors")


def test_a_greedy_query_does_not_fail_the_writer(tmp_path):
    with Log(tmp_path / "a.duckdb") as log:
        with pytest.raises(LogError):
            query(log.path, "SELECT list(repeat('x', 1000) || range) FROM range(10000000)")
        log.begin_run("one", "0", {})
        assert query(log.path, "FROM runs").height == 1


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("INSERT INTO log_format (version) VALUES (99)", "Upgrade"),
        ("DROP TABLE log_format", "no blindpanel log"),
    ],
)
def test_a_newer_or_foreign_file_is_refused(tmp_path, change, said):
    path = tmp_path / "a.duckdb"
    with Log(path):
        pass
    with duckdb.connect(path) as plain:
        plain.execute(change)
    with pytest.raises(LogError, match=said):
        query(path, "SELECT 1")
    with pytest.raises(LogError, match=said), Log(path):
        pass


def test_a_plain_client_reads_every_view_under_any_name(lab):
    lab.write()
    lab.run()
    with duckdb.connect() as plain:
        plain.execute(f"ATTACH '{lab.log}' AS mine (READ_ONLY)")
        counts = [len(plain.execute(f"FROM mine.{view}").fetchall()) for view in VIEWS]
    assert counts == [36, 36, 12, 2, 0, 6, 0, 1]


def test_no_stored_view_calls_if_which_a_client_of_duckdb_1_4_cannot_run(log):
    calling = r"SELECT view_name FROM duckdb_views() WHERE NOT internal AND sql ~ '.*\bif\W?\(.*'"
    assert query(log, calling).rows() == []


def test_shedding_the_cache_frees_memory_and_loses_neither_rows_nor_the_limit(tmp_path):
    used = (
        "FROM duckdb_memory() SELECT sum(memory_usage_bytes)/1e6, current_setting('memory_limit')"
    )
    with contextlib.closing(
        connect(tmp_path / "a.duckdb", tmp_path / "spill", migrate, write=True)
    ) as log:
        log.execute("CREATE TABLE memory.held AS SELECT hash(range) AS n FROM range(16_000_000)")
        [(before, limit)] = log.execute(used).fetchall()
        shed_cache(log)
        [(after, restored)] = log.execute(used).fetchall()
        assert after < 100 < before
        assert restored == limit
        assert log.execute("SELECT count(*) FROM memory.held WHERE n >= 0").fetchall() == [(16e6,)]


def test_a_bug_in_our_sql_is_not_blamed_on_the_disk(tmp_path):
    with Log(tmp_path / "a.duckdb") as log, pytest.raises(duckdb.BinderException):
        log.execute("SELECT no_such_column FROM log_runs")


@pytest.mark.parametrize("reply", ["Plain. [[7]]", 'A \0, é, 😀 and "\\u0041"\n[[7]]', "7"])
def test_a_reply_is_stored_once_and_the_view_gives_it_back_exactly(lab, reply):
    lab.answers(1)
    lab.behave(script=lambda _: reply)
    lab.write()
    lab.run()
    assert lab.sql("SELECT DISTINCT reply FROM calls") == [(reply,)]
    assert lab.one("SELECT count(reply) FROM log_attempts") == 0
