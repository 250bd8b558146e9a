"""The tables of models: their ranks, who beats whom, and the same in parts of the benchmark."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from ..criterion_results import CriterionResults
from ..sections.section import Table
from ..stats.panel import BLINDED, UNBLINDED
from ..wording import ABSENT, listed, ranks, whole
from .lead import Lead

MOST_PAIRED = 100
"""Who beats whom grows with the square of the models, so a larger roster shows only its ranks."""

RANKS = (
    "“Possible ranks” are those that a model might have over many more questions like these. They "
    "hold for all the models at once, with 95% confidence."
)


def scale_of(results: CriterionResults) -> str:
    if choices := results.criterion.choices:
        words = sorted(choices, key=lambda word: -choices[word])
        if results.criterion.is_pass_fail:
            return "pass or fail"
        return "as " + listed([f"{word} ({choices[word]:g})" for word in words], "or")
    return "from {:g} to {:g}".format(*results.criterion.scale)


def ranking(results: CriterionResults) -> Table:
    lead = Lead(results)
    rows = [
        [
            str(row["rank"] or ABSENT),
            row["model"],
            lead.written(row["estimate"]),
            lead.written_range(row["low"], row["high"]),
            _ranks(row),
        ]
        for row in lead.standing.table.to_dicts()
    ]
    heads = [lead.standing.measure.capitalize(), "95% interval", "Possible ranks"]
    if len(rows) == 1:
        return Table("", ["Model"], heads[:-1], [rows[0][1:-1]])
    return Table("", ["Rank", "Model"], heads, rows, RANKS)


def both_arms(results: CriterionResults) -> Table:
    before = results.leaderboard.filter(arm=UNBLINDED).rows_by_key("model", named=True, unique=True)

    def cells(row: dict[str, Any]) -> list[str]:
        ends = results.written_range(row["low"], row["high"])
        return [str(row["rank"] or ABSENT), results.written(row["estimate"]), ends]

    return Table(
        "Both leaderboards",
        ["Model"],
        [head for arm in ("Unblinded", "Blinded") for head in ("Rank", arm, "95% interval")],
        [
            [row["model"], *cells(before[row["model"]]), *cells(row)]
            for row in results.leaderboard.filter(arm=BLINDED).to_dicts()
        ],
        folded=True,
    )


def by_criterion(criteria: Sequence[CriterionResults]) -> Table:
    leads = [Lead(results) for results in criteria]
    models = roster(leads)
    alone = len(models) == 1
    columns = [lead.ranked.rows_by_key("model", named=True, unique=True) for lead in leads]
    rows = [
        [
            model,
            *(
                _cell(lead, rows.get(model), alone)
                for lead, rows in zip(leads, columns, strict=True)
            ),
        ]
        for model in models
    ]
    note = _brackets(alone, "column")
    return Table("", ["Model"], [results.criterion.name for results in criteria], rows, note)


def roster(leads: Sequence[Lead]) -> list[str]:
    """Every model, in the order of its mean rank."""
    placed = pl.concat(
        lead.standing.table.select("model", pl.col("rank").cast(pl.Float64)) for lead in leads
    )
    means = placed.group_by("model", maintain_order=True).agg(pl.mean("rank"))
    return means.sort("rank", nulls_last=True, maintain_order=True)["model"].to_list()


def leaderboard_tables(results: CriterionResults) -> Iterator[Table]:
    """All of the main arm's leaderboard, which is that of the means."""
    board = results.leaderboard.filter(arm=results.main_arm)
    if not board["estimate"].count():
        return
    yield _full(results, board) if board.height > 1 else ranking(results)
    if 2 < board.height <= MOST_PAIRED:
        yield _who_beats_whom(Lead(results))
    for key, boards in ("category", results.by_category), ("turn", results.by_turn):
        if boards[key].n_unique() > 1:
            yield _grouped(results, key, boards.filter(arm=results.main_arm), board["model"])


def _full(results: CriterionResults, board: pl.DataFrame) -> Table:
    gaps = bool(results.failures.height)
    rows = [
        [
            str(row["rank"] or ABSENT),
            row["model"],
            results.written(row["estimate"]),
            results.written_range(row["low"], row["high"]),
            results.written_range(row["joint_low"], row["joint_high"]),
            _ranks(row),
            whole(row["questions"]),
            *[results.written_range(row["bound_low"], row["bound_high"])] * gaps,
        ]
        for row in board.to_dicts()
    ]
    heads = [
        results.measure.capitalize(),
        "95% interval",
        "All at once",
        "Possible ranks",
        "Questions",
    ]
    note = (
        "Each 95% interval holds for its own model. Those under “All at once” are wider, so that "
        f"they hold together. {RANKS} Two models whose intervals overlap may still clearly differ, "
        "because ranks compare them question by question."
    )
    if gaps:
        heads.append("Had all been scored")
        note += " The last column gives every call without a score the worst, then the best one."
    if Lead(results).given:
        note += " Win rates do not allow for whom a model met, so go by the strengths."
    if compared := results.judges_compared:
        note += f" Only {listed(compared)} judged every model, so only they count here."
    return Table("", ["Rank", "Model"], heads, rows, note)


def _who_beats_whom(lead: Lead) -> Table:
    models, pairs = lead.ranked["model"].to_list(), lead.standing.beats.select("winner", "loser")
    beats = set(pairs.rows())
    rows = [
        [
            model,
            listed([other for other in models if (model, other) in beats]) or ABSENT,
            listed([o for o in models if o != model and not beats & {(model, o), (o, model)}])
            or ABSENT,
        ]
        for model in models
    ]
    return Table("Who beats whom", ["Model", "Clearly ahead of", "Too close to call"], [], rows)


def _grouped(results: CriterionResults, key: str, boards: pl.DataFrame, models: pl.Series) -> Table:
    groups = boards[key].unique(maintain_order=True).to_list()
    alone = len(models) == 1
    found = boards.rows_by_key([key, "model"], named=True, unique=True)
    rows = [
        [model, *(_cell(results, found.get((g, model)), alone) for g in groups)] for model in models
    ]
    return Table(
        f"By {key}",
        ["Model"],
        [f"Turn {group}" if key == "turn" else group for group in groups],
        rows,
        _brackets(alone, key),
    )


def _cell(writer: Lead | CriterionResults, row: dict[str, Any] | None, alone: bool) -> str:
    if row is None or row["estimate"] is None:
        return ABSENT
    if alone:
        return (
            f"{writer.written(row['estimate'])} ({writer.written_range(row['low'], row['high'])})"
        )
    return f"{writer.written(row['estimate'])} ({_ranks(row)})"


def _brackets(alone: bool, within: str) -> str:
    if alone:
        return "In brackets is the 95% interval."
    return f"In brackets are the possible ranks, with 95% confidence in each {within}."


def _ranks(row: dict[str, Any]) -> str:
    return ranks(row["best_rank"], row["worst_rank"])
