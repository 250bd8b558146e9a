"""A blinding study whose scores are rounded normal values, so that every true figure is known."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import polars as pl

from blindpanel.analysis.stats.panel import judge_scores, matched_scores
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue

TURNS, FAMILIES = 2, 3
QUESTION_SD, RESPONSE_SD, NOISE_SD = 0.75, 1.0, 1.0
ROUNDING_VARIANCE = 1 / 12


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

    @property
    def arms(self):
        return design(Kind.FACTORIAL if self.cue_effects else Kind.PAIRED)

    def scores(self, rng):
        """By model, question, turn, judge and arm."""
        arms = self.arms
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
        return score

    def judged(self, rng):
        score = self.scores(rng)
        calls = layout(score.shape[:-1], tuple(self.arms["arm"]))
        scores = pl.Series(score.ravel(), nan_to_null=True)
        return judge_scores(calls.with_columns(score=scores, repeat=1))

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
