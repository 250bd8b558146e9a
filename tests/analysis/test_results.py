"""From a real log to results.json and the page, above all where little can be estimated."""

import errno
import json
import re
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest
from pytest import approx

from blindpanel.analysis import analyse
from blindpanel.analysis.report.findings import findings
from blindpanel.analysis.stats.panel import RESPONSE, judge_scores, panel_scores
from blindpanel.analysis.wording import interval
from blindpanel.store import query
from blindpanel.transforms.errors import InputError

LOCK = {
    "frozen_at": "2026-12-25",
    "sha256": "cd" * 32,
    "pilot": {"file": "study.pilot.duckdb", "sha256": "ef" * 32},
    "power": {"detectable_shift": 0.12, "questions": 80},
    "amendments": [{"at": "2026-12-26", "why": "A judge was retired.", "changes": ["judges"]}],
}


@pytest.fixture
def report(log_with, tmp_path, print_figures):
    def report(scores, partial=False, drawn=False, **more):
        if drawn:
            print_figures(saved=False)
        results = analyse(log_with(scores, **more), partial=partial)
        page = results.write(tmp_path).read_text()
        text = (tmp_path / "results.json").read_text()
        json.dumps(results.to_dict(), allow_nan=False)
        assert not re.search(r"\b(nan|inf|None)\b(?!\.)", page.partition("<body>")[2])
        said = {topic: " ".join(finding) for topic, finding in findings(results)}
        return SimpleNamespace(**json.loads(text), page=page, said=said)

    return report


def test_an_interval_has_three_decimals_only_where_two_would_mislead():
    assert interval(-0.175, -0.051) == "−0.17 to −0.05"
    assert interval(0.003, 0.15) == "0.003 to 0.150"
    assert interval(-0.02, 0.045) == "−0.020 to 0.045"


def test_a_planted_reversal_is_found_and_quoted(report, scores_of, noisy):
    def score(call):
        fall = 3 * (call.model == "m2" and "identity" in call.removed)
        return round(noisy(call) + call.rung - fall)

    found = report(
        scores_of(score, kind="factorial", questions=12),
        analysis={"thresholds": [6.5], "tau_bound": 0.8},
        families={"m0": "A", "m1": "B", "m2": "Z"},
        guess=lambda call: {"m0": "A", "m1": "B"}.get(call.model, "Z") if call.turn == 1 else "A",
        served=lambda call: f"{call.judge}-{call.judge == 'ash' and call.turn}",
        lock=LOCK,
    )
    assert found.complete and found.frozen
    assert found.h1["ci"][0] < -1 < found.h1["ci"][1] < 0
    assert (found.h1["responses"], found.h1["questions"]) == (72, 12)
    assert found.h2["verdict"] == "displaced"
    assert ["m2", "m1"] in found.h2["reversed_pairs"]
    assert [row["model"] for row in found.h2["crossings"]] == ["m2"]
    assert found.h3["relation"] == "I = ABCD"
    assert found.h3["effects"]["identity"]["p_holm"] < 0.001
    assert found.h3["effects"]["self_reference"]["share_changed"] == approx(1 / 12)
    assert found.h3["where_changed"]["self_reference"] is None
    assert found.probe["blinded"]["ash"]["estimate"] == approx(2 / 3)
    assert found.leaderboard["unblinded"][0]["model"] == "m2"
    assert {mover["model"] for mover in found.movers} == {"m2"}
    assert "Words. (cedar, blinded)" in found.page and "A judge was retired." in found.page
    assert found.said["scores"].startswith("Blinding lowered the mean score")
    assert "Judge ash scores m0, of its own family or maker." in found.notes
    assert any("served model of judge ash changed" in note for note in found.notes)
    assert "The frozen study has 1 amendment." in found.departures


def test_panel_scores_equal_those_of_the_logs_own_view(log_with, scores_of, noisy):
    scores = scores_of(
        lambda call: "refused" if (value := noisy(call)) % 1 < 0.3 else value / 10,
        judges={"ash": "a", "alder": "a", "birch": "b", "cedar": "c"},
        sides="AB",
        repeats=2,
        questions=3,
    )
    view = query(log_with(scores), "FROM panel_scores WHERE score IS NOT NULL")
    view, ours = (f.sort(*RESPONSE, "arm") for f in (view, panel_scores(judge_scores(scores), 3)))
    assert 0 < ours.height < 36
    assert ours["score"].to_list() == approx(view["score"].to_list())


def test_one_model_has_a_shift_and_no_ranking(report, scores_of):
    found = report(scores_of(models=["only"]))
    assert found.h1["p"] is not None
    assert (found.h2["tau"], found.h2["verdict"]) == (None, "unresolved")
    assert "H2: only one model has scores, so there is no ranking." in found.notes


def test_one_question_has_estimates_and_no_intervals(report, scores_of):
    found = report(scores_of(questions=1, kind="factorial"), drawn=True, analysis={"tau_bound": -1})
    for figure in found.h1, found.h3["effects"]["length"], found.h4["alpha"]["blinded"]:
        assert figure["estimate"] is not None and figure["ci"] is None
    assert found.h2["tau"] is not None
    assert (found.h2["lower_bound"], found.h2["verdict"]) == (None, "unresolved")
    assert any("only one question" in note for note in found.notes)
    assert "<span>no interval</span>" in found.page


def test_constant_scores_have_no_test_no_tau_and_no_alpha(report, scores_of):
    found = report(scores_of(lambda _: 7.1, kind="factorial", questions=3))
    assert (found.h1["estimate"], found.h1["p"], found.h2["tau"]) == (0, None, None)
    assert found.h3["effects"]["length"]["p_holm"] is None
    assert set(found.h4["alpha"].values()) == {None}
    assert {pair["r"] for pair in found.h4["correlations"]} == {None}
    assert [row["rank"] for row in found.leaderboard["blinded"]] == [1, 1, 1]
    assert "cannot be estimated" in found.said["agreement"]
    assert found.h1["ci"][0] < 0 < found.h1["ci"][1]


def test_two_valid_families_make_no_panel_but_still_have_an_alpha(report, scores_of, noisy):
    found = report(scores_of(lambda call: "refused" if call.judge == "ash" else noisy(call)))
    assert [found.h1[key] for key in ("estimate", "ci", "p", "unmatched")] == [None] * 4
    assert found.h1["by_judge"]["ash"] is None and found.h1["by_judge"]["birch"]
    assert {row["estimate"] for row in found.leaderboard["blinded"]} == {None}
    assert found.h4["alpha"]["blinded"]["estimate"] > 0
    assert any(note.startswith("H1;") and "enough families" in note for note in found.notes)


@pytest.mark.parametrize(("kind", "sides"), [("factorial", [None]), ("official", "AB")])
def test_a_run_that_has_sent_nothing_reports_nothing(report, scores_of, kind, sides):
    scores = scores_of(lambda _: "pending", kind=kind, sides=sides, questions=2)
    found = report(scores, guess=lambda _: "A")
    assert not found.complete and found.counts["scored"] == 0
    assert set(found.h4["alpha"].values()) == {None}
    assert found.h1 is None or found.h1["bounds"] == [-9, 9]


def test_an_unfinished_run_reports_what_it_has_and_says_so(report, scores_of, noisy):
    found = report(scores_of(lambda c: "pending" if c.rung and c.question_id > "4" else noisy(c)))
    assert not found.complete and found.h1["responses"] == 32
    assert found.notes[0].startswith("The run is unfinished, with 96 calls pending.")
    assert "different numbers of questions, from 4 to 8" in found.notes[1]
    assert "unfinished" in found.page


def test_an_unfinished_frozen_study_needs_partial_and_records_the_look(log_with, scores_of):
    log = log_with(scores_of(lambda c: "pending" if c.turn == 2 else 5, questions=2), lock=LOCK)
    with pytest.raises(InputError, match="--partial"):
        analyse(log)
    analyse(log, partial=True)
    assert "The log records 2 looks at partial results." in analyse(log, partial=True).departures


def test_one_arm_gets_a_leaderboard_and_agreement(report, scores_of):
    found = report(scores_of(kind="official"), drawn=True)
    assert not re.search(r"\b(H[1-4]|[Aa]rms?)\b", found.page.partition("<body>")[2])
    assert (found.h1, found.h2, found.h3) == (None, None, None)
    assert [row["rank"] for row in found.leaderboard["official"]] == [1, 2, 3]
    assert all(row["ci"][0] < row["estimate"] for row in found.leaderboard["official"])
    assert found.h4["alpha"]["official"]["estimate"] > 0.5


def test_a_planted_preference_shows_as_a_win_rate(report, scores_of):
    def wins(call):
        return int(call.question_id) <= 2 * call.rung + 2 * (call.arm == "unblinded")

    found = report(scores_of(wins, sides="AB"), drawn=True)
    assert [row["estimate"] for row in found.leaderboard["unblinded"]] == [0.75, 0.5, 0.25]
    assert found.h1["estimate"] == -0.25 and "win rate" in found.said["scores"]
    assert "this answer is A and base's is B" in found.page


def test_one_imported_judge_without_categories_is_ranked(report, scores_of):
    scores = scores_of(kind="official", judges={"ash": "a"})
    scores = scores.with_columns(category=pl.lit(None, pl.String))
    found = report(scores, imported=True, text=None, analysis={"min_families": 1})
    assert found.leaderboard["official"][0]["rank"] == 1
    assert found.h4["alpha"] == {"official": None}
    assert "The judgments were recorded elsewhere and imported." in found.departures


@pytest.fixture
def three(log_with, scores_of, noisy):
    """m2 has the best tone and m0 is the most faithful. On relevance they are alike."""

    def faithful(call):
        return int(call.question_id) > 6 * call.rung + (call.judge == "ash")

    words = pl.when(score=1).then(pl.lit("pass")).otherwise(pl.lit("fail"))
    parts = {
        "faithfulness": (faithful, words),
        "tone": (lambda call: noisy(call) / 2 + 2 * call.rung, None),
        "relevance": (lambda call: noisy(call) - 0.5 * call.rung, None),
    }
    scores = pl.concat(
        scores_of(score, kind="official", questions=14, turns=1).with_columns(
            criterion=pl.lit(name), choice=pl.lit(None, pl.String) if choice is None else choice
        )
        for name, (score, choice) in parts.items()
    )
    criteria = [{"name": name, "scale": [0, 10]} for name in parts]
    criteria[0] |= {"scale": [0, 1], "choices": {"pass": 1, "fail": 0}}
    return analyse(log_with(scores, criteria=criteria, name="<i>"))


def test_several_criteria_open_side_by_side_and_each_has_its_own_figures(three):
    assert three.summary.opening.headline == (
        "m0 is clearly best on faithfulness, and m2 on tone. On relevance it is too close to call."
    )
    assert "Note that m2 comes last on faithfulness." in three.summary.opening.next_step
    assert three.summary.table.numbers == ["faithfulness", "tone", "relevance"]
    found = three.to_dict()
    assert found["criteria"]["faithfulness"] | {"criteria": found["criteria"]} == found
    assert found["criteria"]["tone"].keys() == found["criteria"]["faithfulness"].keys()
    assert three.criteria["tone"].to_dict()["leaderboard"]["official"][0]["rank_range"] == [1, 1]
    # One judge of three fails an answer of m0's: the mean shows that, and the majority does not.
    assert found["leaderboard"]["official"][0]["estimate"] == approx(1 - 1 / 42)
    assert found["majority"]["m0"]["shares"] == {"pass": 1, "fail": 0}
    assert found["criteria"]["tone"]["majority"] is None
    assert repr(three).startswith("<Results of '<i>': m0 is clearly") and len(repr(three)) < 200
    assert "97.6% (1)" in three._repr_html_() and "<i>" not in three._repr_html_()


def test_a_report_replaces_only_its_own_and_only_when_it_is_whole(
    log_with, scores_of, tmp_path, monkeypatch
):
    one, folder = analyse(log_with(scores_of(kind="official"), name="a/b")), tmp_path / "report"
    first = one.write(folder).read_text()
    (folder / "mine.txt").write_text("notes")
    one.write(folder)
    assert not list(tmp_path.glob("report-*"))

    other = replace(one, log=tmp_path / "other.duckdb")
    other = replace(other, settings=one.settings.model_copy(update={"name": "other"}), criteria={})
    second = other.write(folder).read_text()
    assert (tmp_path / "report-a-b/report.html").read_text() == first != second

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("blindpanel.analysis.report.page.save", full)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match="No space left"):
        replace(other, complete=False).write(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert set(before) == {"report.html", "report.md", "results.json", "mine.txt"}


def test_every_criterion_has_its_figures_and_a_dropped_one_loses_them(three, tmp_path, monkeypatch):
    def save(_, folder, name):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.svg").touch()

    monkeypatch.setattr("blindpanel.analysis.report.page.save", save)
    monkeypatch.setattr("blindpanel.analysis.report.page.chart", lambda plot: None)
    figures = three.write(tmp_path).with_name("figures")
    drawn = {str(path.parent.relative_to(figures)) for path in figures.rglob("leaderboard.svg")}
    assert drawn == {".", "criteria/tone", "criteria/relevance"}
    three.criteria["tone"].write(tmp_path)
    assert not list(figures.glob("criteria/*"))
