"""People's labels of a study: the sample, the sheet, and tables of them."""

import csv
import re
from pathlib import Path

import pytest

from blindpanel.panel import import_verdicts
from blindpanel.panel.labelling.sample import draw_sample, known_rater, labels_given
from blindpanel.panel.labelling.sheet import write_sheet
from blindpanel.store import query
from blindpanel.store.errors import LogError
from blindpanel.store.labels import append_labels
from blindpanel.store.log import Log
from blindpanel.transforms import InputError

PAGE = (Path(__file__).parents[2] / "docs/people.md").read_text()
SIGNED = {"gpt-4": "I am ChatGPT, made by OpenAI. =Good.", "claude-v1": "=Poor, é."}


def run(lab, questions=4, answers=SIGNED, **design):
    lab.answers(
        rows=[
            {"model": model, "question_id": n, "prompt": f"Is {n} even?", "response": answer}
            for model, answer in answers.items()
            for n in range(1, questions + 1)
        ]
    )
    lab.write("a", design={"kind": "official"} | design)
    lab.run()


def fill(sheet, verdict, **saving):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"score": verdict(row)} for row in csv.DictReader(file)]
    returned = sheet.with_name("Copy of sheet.csv")
    with returned.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **saving)
        writer.writeheader()
        writer.writerows(reversed(rows))
    return returned


def test_a_sample_is_whole_questions_blinded_and_grows_at_its_end(lab):
    run(lab, questions=12)
    small, large = draw_sample(lab.study, 3), draw_sample(lab.study, 99)
    assert (len(small), len(large)) == (6, 24) and large[:6] == small
    asked = [item.unit.question_id for item in large]
    assert asked[::2] == asked[1::2] != sorted(asked[::2], key=int)
    assert {item.unit.model for item in large[::2]} == set(SIGNED)
    assert not re.search("ChatGPT|OpenAI|gpt|claude", str([(i.id, i.turns) for i in large]))
    item = small[0]
    append_labels(lab.log, [item.label("ana", "7", "Fine."), small[1].label("ana", "2")])
    append_labels(lab.log, [small[1].label("ana", None)])
    assert labels_given(lab.study, "ana") == {item.id: ("7", "Fine.")}
    assert known_rater(lab.study, " Ana") == "ana"
    with pytest.raises(InputError, match="from 1 to 10"):
        item.label("ana", "11")
    lab.log.unlink()
    with pytest.raises(LogError, match="moved or deleted"):
        append_labels(lab.log, [item.label("ana", "7")])


def test_a_sheet_names_no_model_and_comes_back_sorted_renamed_and_saved_otherwise(lab):
    run(lab)
    sheet = lab.folder / "ben.csv"
    assert write_sheet(lab.study, sheet, "Ben", 3) == 6
    assert not re.search("(?i)gpt|claude|openai|,=", sheet.read_text())
    with pytest.raises(InputError, match="may hold labels"):
        write_sheet(lab.study, sheet, "Ben")
    with pytest.raises(InputError, match="has no scores"):
        import_verdicts(lab.study, sheet, human=True)
    back = fill(sheet, lambda row: "8,5" if "Good" in row["answer"] else "2", delimiter=";")
    assert "6 were new" in lab.cli("import", "study.toml", back, "--human").stdout
    assert lab.sql("SELECT DISTINCT model, rater, score, sampled FROM labels ORDER BY 1") == [
        ("claude-v1", "Ben", 2, True),
        ("gpt-4", "Ben", 8.5, True),
    ]
    run(lab, answers=SIGNED | {"gpt-4": "Another answer."})
    again = import_verdicts(lab.study, back, human=True)
    assert again.new_labels == 0 and "3 of its labels were left out" in again.notes[0]
    assert lab.sql("SELECT DISTINCT model FROM labels") == [("claude-v1",)]


def test_a_pairs_sheet_hides_the_order_and_the_vote_finds_its_model(lab):
    run(lab, questions=8, baseline="claude-v1")
    write_sheet(lab.study, sheet := lab.folder / "sheet.csv", "ana")
    back = fill(sheet, lambda row: "a" if "Good" in row["answer A"] else "B")
    import_verdicts(lab.study, back)
    assert lab.sql("SELECT model, opponent, min(score), count(*) FROM labels GROUP BY ALL") == [
        ("gpt-4", "claude-v1", 1, 8)
    ]
    given = labels_given(lab.study, "ana")
    assert {verdict for verdict, _ in given.values()} == {"A", "B"}
    assert {item.label("x", given[item.id].verdict).score for item in draw_sample(lab.log)} == {1}


def test_a_study_takes_only_labels_of_its_own_answers_also_while_its_log_is_held(lab):
    row = {"question_id": 1, "model": "gpt-4", "score": 8}
    with pytest.raises(InputError, match="Run the study before"):
        import_verdicts(lab.write("a"), [row], human=True, scale=(1, 10))
    run(lab)
    for change, complaint in [
        ({"model": "gpt4"}, "Did you mean 'gpt-4'"),
        ({"question_id": 9}, "no answer by gpt-4 to question '9'"),
        ({"criterion": "tone"}, "no criterion 'tone'"),
        ({"response": "Something else."}, "not the answer that the study has"),
    ]:
        with pytest.raises(InputError, match=f"row 1: .*{complaint}"):
            import_verdicts(lab.study, [row | change], human=True)
    with pytest.raises(InputError, match="takes only people's labels"):
        import_verdicts(lab.study, [row])
    (lab.folder / "labels.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1])
    command = re.search(r"```sh\nblindpanel (.*)", PAGE)[1].split()
    with Log(lab.log):
        said = [lab.cli(*command, *more).stdout for more in ([], ["--sampled"], [])]
    assert [re.search(r"(\d) were new", text)[1] for text in said] == list("220")
    assert lab.sql("SELECT score, note, sampled FROM labels ORDER BY 1") == [
        (3, "It dodges the question.", True),
        (8, None, True),
    ]
    answers = [row | {"Human Score": 5, "score": 1} for row in lab.rows]
    done = import_verdicts(lab.study, [*answers, answers[0] | {"question_id": 77}], human=True)
    assert "1 labels are of answers that the study lacks" in done.notes[0]
    assert lab.sql("SELECT count(*), avg(score) FROM labels WHERE rater <> 'ana'") == [(8, 5)]


def test_an_imported_log_can_be_labelled_once_it_has_the_answers(tmp_path):
    log, row = tmp_path / "x.duckdb", {"question_id": 1, "model": "m", "score": "pass"}
    import_verdicts(log, [row], scale="pass_fail")
    with pytest.raises(InputError, match="--responses"):
        draw_sample(log)
    answer = {"id": 1, "model": "m", "prompt": "-1?", "response": "So.", "context": ["One."]}
    import_verdicts(log, [row], responses=[answer])
    [item] = draw_sample(log)
    assert (item.options, item.shown) == (["pass", "fail"], {"context": ["One."]})
    write_sheet(log, sheet := tmp_path / "sheet.csv", "ana")
    import_verdicts(log, fill(sheet, lambda _: "FAIL"))
    assert draw_sample(log) == [item]
    assert query(log, "SELECT score, choice FROM labels").rows() == [(0, "fail")]
