import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from blindpanel.panel import merge
from blindpanel.panel.labelling.sample import draw_sample
from blindpanel.store.labels import append_labels
from blindpanel.store.log import Log

SCORES = "SELECT call_id, send_index, score FROM scores ORDER BY call_id"


def test_three_shards_merged_give_the_scores_of_one_run_with_no_call_sent_twice(lab):
    lab.answers(10)
    lab.write()
    lab.run()
    whole = lab.sql(SCORES)
    lab.log.unlink()
    for shard in ("1/3", "2/3", "3/3"):
        assert lab.run(shard=shard).exit_status == 0
    assert "New attempts: 120" in lab.cli("merge", "study.toml").stdout
    assert "New attempts: 0" in lab.cli("merge", "study.toml").stdout
    assert lab.sql(SCORES) == whole
    assert lab.one("SELECT count(DISTINCT (model, question_id, run_id)) FROM calls") == 20
    lab.run()
    assert len(lab.sent()) == 240


def test_labels_come_with_their_shard_and_a_raters_latest_counts(lab):
    lab.write("a")
    lab.run(shard="1/2")
    shard = lab.folder / "study.shard-1-of-2.duckdb"
    merge(lab.study)
    item = draw_sample(shard)[0]
    append_labels(shard, [item.label(*said) for said in [("a", "1"), ("a", "2"), ("b", "3")]])
    append_labels(lab.log, [item.label("b", "4")])
    merge(lab.study)
    assert lab.sql("SELECT rater, score FROM labels ORDER BY 1") == [("a", 2), ("b", 4)]


def test_nothing_is_paid_twice_between_a_trial_the_shards_and_a_whole_run(lab):
    lab.answers(10)
    lab.write()
    lab.run(limit=5)
    lab.run(shard="1/2")
    with pytest.raises(Exception, match="another split"):
        lab.run(shard="1/3")
    assert lab.run().exit_status == 0
    assert len(lab.sent()) == lab.one("SELECT count(*) FROM calls") == 120


def test_of_a_whole_run_and_a_shard_that_start_together_only_one_sends(lab, monkeypatch):
    opening = Log.__enter__

    def slowly(log):  # By now each has looked for the other, unless they take turns.
        time.sleep(0.5)
        return opening(log)

    monkeypatch.setattr(Log, "__enter__", slowly)
    lab.behave(latency_s=1)
    lab.write("a")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(lab.run), pool.submit(lab.run, shard="1/2")]
    [refused] = filter(None, (run.exception() for run in runs))
    assert "a run in progress" in str(refused)
    [[tally]] = (run.result().tallies for run in runs if not run.exception())
    assert len(lab.sent()) == tally.planned


def test_the_shard_of_another_study_is_refused(lab):
    lab.write("abd")
    lab.run(shard="1/2")
    lab.write()
    ended = lab.cli("merge", "study.toml")
    assert ended.returncode == 2
    assert "study.shard-1-of-2.duckdb is a shard of another study" in ended.stderr


def test_shards_divide_the_budget(lab):
    lab.answers(60)
    priced = {"price": {"input": 100, "output": 400}, "params": {"max_tokens": 300}}
    lab.write(each=priced, run={"budget_usd": 6})
    spent = [lab.run(shard=shard).judges["cost_usd"].sum() for shard in ("1/2", "2/2")]
    assert all(2.5 < usd <= 3 for usd in spent)
    (lab.folder / "study.shard-2-of-2.duckdb").unlink()  # It is still on its own machine.
    lab.cli("merge", "study.toml")
    assert lab.run(shard="1/2").judges["cost_usd"].sum() <= 3


@pytest.mark.parametrize("text", ["0/2", "3/2", "half", "1/0"])
def test_a_shard_that_cannot_be_is_refused(lab, text):
    lab.write()
    assert lab.cli("run", "study.toml", "--shard", text).returncode == 2


def test_on_dask_with_a_worker_killed_midway_the_study_finishes(lab):
    from distributed import LocalCluster

    from blindpanel.store.live import Holder

    lab.answers(40)
    lab.behave(latency_s=0.1)
    lab.write(each={"max_connections": 4})
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=lab.folder / "dask",
        silence_logs="CRITICAL",
    ) as cluster:
        child = lab.start("run", "study.toml", "--scheduler", cluster.scheduler_address)
        shard = lab.folder / "study.shard-1-of-2.duckdb"
        lab.until(lambda: len(lab.sent()) > 100 and Holder.of(shard))
        os.kill(Holder.of(shard).pid, signal.SIGKILL)
        assert child.wait(90) == 0, child.stderr.read()
    shutil.rmtree(lab.folder / "dask")
    assert (
        lab.one("SELECT count(score) FROM scores") == lab.one("SELECT count(*) FROM calls") == 480
    )
    assert lab.one("SELECT count(*) FROM runs") == 3
