"""Bad input ends the command before any call, with its place, cause and remedy."""

import pytest

STUDY = """\
[benchmark]
path = "answers.jsonl"

[design]
kind = "paired"

[analysis]
min_families = 1

[[judges]]
model = "openai/gpt-4o"
base_url = "URL/v1"
"""
JUDGE = '[[judges]]\nmodel = "openai/gpt-4o"\n'


def refusal(lab, *command):
    ended = lab.cli(*command or ("run", "study.toml"))
    assert (ended.returncode, lab.sent()) == (2, []), ended.stderr
    return ended.stderr


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("kind =", "kind", "line 5"),
        ("kind =", "knid =", "line 5: design.knid is not a known key here. Did you mean 'kind'"),
        ("kind =", "seed = 1\nkind =", "belongs at the top of the file"),
        ('"paired"', '"pared"', "line 5: design.kind"),
        ('"paired"', '"factorial"\ncues = ["length"]', "all four cues"),
        ('"paired"', '"paired"\nrepeats = 0', "line 6: design.repeats"),
        ('"paired"', '"paired"\nbaseline = "gpt4"', "Did you mean 'gpt-4'"),
        ("min_families = 1", "", "judges of 3 families"),
        ("answers.jsonl", "lost.jsonl", "lost.jsonl"),
        ('jsonl"', 'jsonl"\nmodels = ["gpt-5"]', "gpt-5"),
        ("[[judges]]", "[judges]", "double brackets"),
        ("openai/gpt-4o", "opnai/gpt-4o", "Did you mean 'openai'"),
        ("openai/gpt-4o", "openai/nobody", 'family = "NAME"'),
        ('"openai/gpt-4o"', '"mistral/mistral-large"\nbatch = true', "cannot use batch"),
        ("[[judges]]", f"{JUDGE}[[judges]]", "model and params of an earlier judge"),
        ("base_url", 'api_key_env = "NOT_SET_ANYWHERE"\nbase_url', "NOT_SET_ANYWHERE"),
        ("base_url", "params = { stream = true }\nbase_url", "sets stream itself"),
        ('"URL', '"ftp:URL', "starts with http"),
    ],
)
def test_a_broken_study_file_is_refused(lab, old, new, said):
    lab.study.write_text(STUDY.replace(old, new).replace("URL", lab.server.url))
    assert said in refusal(lab)
    assert not lab.log.exists()


@pytest.mark.parametrize(
    "line", ['api_key = "sk-Secret0123456789"', 'api_key_env = "sk-Secret0123456789"']
)
def test_a_key_typed_into_the_file_is_not_repeated(lab, line):
    lab.study.write_text(STUDY.replace("URL", lab.server.url) + line)
    assert "Secret" not in refusal(lab)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: (
            text.replace("kind", "Kind").replace("paired", " Paired").replace("min_", "min-")
        ),
        lambda text: text.replace("[design]", "[Design]").replace('"answers', '".\\\\answers'),
    ],
)
def test_a_study_file_as_people_type_it_plans_the_same_calls(lab, save):
    clean = STUDY.replace("URL", lab.server.url)
    for text in (clean, save(clean)):
        lab.study.write_bytes(text.encode())
        assert lab.run().exit_status == 0
    assert len(lab.sent()) == 12


def test_a_model_of_unknown_origin_is_refused_with_the_line_to_add(lab):
    lab.answers(models=["orchid-7b"])
    lab.write()
    assert '"orchid-7b" = { provider = "...", family = "..." }' in refusal(lab)
    lab.write(design={"disclose": False})
    assert lab.run().exit_status == 0


def test_a_broken_answer_line_is_named(lab):
    with (lab.folder / "answers.jsonl").open("a") as file:
        file.write('{"model": \n')
    lab.write()
    assert "answers.jsonl, line 7" in refusal(lab)


def test_an_unknown_slot_in_a_rubric_is_named(lab):
    (lab.folder / "rubric.toml").write_text('template = "{question} {anwser}"')
    lab.write(benchmark={"rubric": "rubric.toml"})
    assert (
        "{anwser} is not a slot, or a column that judges may see. Did you mean 'answer'"
        in refusal(lab)
    )


def test_a_study_file_that_is_not_utf8_is_refused(lab):
    lab.study.write_bytes("name = 'café'".encode("latin-1"))
    assert "UTF-8" in refusal(lab)


def test_a_file_that_is_not_a_log_is_refused_and_left_alone(lab):
    lab.write()
    lab.log.write_text("my notes")
    assert "move it away" in refusal(lab)
    assert lab.log.read_text() == "my notes"
