import hashlib
import json
import random

import numpy as np
import polars as pl
import pytest
import typer
from pytest import approx
from statsmodels.stats.proportion import proportion_confint
from typer.testing import CliRunner

from blindpanel.analysis import audit
from blindpanel.analysis.human_baseline import estimates, summary
from blindpanel.panel.cli.audit import audit as audit_command
from blindpanel.transforms import InputError

HEADER = "task_id,test_index,session_id,submissions,correct_submissions"
# Small enough to work out by hand. Each of 20 short tasks has 2 rows: solved at submission 1, and
# at 3. Each of 10 long tasks has 4 rows over two pairs: solved at 2, at 4, never and never.
#              short  long   over tasks  rows   over pairs        whole tasks
#   unlimited  2/2    2/4    25/30       60/80  (20 + 5 + 5)/40   50/60
#   within 2   1/2    1/4    12.5/30     30/80  (10 + 5 + 0)/40   20/60
#   within 1   1/2    0/4    10/30       20/80
ROWS = [f"00{t}e3,{row}" for t in range(20) for row in ("0,ann,1,1", "0,bo,3,1")] + [
    f"long{t},{row}"
    for t in range(10)
    for row in ("0,ann,2,1", "1,ann,4,1", "0,bo,5,0", "1,bo,1,0")
]


@pytest.fixture
def save(tmp_path):
    def save(rows=ROWS, header=HEADER):
        path = tmp_path / "attempts.csv"
        path.write_text("\n".join([header, *rows]) + "\n", encoding="utf-8")
        return path

    return save


@pytest.fixture(autouse=True)
def few_resamples(request, monkeypatch):
    if "data" not in request.fixturenames:
        monkeypatch.setattr(estimates, "RESAMPLES", 200)


def run(*arguments):
    app = typer.Typer()
    app.command()(audit_command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_table_worked_by_hand_gives_its_figures(save):
    result = audit(save(), budget=2, published=83)
    assert result.verdict == "MISMATCHED"
    assert result.rules["unlimited"].aggregations_pct == approx(
        {"tasks": 2500 / 30, "rows": 75, "pairs": 75, "whole-task": 5000 / 60}
    )
    assert result.rules["2"].aggregations_pct == approx(
        {"tasks": 1250 / 30, "rows": 37.5, "pairs": 37.5, "whole-task": 2000 / 60}
    )
    assert (result.rules["1"].macro_pct, result.rules["1"].micro_pct) == approx((1000 / 30, 25))
    assert (result.gap_pp, result.gap_from_published_pp) == approx((1250 / 30, 83 - 1250 / 30))
    assert result.reproduced_by == ("tasks", "whole-task")
    assert (result.n.tasks, result.n.pairs, result.n.attempts, result.n.sessions) == (30, 40, 80, 2)
    assert result.stopping.by_submissions == {1: 20, 2: 10, 3: 20, 4: 10}
    assert not result.stopping.falls_steadily


def test_the_gap_follows_the_chosen_aggregation(save):
    assert audit(save(), budget=2, aggregation="rows").gap_pp == 37.5


def test_a_trailing_zero_narrows_what_rounds_to_the_published_figure(save):
    assert audit(save(), budget=2, published="83.0%").reproduced_by == ()


def test_the_same_budget_is_matched_however_far_off_the_figure(save):
    result = audit(save(), budget=2, published=99, published_budget=2)
    assert (result.verdict, result.gap_pp, result.reproduced_by) == ("MATCHED", 0, ())


def test_another_budget_is_mismatched_even_with_no_gap(save):
    result = audit(save(), budget=9, published=83)
    assert (result.verdict, result.gap_pp) == ("MISMATCHED", 0)


def test_without_a_published_figure_the_criterion_does_not_apply(save):
    result = audit(save(), budget=2)
    assert (result.verdict, result.gap_from_published_pp) == ("NOT_APPLICABLE", None)


def test_rows_without_counts_are_unmeasurable_but_keep_the_unlimited_figure(save, tmp_path):
    path = save([f"t{t},{flag}" for t in range(30) for flag in ("TRUE", "no")], "task,solved")
    result = audit(path, budget=2, published=50)
    assert (result.verdict, result.gap_pp) == ("UNMEASURABLE_FROM_PUBLIC_ROWS", None)
    assert (result.rules["unlimited"].macro_pct, result.rules["2"].macro_pct) == (50, None)
    assert "do not count submissions" in result.write(tmp_path).read_text(encoding="utf-8")


def test_under_thirty_tasks_there_is_no_figure(save, tmp_path):
    result = audit(save(ROWS[2:]), budget=2, published=83)
    assert "29 of the 30 tasks" in summary(result)
    assert "%" not in summary(result)
    result.write(tmp_path)
    written = json.loads((tmp_path / "audit.json").read_text())
    assert written["gap_pp"] is written["sensitivity_pct"] is None
    assert [rule["macro_pct"] for rule in written["rules"].values()] == [None] * 3


def test_a_row_that_went_on_after_a_correct_answer_raises_only_the_sensitivity_figure(save):
    result = audit(save([ROWS[0], "000e3,0,bo,3,2", *ROWS[2:]]), budget=2)
    assert (result.score(2), result.sensitivity_pct) == approx((1250 / 30, 1300 / 30))


def test_the_first_correct_submission_replaces_the_assumption(save):
    rows = [f"t{t},{row}" for t in range(30) for row in ("5,2,2", "5,1,5", "5,0,", "1,0,0")]
    result = audit(save(rows, "task,submissions,correct,first_correct"), budget=2)
    assert (result.score(2), result.sensitivity_pct, result.stopping) == (25, None, None)


def test_a_first_submission_of_zero_is_not_guessed_at(save):
    with pytest.raises(InputError, match="line 3: count the first correct submission from 1"):
        audit(save(["a,1", "b,0"], "task,first_correct"), budget=2)


def test_repeated_rows_are_kept_and_reported(save):
    result = audit(save([*ROWS, ROWS[0]]), budget=2)
    assert (result.n.attempts, result.n.repeated_rows) == (81, 1)
    assert "1 (line 82)" in result.notes[0]


def test_task_ids_that_differ_only_in_case_are_reported(save):
    assert "'LONG1'" in audit(save([*ROWS, "LONG1,0,cy,1,1"]), budget=2).notes[0]


def test_participants_that_differ_only_in_case_are_reported(save):
    assert "session_id" in audit(save([*ROWS, "long1,0,ANN,1,1"]), budget=2).notes[0]


def test_a_filter_sees_past_case_and_odd_spaces_and_says_what_it_left_out(save):
    rows = [f"{row},Public Eval" for row in ROWS[1:]]
    rows += [f"{ROWS[0]},PUBLIC\xa0EVAL", "a,0,cy,1,1,", "b,0,cy,1,1,Train"]
    result = audit(save(rows, f"{HEADER},set"), budget=2, where={"set": "public eval"})
    assert "80 of 82 rows" in summary(result)
    assert result.notes == ("Rows left out because set is blank: 1, such as line 82.",)


def test_a_spreadsheets_row_of_totals_is_not_taken_for_a_task(save):
    rows = [*(f"t{t},2,1" for t in range(30)), "Sum,60,30"]
    with pytest.raises(InputError, match="line 32: this row is the total"):
        audit(save(rows, "task,submissions,correct"), budget=2)


def test_a_task_list_that_shares_no_id_with_the_rows_is_refused(save, tmp_path):
    (tmp_path / "tasks.txt").write_text("long0.json\n")
    with pytest.raises(InputError, match=r"tasks\.txt: no id in it .* '000e3'"):
        audit(save(), budget=2, tasks=tmp_path / "tasks.txt")


def test_listed_tasks_without_rows_are_unmeasured(save):
    coverage = audit(save(), budget=2, tasks=["long0", "unseen"]).coverage
    assert (coverage.measured, coverage.unmeasured, len(coverage.unlisted)) == (1, ("unseen",), 29)


def test_a_spreadsheets_copy_and_a_frame_give_the_same_figures(save):
    clean = audit(save(), budget=2)
    frame = pl.read_csv(save(), schema_overrides={"task_id": pl.String})
    rows = [row.replace(",", ";") + ",0" for row in reversed(ROWS)]
    saved = save([";;;;", *rows, ""], "\ufeffTrials\n\n" + HEADER.upper().replace(",", ";"))
    for result in (audit(saved, budget=2), audit(frame, budget=2)):
        assert result.rules == clean.rules
        assert "0012e3" in result.task_rows["task_id"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t,0,ann,-1,0", "'submissions' must be a whole number"),
        ("t,0,ann,1.000,0", "'submissions' must be a whole number"),
        ("t,0,ann,1,", "'correct_submissions' must be a whole number"),
        ("t,0,ann,1,2", "more submissions are correct than were made"),
        (",0,ann,1,1", "'task_id' is blank"),
    ],
)
def test_an_impossible_row_names_its_line(save, row, cause):
    with pytest.raises(InputError, match=f"attempts.csv, line 4: {cause}"):
        audit(save([ROWS[0], "", row, *ROWS[1:]]), budget=2)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--where=session_id=cy", "no row has session_id = 'cy'. The values are 'ann', 'bo'"),
        ("--where=split=test", "no column 'split'"),
        ("--where=split", "NAME=VALUE"),
        ("--column=task_id=", "no column for 'task_id'"),
        ("--column=correct_submissions=", "no column for 'correct_submissions'"),
        ("--published=660", "from 0 to 100"),
        ("--published-budget=0", "from 1 to"),
        ("--published-budget=some", "a number, or 'unlimited'"),
        ("--aggregation=task", "Did you mean 'tasks'"),
    ],
)
def test_a_bad_option_says_what_would_work(save, tmp_path, option, message):
    with pytest.raises(InputError, match=message):
        run(save(), "--budget=2", f"--out={tmp_path}", option)


def test_the_command_maps_filters_and_writes_all_three_files(save, tmp_path):
    rows = [*(f"{row},test" for row in ROWS), "other,0,ann,-1,0,train"]
    path = save(rows, HEADER.replace("task_id", "Rätsel") + ",Split")
    options = ["--column=task=Rätsel", "--where=split=test", "--benchmark-commit=abc123"]
    printed = run(path, "--budget=2", "--published=83", f"--out={tmp_path}", *options).stdout
    assert printed.startswith("MISMATCHED") and "41.67%" in printed
    written = json.loads((tmp_path / "audit.json").read_text(encoding="utf-8"))
    assert written["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    tasks = pl.read_csv(tmp_path / "task_rows.csv", schema_overrides={"task_id": pl.String})
    recomputed = 100 * (tasks["solved_within_2"] / tasks["attempts"]).mean()
    assert written["rules"]["2"]["macro_pct"] == approx(recomputed)
    assert "abc123" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_a_task_id_stays_text_in_the_page_and_the_spreadsheet(save, tmp_path):
    result = audit(save([*ROWS, "=1+1,0,ann,1,1"]), budget=2, tasks=["long0", "<script>"])
    assert "<script>" not in result.write(tmp_path).read_text(encoding="utf-8")
    assert "\n'=1+1," in (tmp_path / "task_rows.csv").read_text()


@pytest.mark.parametrize("tasks", [30, 32, 63, 257])
def test_the_bootstrap_draws_what_randrange_draws(tasks):
    shares = np.linspace(0, 1, tasks) ** 2
    generator = random.Random(7)
    means = [shares[[generator.randrange(tasks) for _ in shares]].mean() for _ in range(200)]
    assert estimates.bootstrap(shares[None], 7)[0] == approx(100 * np.array(means))


@pytest.mark.parametrize("solved", [0, 13, 80])
def test_wilsons_interval_agrees_with_statsmodels(solved):
    expected = 100 * np.array(proportion_confint(solved, 80, method="wilson"))
    assert estimates.wilson(100 * solved / 80, 80) == approx(expected, abs=1e-9)


def test_the_reconstructed_arc_rows_give_the_published_figures(data):
    result = audit(
        data / "arc/attempts_reconstructed.csv",
        budget=2,
        published=66,
        where={"task_set": "Public Eval"},
        tasks=data / "arc/public_eval_tasks.txt",
    )
    assert {
        name: [round(x, 2) for x in (rule.macro_pct, *rule.macro_ci, rule.solved, *rule.micro_ci)]
        for name, rule in result.rules.items()
    } == {
        "unlimited": [66.07, 61.91, 70.03, 773, 58.63, 64.00],
        "2": [55.27, 50.97, 59.51, 647, 48.59, 54.10],
        "1": [40.44, 36.12, 44.77, 472, 34.83, 40.17],
    }
    assert (round(result.gap_pp, 1), round(result.gap_from_published_pp, 1)) == (10.8, 10.7)
    assert round(result.sensitivity_pct, 2) == 55.34
    assert round(result.usage.attempts_over_budget_pct, 1) == 20.9
    assert round(result.usage.solved_over_budget_pct, 1) == 16.3
    assert result.usage.pairs_with_two_solvers == result.n.pairs == 161
    assert (result.coverage.measured, result.coverage.listed, result.n.sessions) == (115, 120, 392)
    assert result.reproduced_by == ("tasks", "pairs")
    assert round(result.rules["unlimited"].aggregations_pct["pairs"], 2) == 65.69
    assert list(result.stopping.by_submissions.values()) == [472, 175, 70, 30, 16, 6, 3, 1]
    published = pl.read_csv(data / "arc/published_task_rows.csv", infer_schema=False)
    assert result.task_rows.cast(pl.String).equals(published)
