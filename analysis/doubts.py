"""What a reader must know before trusting the figures, and what to do about each."""

from collections.abc import Iterator

import polars as pl

from ..transforms.cues import Cue
from ..transforms.model_names import same_model
from .criterion_results import CriterionResults
from .data import CriterionData
from .kinship import PLACEHOLDERS, kinship
from .sections.section import Doubt
from .sections.self_preference import SelfPreference
from .stats.estimates import TIE_DECIMALS, distinct
from .stats.missing import judges_of_all
from .stats.soundness import Status
from .wording import counted, listed, number, percent, signed

ACCURACY_UNKNOWN = Doubt(
    "Nobody has checked these judges against people, so their accuracy is unknown.",
    "Label some answers yourself with `blindpanel label STUDY --rater NAME`, and report again.",
)
OLD_READING = Doubt(
    "The verdicts in this log were read by an older version of blindpanel, which may have misread "
    "or lost some.",
    "`blindpanel run STUDY` reads the stored replies again, at no cost.",
)
_EVEN_COVERAGE = 0.9
_NEAR_CHANCE = 0.2
# Judges whose scores rise and fall together this well are not guessing, whatever alpha says.
_IN_STEP = 0.3
_FEWEST_FOR_CONSTANT = 6
_READ_REPLIES = "`blindpanel status STUDY` gives the causes, and the `calls` view has each reply."


def doubts(data: CriterionData, results: CriterionResults) -> Iterator[Doubt]:
    yield from (Doubt(note, "") for note in data.settings.notes)
    yield from _about_the_run(data)
    if not results.people_only:
        yield from _about_missing_scores(data, results)
        yield from _about_who_judged(data, results)
        yield from _about_agreement(data, results)
        yield from _about_blinding(data)
    elif uneven := _uneven_coverage(results, "Label the same questions for every model."):
        yield uneven
    for section in results.sections:
        yield from section.doubts()


def _about_the_run(data: CriterionData) -> Iterator[Doubt]:
    if data.pending:
        yield Doubt(
            f"The run is unfinished, with {counted(data.pending, 'call')} pending. "
            "Every figure may change.",
            "Finish it with `blindpanel run STUDY`.",
            serious=True,
        )
    if data.settings.shard:
        yield Doubt(
            f"This log holds only shard {data.settings.shard}. "
            "Merge the shards for the whole study.",
            "`blindpanel merge STUDY` does that.",
            serious=True,
        )
    if data.history.reading_is_old:
        yield OLD_READING


def _about_missing_scores(data: CriterionData, results: CriterionResults) -> Iterator[Doubt]:
    by_judge = data.scores.group_by("judge", maintain_order=True).agg(pl.count("score"))
    if silent := by_judge.filter(score=0)["judge"].to_list():
        yield Doubt(
            f"There is no score from {listed(silent)}. A panel score needs "
            f"{counted(data.min_families, 'family', 'families')} (min_families).",
            _READ_REPLIES,
        )
    if uneven := _uneven_coverage(results, "Give every model's answer to every question a score."):
        yield uneven
    mend = f"Mend the cause, then `blindpanel run STUDY --retry-missing`. {_READ_REPLIES}"
    if bent := results.bent_by_failures:
        shares = dict(results.failures_by_model.select("model", "share").rows())
        row = results.leaderboard.filter(arm=results.main_arm, model=bent[0]).row(0, named=True)
        yield Doubt(
            f"Calls failed more often for {listed([f'{m} ({percent(shares[m])})' for m in bent])} "
            "than for other models, and that could change the ranking. Had all been scored, "
            f"{bent[0]} could stand anywhere from "
            f"{results.written_range(row['bound_low'], row['bound_high'])}.",
            mend,
            serious=True,
        )
    if results.h1 and results.shift_bent_by_failures:
        low, high = map(signed, results.h1.bounds)
        yield Doubt(
            "Calls failed more often in one arm than in the other, and that alone could make or "
            f"hide a shift. Had all been scored, it could lie anywhere from {low} to {high}.",
            mend,
            serious=True,
        )


def _uneven_coverage(results: CriterionResults, remedy: str) -> Doubt | None:
    covered = results.leaderboard["questions"].sort()
    if covered.is_empty() or covered[0] >= _EVEN_COVERAGE * covered[-1]:
        return None
    return Doubt(
        f"The models have panel scores for different numbers of questions, from {covered[0]:,} "
        f"to {covered[-1]:,}, so a rank may reflect which questions were scored.",
        f"{remedy} The ranges of ranks compare each pair only on the questions that both have.",
    )


def _about_who_judged(data: CriterionData, results: CriterionResults) -> Iterator[Doubt]:
    judges = distinct(data.scores.drop_nulls("score"), "judge")["judge"]
    scored = distinct(data.by_model(data.panel), "model")
    common = judges_of_all(data.by_model(data.scores), scored) if scored.height else judges
    if partial := [judge for judge in judges if judge not in common]:
        problem = f"Not every model was judged by {listed(partial)}"
        remedy = "Have the same judges score every model."
        if compared := results.judges_compared:
            yield Doubt(f"{problem}, so the leaderboard uses only {listed(compared)}.", remedy)
        else:
            problem += ", and too few judges saw them all. A rank may reflect who did the judging."
            # In a game between two models, a judge's harshness falls on both.
            yield Doubt(problem, remedy, serious=not data.all_play)
    asked = {judge.name: judge.model for judge in data.settings.judges}
    served = data.served_models.group_by("judge", maintain_order=True).agg("served_model")
    for judge, models in served.rows():
        if len(models) > 1:
            yield Doubt(
                f"The served model of judge {judge} changed: its scores mix {listed(models)}.",
                "Name a dated version of that model in the study file.",
            )
        elif judge in asked and not same_model(asked[judge], models[0]):
            yield Doubt(
                f"Judge {judge} asked for {asked[judge]}, but {models[0]} answered.",
                "That is harmless if one is an alias of the other. If not, report the model that "
                "answered, and check the judge's `family`.",
            )
    for judge, kin in kinship(data).items():
        if kin.models:
            yield Doubt(
                f"Judge {judge} scores {listed(kin.models)}, of its own family or maker.",
                f"Judges can favour their own. {_self_preference(results, judge)}",
            )


def _self_preference(results: CriterionResults, judge: str) -> str:
    section = results.section(SelfPreference)
    tested = section.judges.get(judge) if section else None
    return {
        Status.PASSED: "This one was tested, and does not to any extent that matters.",
        Status.FAILED: "This one was tested, and does: see the part on self-preference.",
        Status.UNDECIDED: "A test found no clear sign of it here, but cannot rule it out.",
    }.get(tested.status if tested else Status.NOT_TESTED, "This study cannot test that.")


def _about_agreement(data: CriterionData, results: CriterionResults) -> Iterator[Doubt]:
    values = pl.col("score").round(TIE_DECIMALS)
    constant = (
        data.judged.group_by("judge", maintain_order=True)
        .agg(values.first(), constant=(values.n_unique() == 1) & (pl.len() >= _FEWEST_FOR_CONSTANT))
        .filter("constant")
    )
    for judge, score, _ in constant.rows():
        words = [word for word, value in data.criterion.choices.items() if value == score]
        yield Doubt(
            f"Judge {judge} gave every answer the same {results.measure} "
            f"({words[0] if words and not data.pairwise else f'{score:g}'}), "
            "so it tells no model from another.",
            "Read a few of its replies. Unless the answers really are alike, replace it or sharpen "
            "the criterion.",
        )
    alpha = results.h4.alpha.filter(arm=data.main_arm)["estimate"].item()
    r = results.h4.correlations.filter(arm=data.main_arm).select(pl.mean("r")).item()
    if alpha is not None and alpha < _NEAR_CHANCE and (r or 0) < _IN_STEP:
        # Where nearly every answer passes, judges seldom differ, and alpha is low all the same.
        why = "a score says little about its answer"
        if results.h4.bunched:
            why = "although most scores are the same, they disagree on which answers stand out"
        yield Doubt(
            f"The judges agree with each other hardly better than chance ({number(alpha)}, where 0 "
            f"is chance and 1 is perfect), so {why}.",
            "Read their reasons for a few answers, then sharpen the criterion or change judges.",
            serious=not results.h4.bunched,
        )


def _about_blinding(data: CriterionData) -> Iterator[Doubt]:
    if not data.two_arms or data.settings.imported:
        return
    if not data.responses.select(pl.any_horizontal(f"changes_{cue}" for cue in Cue).any()).item():
        yield Doubt(
            "No cue changes any prompt, so the arms differ only by the judges' own noise.",
            "Set `disclose = true` under [design] to measure what telling the judges would do.",
            serious=True,
        )
    unnamed = [
        model
        for model, origin in data.settings.origins.items()
        if origin and any((part or "").strip().lower() in PLACEHOLDERS for part in origin.values())
    ]
    if unnamed and data.settings.design.disclose and Cue.PROVIDER in data.removed_cues:
        yield Doubt(
            f"The judges were shown a placeholder, such as “unknown”, as the origin of "
            f"{listed(unnamed)}, so the study does not measure the effect of the real name.",
            "Give the real provider and family under [origins], or leave `provider` out of `cues`.",
        )
