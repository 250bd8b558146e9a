"""What the report says first, and what it warns of. Each case starts from frames, not a log."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from blindpanel.analysis.computing import compute
from blindpanel.analysis.data import CriterionData, History
from blindpanel.analysis.doubts import doubts
from blindpanel.analysis.report.chapters import cost
from blindpanel.analysis.report.findings import findings
from blindpanel.analysis.report.markdown import escaped, markdown
from blindpanel.analysis.report.pictures import picture
from blindpanel.analysis.report.summary import Summary
from blindpanel.analysis.settings import Settings
from blindpanel.analysis.stats.cue_effects import cue_effects, where_changed
from blindpanel.analysis.stats.estimates import mean, means_by
from blindpanel.analysis.stats.judge_checks import Position, beat_chance, position, swayed
from blindpanel.analysis.stats.leaderboard import leaderboard
from blindpanel.analysis.stats.panel import RESPONSE, judge_scores
from blindpanel.analysis.stats.ranking import reversed_pairs
from blindpanel.analysis.stats.ranks import beats, paired_gaps
from blindpanel.analysis.stats.tau import Totals, bootstrap_bound, lower_bound
from blindpanel.analysis.wording import interval
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue

FOUR = {"ash": "a", "birch": "b", "cedar": "c", "deal": "d"}
COUNTS = ["attempts", "priced_attempts", "input_tokens", "output_tokens", "cost_usd"]


def arms(kind):
    every = arms_of(Kind(kind), list(Cue), disclose=True)
    return pl.DataFrame([{"arm": a.name} | {c.value: c in a.removed for c in Cue} for a in every])


@pytest.fixture
def read(settings_of):
    def read(scores, served=(), history=None, **changes):
        settings = Settings.model_validate(settings_of(scores, changes))
        nothing = pl.lit(None, pl.String)
        scores = scores.with_columns(opponent=pl.lit(settings.design.baseline, pl.String))
        responses = (
            scores.select(*RESPONSE, "category")
            .unique()
            .with_columns(characters=9, model_family=nothing, **{f"changes_{c}": True for c in Cue})
        )
        data = CriterionData(
            log=Path("study.duckdb"),
            settings=settings,
            criterion=settings.all_criteria()[0],
            arms=arms(settings.design.kind),
            scores=scores,
            **dict.fromkeys(["checks", "check_scores", "labels", "probes"], scores.clear()),
            responses=responses,
            cost=pl.DataFrame(schema=["judge", *COUNTS]),
            served_models=pl.DataFrame(served, ["judge", "served_model"], orient="row"),
            pending=0,
            history=history or History(),
        )
        results = compute(data)
        return Summary([replace(results, doubts=tuple(doubts(data, results)))], data.log)

    return read


def warned(summary, words):
    return [doubt for doubt in summary.doubts if words in doubt.problem]


def quality(call, spread=1.0):
    return random.Random(f"{call.model} {call.question_id} {call.turn}").gauss(0, spread)


def test_overlapping_intervals_do_not_hide_a_lead_on_every_question(read, scores_of):
    def score(call):
        return 2 + int(call.question_id) * 0.7 + 0.3 * call.rung + quality(call, 0.1)

    summary = read(scores_of(score, kind="official"))
    first, second, _ = summary.first.leaderboard.to_dicts()
    assert first["joint_low"] < first["low"] < second["high"]
    assert summary.opening.headline == "m2 leads, by more than chance explains."
    assert [row[-1] for row in summary.table.rows] == ["1", "2", "3"]
    text = markdown(summary)
    assert "| m2 | m1 and m0 | – |" in text and "### By category" in text and "### By turn" in text
    assert not {"arm", "arms", "H1", "H4"} & set(text.replace(".", " ").replace(",", " ").split())


def test_a_lead_that_may_be_chance_is_not_called_real(read, scores_of):
    said = read(scores_of(lambda c: 5 + quality(c) - 3 * (c.rung == 0), kind="official")).opening
    assert "is not clearly ahead of" in said.headline and "m0" not in said.headline
    assert "`blindpanel compare study.duckdb m" in said.next_step


def test_who_beats_whom_agrees_with_scipy_and_holm_through_gaps():
    rng = np.random.default_rng(3)
    values = 0.25 * np.arange(9) + rng.normal(size=(40, 1)) + rng.normal(size=(40, 9))
    values[rng.random(values.shape) < 0.1] = np.nan
    pairs = [(a, b) for a in range(9) for b in range(9) if a != b]
    first, second = (values[:, list(side)] for side in zip(*pairs, strict=True))
    p = stats.ttest_rel(first, second, alternative="greater", nan_policy="omit").pvalue
    expected, found = multipletests(p, method="holm")[0], beats(*paired_gaps(values))
    assert 5 < expected.sum() < 30 and [found[pair] for pair in pairs] == list(expected)


def test_ten_passes_in_ten_do_not_prove_a_perfect_model_or_no_shift():
    passes = pl.DataFrame({"model": "m", "question_id": range(10), "score": 1.0, "delta": 0.0})
    level = means_by(passes, "score", passes.select("model").unique(), scale=(0, 1))
    c = stats.t.ppf(0.975, 9)
    assert level.select("low", "high").row(0) == approx((10 / (10 + c**2), 1))  # Wilson's.
    assert mean(passes, "delta", span=1).high == approx(c**2 / (10 + c**2))


def test_tied_models_that_blinding_spreads_out_are_seldom_called_displaced():
    rng, counts = np.random.default_rng(0), np.ones((80, 5))

    def displaced(before, after):
        answers = rng.normal(size=counts.shape)
        arms = (answers + means + rng.normal(0, 0.1, counts.shape) for means in (before, after))
        return bool(reversed_pairs(Totals(*arms, counts)))

    steps = np.arange(5.0)
    assert np.mean([displaced(0 * steps, steps) for _ in range(200)]) <= 0.05
    assert np.mean([displaced(steps, steps[[0, 2, 1, 3, 4]]) for _ in range(50)]) >= 0.9


def test_on_a_small_roster_a_pair_must_be_proven_before_the_order_is_unchanged():
    wobble = np.linspace(-1, 1, 20)
    scores = np.column_stack([1.9 * stats.sem(wobble) + wobble, 0 * wobble])
    totals, rng = Totals(scores, scores, np.ones(scores.shape)), np.random.default_rng(0)
    assert (bootstrap_bound(totals, rng, 4999), lower_bound(totals, rng, 4999)) == (1, -1)


def test_a_judge_that_fails_on_one_models_worst_answers_cannot_crown_it(read, scores_of):
    def score(call):
        bad = call.model == "m1" and int(call.question_id) % 2
        if bad and call.judge == "deal":
            return "refused"
        harsh = -5 * bool(call.judge == "deal")
        return 7 + harsh + quality(call, 0.1) - 0.3 * (call.model == "m0") - 0.2 * bad

    summary = read(scores_of(score, kind="official", judges=FOUR, questions=12))
    best = summary.first.leaderboard.row(0, named=True)
    assert (best["model"], best["questions"], best["worst_rank"]) == ("m1", 12, 1)
    assert best["bound_low"] < summary.first.leaderboard["estimate"][1]
    assert summary.opening.headline == "m1 comes first, but calls that failed could overturn that."
    assert summary.doubts[0].serious and "m1 (12.5%)" in summary.doubts[0].problem
    assert "`blindpanel run STUDY --retry-missing`" in summary.opening.next_step


def test_failures_in_one_arm_that_could_make_the_shift_are_in_the_headline(read, scores_of):
    def score(call):
        value = 5 + random.Random(str(sorted(call.items()))).gauss(0, 1.5)
        return "refused" if value < 4 and call.arm == "blinded" else value

    summary = read(scores_of(score, judges=FOUR, questions=20))
    assert summary.first.h1.overall.p < 0.05
    assert "failed calls leave in doubt" in summary.opening.headline
    assert "could overturn" in dict(findings(summary.first))["scores"].headline


def test_a_harsher_successor_does_not_sink_the_model_that_only_it_judged(read, scores_of):
    def score(call):
        if call.judge == "ash" and call.model == "m2":
            return "retired"
        return 5 + 0.2 * call.rung + quality(call, 0.05) + {"ash": 3, "deal": -3}.get(call.judge, 0)

    summary = read(scores_of(score, kind="official", judges=FOUR))
    assert summary.first.judges_compared == ("birch", "cedar", "deal")
    assert summary.opening.headline == "m2 leads, by more than chance explains."
    assert warned(summary, "the leaderboard uses only birch, cedar and deal")


def test_judges_that_guess_or_never_vary_get_a_plain_warning(read, scores_of):
    luck = random.Random(0)
    guesses = scores_of(lambda c: 7 if c.judge == "ash" else luck.randint(1, 10), kind="official")
    summary = read(guesses)
    assert warned(summary, "hardly better than chance")[0].serious
    assert warned(summary, "Judge ash gave every answer the same score (7)")
    assert summary.opening.next_step.startswith("Do not act on this yet.")


def test_what_the_judges_were_or_were_told_is_not_left_unsaid(read, scores_of):
    summary = read(
        scores_of(questions=4),
        served=[("ash", "oak-2"), ("birch", "birch-2026-01-01")],
        history=History(reading_is_old=True),
        origins={"m0": {"provider": "Unknown", "family": "x"}, "m1": None},
    )
    assert [d.problem for d in warned(summary, "asked for")] == [
        "Judge ash asked for openai/ash, but oak-2 answered."
    ]
    assert warned(summary, "as the origin of m0,") and warned(summary, "an older version")
    assert warned(summary, "accuracy is unknown")


def test_a_baseline_is_drawn_at_a_half_and_stays_out_of_the_leaderboard(read, scores_of):
    scores = scores_of(lambda c: int(c.question_id) <= 1 + c.rung, sides="AB", kind="official")
    summary = read(scores)
    drawn = picture(summary.criteria).plot.groups[""]
    assert [point[:2] for point in drawn[:2]] == [("base", 0.5), ("m2", 0.375)]
    assert "base" not in summary.first.leaderboard["model"]


def test_a_total_cost_says_what_it_leaves_out(read, scores_of):
    spent = [("a", 5, 5, 9, 9, 1.5), ("b", 7, 0, 9, 9, None)]
    results = read(scores_of(questions=2, kind="official")).first
    table = cost(replace(results, cost=pl.DataFrame(spent, ["judge", *COUNTS], orient="row")))
    assert table.rows[-1][-1] == "$1.50" and "leaves out 7 attempts" in table.note


def test_a_judge_is_named_only_allowing_for_the_number_of_judges():
    rows = {"judge": list("abcd"), "estimate": 0.4, "p": [0.01, 0.02, 0.5, 0.5], "questions": 50}
    table = pl.DataFrame(rows | {"chance": 0.25})
    assert swayed(Position(table, table))["judge"].to_list() == beat_chance(table) == ["a"]


def test_two_unanimous_questions_do_not_show_a_position_bias(scores_of):
    scores = scores_of(lambda call: call.side == "A", sides="AB", questions=2)
    assert swayed(position(scores)).is_empty()


def test_where_a_cue_changes_prompts_each_question_weighs_the_same():
    effects = pl.DataFrame(
        {"model": range(20), "question_id": [*range(5), *[5] * 15], "turn": 1, "cue": "identity"}
    )
    changed = effects.with_columns(changed=True)
    found = where_changed(effects.with_columns(effect=6.0 * (pl.col("question_id") == 5)), changed)
    assert found["estimate"][0] == 1


def test_a_name_that_gives_its_provider_away_shows_as_a_two_factor_contrast(scores_of):
    scores = scores_of(
        lambda call: 5 - ({"identity", "provider"} <= set(call.removed)),
        kind="factorial",
        models=["m"],
    )
    responses = scores.select(RESPONSE).unique().with_columns(**{f"changes_{c}": True for c in Cue})
    h3 = cue_effects(judge_scores(scores), arms("factorial"), responses, 3)
    found = dict(h3.interactions.select("contrast", "estimate").rows())
    assert found == {"AB = CD": -0.5, "AC = BD": 0, "AD = BC": 0}


def test_a_clear_effect_is_never_printed_as_reaching_zero():
    assert interval(-0.13, -0.004) == "−0.130 to −0.004"
    assert interval(-0.03, -0.0003) == "−0.0300 to −0.0003"
    assert interval(7.501, 7.504) == "7.501 to 7.504"


def test_in_markdown_a_name_stays_text():
    name = "<b>a|b</b> [x](y) *z* _w_ `c` &amp; snake_case"
    drawn = MarkdownIt().enable("table").parse(f"| {escaped(name + chr(10))} |\n|---|")
    assert [(t.type, t.content) for each in drawn for t in each.children or ()] == [("text", name)]


def against_base(read, scores_of, *rates):
    """Two models, which beat the baseline about so often."""

    def score(call):
        return rates[call.rung] + quality(call, 0.03)

    scores = scores_of(score, models=["m0", "m1"], kind="official", sides="AB", questions=20)
    return read(scores).first


def test_no_model_is_said_to_lead_unless_it_clearly_beats_the_baseline_too(read, scores_of):
    def said(*criteria):
        named = [
            replace(each, criterion=each.criterion.model_copy(update={"name": name}))
            for name, each in zip("xy", criteria, strict=False)
        ]
        return Summary(named, Path("study.duckdb")).opening

    lost, level, won = (against_base(read, scores_of, 0.1, top) for top in (0.3, 0.5, 0.8))
    assert said(lost).headline == "The baseline, base, is clearly better than every other model."
    assert said(level).headline == "m1 leads the others, but is not clearly better than base."
    assert said(won).headline == "m1 leads, by more than chance explains."
    assert "base is the one to choose" in said(lost, lost).next_step
    assert said(won, lost).headline == "m1 is clearly best on x, and base on y."
    assert said(won, level).next_step.startswith("Choose m1")
    assert said(level, level).next_step == "None is clearly better than base, so keep that one."


def test_labels_on_one_criterion_do_not_vouch_for_another(read, scores_of):
    bare = read(scores_of(kind="official", questions=2)).first
    tone = bare.criterion.model_copy(update={"name": "tone"})
    summary = Summary([replace(bare, criterion=tone, labelled=True), bare], Path("study.duckdb"))
    assert warned(summary, "accuracy is unknown")[0].problem.startswith("overall: ")


@pytest.mark.filterwarnings("error")
def test_a_mean_over_one_question_has_no_interval_despite_rounding():
    rows = pl.DataFrame({"model": "m", "question_id": "1", "score": [0.9] + [0.0] * 6})
    [row] = leaderboard(rows, rows.select("model").unique(), (0, 1)).rows.to_dicts()
    assert row["low"] is row["joint_low"] is None


def test_agreement_is_graded_by_its_interval(read, scores_of):
    def said(questions):
        def score(call):
            return 5 + quality(call) + random.Random(str(call)).gauss(0, 0.35)

        scores = scores_of(score, kind="official", models=["m"], turns=1, questions=questions)
        return dict(findings(read(scores).first))["agreement"].headline

    assert "is uncertain: 0." in said(4) and "is high: 0." in said(100)
