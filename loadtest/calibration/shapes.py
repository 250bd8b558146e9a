"""Simulated scores in the shapes that real judges give.

A call has a hidden normal value, which its judge cuts into whole scores at its own shares. A
model's `quality` is added to that value, and so is in standard deviations.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from scipy import optimize, special

MODEL, QUESTION, TURN, JUDGE, REPEAT = range(5)
# Each part of the hidden value's variance, by the axes along which it varies. They sum to 1.
VARIANCES = {
    (QUESTION,): 0.27,
    (MODEL, QUESTION): 0.22,
    (MODEL, QUESTION, TURN): 0.15,
    (QUESTION, JUDGE): 0.06,
    (MODEL, QUESTION, TURN, JUDGE): 0.22,
}
CALL_VARIANCE = 0.08


@dataclass(frozen=True)
class Shape:
    """`shares` has, for each judge, the share of each whole score from the scale's lowest up."""

    name: str
    scale: tuple[int, int]
    turns: int
    shares: tuple[tuple[float, ...], ...]

    @property
    def judges(self):
        return len(self.shares)

    @property
    def span(self):
        return self.scale[1] - self.scale[0]

    @property
    def cuts(self):
        shares = np.array(self.shares)
        return special.ndtri((shares.cumsum(1) / shares.sum(1)[:, None])[:, :-1].clip(0, 1))

    def hidden(self, rng, quality, questions):
        """The values by model, question, turn, judge and one repeat, before a call's own noise."""
        sizes = (len(quality), questions, self.turns, self.judges, 1)
        values = np.reshape(quality, (-1, 1, 1, 1, 1))
        for axes, variance in VARIANCES.items():
            size = [n if axis in axes else 1 for axis, n in enumerate(sizes)]
            values = values + rng.normal(0, np.sqrt(variance), size)
        return values

    def score(self, rng, hidden, repeats=1):
        """Scores for `hidden`. Call it twice on one array for two arms with the same answers."""
        noisy = hidden + rng.normal(0, np.sqrt(CALL_VARIANCE), (*hidden.shape[:REPEAT], repeats))
        steps = [np.searchsorted(cuts, noisy[..., j, :]) for j, cuts in enumerate(self.cuts)]
        return self.scale[0] + np.stack(steps, axis=JUDGE).astype(float)

    def draw(self, rng, quality, questions, repeats=1):
        """Scores by model, question, turn, judge and repeat."""
        return self.score(rng, self.hidden(rng, quality, questions), repeats)

    def mean(self, quality):
        """The true mean panel score of a model, or of each of several."""
        above = special.ndtr(np.asarray(quality)[..., None, None] - self.cuts)
        return self.scale[0] + above.sum(-1).mean(-1)

    def quality_for(self, mean):
        """The quality of a model whose true mean is `mean`."""
        return optimize.brentq(lambda quality: self.mean(quality) - mean, -8, 8)


# The scores of exaone-32b, gemma-4-12b, gpt-4o-mini and qwen2.5-32b on six MT-Bench models.
PANEL = Shape(
    "panel",
    (1, 10),
    turns=2,
    shares=(
        (0, 0.001, 0.012, 0.017, 0.005, 0.022, 0.062, 0.521, 0.361, 0),
        (0.049, 0.092, 0.076, 0.037, 0.001, 0.04, 0.04, 0.048, 0.183, 0.435),
        (0, 0.014, 0.024, 0.037, 0.014, 0.049, 0.127, 0.409, 0.278, 0.048),
        (0.001, 0.035, 0.032, 0.008, 0.008, 0.04, 0.124, 0.447, 0.299, 0.005),
    ),
)
CEILING = Shape(
    "ceiling",
    (1, 10),
    turns=1,
    shares=((0.004, 0.006, 0.006, 0.006, 0.004, 0.009, 0.015, 0.035, 0.065, 0.85),),
)
PASS_FAIL = Shape("pass/fail", (0, 1), turns=1, shares=((0.1, 0.9),))
SHAPES = (PANEL, CEILING, PASS_FAIL)


def by_question(scores):
    """The panel's mean, with a row for each question and a column for each model."""
    return scores.mean((TURN, JUDGE, REPEAT)).T


def stacked(values):
    """Many studies in one frame, from a row for each `study` and a column for each question."""
    study, question = np.indices(values.shape).reshape(2, -1)
    return pl.DataFrame({"study": study, "question_id": question, "score": values.ravel()})


def calls(scores, arm="blinded"):
    """`scores` as rows of the view of that name, with NaN as missing. Each judge is a family."""
    score = pl.Series(scores.ravel(), nan_to_null=True)
    return _layout(scores.shape).with_columns(arm=pl.lit(arm), score=score)


@cache
def _layout(sizes):
    rows = [
        (f"m{model:03}", f"q{question:04}", turn + 1, f"j{judge}", repeat)
        for model, question, turn, judge, repeat in product(*map(range, sizes))
    ]
    frame = pl.DataFrame(rows, ["model", "question_id", "turn", "judge", "repeat"], orient="row")
    return frame.with_columns(family="judge", side=pl.lit(None, pl.String))
