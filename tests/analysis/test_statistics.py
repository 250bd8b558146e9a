"""Each statistic against another implementation, or an example that can be worked on paper."""

import random
from itertools import product

import krippendorff
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from blindpanel.analysis.stats.agreement import (
    alpha_difference,
    alphas,
    correlations,
    own_family_shift,
)
from blindpanel.analysis.stats.cue_effects import contrasts, cue_effects, main_effects
from blindpanel.analysis.stats.estimates import means_by
from blindpanel.analysis.stats.judge_checks import position, probe_accuracy
from blindpanel.analysis.stats.leaderboard import leaderboard
from blindpanel.analysis.stats.length import length_slopes
from blindpanel.analysis.stats.missing import failures
from blindpanel.analysis.stats.panel import (
    RESPONSE,
    judge_scores,
    matched_scores,
    panel_scores,
)
from blindpanel.analysis.stats.ranking import Ranking, crossings, ranking
from blindpanel.analysis.stats.sample_size import (
    Variance,
    detectable_shift,
    questions_needed,
    split_variance,
)
from blindpanel.analysis.stats.shift import shift
from blindpanel.analysis.stats.tau import Totals, lower_bound, swap_test, tau_b
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue

FIVE_JUDGES = {"ash": "a", "alder": "a", "birch": "b", "cedar": "c", "deal": "d"}
FACTORIAL = pl.DataFrame(
    [
        {"arm": arm.name} | {cue.value: cue in arm.removed for cue in Cue}
        for arm in arms_of(Kind.FACTORIAL, list(Cue), disclose=True)
    ]
)


@pytest.fixture(scope="module")
def ragged(scores_of, noisy):
    """Sibling judges, two repeats, and two fifths of the calls without a score."""
    luck = random.Random(1)
    return scores_of(
        lambda call: "refused" if luck.random() < 0.4 else noisy(call),
        judges=FIVE_JUDGES,
        repeats=2,
    )


def figures(row):
    return [row[key] for key in ("estimate", "low", "high", "p") if key in row]


def by_judge(scores):
    """Judges' means in pandas, a column an arm."""
    keys = [*RESPONSE, "category", "family", "judge", "arm"]
    return as_pandas(scores).groupby(keys).score.mean().unstack("arm")


def as_pandas(frame):
    return pd.DataFrame(frame.to_dict(as_series=False))


def by_response(values):
    families = values.groupby([*RESPONSE, "category", "family"]).mean().dropna()
    panel = families.groupby([*RESPONSE, "category"])
    return panel.mean()[panel.size() >= 3]


def expected(values, tested=True):
    """The mean, its interval and its p, by least squares with errors clustered by question.

    A tested figure is a difference, whose interval is guarded against ties. None tie here.
    """
    values = values.dropna()
    questions = values.index.get_level_values("question_id").astype(int)
    fit = sm.OLS(list(values), np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": questions}, use_t=True
    )
    count, mean = questions.nunique(), fit.params[0]
    c = stats.t.ppf(0.975, count - 1)
    floor = tested * count**-4 * 9 * c**2 / (2 * (count + c**2))
    margin = floor + np.hypot(floor, fit.conf_int()[0][1] - mean)
    return approx([mean, mean - margin, mean + margin, *fit.pvalues[:tested]], abs=1e-9)


def test_the_shift_and_its_groups_agree_with_statsmodels(ragged):
    h1, judges = shift(ragged, 3, (1, 10)), by_judge(ragged)
    deltas = by_response(judges.blinded - judges.unblinded)
    assert h1.responses == len(deltas) < 48
    assert figures(vars(h1.overall)) == expected(deltas)
    for key, table, values in [
        ("model", h1.by_model, deltas),
        ("category", h1.by_category, deltas),
        ("judge", h1.by_judge, judges.blinded - judges.unblinded),
    ]:
        for row in table.to_dicts():
            assert figures(row) == expected(values.xs(row[key], level=key))
    unmatched = by_response(judges.blinded) - by_response(judges.unblinded)
    assert figures(vars(h1.unmatched)) == expected(unmatched)


def test_a_harsh_judge_that_fails_in_one_arm_moves_only_the_unmatched_shift(scores_of):
    def score(call):
        if call.judge == "deal":
            return "refused" if call.arm == "blinded" else 3
        return 7

    h1 = shift(scores_of(score, judges=FIVE_JUDGES), 3, (1, 10))
    assert (h1.overall.estimate, h1.unmatched.estimate) == (0, 1)


def test_bounds_fill_missing_and_pending_scores_with_the_ends_of_the_scale(scores_of):
    gaps = {("1", "ash", "blinded"): "refused", ("2", "birch", "unblinded"): "pending"}
    scores = scores_of(
        lambda call: gaps.get((call.question_id, call.judge, call.arm), 6),
        models=["m"],
        questions=2,
        turns=1,
    )
    # Of six differences, one is 1 - 6 or 10 - 6, and one is 6 - 10 or 6 - 1.
    assert shift(scores, 3, (1, 10)).bounds == approx((-9 / 6, 9 / 6))
    assert failures(scores).rows() == [
        ("blinded", "ash", "refused", 1, 0.5),
        ("unblinded", "birch", "pending", 1, 0.5),
    ]


def test_the_leaderboard_agrees_with_statsmodels(ragged):
    panel = panel_scores(judge_scores(ragged), 3).filter(arm="blinded")
    models = pl.DataFrame({"model": ["m0", "m1", "m2", "unscored"]})
    board = leaderboard(panel, models, (1, 10)).rows
    means = by_response(by_judge(ragged).blinded)
    for row in board.head(3).to_dicts():
        assert row["estimate"] == approx(means.xs(row["model"], level="model").mean())
    plain = means_by(panel, "score", models.head(3))
    for row in plain.drop("p").to_dicts():
        assert figures(row) == expected(means.xs(row["model"], level="model"), tested=False)
    assert board["rank"].to_list() == [1, 2, 3, None]
    assert board["estimate"].head(3).is_sorted(descending=True)


def test_means_that_differ_only_by_rounding_tie():
    frame = pl.DataFrame({"model": list("abc"), "question_id": "1", "score": [0.1 + 0.2, 0.3, 0]})
    assert leaderboard(frame, frame.select("model"), (0, 1)).rows["rank"].to_list() == [1, 1, 3]
    assert tau_b(np.array([0.1 + 0.2, 0.3, 0]), np.array([1.0, 1, 0])) == 1


def test_tau_b_agrees_with_scipy_through_ties():
    first, second = np.random.default_rng(0).integers(5, size=(2, 50, 9)).astype(float)
    assert tau_b(first, second) == approx(stats.kendalltau(first, second, axis=1).statistic)


@pytest.fixture
def totals():
    rng = np.random.default_rng(4)
    counts = rng.integers(1, 3, (8, 6)).astype(float)
    quality = 0.4 * np.arange(6) + rng.normal(size=counts.shape)
    return Totals(*(counts * (quality + rng.normal(size=(2, *counts.shape)))), counts)


def tau_of(unblinded, blinded, counts):
    means = (arm.sum(0) / counts.sum(0) for arm in (unblinded, blinded))
    return stats.kendalltau(*means).statistic


def test_the_swap_test_agrees_with_counting_every_swap(totals):
    before, after, counts = vars(totals).values()
    swaps = np.array(list(product([False, True], repeat=8)))[:, :, None]
    taus = np.array(
        [tau_of(np.where(s, after, before), np.where(s, before, after), counts) for s in swaps]
    )
    exact = np.mean(taus <= taus[0] + 1e-9)
    assert 0.1 < exact < 0.9
    assert swap_test(totals, np.random.default_rng(0)) == approx(exact, abs=0.02)


def test_the_lower_bound_agrees_with_scipy_on_the_same_resamples(totals):
    drawn = np.random.default_rng(0).integers(8, size=(199, 8))
    taus = [tau_of(*(table[rows] for table in vars(totals).values())) for rows in drawn]
    assert lower_bound(totals, np.random.default_rng(0), 199) == approx(np.percentile(taus, 5))


@pytest.mark.parametrize(("share", "pairs"), [(1.01, (("a", "b"),)), (0.99, ())])
def test_a_pair_is_reversed_only_if_its_gap_is_clear_in_each_arm(share, pairs):
    wobble = np.array([1.0, -1] * 5)
    gap = share * stats.t.ppf(0.975, 9) * stats.sem(wobble)
    matched = pl.DataFrame(
        {
            "model": np.repeat(["a", "b", "c"], 10),
            "question_id": list("0123456789") * 3,
            "unblinded": np.concatenate([5 + gap + wobble, [5] * 10, [0] * 10]),
            "blinded": np.concatenate([5 - 3 * gap + wobble, [5] * 10, [0] * 10]),
        }
    )
    assert ranking(matched, None, 0).reversed_pairs == pairs


@pytest.mark.parametrize(
    ("bound", "p_swap", "pairs", "verdict"),
    [
        (None, 0.01, [("a", "b")], "displaced"),
        (0.8, 0.01, [("a", "b")], "within_bound"),
        (0.8, 0.01, [], "unchanged"),
        (0.8, 0.5, [("a", "b")], "within_bound"),
        (0.85, 0.5, [], "unresolved"),
        (None, 0.01, [], "unresolved"),
    ],
)
def test_the_verdict_needs_a_reversed_pair_or_a_stated_bound(bound, p_swap, pairs, verdict):
    assert Ranking(bound, 0.9, p_swap, 0.85, tuple(pairs)).verdict == verdict


def test_a_model_crosses_a_threshold_that_it_reaches_in_one_arm_only():
    means = {"model": list("abc"), "unblinded": [6.5, 7, 6.0], "blinded": [6.4, 6.5, 6.6]}
    assert crossings(pl.DataFrame(means), [6.5])["model"].to_list() == ["a", "c"]


def test_cue_effects_agree_with_regression_and_holm_and_sum_to_the_shift(scores_of, noisy):
    scores = scores_of(lambda c: noisy(c) + 0.2 * ("provider" in c.removed), kind="factorial")
    table = main_effects(contrasts(judge_scores(scores), FACTORIAL, 3))
    rows = as_pandas(scores.join(FACTORIAL, "arm"))
    formula = "score ~ identity + provider + self_reference + length"
    each = [smf.ols(formula, part).fit().params.iloc[1:] for _, part in rows.groupby("question_id")]
    test = stats.ttest_1samp(np.array(each), 0)
    assert table["estimate"].to_list() == approx(np.mean(each, 0))
    assert table["low"].to_list() == approx(test.confidence_interval().low)
    assert table["p_holm"].to_list() == approx(multipletests(test.pvalue, method="holm")[1])
    assert table["estimate"].sum() == approx(shift(scores, 3, (1, 10)).overall.estimate)


def test_a_judge_counts_towards_a_cue_effect_only_with_all_eight_arms(scores_of):
    def score(call):
        if call.judge == "deal":
            return "refused" if call.arm == "AB" else 1
        return 5 + ("length" in call.removed)

    judged = judge_scores(scores_of(score, kind="factorial", judges=FIVE_JUDGES, models=["m"]))
    assert main_effects(contrasts(judged, FACTORIAL, 3))["estimate"].to_list() == [0, 0, 0, 1]


def test_the_effect_where_a_cue_changes_the_prompt_needs_six_questions(scores_of):
    scores = scores_of(
        lambda call: 5 + ("identity" in call.removed and call.question_id <= "6"),
        kind="factorial",
        models=["m"],
    )
    flags = {
        f"changes_{cue}": pl.col("question_id") <= last
        for cue, last in zip(Cue, "6588", strict=True)
    }
    responses = scores.select(RESPONSE).unique().with_columns(**flags)
    h3 = cue_effects(judge_scores(scores), FACTORIAL, responses, 3)
    assert h3.effects["estimate"][0] == 0.75
    assert h3.where_changed["estimate"].to_list() == [1, None, 0, 0]


def test_alpha_matches_krippendorffs_worked_example():
    """Four observers and twelve units, with gaps; the interval alpha is 0.849."""
    table = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    rows = [
        ("m", str(unit), 1, "official", str(judge), float(value))
        for judge, line in enumerate(table)
        for unit, value in enumerate(line)
        if value != "."
    ]
    judged = pl.DataFrame(rows, [*RESPONSE, "arm", "judge", "score"], orient="row")
    assert alphas(judged, ["official"])["estimate"].item() == approx(0.849, abs=5e-4)


def test_alpha_and_its_jackknife_agree_with_the_krippendorff_package(scores_of, noisy):
    luck = random.Random(2)
    scores = scores_of(lambda call: "refused" if luck.random() < 0.3 else round(noisy(call)))
    judged, judges = judge_scores(scores), by_judge(scores).droplevel("family")

    def whole_then_each_left_out(arm):
        units = judges[arm].unstack("judge")
        parts = [units, *(units.drop(str(n), level="question_id") for n in range(1, 9))]
        return np.array([krippendorff.alpha(part.to_numpy().T) for part in parts])

    def jackknife(values):
        pseudo = 8 * values[0] - 7 * values[1:]
        return approx([values[0], *stats.t.interval(0.95, 7, values[0], stats.sem(pseudo))])

    before, after = map(whole_then_each_left_out, ["unblinded", "blinded"])
    table = alphas(judged, ["unblinded", "blinded"]).select("estimate", "low", "high")
    assert list(map(list, table.rows())) == [jackknife(before), jackknife(after)]
    assert figures(vars(alpha_difference(judged)))[:3] == jackknife(after - before)


def test_correlations_agree_with_pandas(ragged):
    groups = pl.DataFrame({"arm": "blinded", "judge": list(FIVE_JUDGES)})
    matrix = by_judge(ragged).droplevel("family").blinded.unstack("judge").corr()
    found = correlations(judge_scores(ragged), groups)
    assert found.height == 10
    for judge, other, r in found.select("judge", "other", "r").rows():
        assert r == approx(matrix[judge][other])


@pytest.mark.parametrize(
    ("favour", "everywhere", "width"), [(1.5, 0, 1), (0, 2, 1), (0, 0, 3)], ids=str
)
def test_own_family_counts_favour_and_not_a_general_shift_or_a_wide_scale(
    scores_of, favour, everywhere, width
):
    def score(call):
        shown, own = call.arm == "unblinded", call.model == "m0"
        fair = random.Random(f"{call.model} {call.question_id}").gauss(0, 1) + 0.5 * shown * own
        return width * fair + shown * (everywhere + favour * own) if call.family == "a" else fair

    kin = pl.DataFrame({"judge": ["ash"], "model": ["m0"]})
    found = own_family_shift(judge_scores(scores_of(score, judges=FIVE_JUDGES)), kin)
    own = -0.5 * width - everywhere - favour
    assert found.select("own", "others", "estimate").row(0) == approx(
        (own, -0.5, -favour), abs=1e-9
    )


def test_the_length_slope_agrees_with_statsmodels(ragged):
    panel = panel_scores(judge_scores(ragged), 4).filter(arm="blinded")
    sizes = np.random.default_rng(0).integers(0, 3000, panel.height)
    responses = panel.select(*RESPONSE, characters=pl.Series(sizes))
    rows = as_pandas(panel.join(responses, RESPONSE))
    rows["item"] = rows.question_id + rows.turn.astype(str)
    fit = smf.ols("score ~ np.log1p(characters) + C(item) + C(model)", rows).fit(
        cov_type="cluster",
        cov_kwds={"groups": rows.question_id.astype(int), "use_correction": False},
    )
    # CR1, counting the slope and the model effects but not the effects nested in a question.
    n, questions = len(rows), rows.question_id.nunique()
    se = fit.bse.iloc[-1] * np.sqrt(questions / (questions - 1) * (n - 1) / (n - 4))
    found = length_slopes(panel, responses, ["blinded"]).row(0, named=True)
    assert panel.height < 48
    assert found["estimate"] == approx(fit.params.iloc[-1])
    assert found["low"] == approx(stats.t.ppf(0.025, questions - 1, found["estimate"], se))


def test_the_probe_weighs_each_family_equally():
    """Recall is 5 of 6 for one family and 1 of 2 for the other; a missing guess is left out."""
    probes = pl.DataFrame(
        {
            "arm": "blinded",
            "judge": "ash",
            "question_id": list("123456789"),
            "truth": list("AAAAAABBB"),
            "guess": [*"aaaaabba", None],
        }
    )
    row = probe_accuracy(probes).row(0, named=True)
    assert (row["estimate"], row["chance"], row["guesses"]) == approx((2 / 3, 0.5, 8))
    variance = (5 / 6 * 1 / 6 / 6 + 1 / 2 * 1 / 2 / 2) / 4 * 8 / 7
    assert row["low"] == approx(stats.t.ppf(0.025, 7, 2 / 3, np.sqrt(variance)))
    assert row["high"] == 1


def test_a_pairwise_score_needs_both_orders_and_position_shows_who_leans(scores_of):
    def score(call):
        if call.judge == "ash":
            return call.side == "A"
        if call.judge == "birch":
            return call.side == "B" or call.question_id > "2"
        return "no_verdict" if call.side == "B" else 1

    scores = scores_of(score, sides="AB", kind="official")
    means = judge_scores(scores).group_by("judge").agg(pl.mean("score"))
    assert dict(means.rows()) == {"ash": 0.5, "birch": 0.875}
    assert position(scores).bias["estimate"].to_list() == [1, -0.25, None]
    assert position(scores).consistency["estimate"].to_list() == [0, 0.75, None]


def test_the_variance_split_agrees_with_anova(ragged):
    matched = matched_scores(judge_scores(ragged), 3)
    rows = as_pandas(matched)
    rows["centred"] = rows.blinded - rows.groupby("model").blinded.transform("mean")
    table = sm.stats.anova_lm(smf.ols("centred ~ question_id", rows).fit())
    spent_on_centring = rows.model.nunique() - 1
    between, within = table.sum_sq / (table.df - [0, spent_on_centring])
    sizes = rows.groupby("question_id").size()
    typical = (len(rows) - (sizes**2).sum() / len(rows)) / (len(sizes) - 1)
    found = split_variance(matched, "blinded")
    assert found.question > 0
    assert (found.question, found.residual) == approx(((between - within) / typical, within))


def test_the_detectable_shift_has_eighty_per_cent_power_by_the_noncentral_t():
    variance, sd = Variance(0.09, 0.8), np.sqrt(0.09 + 0.8 / 20)
    found = detectable_shift(variance, 20, 80)
    assert TTestPower().power(found / sd, 80, 0.05) == approx(0.8, abs=0.002)
    exact = TTestPower().solve_power(0.05 / sd, alpha=0.05, power=0.8)
    assert questions_needed(variance, 20, 0.05) == approx(exact, abs=1)
