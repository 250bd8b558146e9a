"""H1, H3, H4 and the sample size, on scores that are rounded normal values."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from world import (
    FAMILIES,
    NOISE_SD,
    QUESTION_SD,
    RESPONSE_SD,
    ROUNDING_VARIANCE,
    TURNS,
    World,
    design,
)

from blindpanel.analysis.stats.agreement import alphas
from blindpanel.analysis.stats.cue_effects import contrasts, main_effects
from blindpanel.analysis.stats.estimates import LEVEL, mean
from blindpanel.analysis.stats.panel import matched_scores, panel_scores
from blindpanel.analysis.stats.sample_size import detectable_shift, split_variance
from blindpanel.analysis.stats.shift import unmatched_shift
from blindpanel.transforms.arms import Kind

SIZE, COVERAGE, POWER = (0.035, 0.07), (0.925, 0.97), (0.75, 0.85)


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
    alpha = alphas(judged, ["unblinded"])
    yield "H1's interval covers", COVERAGE, covers(vars(mean(matched, "delta", 9)), world.shift)
    yield "alpha's interval covers", COVERAGE, covers(alpha.row(0, named=True), world.alpha())


def factorial(world, rng):
    effects = main_effects(contrasts(world.judged(rng), design(Kind.FACTORIAL), FAMILIES))
    real, *idle = effects.to_dicts()
    yield "its interval covers", COVERAGE, covers(real, world.cue_effects[0])
    yield "Holm rejects any other cue", (0, SIZE[1]), any(cue["p_holm"] < LEVEL for cue in idle)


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

CASES: list[tuple[str, World, Callable]] = [
    ("No effect", World(), null),
    ("No mean effect, but it varies by question", UNEVEN, null),
    ("The same, with 12 questions", replace(UNEVEN, questions=12), null),
    ("The same, with scores bunched at the ceiling", replace(UNEVEN, ceiling=7), null),
    ("No effect; a harsh judge fails a fifth of one arm", HARSH, null),
    ("A shift of 0.3 that varies by question", replace(UNEVEN, shift=0.3), coverage),
    ("Factorial; one cue has an effect", replace(UNEVEN, cue_effects=(0.3, 0, 0, 0)), factorial),
    ("Sized from a pilot of 80 questions", UNEVEN, from_pilot),
    ("Sized from one arm and the true correlation", ONE_RHO, from_one_arm),
    ("Sized from a pilot of 10 questions", UNEVEN, from_small_pilot),
]


def rows(bench):
    for title, world, trial in CASES:
        yield from bench.rates(title, 1000, partial(trial, world))
