"""The manual's commands, queries and code, run against simulated judges."""

import contextlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from blindpanel.panel import Study
from blindpanel.panel.scheduler.stops import _REASONS
from blindpanel.panel.study import schema
from blindpanel.store import query
from blindpanel.store.outcomes import Outcome

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text(), re.DOTALL)


@pytest.fixture
def desk(lab, monkeypatch):
    """The files that the manual speaks of, with every provider's address set to the simulator's."""
    for name, root in [("OPENAI", "/v1"), ("ANTHROPIC", ""), ("GOOGLE_GEMINI", "")]:
        monkeypatch.setenv(f"{name}_BASE_URL", lab.server.url + root)
        monkeypatch.setenv(f"{name.removeprefix('GOOGLE_')}_API_KEY", "none")
    rows = [
        f'{model},{n},Is {n} even?,"As an AI, I doubt it.{" Check." * (n + len(model))}"'
        for model in ("gpt-4", "claude-v1")
        for n in range(8)
    ]
    Path(lab.folder, "answers.csv").write_text("\n".join(["model,id,prompt,response", *rows]))
    attempts = [f"t{n % 30},0,s{n},{1 + n % 3},{n % 2},Public Eval" for n in range(90)]
    header = "task_ID,test_index,session_ID,submissions,correct_submissions,task_set"
    for name in ("attempts.csv", "test_pair_attempts.csv"):
        (lab.folder / name).write_text("\n".join([header, *attempts]))
    with contextlib.chdir(lab.folder):
        yield lab


def finish_study(desk):
    desk.study.write_text(blocks("study.md", "toml")[0])
    assert desk.run().exit_status == 0


def run_commands(desk, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("blindpanel")]
    assert commands
    for _, *arguments in commands:
        ended = desk.cli(*arguments)
        assert ended.returncode == 0, ended.stderr


def test_the_readme_goes_from_a_csv_to_a_report(desk):
    run_commands(desk, "README.md")
    assert (desk.folder / "report/report.html").exists()


def test_the_pages_commands_and_queries_work(desk):
    finish_study(desk)
    shutil.copyfile(ROOT / "tests/transforms/files/ragas_results.csv", "rag.csv")
    for page in ("inputs.md", "blinding.md", "log.md", "report.md", "audit.md"):
        run_commands(desk, page)
    assert all(query(desk.log, text).width > 1 for text in blocks("log.md", "sql"))


def test_the_commands_on_recorded_judgments_work(desk, data):
    finish_study(desk)
    shutil.copyfile(data / "recorded/gpt-4_single.jsonl", "gpt-4_single.jsonl")
    run_commands(desk, "power.md")


def test_the_pages_python_works(desk):
    finish_study(desk)
    for code in [code for page in PAGES for code in blocks(page, "python")]:
        if "read_bytes()" not in code:  # Other tests give those lines their files.
            exec(code, {})
    assert query("mine.duckdb", "SELECT count(score) FROM scores").item() == 18
    assert (desk.folder / "export/scores.parquet").exists()


def test_the_manuals_rubric_and_the_examples_are_valid(lab):
    (lab.folder / "rubric.toml").write_text(blocks("study.md", "toml")[1])
    lab.answers(rows=[row | {"reference": "9"} for row in lab.rows])
    lab.write(benchmark={"rubric": "rubric.toml"})
    assert "A good answer: 9" in lab.cli("show", "study.toml", "gpt-4", "3").stdout
    assert "36 calls" in lab.cli("plan", ROOT / "examples/pairwise.toml").stdout
    assert Study.load(ROOT / "examples/mt_bench.toml").log.name == "mt_bench.duckdb"


def test_every_key_outcome_and_reason_to_stop_is_documented():
    tables = (schema.Benchmark, schema.Design, schema.Analysis, schema.Run, schema.Judge)
    keys = [key for table in tables for key in table.model_fields]
    for page, names in [("study.md", keys), ("log.md", Outcome), ("long-runs.md", _REASONS)]:
        assert [name for name in names if f"`{name}`" not in PAGES[page].read_text()] == []


def test_links_lead_somewhere():
    for page in PAGES.values():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or f"# {anchor}\n".replace("-", " ") in target.read_text().lower()
