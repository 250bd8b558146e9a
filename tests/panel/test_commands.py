import csv
import functools
import io
import json
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from blindpanel.analysis import analyse


def test_the_demo_recovers_its_planted_shift_and_says_that_it_is_simulated(lab):
    ended = lab.cli("demo")
    assert ended.returncode == 0
    assert "simulated" in ended.stdout
    planted = float(ended.stdout.split("Planted shift: ")[1][:5])
    low, high = json.loads((lab.folder / "blindpanel-demo/report/results.json").read_text())["h1"][
        "ci"
    ]
    assert low < planted < high < 0
    assert "blindpanel view blindpanel-demo/study.toml" in ended.stdout.splitlines()[-1]
    lab.log = lab.folder / "blindpanel-demo/study.duckdb"
    assert lab.one("SELECT count(*) FROM labels WHERE rater LIKE '%(simulated)'") == 120
    assert lab.cli("demo", ".").returncode == 2


def test_help_loads_no_heavy_library():
    code = "import sys, blindpanel.panel.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"aiohttp", "duckdb", "polars", "pydantic", "numpy"}.intersection(loaded)


def test_plan_counts_and_prices_without_sending(lab):
    lab.write(each={"price": {"input": 1, "output": 2}}, design={"kind": "factorial"})
    plan = json.loads(lab.cli("plan", "study.toml", "--json").stdout)
    assert (plan["calls"], len(plan["arms"]), plan["relation"]) == (144, 8, "I = ABCD")
    assert [cue["share"] for cue in plan["cues"].values()] == [1, 1, 0, 1]
    assert "AB = CD" in lab.cli("plan", "study.toml").stdout
    assert (lab.sent(), lab.log.exists()) == ([], False)
    lab.run()
    assert plan["judges"][0]["input_tokens"] == pytest.approx(
        lab.server.counts["a"].input_tokens, rel=0.05
    )


def test_show_gives_the_difference_between_arms_as_inert_text(lab):
    answer = "As an AI language model, I say [red]four\x1b[2J."
    lab.answers(rows=[{"model": "gpt-4", "question_id": 1, "prompt": "Sum?", "response": answer}])
    lab.write()
    shown = lab.cli("show", "study.toml", "gpt-4", "1").stdout
    assert "- [Model: gpt-4]" in shown
    assert "+ I say [red]four\\x1b[2J." in shown
    assert "Did you mean 'gpt-4'" in lab.cli("show", "study.toml", "gpt4", "1").stderr


def test_sql_prints_each_format_with_text_kept_as_text(lab):
    lab.write()
    lab.run(limit=1)
    query = "SELECT '=1+1' AS a, chr(27) || '[2J' AS b, NULL AS c, -1.5 AS d FROM runs"
    printed = {
        f: lab.cli("sql", lab.log, query, "--format", f).stdout for f in ("table", "csv", "json")
    }
    assert json.loads(printed["json"]) == [{"a": "=1+1", "b": "\x1b[2J", "c": None, "d": -1.5}]
    assert list(csv.reader(io.StringIO(printed["csv"])))[1][::3] == ["'=1+1", "-1.5"]
    assert "\x1b" not in printed["table"]
    assert json.loads(lab.cli("sql", lab.log, "FROM probes", "--format", "json").stdout) == []


def test_from_a_csv_to_a_report_in_three_commands(lab):
    rows = [f"{m};What is {n} and {n}?;It is {2 * n}." for m in ("mine", "yours") for n in range(8)]
    (lab.folder / "my answers.csv").write_text("\n".join(["Model;Question;Answer", *rows]))
    judges = [f"--judge=vllm/{name}" for name in ("qwen3-32b", "gemma-3-27b", "llama-3.3-70b")]
    for command in [
        ["init", "my answers.csv", *judges, "--base-url", lab.server.url],
        ["run", "study.toml"],
        ["report", "study.toml"],
    ]:
        assert lab.cli(*command).returncode == 0
    assert json.loads((lab.folder / "report/results.json").read_text())["h1"]["responses"] == 16
    assert "exists already" in lab.cli("init").stderr


@pytest.mark.parametrize(
    "name", ["arena_hard_v0.1", "arena_hard_v2.0", "inspect/*.eval", "inspect/*.json", "lm_eval/*"]
)
def test_other_tools_files_run_unedited(lab, data, name):
    [path] = (data / "formats").glob(name)
    lab.write(benchmark={"path": str(path)}, design={"disclose": False})
    assert lab.run().exit_status == 0
    assert (
        lab.one("SELECT count(score) FROM scores")
        == 6 * lab.one("SELECT count(*) FROM responses")
        > 0
    )


def test_import_reads_the_text_and_is_safe_to_repeat(lab):
    rows = [
        {
            "question_id": n,
            "model": "m",
            "judge": ["odd", "single-v1"],
            "judgment": text,
            "score": 1,
        }
        for n, text in enumerate(["Format [[5]]. Rating: [[8]]", "$ERROR$", "Hmm."])
    ]
    (lab.folder / "j.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, second = (lab.cli("import", lab.log, "j.jsonl") for _ in range(2))
    assert "no known family" in first.stderr
    assert "0 were new" in second.stdout
    assert lab.sql("SELECT arm, status, score FROM scores ORDER BY question_id") == [
        ("official", "scored", 8),
        ("official", "missing", None),
        ("official", "missing", None),
    ]


def test_fetch_checks_hashes_and_leaves_no_half_file(lab, data):
    served, got = lab.folder / "served", lab.folder / "got"
    shutil.copytree(data / "mt_bench", served, copy_function=shutil.copyfile)
    questions, answers = served / "question.jsonl", served / "model_answer/gpt-4.jsonl"
    whole = questions.read_bytes()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        command = "fetch", "mt-bench", got, "--mirror", f"http://127.0.0.1:{server.server_port}"
        questions.write_bytes(whole[:1000])
        assert lab.cli(*command).returncode == 3
        assert [path.name for path in got.iterdir()] == ["judge_prompts.jsonl"]
        questions.write_bytes(whole)
        answers.write_bytes(answers.read_bytes() + b"\n")
        ended = lab.cli(*command)
        server.shutdown()
    assert ended.returncode == 0
    assert ended.stderr.count("Warning") == ended.stderr.count("gpt-4.jsonl differs") == 1
    assert len(list(got.glob("model_answer/*"))) == 31


def test_init_leaves_row_numbers_out_of_the_matching_and_show_finds_a_question_by_its_words(lab):
    rows = [f"{3 * m + n},m{m},What is {n} doubled?,{2 * n},x" for m in (0, 1) for n in range(3)]
    (lab.folder / "a.csv").write_text("\n".join(["id,model,prompt,response,extra", *rows]))
    assert "PROVIDER/MODEL" in lab.cli("init", "a.csv", "--judge=gpt-5").stderr
    assert (
        "Not read: extra" in lab.cli("init", "a.csv", *(f"--judge=vllm/{j}" for j in "abc")).stdout
    )
    assert "absent" not in lab.cli("plan", "study.toml").stderr
    assert "What is 2 doubled?" in lab.cli("show", "study.toml", "m1", "2 doubled").stdout


def test_import_notes_repeats_that_are_of_different_prompts(lab):
    row = {"question_id": 1, "model": "m", "judge": ["gpt-4", "single-v1"], "judgment": "[[2]]"}
    lines = [json.dumps(row | {"user_prompt": prompt}) for prompt in ("Old", "New")]
    (lab.folder / "j.jsonl").write_text("\n".join(lines))
    assert "different prompts are averaged" in lab.cli("import", lab.log, "j.jsonl").stderr


def test_a_wrong_scale_is_named_and_its_verdicts_do_not_outlive_it(lab):
    rubric = lab.folder / "rubric.toml"
    rubric.write_text('template = "{question} {answer}"\nscale = [1, 5]')
    lab.write("a", benchmark={"rubric": "rubric.toml"})
    lab.behave(script=lambda _: "Rating: [[8]]")
    assert "Missing for a (out_of_range)" in lab.cli("run", "study.toml").stdout
    assert "There is no score from a" in lab.cli("report", "study.toml").stdout
    rubric.write_text('template = "{question} {answer}"\nscale = [1, 10]')
    lab.run()
    assert lab.sql("SELECT DISTINCT score FROM scores") == [(8,)]


def test_arms_that_are_the_same_are_called_so_and_claim_no_disclosure(lab):
    lab.write(design={"cues": ["self_reference"]})
    assert "the arms are the same" in lab.cli("plan", "study.toml").stderr
    lab.run()
    results = analyse(lab.study)
    assert any("No cue changes any prompt" in warning for warning in results.warnings)
    assert not any("Our addition" in departure for departure in results.departures)
