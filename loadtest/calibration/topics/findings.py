"""The report's smaller findings: how often is each made when there is nothing to find?"""

from functools import cache, partial
from itertools import product

import numpy as np
import pairs
import polars as pl
from shapes import PANEL, calls
from world import World

from blindpanel.analysis.stats.agreement import own_family_shift
from blindpanel.analysis.stats.cue_effects import where_changed
from blindpanel.analysis.stats.estimates import LEVEL
from blindpanel.analysis.stats.judge_checks import beat_chance, position, probe_accuracy, swayed
from blindpanel.analysis.stats.length import length_slopes
from blindpanel.analysis.stats.missing import fail_unevenly_by_arm, failures_by_model
from blindpanel.analysis.stats.panel import RESPONSE

RARE, COVERAGE, FOUND = (0, 0.07), (0.92, 0.98), (0.8, 1)


@cache
def grid(**sizes):
    rows = list(product(*(map(str, range(size)) for size in sizes.values())))
    return pl.DataFrame(rows, list(sizes), orient="row")


def no_position_bias(rng):
    results = pairs.play(rng, pairs.hidden(rng, 80))
    frame = grid(question_id=80, judge=pairs.JUDGES, side=2).with_columns(
        pl.col("side").replace({"0": "A", "1": "B"}),
        **dict.fromkeys(["model", "turn", "arm", "repeat"], pl.lit("only")),
        score=results.ravel(),
    )
    yield "a position bias is named", RARE, swayed(position(frame)).height > 0


def probe(skill, rng):
    """Five models of four families. A judge that does not know has its own favourite guesses."""
    shape, truth = (30, 5, 4), np.array([0, 0, 1, 2, 3])[:, None]
    knows = rng.random(shape) < skill * 2 * rng.random((30, 1, 1))
    guess = np.where(knows, truth, rng.choice(4, shape, p=[0.5, 0.3, 0.1, 0.1]))
    frame = grid(question_id=30, model=5, judge=4).with_columns(
        arm=pl.lit("blinded"),
        truth=pl.Series(np.broadcast_to(truth, shape).ravel()).cast(pl.String),
        guess=pl.Series(guess.ravel()).cast(pl.String),
    )
    found, accuracy = probe_accuracy(frame), skill + (1 - skill) / 4
    covered = (found["low"] <= accuracy) & (found["high"] >= accuracy)
    yield "its interval covers", COVERAGE, covered.to_numpy()
    yield "a judge is said to beat chance", FOUND if skill else RARE, bool(beat_chance(found))


def length(questions, rng):
    """The better models write more, and the slope of 0.3 varies by question."""
    shape, rung = (5, questions, 2), np.arange(5).reshape(-1, 1, 1)
    size = 6 + 0.2 * rung + rng.normal(0, 0.7, (questions, 1)) + rng.normal(0, 0.5, shape)
    slope = rng.normal(0.3, 0.3, (questions, 1))
    score = 0.5 * rung + slope * size + rng.normal(size=(5, questions, 1)) + rng.normal(size=shape)
    frame = grid(model=5, question_id=questions, turn=2).with_columns(
        arm=pl.lit("only"), score=score.round().ravel(), characters=np.expm1(size).ravel()
    )
    found = length_slopes(frame.drop("characters"), frame.select(*RESPONSE, "characters"), ["only"])
    yield "its interval covers", COVERAGE, found["low"][0] <= 0.3 <= found["high"][0]


def own_family(everywhere, width, favour, rng):
    """Every judge marks the first model down when blinded. The first judge is its relative."""
    scores = World(means=(6.5, 5.0, 5.5, 6.0, 6.2), shift=(-0.6, 0, 0, 0, 0)).scores(rng)
    scores[..., 0, :] = 6 + width * (scores[..., 0, :] - 6)
    scores[..., 0, 0] += everywhere
    scores[0, ..., 0, 0] += favour
    judged = grid(model=5, question_id=80, turn=2, judge=3, arm=2).with_columns(
        pl.col("arm").replace({"0": "unblinded", "1": "blinded"}),
        family="judge",
        score=scores.ravel(),
    )
    found = own_family_shift(judged, pl.DataFrame({"judge": ["0"], "model": ["0"]}))
    yield "`own_family` finds favour", FOUND if favour else RARE, found["p"][0] < LEVEL


def unequal_clusters(rng):
    sizes = [1, 1, 1, 1, 2, 14]
    question = np.repeat(range(6), sizes)
    effects = grid(model=20, turn=1).with_columns(
        question_id=question,
        cue=pl.lit("identity"),
        effect=rng.normal(size=6)[question] + rng.normal(size=20),
    )
    found = where_changed(effects, effects.drop("effect").with_columns(changed=True), 9)
    yield "`where_changed` rejects a true null", RARE, found["p"][0] < LEVEL


def failures(everywhere, low_blinded, rng):
    hidden, arms = PANEL.hidden(rng, np.zeros(5), 80), []
    for arm in "unblinded", "blinded":
        scores = PANEL.score(rng, hidden)
        chance = everywhere + low_blinded * (scores <= 4) * (arm == "blinded")
        arms.append(calls(np.where(rng.random(scores.shape) < chance, np.nan, scores), arm))
    status = pl.when(pl.col("score").is_null()).then(pl.lit("missing")).otherwise(pl.lit("scored"))
    frame = pl.concat(arms).with_columns(status=status, reason=pl.lit("refused"))
    uneven = fail_unevenly_by_arm(frame)
    yield "failures are said to differ by arm", FOUND if low_blinded else RARE, uneven
    if not low_blinded:
        yield "or by model", RARE, failures_by_model(frame)["uneven"].any()


CASES = [
    ("Pairs; four judges with no position bias", no_position_bias),
    ("Probe; four judges that only guess", partial(probe, 0)),
    ("Probe; they know a third of the authors", partial(probe, 1 / 3)),
    ("Length slope; 20 questions", partial(length, 20)),
    ("Length slope; 80 questions", partial(length, 80)),
    ("A judge that shifts on every model", partial(own_family, 0.5, 1, 0)),
    ("A judge with a scale half as wide again", partial(own_family, 0, 1.5, 0)),
    ("A judge that adds 0.6 for its own name", partial(own_family, 0, 1, 0.6)),
    ("A cue changes 1, 1, 1, 1, 2 and 14 prompts of six questions", unequal_clusters),
    ("Panel; 2% of calls fail at random", partial(failures, 0.02, 0)),
    ("Panel; 30% of low scores fail, blinded only", partial(failures, 0, 0.3)),
]


def rows(bench):
    for title, trial in CASES:
        yield from bench.rates(title, 600, trial)
