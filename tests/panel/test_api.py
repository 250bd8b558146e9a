import asyncio
import json
from statistics import fmean

import polars as pl
import pytest

from blindpanel.analysis import analyse
from blindpanel.panel import Study, run, run_async, status
from blindpanel.store import LogError, query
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

    lab.write("a", {"max_connections": 8}, design={"repeats": 50})
    assert asyncio.run(count_tasks()) < 30
    assert lab.one("SELECT count(score) FROM scores") == 600


def test_bad_input_raises():
    with pytest.raises(InputError, match="Did you mean 'design'"):
        Study.build(pl.DataFrame(), ["vllm/a"], desing={})


@pytest.mark.parametrize("function", [analyse, status, lambda target: query(target, "SELECT 1")])
def test_rows_in_place_of_a_log_are_refused_with_the_way_to_make_one(function):
    with pytest.raises(LogError, match=r"not DataFrame\. To judge your rows"):
        function(pl.DataFrame({"prompt": ["Why?"]}))


def test_a_trials_summary_says_that_there_is_more(lab):
    lab.write("a")
    assert "These counts are for the first 2 responses" in lab.run(limit=2)._repr_html_()


@pytest.mark.local_model
def test_a_real_small_model_s_rating_is_weighted_by_its_own_probabilities(lab):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    frame = pl.DataFrame({"prompt": ["What is the capital of France?"], "response": ["Paris."]})
    keys = {"design": {"kind": "official"}, "analysis": {"min_families": 1}}
    assert run(Study.build(frame, [f"hf/{name}"], log=lab.log, **keys)).exit_status == 0
    [(request, score)] = lab.sql("SELECT request, score FROM calls JOIN scores USING (call_id)")

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    asked = "\n\n".join(message["content"] for message in json.loads(request)["messages"])
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": asked}], tokenize=False, add_generation_prompt=True
    )

    def next_digit(text):
        tokens = tokenizer(prompt + text, add_special_tokens=False, return_tensors="pt")
        chances = model(**tokens).logits[0, -1].softmax(-1)
        return [chances[tokenizer.convert_tokens_to_ids(str(n))].item() for n in range(10)]

    # This model writes 10 as two tokens, of which the first is also the whole of 1.
    weights = next_digit("Rating: [[")[1:]
    weights.append(weights[0] * next_digit("Rating: [[1")[0])
    weights[0] -= weights[-1]
    assert score == pytest.approx(fmean(range(1, 11), weights), abs=1e-3)
