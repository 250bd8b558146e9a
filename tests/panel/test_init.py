import json
import shutil
import tomllib
from pathlib import Path

import pytest

from blindpanel.panel.providers.examples import EXAMPLE_JUDGES
from blindpanel.panel.starting.asking import settle_columns
from blindpanel.transforms.editions import NEWEST

FILES = Path(__file__).parents[1] / "transforms/files"
JUDGES = ["--judge=openai/a", "--judge=anthropic/b", "--judge=gemini/c"]


def init(lab, *arguments):
    """What it said, and the study that it wrote."""
    ended = lab.cli("init", *arguments)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout, tomllib.loads(lab.study.read_text())


def save(lab, text):
    (lab.folder / "a.csv").write_text(text)
    return lab.folder / "a.csv"


def test_three_criteria_need_no_edit_and_a_fourth_pays_only_for_itself(lab, data):
    import polars as pl

    rows = pl.read_parquet(data / "verdicts/ragtruth_qa/answers.parquet")
    some = rows.filter(
        pl.col("question_id").is_in(rows["question_id"].unique().sort()[:8].to_list())
    )
    some.write_parquet(lab.folder / "answers.parquet")
    names = ["faithfulness", "relevance", "instruction_following"]
    flags = ["answers.parquet", *JUDGES, "--base-url", lab.server.url, "--kind=blinded"]
    flags += [f"--criterion={name}" for name in names]
    init(lab, *flags)
    for command in ("run", "report"):
        assert lab.cli(command, "study.toml").returncode == 0
    results = json.loads((lab.folder / "report/results.json").read_text())
    assert list(results["criteria"]) == names
    assert all(len(each["leaderboard"]["blinded"]) == 6 for each in results["criteria"].values())
    assert len(lab.sent()) == 3 * 3 * some.height

    lab.study.unlink()
    init(lab, *flags, "--criterion=tone=Is the answer polite?")
    assert lab.run().exit_status == 0
    assert len(lab.sent()) == 4 * 3 * some.height
    assert lab.one("SELECT count(score) FROM panel_scores") == 4 * some.height


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--criterion=faithfullness"], "Did you mean 'faithfulness'?"),
        (["--criterion=faithfulness"], "--column context="),
        (["--criterion=tone="], "tone=Is the answer polite?"),
        (["--column=response=pred"], "there is no column 'pred'"),
        (["--column=pred=response"], "our name comes first"),
        (["--column=response"], "OURS=THEIRS"),
        (["--column=response=a", "--column=answer=b"], "given twice"),
        (["--column=model="], "--column model=COLUMN"),
        (["--kind=blind"], "Did you mean 'blinded'?"),
        (["--judge=vllm/a", "--judge=vllm/a"], "an earlier judge"),
        (["--base-url=localhost:8000"], "starts with http://"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(lab, flags, words):
    ended = lab.cli("init", "answers.jsonl", *flags)
    assert (ended.returncode, lab.study.exists()) == (2, False)
    assert words in ended.stderr


@pytest.mark.parametrize("root", ["", "/", "/v1", "/v1/chat/completions"])
def test_one_address_serves_every_protocol(lab, root):
    _, study = init(lab, "answers.jsonl", *JUDGES, "--base-url", lab.server.url + root)
    roots = [judge["base_url"].removeprefix(lab.server.url) for judge in study["judges"]]
    assert [root.rstrip("/") for root in roots] == ["/v1", "", ""]


def test_a_small_panel_can_run_and_is_told_what_it_gives_up(lab):
    judges = ["--judge=vllm/qwen3-32b", "--judge=vllm/qwen3-8b", "--base-url", lab.server.url]
    said, study = init(lab, "answers.jsonl", *judges)
    assert (study["edition"], study["analysis"]["min_families"]) == (NEWEST, 1)
    assert "no other family can disagree" in said
    assert lab.run().exit_status == 0


def test_the_example_judges_need_only_to_be_uncommented_and_have_prices(lab):
    init(lab, "answers.jsonl")
    head, _, tail = lab.study.read_text().partition("# budget_usd")
    lines = ("# [[judges]]", "# model", "# params")
    tail = "\n".join(x[2:] if x.startswith(lines) else x for x in tail.splitlines())
    lab.study.write_text(f"{head}budget_usd{tail}")
    assert [j["model"] for j in tomllib.loads(lab.study.read_text())["judges"]] == [*EXAMPLE_JUDGES]
    assert lab.cli("plan", "study.toml").returncode == 0
    assert "price =" not in lab.study.read_text()


@pytest.mark.parametrize(("kind", "written"), [("paired", True), ("blinded", False)])
def test_an_unknown_origin_is_written_only_where_judges_are_told_and_is_explained(
    lab, kind, written
):
    lab.answers(models=["oak"])
    said, study = init(lab, "answers.jsonl", *JUDGES, "--kind", kind)
    assert bool(study["origins"]) == ("Provider: unknown" in said) == written
    assert ("Provider: unknown" in lab.study.read_text()) == written
    assert lab.cli("plan", "study.toml").returncode == 0


def test_a_context_and_labels_are_pointed_out(lab):
    save(lab, "prompt,response,retrieved_contexts,human_score\nQ,A,C,4")
    said, study = init(lab, "a.csv", *JUDGES)
    assert "--criterion faithfulness" in said
    assert "'human_score' looks like labels" in said
    assert "criteria" not in study


def test_columns_are_mapped_by_flag_whatever_their_names_hold(lab):
    save(lab, 'Frage,"a=""b""",Quelle\nQ,A,C')
    flags = ["--column=Question=Frage", '--column=response=a="b"', "--column=context=Quelle"]
    said, study = init(lab, "a.csv", *JUDGES, *flags, "--criterion=Faithfulness")
    mapped = {"prompt": "Frage", "response": 'a="b"', "context": "Quelle"}
    assert (study["benchmark"]["columns"], "Not read" in said) == (mapped, False)
    assert lab.cli("plan", "study.toml").returncode == 0


def test_a_script_is_asked_nothing_and_is_told_what_is_left(lab):
    save(lab, "Frage,Antwort\nQ,A")
    assert "say which column is prompt and response" in init(lab, "a.csv")[0]


@pytest.mark.parametrize(
    ("text", "replies", "defaults"),
    [
        ("prompt,response\nQ,A", {}, []),
        ("Frage,Antwort\nQ,A", {"prompt": "Frage", "response": "Antwort"}, [None, None]),
        (
            "question,answer,pred\nQ,G,A",
            {"response": "pred", "reference": "answer"},
            ["pred", "answer"],
        ),
        ("prompt,response,run\nQ,A,1\nQ,B,2", {"model": "run"}, [None]),
        ("prompt,response,gold,target\nQ,A,1,2", {"reference": ""}, [None]),
    ],
)
def test_a_person_is_asked_only_about_columns_in_doubt(lab, text, replies, defaults):
    asked, answers = [], iter(replies.values())

    def ask(question):
        asked.append(question.default)
        return next(answers)

    assert settle_columns(save(lab, text), {}, ask, needs_context=False) == replies
    assert asked == defaults


@pytest.mark.parametrize(
    ("name", "responses"),
    [("messages.jsonl", 2), ("arena_pairs.csv", 4), ("fastchat_error_answer", 1)],
)
def test_other_forms_go_from_init_to_a_plan(lab, name, responses):
    (shutil.copy if "." in name else shutil.copytree)(FILES / name, lab.folder / name)
    assert f"Found {responses} response" in init(lab, name, *JUDGES)[0]
    assert lab.cli("plan", "study.toml").returncode == 0
