import json
import subprocess
import sys

import pytest

from blindpanel.transforms import InputError
from blindpanel.transforms.readers import read_benchmark
from blindpanel.transforms.responses import Exchange


def write(path, *rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def answer(question_id, *turns):
    return {"question_id": question_id, "model_id": "ignored", "choices": [{"turns": turns}]}


@pytest.fixture
def folder(tmp_path):
    write(
        tmp_path / "question.jsonl",
        {"question_id": 10, "category": "math", "turns": ["2+2?", "Doubled?"]},
        {"question_id": 9, "category": "writing", "turns": ["A poem.", "Shorter."]},
    )
    write(tmp_path / "reference_answer/gpt-4.jsonl", answer(10, "4", "8"), answer(9, "x", "y"))
    write(tmp_path / "model_answer/oak.jsonl", answer(10, "5", "10"), answer(9, "Roses", ""))
    write(tmp_path / "model_answer/elm.jsonl", answer(9, "Violets"))
    return tmp_path


def test_each_turn_is_a_response_in_order_of_model_question_and_turn(folder):
    responses = read_benchmark(folder).responses
    assert [(r.model, r.question_id, r.turn, r.answer) for r in responses] == [
        ("elm", "9", 1, "Violets"),
        ("oak", "9", 1, "Roses"),
        ("oak", "9", 2, ""),
        ("oak", "10", 1, "5"),
        ("oak", "10", 2, "10"),
    ]
    assert responses[4].exchanges == (Exchange("2+2?", "5", "4"), Exchange("Doubled?", "10", "8"))
    assert responses[4].exchanges[0] is responses[3].exchanges[0]


def test_only_math_reasoning_and_coding_get_a_reference(folder):
    responses = read_benchmark(folder).responses
    assert {r.category for r in responses if r.exchanges[-1].reference} == {"math"}


def test_absent_and_empty_answers_are_reported(folder):
    assert read_benchmark(folder).notes == (
        "elm: 3 of 4 answers absent, and not judged.",
        "oak: 1 of 4 answers empty, and judged as empty.",
    )


def test_only_the_selected_models_files_are_opened_and_listed(folder):
    (folder / "model_answer/elm.jsonl").write_text("broken")
    benchmark = read_benchmark(folder, models=["oak"], questions=["10"])
    assert [file.name for file in benchmark.files] == ["oak.jsonl", "question.jsonl", "gpt-4.jsonl"]
    assert (len(benchmark.responses), benchmark.notes) == (2, ())


def test_an_unknown_model_or_question_gets_a_suggestion(folder):
    with pytest.raises(InputError, match=r"no model 'oka'\. Did you mean 'oak'"):
        read_benchmark(folder, models=["oka"])
    with pytest.raises(InputError, match=r"no question '100'\. Did you mean '10'"):
        read_benchmark(folder, questions=["100"])


def test_an_incomplete_reference_file_is_an_error_and_an_absent_one_a_note(folder):
    references = folder / "reference_answer/gpt-4.jsonl"
    write(references, answer(10, "4"))
    with pytest.raises(InputError, match=r"question '10' \(math\) needs a reference"):
        read_benchmark(folder)
    references.unlink()
    assert "without a reference" in read_benchmark(folder).notes[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (answer(11, "?"), "an answer to question '11'"),
        (answer(9, "again"), "question '9' is already on line 1"),
        (answer(10, "a", "b", "c"), "3 turns are answered"),
        ({"question_id": 10, "choices": []}, "must be a list of turns"),
        ({"choices": []}, "'question_id' is absent"),
        (answer(10, "x" * 8_000_001), "over the limit"),
    ],
)
def test_a_bad_answer_names_its_line(folder, row, cause):
    write(folder / "model_answer/elm.jsonl", answer(9, "Violets"), row)
    with pytest.raises(InputError, match=f"elm.jsonl, line 2: .*{cause}"):
        read_benchmark(folder)


@pytest.mark.parametrize("part", ["model_answer", "model_answer/oak.jsonl"])
def test_answers_given_without_their_folder_point_to_it(folder, part):
    with pytest.raises(InputError, match="need their questions"):
        read_benchmark(folder / part)


def test_a_conversation_past_the_limit_of_turns_is_refused(tmp_path):
    write(tmp_path / "question.jsonl", {"question_id": 1, "turns": ["?"] * 50_000})
    write(tmp_path / "model_answer/oak.jsonl", answer(1, *["!"] * 50_000))
    with pytest.raises(InputError, match=r"line 1: .* over the limit of 1,000 turns"):
        read_benchmark(tmp_path)


def test_arena_hards_first_layout_wraps_turns_in_objects(tmp_path):
    write(tmp_path / "question.jsonl", {"question_id": "a1", "turns": [{"content": "Why?"}]})
    write(tmp_path / "model_answer/oak.jsonl", answer("a1", {"content": "So.", "token_len": 2}))
    assert read_benchmark(tmp_path).responses[0].exchanges == (Exchange("Why?", "So."),)


def test_a_folder_is_read_without_importing_polars(folder):
    script = (
        "import sys, pathlib; from blindpanel.transforms.readers import read_benchmark;"
        "read_benchmark(pathlib.Path(sys.argv[1])); print('polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder]).strip() == b"False"


@pytest.mark.parametrize(
    ("name", "count"),
    [("mt_bench", 4960), ("formats/arena_hard_v0.1", 20), ("formats/arena_hard_v2.0", 10)],
)
def test_real_folders_are_read_unedited(data, name, count):
    responses = read_benchmark(data / name).responses
    assert len(responses) == count
    assert responses[0].question and responses[0].answer
