"""Answers as people keep them: conversations, pairs, further columns, and what is not answers."""

import gzip
import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from blindpanel.transforms import InputError
from blindpanel.transforms.readers import read_benchmark, read_columns, read_frame

FILES = Path(__file__).parent / "files"
LEAVES, CHLOROPHYLL = "Why do leaves turn red?", "Chlorophyll fades and red pigments show."
TWELVE = "What is 12 times 12?"


def judged(benchmark):
    return sorted((r.model, r.turn, r.question, r.answer) for r in benchmark.responses)


def read(rows, **options):
    return read_frame(rows, name="oak", **options)


def chat(*texts, system=None):
    turns = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    return [{"role": "system", "content": system}, *turns] if system else turns


def noted(benchmark, words):
    return any(words in note for note in benchmark.notes)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("messages.jsonl", [(1, LEAVES, CHLOROPHYLL), (2, "And yellow?", "Carotenoids.")]),
        ("sharegpt.json", [(1, TWELVE, "144."), (1, LEAVES, CHLOROPHYLL)]),
        (
            "alpaca_instruction_input.json",
            [
                (1, "Translate into French.\n\nGood morning", "Bonjour"),
                (1, "Translate into French.\n\nThank you", "Merci"),
            ],
        ),
    ],
)
@pytest.mark.parametrize("edition", [1, 2])
def test_conversations_and_instructions_need_no_mapping(name, expected, edition):
    assert [row[1:] for row in judged(read_benchmark(FILES / name, edition=edition))] == expected


@pytest.mark.parametrize(
    ("name", "shrug"),
    [("arena_pairs.csv", "I do not know."), ("arena_conversations.jsonl", "No idea.")],
)
def test_a_row_of_two_answers_gives_one_to_each_model(name, shrug):
    benchmark = read_benchmark(FILES / name)
    assert judged(benchmark) == [
        ("elm-13b", 1, TWELVE, shrug),
        ("elm-13b", 1, LEAVES, shrug),
        ("oak-7b", 1, TWELVE, "144."),
        ("oak-7b", 1, LEAVES, CHLOROPHYLL),
    ]
    assert noted(benchmark, "like labels")


def test_pairs_may_repeat_an_answer_but_not_change_it():
    row = {"prompt": "Q", "model_a": "a", "response_a": "A", "model_b": "b", "response_b": "B"}
    assert len(read([row, row | {"model_b": "c"}]).responses) == 3
    with pytest.raises(InputError, match="row 2: a second answer of 'a'"):
        read([row, row | {"response_a": "Another"}])


def test_a_pair_with_no_models_is_named_by_its_columns():
    rows = [{"chosen": chat("Q", "Good"), "rejected": chat("Q", "Bad")}]
    assert judged(read(rows)) == [("chosen", 1, "Q", "Good"), ("rejected", 1, "Q", "Bad")]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("promptfoo_results.json", "promptfoo's results.*docs/inputs.md"),
        ("deepeval_test_run.json", "deepeval.*docs/inputs.md"),
        ("batch_output.jsonl", "a batch's output, which has the answers and no prompts"),
        ("lfs_pointer.parquet", "Git LFS"),
    ],
)
@pytest.mark.parametrize("reader", [read_benchmark, read_columns])
def test_a_file_that_cannot_be_used_is_named_for_what_it_is(reader, name, words):
    with pytest.raises(InputError, match=words):
        reader(FILES / name)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.jsonl.gz", gzip.compress(b"{}"), "compressed"),
        ("a.csv", b"<!DOCTYPE html><html>", "a web page"),
        ("a.jsonl", b'{"custom_id": "1", "body": {"messages": []}}', "a batch's input"),
        ("a.csv", b"question_id,model,score\n1,oak,3", "a table of verdicts"),
    ],
)
def test_other_mistaken_files_are_named_too(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_benchmark(tmp_path / name)


def test_the_manuals_lines_flatten_promptfoo_and_deepeval(tmp_path, monkeypatch):
    page = (FILES.parents[2] / "docs/inputs.md").read_text()
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))
    exec(page.partition("```python")[2].partition("```")[0], {})
    promptfoo, deepeval = (read_benchmark(Path(f"{n}.parquet")) for n in ("promptfoo", "deepeval"))
    assert len(promptfoo.responses) == 4
    assert ("oak-7b #0", 1, TWELVE, "144.") in judged(promptfoo)
    assert judged(deepeval) == [
        ("deepeval", 1, TWELVE, "144."),
        ("deepeval", 1, LEAVES, CHLOROPHYLL),
    ]


def test_pred_is_judged_beside_a_gold_answer_and_edition_1_is_told():
    path = FILES / "gold_in_answer.csv"
    [new] = read_benchmark(path, models=["oak-7b"], questions=["cf0f51c999a0"]).responses
    assert (new.answer, new.exchanges[0].reference) == ("121", "144")
    old = read_benchmark(path, edition=1)
    assert {r.answer for r in old.responses} == {"144", "Lima"}
    assert noted(old, "'answer' is judged, and 'pred' is not")
    assert not read_benchmark(path, columns={"response": "answer"}).notes


def test_a_failed_call_is_an_absent_answer_and_edition_1_is_told():
    new, old = (read_benchmark(FILES / "fastchat_error_answer", edition=n) for n in (2, 1))
    assert [r.answer for r in new.responses] == ["Hat."]
    assert [r.answer for r in old.responses] == ["Hat.", "$ERROR$"]
    assert noted(new, "1 of 2 answers absent")
    assert noted(old, "1 answer is $ERROR$")


def test_reasoning_is_counted_and_dropped_only_on_request():
    path = FILES / "think_in_answers.jsonl"
    kept, dropped = (read_benchmark(path, models=["oak-7b"], reasoning=r) for r in ("keep", "drop"))
    assert all(r.answer.startswith("<think>") for r in kept.responses)
    assert noted(kept, "2 answers hold reasoning")
    assert [r.answer for r in dropped.responses] == ["", "144."]
    assert noted(dropped, "In 1 no answer follows")


@pytest.mark.parametrize(
    ("answer", "bare"),
    [
        ("<THINKING>a</THINKING> B", "B"),
        ("[THINK]a[/THINK]B", "B"),
        ("◁think▷a◁/think▷B", "B"),
        ("The template opened it.\n</think>\nB", "B"),
        ("<think>a</think>B.\n<think>c</think>D", "B.\nD"),
        ("<think>```\nunclosed code</think>B", "B"),
        ("<think>a</thought>b</think>C", "C"),
        ("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>B<|return|>", "B"),
        ("Models write <think> and </think> round it. ", None),
        ("Like so:\n```\n<think>a</think>\n```\n", None),
        ("Use `</think>` to close it.", None),
    ],
)
def test_a_tag_is_reasoning_only_where_a_model_would_write_it(answer, bare):
    [response] = read([{"prompt": "Q", "response": answer}], reasoning="drop").responses
    assert response.answer == (bare or answer)


def test_reasoning_leaves_the_earlier_turns_too():
    rows = [{"messages": chat("Q", "<think>a</think>A", "R", "B")}]
    assert [e.answer for e in read(rows, reasoning="drop").responses[1].exchanges] == ["A", "B"]


def test_messages_with_an_answer_beside_them_are_history_and_are_not_judged():
    [response] = read([{"messages": chat("Q", "Given", "R"), "response": "Own"}]).responses
    assert (response.turn, [e.answer for e in response.exchanges]) == (2, ["Given", "Own"])


def test_tools_and_system_messages_are_left_out_with_a_note():
    messages = [
        *chat("Weather?", system="Be brief."),
        {"role": "assistant", "content": "Looking.", "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "rain"},
        {"role": "assistant", "content": [{"type": "text", "text": "It rains."}]},
    ]
    benchmark = read([{"messages": messages}])
    assert judged(benchmark) == [("oak", 1, "Weather?", "It rains.")]
    assert noted(benchmark, "tool calls")
    assert noted(benchmark, "do not see the system messages")
    [shown] = read([{"messages": messages}], wanted=["system"]).responses
    assert shown.columns == {"system": "Be brief."}


def test_one_question_under_two_system_messages_is_two_questions():
    rows = [{"messages": chat("Q", answer, system=answer)} for answer in ("Terse", "Long")]
    assert len({r.question_id for r in read(rows).responses}) == 2


def test_a_message_of_no_known_role_is_refused_with_its_row():
    rows = [{"messages": chat("Q", "A")}, {"messages": [{"role": "narrator", "content": "Hm"}]}]
    with pytest.raises(InputError, match="row 2: a message has the role 'narrator'"):
        read(rows)


def test_messages_written_as_text_are_read_from_edition_2():
    rows = [{"prompt": json.dumps(chat("Q")), "response": "A"}]
    assert read(rows).responses[0].question == "Q"
    assert read(rows, edition=1).responses[0].question == rows[0]["prompt"]


def test_a_table_that_edition_1_ran_is_never_refused():
    rows = [
        {"question_id": 1, "turn": turn, "prompt": json.dumps(chat(text)), "response": "A"}
        for turn, text in enumerate("QR", 1)
    ]
    assert read(rows).responses == read(rows, edition=1).responses
    assert noted(read(rows), "judged as plain text")


@pytest.mark.parametrize(
    "cell",
    [
        ["It's six.", "Shut"],
        np.array(["It's six.", "Shut"]),
        '["It\'s six.", "Shut"]',
        "[\"It's six.\", 'Shut']",
        "[\"It's six.\"\n 'Shut']",
        [{"page_content": "It's six."}, {"page_content": "Shut"}],
    ],
)
def test_a_list_of_passages_is_understood_however_it_was_saved(cell):
    rows = [{"prompt": "Q", "response": "A", "Retrieved Contexts": cell}]
    [response] = read(rows, wanted=["context"]).responses
    assert response.columns == {"context": ("It's six.", "Shut")}


@pytest.mark.parametrize("text", ["[1] A source [2]", "[1, 2]", "[see above]"])
def test_text_in_brackets_stays_text(text):
    [response] = read(
        [{"prompt": "Q", "response": "A", "context": text}], wanted=["context"]
    ).responses
    assert response.columns == {"context": text}


def test_a_context_is_kept_only_if_it_is_shown_and_else_gets_a_note():
    unseen, seen = (
        read_benchmark(FILES / "ragas_results.csv", wanted=w) for w in ([], ["context"])
    )
    assert not unseen.responses[0].columns
    assert noted(unseen, "judges do not see 'retrieved_contexts'")
    assert seen.responses[0].columns == {"context": ("The shop closes at six.",)}
    assert not seen.notes


def test_no_slot_gives_away_the_model_or_the_unblinded_answer():
    rows = [{"model": "oak", "generator": "oak", "prompt": "Q", "output": "I am oak."}]
    assert not read(rows, wanted=["model", "generator", "output"]).responses[0].columns
    with pytest.raises(InputError, match="cannot be the context"):
        read(rows, columns={"context": "model", "model": "model"}, wanted=["context"])


@pytest.mark.parametrize(
    ("name", "value", "pointed_out"),
    [
        ("Human Rating", 4, True),
        ("label", "pass", True),
        ("label", "A whole sentence about what the answer is.", False),
        ("annotator_id", 4, False),
        ("latency", 4, False),
    ],
)
def test_a_column_that_looks_like_labels_is_pointed_out(name, value, pointed_out):
    assert noted(read([{"prompt": "Q", "response": "A", name: value}]), "labels") == pointed_out


def test_pandas_polars_and_dicts_give_the_same_responses():
    rows = [
        {"question_id": 1, "prompt": "Q", "response": "A", "reference": None, "context": ["c"]},
        {"question_id": 2, "prompt": "R", "response": None, "reference": "G", "context": []},
        {"question_id": 3, "prompt": "S", "response": "C", "reference": "G", "context": None},
    ]
    frame = pd.DataFrame(rows)
    forms = [pl.DataFrame(rows), pl.LazyFrame(rows), frame, frame.set_index("question_id")]
    expected = read(rows, wanted=["context"])
    assert [r.question_id for r in expected.responses] == ["1", "3"]
    assert all(read(form, wanted=["context"]) == expected for form in forms)


@pytest.mark.parametrize("id_", [uuid.UUID(int=7), 2**200, 2**60 + 1, Path("q1")])
def test_an_id_of_any_type_keeps_its_spelling(id_):
    rows = [{"id": value, "prompt": f"{value}?", "response": "A"} for value in (id_, 1.5)]
    for some in (rows, rows[:1]):
        assert str(id_) in {r.question_id for r in read(some).responses}


def test_reading_text_loads_no_frame_library():
    code = (
        "import pathlib, sys; from blindpanel.transforms.readers import read_benchmark\n"
        "for name in sys.argv[1:]: read_benchmark(pathlib.Path(name))\n"
        "assert not {'polars', 'narwhals', 'numpy'} & set(sys.modules)"
    )
    files = [FILES / "messages.jsonl", FILES / "ragas_results.csv"]
    assert subprocess.run([sys.executable, "-c", code, *files]).returncode == 0
