import csv
import io
import json

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from blindpanel.transforms import InputError
from blindpanel.transforms.readers import read_benchmark, read_columns, read_frame
from blindpanel.transforms.responses import Exchange

HEADER = ["question_id", "model", "prompt", "response"]
ROWS = [
    ["007", "oak", "Two, plus two?", ' It is "4";\nx^{{2}y} {# %s\t'],
    ["0012e3", "oak", "Größe?", ""],
    ["NA", "oak", "Say null", "NULL"],
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


def cells(benchmark):
    return [[r.question_id, r.model, r.question, r.answer] for r in benchmark.responses]


@pytest.fixture
def save(tmp_path):
    def save(text, name="answers.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


SAVED = {
    "clean.csv": delimited([HEADER, *ROWS]),
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "tabs.tsv": delimited([HEADER, *ROWS], "\t"),
    "excel.CSV": "\ufeffsep=;\r\n" + delimited([HEADER, *ROWS], ";", "\r\n"),
    "converted.csv": delimited([HEADER, *ROWS]).replace("\n", "\r\n"),
    "titled.csv": delimited([["Answers, May"], ["Model", "", "", ""], [], HEADER, *ROWS]),
    "gappy.csv": delimited([HEADER, [], ROWS[0], [""] * 4, HEADER, *ROWS[1:], [" "]]),
    "renamed.csv": delimited([[" Question ID", "GENERATOR", "Instruction ", "output"], *ROWS]),
    "reversed.csv": delimited([HEADER, *ROWS[::-1]]),
    "typed.csv": "\n".join(", ".join(delimited([[c]])[:-1] for c in r) for r in [HEADER, *ROWS]),
    "array.json": "\ufeff" + json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"tags": ["a"], "data": OBJECTS}),
    "array.jsonl": json.dumps(OBJECTS, indent=2),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_responses_however_it_was_saved(save, name):
    assert cells(read_benchmark(save(SAVED[name], name))) == ROWS


def test_parquet_and_frames_give_the_same_responses(tmp_path):
    frame = pl.DataFrame(OBJECTS)
    frame.write_parquet(tmp_path / "a[1].parquet")
    assert cells(read_benchmark(tmp_path / "a[1].parquet")) == ROWS
    assert cells(read_frame(frame, name="frame")) == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    rows = [[], ["Title"], HEADER, *ROWS[:2], [], ROWS[2]]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read", "me"]], Empty=[], Data=rows)
    assert cells(read_benchmark(path)) == ROWS


def test_a_workbooks_numbers_keep_their_digits_and_its_text_stays_as_typed(tmp_path):
    answers = [1e-12, 3.14159265358979, 4, "0.10", "nan", True]
    path = workbook(
        tmp_path / "a.xlsx", A=[HEADER, *([n, "oak", "?", a] for n, a in enumerate(answers))]
    )
    read = [response.answer for response in read_benchmark(path).responses]
    assert read == ["1e-12", "3.14159265358979", "4", "0.10", "nan", "true"]


def test_a_workbooks_error_names_the_row_that_excel_shows(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[[], [], HEADER, [81, "oak", "?", 4], [81, "oak"]])
    with pytest.raises(InputError, match="sheet 'Data', row 5: 'prompt' is blank"):
        read_benchmark(path)


def test_a_stray_cell_in_a_sheets_far_corner_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write("XFD1048576", "x")
    with pytest.raises(InputError, match="reaches cell XFD1048576"):
        read_benchmark(tmp_path / "a.xlsx")


def test_two_sheets_of_answers_are_not_halved_silently(tmp_path):
    path = workbook(tmp_path / "a.xlsx", A=[HEADER, *ROWS], B=[HEADER, *ROWS])
    with pytest.raises(InputError, match="'A' and 'B' could each be the table"):
        read_benchmark(path)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(' ,;\t|"\r\nx\u2028\x00é'), min_size=1, max_size=4))
def test_any_answer_survives_a_csv_byte_for_byte(tmp_path_factory, answers):
    rows = [[str(n), "oak", "Why?", answer] for n, answer in enumerate(answers)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(("Title\n" + delimited([HEADER, *rows], end="\r\n")).encode())
    assert cells(read_benchmark(path)) == rows


@pytest.mark.parametrize("padding", ["", " "])
def test_an_answer_longer_than_the_search_for_the_header_is_kept_whole(save, padding):
    answer = padding + "é" * 200_000
    path = save(f"Title\nprompt;response\nWhy?;{answer}\n")
    assert read_benchmark(path).responses[0].answer == answer


def test_a_folder_has_a_model_a_file_and_the_same_prompt_is_the_same_question(save, tmp_path):
    save("prompt,response\nWhy?,So\nHow?,Thus\n", "oak.csv")
    save('{"question": "How?", "answer": 4}\n{"question": "Why?", "answer": null}', "elm.jsonl")
    save("Not answers", "README.txt")
    benchmark = read_benchmark(tmp_path)
    how = [r for r in benchmark.responses if r.question == "How?"]
    assert [(r.model, r.answer) for r in how] == [("elm", "4"), ("oak", "Thus")]
    assert how[0].question_id == how[1].question_id
    assert benchmark.notes == ("elm: 1 of 2 answers absent, and not judged.",)
    assert [file.name for file in benchmark.files] == ["elm.jsonl", "oak.csv"]


def test_alpaca_evals_outputs_need_no_mapping(save):
    row = {"instruction": "Why?", "output": "So", "generator": "oak", "dataset": "koala"}
    (response,) = read_benchmark(save(json.dumps([row]), "model_outputs.json")).responses
    assert (response.model, response.category, response.answer) == ("oak", "koala", "So")


def test_a_later_turn_takes_the_earlier_ones_as_history(save):
    path = save("id,turn,prompt,response,reference\n1,2,More?,No,\n1,1,Why?,So,Because\n")
    assert read_benchmark(path).responses[1].exchanges == (
        Exchange("Why?", "So", "Because"),
        Exchange("More?", "No"),
    )


def test_ids_that_only_number_the_rows_do_not_split_a_question(save):
    benchmark = read_benchmark(save("id,model,prompt,response\n1,oak,Why?,a\n2,elm,Why?,b\n"))
    assert len({r.question_id for r in benchmark.responses}) == 1
    assert "matched by their prompts" in benchmark.notes[0]


def test_one_id_for_different_prompts_is_reported(save):
    benchmark = read_benchmark(save("id,model,prompt,response\n1,oak,Why?,a\n1,elm,How?,b\n"))
    assert "The prompt differs between models" in benchmark.notes[0]


def test_an_accent_stored_apart_is_the_same_label_and_another_case_is_reported(save):
    rows = "\xe9,Caf\xe9?,a,Law\ne\u0301,Why?,b,law\noak,Cafe\u0301?,c,law\noak,Why?,d,law"
    benchmark = read_benchmark(save(f"model,prompt,response,category\n{rows}"))
    assert len({r.model for r in benchmark.responses}) == 2
    assert len({r.question_id for r in benchmark.responses}) == 2
    assert "'Law' and 'law' count as two categories" in benchmark.notes[-1]


def test_a_key_that_first_appears_late_in_a_long_file_is_read(save):
    rows = [{"#": n, "id": n, "prompt": "?", "response": "a", "output": []} for n in range(501)]
    rows[-1]["reference"] = "b"
    responses = read_benchmark(save("\n".join(map(json.dumps, rows)), "a.jsonl")).responses
    assert [r.exchanges[0].reference for r in responses] == [None] * 500 + ["b"]


def test_a_mapping_outranks_the_usual_names_and_can_turn_a_column_off(save):
    path = save("Titel\nFrage;answer;output;turn\nWieso, denn?;Darum;So;left\n")
    columns = {"prompt": "frage", "reference": "answer", "turn": ""}
    assert read_benchmark(path, columns=columns).responses[0].exchanges == (
        Exchange("Wieso, denn?", "So", "Darum"),
    )
    with pytest.raises(InputError, match="Did you mean 'prompt'"):
        read_benchmark(path, columns={"promt": "Frage"})
    with pytest.raises(InputError, match=r"no column 'Frag'\. Choose from 'Frage', 'answer'"):
        read_benchmark(path, columns={"prompt": "Frag"})


def test_the_columns_of_an_unknown_table_can_be_listed(save, tmp_path):
    columns = read_columns(save("Titel\nFrage;Antwort;Model\nWieso, denn, nur, so?;Darum;oak\n"))
    assert columns.names == ("Frage", "Antwort", "Model")
    assert (columns.recognised, columns.missing) == ({"model": "Model"}, ("prompt", "response"))
    assert read_columns(tmp_path) is None


def test_whole_numbers_in_a_float_column_are_ids_without_a_point():
    frame = pl.DataFrame({"id": [81.0], "prompt": ["Why?"], "response": ["2.0"]})
    assert cells(read_frame(frame, name="oak")) == [["81", "oak", "Why?", "2.0"]]


def test_a_frame_with_an_object_for_a_prompt_is_refused():
    frame = pl.DataFrame({"prompt": [{"role": "user"}], "response": ["So"]})
    with pytest.raises(InputError, match="row 1: 'prompt' holds a list or an object"):
        read_frame(frame, name="oak")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'id,prompt,response\n1,a,"b\nc"\n1,d,e', "line 4: a second answer .* line 2"),
        ("a.csv", "prompt,text\na,b", "no column for 'response'; the columns are 'prompt', 'text'"),
        ("a.csv", "prompt,answer,output\na,b,c", "'answer' and 'output' could each be 'response'"),
        ("a.csv", "prompt,response\na,b, and c", "line 2: the header has 2 cells"),
        ("a.csv", "prompt,response\na,b\nand c", "line 3: the header has 2 cells"),
        ("a.csv", 'prompt,response\na,"b\nc,d', "line 2: a quoted cell does not end"),
        ("a.csv", b"prompt,response\na,caf\xe9", "line 2: the text is not UTF-8"),
        ("a.csv", "id,turn,prompt,response\n1,2,a,b", "line 2: turn 2 .* needs the answer"),
        ("a.csv", "id,turn,prompt,response\n1,0,a,b", "line 2: the turn is '0'"),
        ("a.csv", "model,prompt,response\n,a,b", "line 2: 'model' is blank"),
        ("a.csv", "prompt,response\n", "no answers to judge"),
        ("a.csv", "", "no table in it"),
        ("a.json", '[{"prompt": "a", "response": ["b"]}]', "item 1: 'response' holds a list"),
        ("a.jsonl", f'{{"prompt": "a", "response": {10**30}}}', "line 1: .* a number too long"),
        ("a.json", '{"prompt": {"0": "a"}}', "an object for each row"),
        ("a.json", '[\n{"prompt": }]', "line 2: not valid JSON"),
        ("a.parquet", "prompt,response", "not a Parquet file"),
        ("a.xlsx", "prompt,response", "not a readable workbook"),
        ("a.pdf", "", "not a known kind of file"),
    ],
)
def test_a_bad_table_is_refused_with_its_place_and_cause(save, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_benchmark(save(text, name))


def test_a_workbooks_repeated_header_is_no_answer(tmp_path):
    path = workbook(tmp_path / "a.xlsx", A=[HEADER, ROWS[0], HEADER, *ROWS[1:]])
    assert cells(read_benchmark(path)) == ROWS


def test_stray_quotes_between_tabs_cannot_swallow_rows(save):
    path = save('prompt\tresponse\nA?\t"Open\nB?\tFine\nC?\tIt is 5"\n', "a.tsv")
    with pytest.raises(InputError, match="line 2: a cell opens with a double quote"):
        read_benchmark(path)


def test_a_column_of_context_that_judges_will_not_see_is_noted(save):
    [note] = read_benchmark(save("instruction,Context,response\nWho?,Ada wrote it.,Ada")).notes
    assert "do not see 'Context'" in note


def test_gold_answers_are_not_taken_for_the_models(save):
    with pytest.raises(InputError, match="'answer' and 'generated_text' could each be"):
        read_benchmark(save("question,answer,generated_text\nSum?,4,5"))


def test_a_model_column_of_an_unknown_name_is_pointed_out(save):
    with pytest.raises(InputError, match=r"no column called 'model'.*'run'"):
        read_benchmark(save("run,prompt,response\noak,Sum?,4\nelm,Sum?,5"))
    [note] = read_benchmark(save("id,run,prompt,response\n1,oak,Sum?,4\n2,elm,Sum?,5")).notes
    assert "same prompt, such as '1' and '2'" in note
