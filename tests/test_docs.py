"""The manual's commands, queries and code are run, and its references are held to the code."""

import contextlib
import importlib
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from blindpanel.panel import Study
from blindpanel.panel.cli import app
from blindpanel.panel.cli.jobs import COMMANDS, JOBS
from blindpanel.panel.scheduler.stops import _REASONS
from blindpanel.panel.study import judge_keys, schema
from blindpanel.store import query
from blindpanel.store.outcomes import Outcome
from blindpanel.transforms.criteria import BUILT_IN
from blindpanel.transforms.treatments import CHECKS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}
SERVERS = ("view", "label")  # They run until Ctrl-C, and the viewer's tests drive them.


def text_of(page):
    return PAGES[page].read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def lines_of(block):
    return block.replace("\\\n", " ").splitlines()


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
    shutil.copyfile(ROOT / "tests/transforms/files/ragas_results.csv", lab.folder / "rag.csv")
    with contextlib.chdir(lab.folder):
        yield lab


def finish_study(desk):
    desk.study.write_text(blocks("study.md", "toml")[0])
    assert desk.run().exit_status == 0


def run_commands(desk, page):
    lines = lines_of("".join(blocks(page, "sh")))
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("blindpanel")]
    assert commands
    for _, *arguments in commands:
        if arguments != ["demo"]:  # It has a test of its own.
            ended = desk.cli(*arguments)
            assert ended.returncode == 0, ended.stderr


def type_in(lab, line):
    """Do what a shell would do with a line of a tutorial, and give what it prints."""
    match shlex.split(line, comments=True):
        case ["cp", "-r", source, copy]:
            shutil.copytree(ROOT / source, lab.folder / copy)
        case ["cd", folder]:
            lab.folder /= folder
        case ["mv", old, new]:
            (lab.folder / old).rename(lab.folder / new)
        case ["blindpanel", command, *arguments] if command in SERVERS:
            parse(command, arguments)
        case ["blindpanel", command, *arguments]:
            ended = lab.cli(command, *arguments)
            assert ended.returncode == int(line.partition("# exits ")[2] or 0), ended.stderr
            assert command == "show" or ended.stdout.splitlines()[-1].startswith("Next")
            return ended.stdout
        case _:
            pytest.fail(f"This test cannot type: {line}")
    return ""


def parse(command, arguments):
    get_command(app).commands[command].make_context(command, list(arguments))


@pytest.mark.parametrize("page", [page for page in PAGES if page.startswith("tutorial-")])
def test_a_tutorial_prints_what_it_shows(lab, page):
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text_of(page), re.DOTALL):
        if language == "toml":
            (lab.folder / "study.toml").write_text(block)
        elif language == "sh":
            printed = "".join(type_in(lab, line) for line in lines_of(block))
        else:
            for shown in re.split(r"…|\n\n", block):
                assert " ".join(shown.split()) in " ".join(printed.split()), printed
    assert not lab.sent()


def test_an_unknown_simulated_judge_is_refused_with_the_known_ones(lab):
    ended = lab.cli("init", "answers.jsonl", "--judge", "simulated/kind")
    assert ended.returncode == 2
    assert "fair, harsh, gullible" in ended.stderr


def test_the_readme_goes_from_a_csv_to_a_report(desk):
    run_commands(desk, "README.md")
    assert (desk.folder / "report/report.html").exists()


def test_the_pages_commands_queries_and_python_work(desk):
    finish_study(desk)
    for page in ("inputs.md", "blinding.md", "log.md", "audit.md", "export.md", "simulator.md"):
        run_commands(desk, page)
    assert all(query(desk.log, text).width > 1 for text in blocks("log.md", "sql"))
    for code in [code for page in PAGES for code in blocks(page, "python")]:
        if "read_bytes()" not in code:  # Other tests give those lines their files.
            exec(code, {})
    assert query("mine.duckdb", "SELECT count(score) FROM scores").item() == 18
    assert (desk.folder / "export/scores.parquet").exists()


def test_the_commands_on_recorded_judgments_work(desk, data):
    finish_study(desk)
    shutil.copyfile(data / "recorded/gpt-4_single.jsonl", "gpt-4_single.jsonl")
    run_commands(desk, "power.md")


def test_the_manuals_rubric_and_the_examples_are_valid(lab):
    (lab.folder / "rubric.toml").write_text(blocks("study.md", "toml")[1])
    lab.answers(rows=[row | {"reference": "9"} for row in lab.rows])
    lab.write(benchmark={"rubric": "rubric.toml"})
    assert "A good answer: 9" in lab.cli("show", "study.toml", "gpt-4", "3").stdout
    assert "36 calls" in lab.cli("plan", ROOT / "examples/pairwise.toml").stdout
    assert Study.load(ROOT / "examples/mt_bench.toml").log.name == "mt_bench.duckdb"


def test_help_lists_the_commands_by_job_and_each_has_examples_that_parse(lab):
    assert re.findall(r"^(\w.*):$", lab.cli("--help").stdout, re.MULTILINE) == ["Options", *JOBS]
    assert "\n    blindpanel run study.toml\n" in lab.cli("run", "--help").stdout
    for command in COMMANDS:
        assert command.examples
        for example in command.examples:
            parse(command.name, shlex.split(example))


def test_the_page_of_commands_is_as_the_code_would_write_it():
    written = runpy.run_path(ROOT / "tests/command_reference.py")["page"]()
    assert text_of("commands.md") == written, "Run: python tests/command_reference.py"


def test_the_table_of_study_keys_has_every_key_and_no_other_with_its_default():
    tables = (schema.Settings, schema.Benchmark, schema.Design, schema.Analysis, schema.Run)
    fields = {k: f for table in (*tables, judge_keys.Judge) for k, f in table.model_fields.items()}
    keys = text_of("study.md").partition("## Keys")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| \**(`.*?) \| ?(.*?) ?\|", keys, re.MULTILINE)
    defaults = {key: default for names, default in rows for key in re.findall(r"\w+", names)}
    assert set(defaults) == set(fields)
    for key, field in fields.items():
        if isinstance(field.default, int | float | str):
            assert defaults[key].strip("`") == str(field.default).lower(), key


def test_the_python_reference_has_every_public_name_and_argument():
    for package in ("transforms", "store", "analysis", "panel"):
        module = importlib.import_module(f"blindpanel.{package}")
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                listed = re.search(rf"`{name}\((.*?)\)`", text_of("python.md").split("## Ref")[1])
                assert listed, name
                assert re.findall(r"\w+", listed[1]) == [*inspect.signature(function).parameters]
            else:
                assert f"`{name}" in text_of("python.md")


def test_every_outcome_reason_to_stop_check_and_criterion_is_documented():
    for page, names in [
        ("log.md", Outcome),
        ("long-runs.md", _REASONS),
        ("judges.md", CHECKS),
        ("criteria.md", [*BUILT_IN, *schema.Criterion.model_fields]),
    ]:
        assert [name for name in names if f"`{name}`" not in text_of(page)] == []


def test_links_lead_somewhere():
    """MkDocs checks docs/ again, but it sees neither the README nor CONTRIBUTING.md."""
    for page in PAGES.values():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in slugs, (page, file, anchor)


def test_the_files_that_contributors_are_sent_to_exist():
    for page in ("CONTRIBUTING.md", "architecture.md"):
        for path in re.findall(
            r"`((?:panel|store|analysis|transforms|tests)/\S*?)`", text_of(page)
        ):
            assert (ROOT / path).exists(), (page, path)
