import json
import sys

import pytest

from blindpanel.transforms import InputError
from blindpanel.transforms.readers import read_benchmark
from blindpanel.transforms.responses import Exchange

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def sample(sample_id, content, epoch=1, history=()):
    reply = {"role": "assistant", "content": content}
    return {
        "id": sample_id,
        "epoch": epoch,
        "target": "Because",
        "messages": [
            {"role": "system", "content": "Be brief."},
            *history,
            {"role": "user", "content": "attachment://ab"},
            reply,
        ],
        "output": {"choices": [{"message": reply}] if content is not None else []},
        "attachments": {"ab": "Why?"},
    }


def eval_log(path, *samples, task="quiz", compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("header.json", json.dumps({"eval": {"model": "acme/oak", "task": task}}))
        for each in samples:
            archive.writestr(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each))
    return path


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_inspect_log_gives_the_visible_answer_and_its_target(tmp_path, compression):
    content = [{"type": "reasoning", "reasoning": "Hm"}, {"type": "text", "text": "So."}]
    path = eval_log(tmp_path / "a.eval", sample(1, content), compression=compression)
    (response,) = read_benchmark(path).responses
    assert (response.model, response.question_id) == ("acme/oak", "1")
    assert response.exchanges == (Exchange("Why?", "So.", "Because"),)


def test_an_inspect_conversation_is_judged_on_its_last_answer(tmp_path):
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    path = eval_log(tmp_path / "a.eval", sample(1, "So.", history=history))
    (response,) = read_benchmark(path).responses
    assert response.exchanges == (Exchange("Hi", "Hello"), Exchange("Why?", "So.", "Because"))


def test_failed_samples_and_later_epochs_are_reported(tmp_path):
    path = eval_log(tmp_path / "a.eval", sample(1, "a"), sample(1, "b", epoch=2), sample(2, None))
    benchmark = read_benchmark(path)
    assert [response.answer for response in benchmark.responses] == ["a"]
    assert benchmark.notes == (
        "a.eval: 1 samples of later epochs are left out.",
        "acme/oak: 1 of 2 answers absent, and not judged.",
    )


def test_tasks_in_one_folder_keep_their_samples_apart(tmp_path):
    eval_log(tmp_path / "a.eval", sample(1, "a"), task="maths")
    eval_log(tmp_path / "b.eval", sample(1, "b"), task="law")
    assert [r.question_id for r in read_benchmark(tmp_path).responses] == ["law/1", "maths/1"]


def test_a_cut_inspect_log_is_bad_input(tmp_path):
    path = eval_log(tmp_path / "a.eval", sample(1, "a"))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a complete Inspect log"):
        read_benchmark(path)


def harness_samples(folder, *changes):
    row = {"doc_id": 0, "target": 4, "arguments": [["2+2?", {}]], "resps": [[" 5"]]}
    folder.mkdir(exist_ok=True)
    path = folder / "samples_sums_2026-01-02T03-04-05.678.jsonl"
    path.write_text("\n".join(json.dumps(row | change) for change in changes))
    return path


def test_a_harness_answer_is_read_once_whatever_the_filters(tmp_path):
    path = harness_samples(tmp_path / "acme__oak", {"filter": "strict"}, {"filter": "loose"})
    (response,) = read_benchmark(path).responses
    assert (response.model, response.category) == ("acme/oak", "sums")
    assert response.exchanges == (Exchange("2+2?", " 5", "4"),)


def test_the_harnesss_results_file_names_the_model(tmp_path):
    harness_samples(tmp_path, {})
    (tmp_path / "results_2026-01-02T03-04-05.678.json").write_text('{"model_name": "elm"}')
    benchmark = read_benchmark(tmp_path)
    assert (benchmark.responses[0].model, len(benchmark.files)) == ("elm", 2)


def test_the_harnesss_output_folder_gives_every_model_in_it(tmp_path):
    harness_samples(tmp_path / "acme__oak", {})
    harness_samples(tmp_path / "acme__elm", {})
    assert [(r.model, r.question_id) for r in read_benchmark(tmp_path).responses] == [
        ("acme/elm", "sums/0"),
        ("acme/oak", "sums/0"),
    ]


def test_log_likelihoods_are_not_answers(tmp_path):
    with pytest.raises(InputError, match="line 1: there is no generated text"):
        read_benchmark(harness_samples(tmp_path, {"resps": [[["-1.5", "False"]]]}))


@pytest.mark.parametrize(
    ("pattern", "count"), [("inspect/*.eval", 10), ("inspect/*.json", 3), ("lm_eval/*.jsonl", 10)]
)
def test_real_logs_are_read_unedited(data, pattern, count):
    (path,) = (data / "formats").glob(pattern)
    exchanges = [response.exchanges[-1] for response in read_benchmark(path).responses]
    assert len(exchanges) == count
    assert all(each.question and each.answer and each.reference for each in exchanges)


@pytest.mark.parametrize(
    "prompt",
    [
        "<|im_start|>system\nYou are Qwen.<|im_end|>\n<|im_start|>user\n2+2?<|im_end|>\n",
        "<|start_header_id|>user<|end_header_id|>\n\n2+2?<|eot_id|>",
        "<s>[INST] 2+2? [/INST]",
    ],
)
def test_a_chat_template_in_a_harness_prompt_is_not_shown(tmp_path, prompt):
    path = harness_samples(tmp_path, {"arguments": {"gen_args_0": {"arg_0": prompt}}})
    assert read_benchmark(path).responses[0].question == "2+2?"
