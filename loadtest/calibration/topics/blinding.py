"""H1 to H4, on scores that are rounded normal values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np
import polars as pl
from rows import SEED
from scipy import stats

from blindpanel.analysis.stats.agreement import alphas
from blindpanel.analysis.stats.cue_effects import contrasts, main_effects
from blindpanel.analysis.stats.estimates import LEVEL, mean
from blindpanel.analysis.stats.leaderboard import leaderboard
from blindpanel.analysis.stats.panel import judge_scores, matched_scores, panel_scores
from blindpanel.analysis.stats.ranking import RankVerdict, ranking
from blindpanel.analysis.stats.sample_size import detectable_shift, split_variance
from blindpanel.analysis.stats.shift import unmatched_shift
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue

TURNS, FAMILIES = 2, 3
QUESTION_SD, RESPONSE_SD, NOISE_SD = 0.75, 1.0, 1.0
ROUNDING_VARIANCE = 1 / 12
SIZE, COVERAGE, RARE, POWER = (0.035, 0.07), (0.925, 0.97), (0, 0.05), (0.75, 0.85)


@dataclass(frozen=True)
class World:
    """Whole-number scores: model + question + response + judge + noise, and what blinding adds."""

    questions: int = 80
    means: tuple[float, ...] = tuple(6 + 0.1 * step for step in range(10))
    biases: tuple[float, ...] = (-0.3, 0.0, 0.3)
    shift: float | tuple[float, ...] = 0.0  # For all models, or for each.
    shift_sd: float = 0.0  # Between questions.
    cue_effects: tuple[float, ...] | None = None  # Makes the design factorial.
    blinded_failures: float = 0.0  # Of the first judge's calls.
    ceiling: float = np.inf

    def judged(self, rng):
        arms = design(Kind.FACTORIAL if self.cue_effects else Kind.PAIRED)
        shape = (len(self.means), self.questions, TURNS, len(self.biases), arms.height)
        removed = arms.drop("arm").to_numpy()
        blinded = removed.all(1)

        def by_model(values):
            return np.reshape(values, (-1, 1, 1, 1, 1))

        def draw(sd, *axes):
            return rng.normal(0, sd, [n if axis in axes else 1 for axis, n in enumerate(shape)])

        score = (
            by_model(self.means)
            + draw(QUESTION_SD, 1)
            + draw(RESPONSE_SD, 0, 1, 2)
            + np.reshape(self.biases, (-1, 1))
            + rng.normal(0, NOISE_SD, shape)
            + by_model(self.shift) * blinded
            # Half to each arm, so that the null stays true under a ceiling.
            + draw(self.shift_sd, 1) * (removed.mean(1) - 0.5)
            + removed @ (self.cue_effects or np.zeros(len(Cue)))
        )
        score = np.minimum(score.round(), self.ceiling)
        score[..., 0, -1][rng.random(shape[:3]) < self.blinded_failures] = np.nan
        calls = layout(shape[:-1], tuple(arms["arm"]))
        return judge_scores(calls.with_columns(score=pl.Series(score.ravel(), nan_to_null=True)))

    def matched(self, rng):
        return matched_scores(self.judged(rng), FAMILIES)

    def alpha(self):
        noise = NOISE_SD**2 + ROUNDING_VARIANCE
        signal = np.var(self.means) + QUESTION_SD**2 + RESPONSE_SD**2 + self.shift_sd**2 / 4
        return 1 - (noise + np.var(self.biases, ddof=1)) / (signal + noise + np.var(self.biases))


@cache
def design(kind):
    arms = arms_of(kind, list(Cue), disclose=True)
    return pl.DataFrame(
        [{"arm": arm.name} | {cue.value: cue in arm.removed for cue in Cue} for arm in arms]
    )


@cache
def layout(sizes, arms):
    columns = ["model", "question_id", "turn", "judge", "arm"]
    frame = pl.DataFrame(list(product(*map(range, sizes), arms)), columns, orient="row")
    return frame.with_columns(family="judge", side=None)


def covers(row, truth):
    return row["low"] <= truth <= row["high"]


def null(world, rng):
    judged = world.judged(rng)
    yield "H1 rejects", SIZE, mean(matched_scores(judged, FAMILIES), "delta").p < LEVEL
    if world.blinded_failures:
        yield "the unmatched version rejects", None, unmatched_shift(judged, FAMILIES).p < LEVEL


def coverage(world, rng):
    judged = world.judged(rng)
    matched = matched_scores(judged, FAMILIES)
    board = leaderboard(
        matched.rename({"unblinded": "score"}), pl.DataFrame({"model": [0]}), (0, 13)
    ).rows
    alpha = alphas(judged, ["unblinded"])
    yield "H1's interval covers", COVERAGE, covers(vars(mean(matched, "delta")), world.shift)
    yield "a model's interval covers", COVERAGE, covers(board.row(0, named=True), world.means[0])
    yield "alpha's interval covers", COVERAGE, covers(alpha.row(0, named=True), world.alpha())


def factorial(world, rng):
    effects = main_effects(contrasts(world.judged(rng), design(Kind.FACTORIAL), FAMILIES))
    real, *idle = effects.to_dicts()
    yield "its interval covers", COVERAGE, covers(real, world.cue_effects[0])
    yield "Holm rejects any other cue", (0, SIZE[1]), any(cue["p_holm"] < LEVEL for cue in idle)


def order_kept(world, rng):
    h2 = ranking(world.matched(rng), None, SEED)
    yield "H2 says `displaced`", RARE, h2.verdict is RankVerdict.DISPLACED
    yield "the swap test alone rejects", None, h2.p_swap < LEVEL


def order_changed(world, rng):
    h2 = ranking(world.matched(rng), None, SEED)
    truth = stats.kendalltau(world.means, np.add(world.means, world.shift)).statistic
    yield "H2 says `displaced`", None, h2.verdict is RankVerdict.DISPLACED
    yield "`lower_bound` exceeds the true tau", RARE, h2.lower_bound > truth + 1e-9


def detects(world, variance, rng):
    shift = detectable_shift(variance, len(world.means) * TURNS, world.questions)
    found = mean(replace(world, shift=shift).matched(rng), "delta").p < LEVEL
    return "H1 detects `power`'s shift", POWER, found


def from_pilot(world, rng):
    yield detects(world, split_variance(world.matched(rng), "delta"), rng)


def from_small_pilot(world, rng):
    pilot = replace(world, questions=10).matched(rng)
    event, _, found = detects(world, split_variance(pilot, "delta"), rng)
    yield event, None, found


def from_one_arm(world, rng):
    one_arm = panel_scores(world.judged(rng).filter(arm="unblinded"), FAMILIES)
    yield detects(world, split_variance(one_arm, "score").times(2 * (1 - RHO)), rng)


# `power` assumes one correlation for both parts of the variance. This world has just that.
RHO = RESPONSE_SD**2 / (RESPONSE_SD**2 + (NOISE_SD**2 + ROUNDING_VARIANCE) / FAMILIES)
ONE_RHO = World(shift_sd=2 * QUESTION_SD * np.sqrt((1 - RHO) / (1 + RHO)))
UNEVEN = World(shift_sd=0.3)
HARSH = World(biases=(-1.5, -0.3, 0.0, 0.3), blinded_failures=0.2)
WIDER = World(shift=tuple(0.1 * step for step in range(10)))
TRADE = World(means=(4.0, 5.0, 5.5, 6.5, 7.5), shift=(0, 0.5, -0.5, 0, 0))

CASES: list[tuple[str, World, Callable]] = [
    ("No effect", World(), null),
    ("No mean effect, but it varies by question", UNEVEN, null),
    ("The same, with 12 questions", replace(UNEVEN, questions=12), null),
    ("The same, with scores bunched at the ceiling", replace(UNEVEN, ceiling=7), null),
    ("No effect; a harsh judge fails a fifth of one arm", HARSH, null),
    ("A shift of 0.3 that varies by question", replace(UNEVEN, shift=0.3), coverage),
    ("Factorial; one cue has an effect", replace(UNEVEN, cue_effects=(0.3, 0, 0, 0)), factorial),
    ("No effect; models 0.1 apart", World(), order_kept),
    ("No effect; all models equal", World(means=(6.0,) * 10), order_kept),
    ("Blinding doubles every gap", WIDER, order_kept),
    ("Blinding drops the leader by 1", World(shift=(0,) * 9 + (-1,)), order_changed),
    ("Sized from a pilot of 80 questions", UNEVEN, from_pilot),
    ("Sized from one arm and the true correlation", ONE_RHO, from_one_arm),
    ("Sized from a pilot of 10 questions", UNEVEN, from_small_pilot),
    ("Of five models, two neighbours 0.5 apart trade places", TRADE, order_changed),
]


def rows(bench):
    for title, world, trial in CASES:
        studies = 500 if trial in (order_kept, order_changed) else 2000
        yield from bench.rates(title, studies, partial(trial, world))
