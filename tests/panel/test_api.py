import asyncio

import polars as pl
import pytest

from blindpanel.analysis import analyse
from blindpanel.panel import Study, run, run_async
from blindpanel.store import query
from blindpanel.transforms import InputError


def test_a_frame_goes_in_and_frames_come_out_inside_a_running_loop(lab):
    judges = [{"model": f"vllm/{n}", "family": n, "base_url": lab.server.url} for n in "abc"]
    study = Study.build(pl.DataFrame(lab.rows), judges, log=lab.log, seed=3)

    async def cell():
        return run(study, progress=False)

    assert asyncio.run(cell()).judges["scored"].to_list() == [12, 12, 12]
    assert query(study.log, "FROM panel_scores").height == 12
    assert analyse(study.log).leaderboard.height == 4


def test_cancelling_the_async_run_commits_and_frees_the_log(lab):
    async def cut_short():
        task = asyncio.create_task(run_async(lab.study, progress=False))
        await asyncio.to_thread(lab.until, lambda: len(lab.sent("b")) == 12 and lab.sent("a"))
        task.cancel()
        await asyncio.wait([task])

    lab.behave("a", latency_s=600)
    lab.write("ab")
    asyncio.run(cut_short())
    assert lab.one("SELECT count(*) FROM calls") >= len(lab.sent())
    lab.behave()
    assert asyncio.run(run_async(Study.load(lab.study), progress=False)).exit_status == 0


def test_many_calls_on_few_connections_keep_few_tasks(lab):
    async def count_tasks():
        task, most = asyncio.create_task(run_async(lab.study, progress=False)), 0
        while not task.done():
            most = max(most, len(asyncio.all_tasks()))
            await asyncio.sleep(0.005)
        return most

    lab.write("a", {"max_connections": 8}, design={"repeats": 250})
    assert asyncio.run(count_tasks()) < 30
    assert lab.one("SELECT count(score) FROM scores") == 3000


def test_bad_input_raises():
    with pytest.raises(InputError, match="Did you mean 'design'"):
        Study.build(pl.DataFrame(), ["vllm/a"], desing={})


@pytest.mark.local_model
def test_a_real_small_model_judges_in_process(lab):
    answers = {"good": "The capital of France is Paris.", "salad": "fork the of blue ran ran"}
    frame = pl.DataFrame(
        {"model": model, "prompt": "What is the capital of France?", "response": answer}
        for model, answer in answers.items()
    )
    study = Study.build(
        frame,
        ["hf/ibm-granite/granite-4.0-350m"],
        log=lab.log,
        design={"kind": "official"},
        analysis={"min_families": 1},
    )
    assert run(study).exit_status == 0
    scores = dict(lab.sql("SELECT model, score FROM scores"))
    assert 1 < scores["salad"] < scores["good"] < 10
