"""A table of verdicts: one row for each rater's verdict on a response, or on a pair of them."""

from dataclasses import dataclass
from itertools import product

import polars as pl

from ..errors import InputError
from ..readers.reading import MAX_TURNS
from ..readers.table import prompt_id
from ..tables import POSITION, Layout, Table, plain

_PEOPLE = ("human", "expert", "annotator", "manual", "my")
_SCORES = ("score", "rating", "grade", "label", "verdict", "judgment")
LAYOUT = Layout(
    aliases={
        "question_id": ("id", "qid", "uid", "prompt_id", "sample_id", "item_id"),
        "model": ("model_a", "model_1", "generator", "model_name", "model_id"),
        "opponent": ("model_b", "model_2"),
        "score": ("rating", "grade", "label", "verdict"),
        "human_score": ("human", *map("_".join, product(_PEOPLE, _SCORES))),
        "winner": (),
        "rater": ("judge", "annotator"),
        "turn": (),
        "criterion": ("metric",),
        "arm": (),
        "category": (),
        "rater_kind": (),
        "rater_family": ("judge_family",),
        "model_family": (),
        "shown_first": ("side",),
        "note": (),
        "prompt": ("question", "instruction", "input", "query", "user_input"),
        "response": ("answer", "output"),
        "sheet_row": (),
    },
    required=(),
    remedy="the header {name!r}",
    shape="A table of verdicts has question_id, model, and either score, or opponent and winner.",
)
_NAMES = (
    *("question_id", "model", "opponent", "rater", "criterion", "arm", "category"),
    *("rater_kind", "rater_family", "model_family", "shown_first", "winner", "score", "sheet_row"),
)
_TEXTS = ("note", "prompt", "response", "opponent_response")
# How R, pandas, databases and spreadsheets write an empty cell.
EMPTY = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
_KINDS = {"human": True, "person": True, "judge": False, "llm": False}
_FIRST, _SECOND = ("model", "modela", "model1", "a"), ("opponent", "modelb", "model2", "b")
_TIE = "^(tie|draw$|equal$|bothbad$)"


@dataclass(frozen=True)
class Judgments:
    """One source's rows. Every column of `LAYOUT` is in `frame`, null where the source has none.

    `turn` is a number, `human` and `sampled` are flags, and `shown_first` is the model's side, A
    or B. `score` is still text, even if it is NA, since only the log knows the scale; a winner has
    become the text of 1, 0.5 or 0.
    """

    table: Table
    frame: pl.DataFrame
    baseline: str | None
    """The opponent that the file's format calls its baseline."""
    notes: tuple[str, ...] = ()

    @property
    def is_sheet(self) -> bool:
        return "sheet_row" in self.table.frame.columns

    def refuse(self, bad: pl.DataFrame, complaint: str, **words: str) -> None:
        """Raise for the first row of `bad`, if any.

        `complaint` may hold that row's columns in braces, and `words`, which may be the user's.
        """
        _refuse(self.table, bad, complaint, **words)


def judgments_of(
    table: Table, default_rater: str, *, human: bool, baseline: str | None = None
) -> Judgments:
    frame, notes = _chosen_columns(table, human)
    given = set(frame.columns)
    absent = {*_NAMES, *_TEXTS, "turn"} - given
    frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in sorted(absent))
    frame = frame.with_columns(
        pl.col(*_NAMES, "turn").str.strip_chars().str.normalize("NFC").replace("", None)
    ).with_columns(
        pl.when(~pl.col(name).str.to_lowercase().is_in(EMPTY)).then(name)
        for name in ("winner", "shown_first", "opponent", "rater_family", "model_family")
    )
    frame = frame.filter(pl.any_horizontal(pl.col(*_NAMES, "prompt").is_not_null()))
    if frame.is_empty():
        raise InputError(f"{table.source} holds no verdicts. Check the path.")
    sheet = "sheet_row" in given
    due = ("question_id", "model", "turn", "criterion", "rater", *["rater_kind"] * (not human))
    for name in ("sheet_row",) if sheet else due:
        if name in given:
            blank = frame.filter(pl.col(name).is_null())
            _refuse(table, blank, f"the {name} is blank. Fill it in, or remove the row.")
    if not sheet and "question_id" not in given:
        frame = _ids_from_prompts(table, frame)
    rater = pl.col("rater").forward_fill().backward_fill().fill_null(default_rater)
    frame = _with_pairs(table, _with_kinds(table, _with_turns(table, frame), human or sheet))
    return Judgments(table, frame.with_columns(rater, sampled=False), baseline, tuple(notes))


def _chosen_columns(table: Table, human: bool) -> tuple[pl.DataFrame, list[str]]:
    _check(table)
    frame, notes = table.frame, list[str]()
    if "human_score" in frame.columns:
        if human:
            frame = _people_beside_a_judge(table, frame)
        else:
            said = f"{table.source}: {table.recognised['human_score']!r} looks like people's labels"
            if not {"score", "winner"} & set(frame.columns):
                raise InputError(f"{said}. Import them with --human.")
            notes.append(f"{said}, and was not read. Import the file again with --human.")
        frame = frame.drop("human_score")
    if "winner" in frame.columns and "opponent" not in frame.columns:
        raise table.missing("opponent")
    if not {"score", "winner"} & set(frame.columns):
        raise table.missing("winner" if "opponent" in frame.columns else "score")
    if not {"question_id", "prompt", "sheet_row"} & set(frame.columns):
        raise table.missing("question_id")
    # A bare `id` often numbers the rows, and would give each model questions of its own.
    if (
        plain(table.recognised.get("question_id", "")) == "id"
        and {"prompt", "model"} <= set(frame.columns)
        and frame["question_id"].is_unique().all()
        and frame.select("model", "prompt").n_unique() > frame["prompt"].n_unique()
    ):
        frame = frame.drop("question_id")
    return frame, notes


def _people_beside_a_judge(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """The people's column in place of the judge's verdict, and not under the judge's name."""
    judged = {"score", "winner"} & set(frame.columns)
    if judged and plain(table.recognised.get("rater", "")) != "annotator":
        frame = frame.drop("rater", strict=False)
    return frame.with_columns(pl.col("human_score").alias(name) for name in judged or ["score"])


def _check(table: Table) -> None:
    """Two columns that could each be the text do no harm: the text is then not read."""
    rivals = table.layout.candidates(table.header)
    unread = {at for name in _TEXTS if len(rivals.get(name, ())) > 1 for at in rivals[name]}
    header = [name for at, name in enumerate(table.header) if at not in unread]
    Table(table.source, table.unit, header, table.layout, table.frame).check()


def _ids_from_prompts(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """The ids that a study gives to a file of answers that has none."""
    prompt = pl.col("prompt").str.strip_chars().fill_null("")
    _refuse(table, frame.filter(prompt == ""), "the prompt is blank. Fill it in, or give ids.")
    prompts = frame.select(prompt.unique()).to_series()
    ids = list(map(prompt_id, prompts))
    return frame.with_columns(question_id=prompt.replace_strict(prompts, ids))


def _with_turns(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    turn = pl.col("turn").fill_null("1").str.replace(r"[.,]0+$", "").cast(pl.Int32, strict=False)
    _refuse(
        table,
        frame.filter(~turn.is_between(1, MAX_TURNS).fill_null(False)),
        f"the turn is {{turn!r}}. Number the turns from 1, up to {MAX_TURNS:,}.",
    )
    return frame.with_columns(turn)


def _with_kinds(table: Table, frame: pl.DataFrame, human: bool) -> pl.DataFrame:
    if human:
        return frame.with_columns(human=True)
    kind = pl.col("rater_kind").fill_null("judge").str.to_lowercase()
    frame = frame.with_columns(human=kind.replace_strict(_KINDS, default=None))
    unknown = frame.filter(pl.col("human").is_null())
    _refuse(table, unknown, "the rater_kind is {rater_kind!r}. Write human or judge.")
    return frame


def _with_pairs(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    if not frame["opponent"].count() and not frame["winner"].count():
        return frame.with_columns(shown_first=pl.lit(None, pl.String))
    alone = frame.filter(pl.col("opponent").is_null())
    _refuse(table, alone, "the opponent is blank. Ratings and pairs each need a log of their own.")
    itself = frame.filter(pl.col("model") == pl.col("opponent"))
    _refuse(table, itself, "{model!r} is its own opponent. Remove the row.")
    if plain(table.recognised.get("model", "")) != "modela":
        lettered = frame.filter(
            _plain("winner").is_in(("a", "b")),
            pl.col("shown_first").is_not_null(),
            *(_plain("winner") != _plain(name) for name in ("model", "opponent")),
        )
        _refuse(
            table,
            lettered,
            "the winner {winner!r} could be a column or a place on the screen. Write model, "
            "opponent or tie.",
        )
    tie = _plain("winner").str.contains(_TIE)
    frame = frame.with_columns(
        won=_names_the_model("winner").cast(pl.Float64).fill_null(pl.when(tie).then(0.5)),
        first=_names_the_model("shown_first"),
    )
    _refuse(
        table,
        frame.filter(pl.col("winner").is_not_null(), pl.col("won").is_null()),
        "the winner is {winner!r}. Write model, opponent, tie, {model!r} or {opponent!r}.",
    )
    _refuse(
        table,
        frame.filter(pl.col("shown_first").is_not_null(), pl.col("first").is_null()),
        "shown_first is {shown_first!r}. Write model, opponent, {model!r} or {opponent!r}.",
    )
    return frame.with_columns(
        score=pl.col("won").cast(pl.String) if "winner" in table.frame.columns else "score",
        shown_first=pl.when("first").then(pl.lit("A")).when(~pl.col("first")).then(pl.lit("B")),
    ).drop("won", "first")


def _names_the_model(column: str) -> pl.Expr:
    """True if the cell names the row's model, False if its opponent, and otherwise null."""
    cell, model, opponent = pl.col(column), pl.col("model"), pl.col("opponent")
    lower = cell.str.to_lowercase()
    return pl.coalesce(
        pl.when(cell == model).then(True).when(cell == opponent).then(False),
        pl.when(lower == model.str.to_lowercase()).then(True),
        pl.when(lower == opponent.str.to_lowercase()).then(False),
        pl.when(_plain(column).is_in(_FIRST)).then(True),
        pl.when(_plain(column).is_in(_SECOND)).then(False),
    )


def _plain(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.replace_all(r"[\W_]+", "")


def _refuse(table: Table, bad: pl.DataFrame, complaint: str, **words: str) -> None:
    if not bad.is_empty():
        row = bad.head(1).with_columns(pl.col(pl.String).str.head(80)).row(0, named=True)
        more = f" {len(bad):,} rows are like this." if len(bad) > 1 else ""
        raise InputError(f"{table.place(row[POSITION])}: {complaint.format_map(row | words)}{more}")
