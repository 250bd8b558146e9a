import random
from itertools import count, product

import polars as pl
import pytest

from blindpanel.store.log import Log
from blindpanel.store.rows import (
    ArmRow,
    Attempt,
    ChoiceRow,
    JudgeRow,
    PlannedCall,
    PlanRows,
    ResponseRow,
)
from blindpanel.store.rows import Call as LoggedCall
from blindpanel.transforms.arms import Kind, arms_of
from blindpanel.transforms.cues import Cue
from blindpanel.transforms.verdicts import PARSER_VERSION

JUDGES = {"ash": "a", "birch": "b", "cedar": "c"}
SCHEMA = {
    **dict.fromkeys(["model", "question_id", "category", "arm", "judge", "family"], pl.String),
    **dict.fromkeys(["side", "status", "reason"], pl.String),
    **dict.fromkeys(["turn", "repeat"], pl.Int32),
    "score": pl.Float64,
}


class Call(dict):
    __getattr__ = dict.__getitem__


def noisy(call):
    """Later models are better, questions differ, and each call has its own noise."""
    quality = random.Random(f"{call.model} {call.question_id} {call.turn}").gauss(0, 1)
    ease = random.Random(call.question_id).gauss(0, 0.7)
    noise = random.Random(str(sorted(call.items()))).gauss(0, 0.6)
    return 4.5 + 0.5 * call.rung + ease + quality + noise


def scores_of(
    score=noisy,
    *,
    models=("m0", "m1", "m2"),
    questions=8,
    turns=2,
    judges=JUDGES,
    kind="paired",
    repeats=1,
    sides=(None,),
):
    """A frame like the `scores` view. `score` gives a call's number, reason or "pending"."""
    arms = arms_of(Kind(kind), list(Cue), disclose=True)
    rows = []
    for (rung, model), question, turn, arm, judge, repeat, side in product(
        enumerate(models), range(questions), range(turns), arms, judges, range(repeats), sides
    ):
        call = Call(
            model=model,
            rung=rung,
            question_id=str(question + 1),
            turn=turn + 1,
            category=["maths", "prose"][question % 2],
            arm=arm.name,
            removed=sorted(cue.value for cue in arm.removed),
            judge=judge,
            family=judges[judge],
            repeat=repeat,
            side=side,
        )
        value = score(call)
        if value == "pending":
            rows.append(call | {"status": "pending"})
        elif isinstance(value, str):
            rows.append(call | {"status": "missing", "reason": value})
        else:
            rows.append(call | {"status": "scored", "score": float(value)})
    return pl.DataFrame([{key: row.get(key) for key in SCHEMA} for row in rows], SCHEMA)


def settings_of(scores, changes):
    kind = {1: "official", 2: "paired", 8: "factorial"}[scores["arm"].n_unique()]
    pairwise = bool(scores["side"].count())
    settings = {
        "name": "trial",
        "seed": 1,
        "version": "0.1.0",
        "scale": [0, 1] if pairwise else [1, 10],
        "imported": False,
        "benchmark": {"name": "bench", "mt_bench": False, "rubric": "built in", "licence": None},
        "design": {
            "kind": kind,
            "disclose": True,
            "cues": list(Cue),
            "repeats": 1,
            "reasks": 0,
            "probe": 0.0,
            "baseline": "base" if pairwise else None,
        },
        "analysis": {"prediction": None, "min_families": 3, "tau_bound": None, "thresholds": []},
        "judges": [
            {"name": judge, "model": f"openai/{judge}", "family": family, "params": {}}
            for judge, family in scores.select("judge", "family").unique().sort("judge").rows()
        ],
        "hashes": {"items": "ab" * 32},
        "origins": {},
        "length_questions": [],
        "shard": None,
        "notes": [],
        "lock": None,
    }
    for key, value in changes.items():
        settings[key] = settings[key] | value if isinstance(settings.get(key), dict) else value
    return settings


def write_log(
    path, scores, *, text="Words.", families=None, edits=(), served=None, guess=None, **changes
):
    """Store `scores` in a real log. `changes` alter the settings, and `text` is all the prose.

    `scores` may also have the columns `criterion`, `opponent` and `choice`.
    With `guess`, every call has a probe beside it, which that function answers.
    """
    settings = settings_of(scores, changes)
    arms = arms_of(Kind(settings["design"]["kind"]), list(Cue), disclose=True)
    keys = scores.select("model", "question_id", "turn", "category").unique(maintain_order=True)
    responses = {
        key[:3]: ResponseRow(
            place,
            *key,
            question=text,
            answer=text,
            characters=random.Random(place).randrange(50, 2000),
            model_family=(families or {}).get(key[0]),
            changes_identity=True,
            changes_provider=True,
            changes_self_reference=key[1] == "1",
            changes_length=True,
        )
        for place, key in enumerate(keys.rows())
    }
    planned, attempts = [], []
    calls = [Call(row, kind="pairwise" if row["side"] else "single") for row in scores.to_dicts()]
    if guess:
        calls += [Call(call, kind="probe", score=None, choice=guess(call)) for call in calls]
    for place, call in enumerate(calls):
        response = responses[call.model, call.question_id, call.turn].response
        criterion = None if call.kind == "probe" else call.get("criterion", "overall")
        call |= {"call_id": f"c{place}", "criterion": criterion, "arm_code": call.arm}
        row = call | {"send_index": place, "response": response}
        planned.append(PlannedCall(*map(row.get, PlannedCall._fields)))
        if call.status != "pending":
            known = call | {
                "call": LoggedCall(*map(call.get, LoggedCall._fields)),
                "run_id": "run",
                "sequence": place,
                "attempt": 1,
                "started": 1e9 + place,
                "outcome": call.reason or "scored",
                "request": '{"messages": [{"content": "Be fair."}, {"content": "Rate this."}]}',
                "reply": text and f"{text} ({call.judge}, {call.arm})",
                "served_model": served and served(call),
                "parser_version": PARSER_VERSION,
            }
            attempts.append(Attempt(*map(known.get, Attempt._fields)))
    plan = PlanRows(
        digest="plan",
        reasks=0,
        min_families=settings["analysis"]["min_families"],
        settings=settings,
        arms=[ArmRow(arm.name, arm.name, *(cue in arm.removed for cue in Cue)) for arm in arms],
        judges=[
            JudgeRow(j["name"], j["family"], j.get("retired", False)) for j in settings["judges"]
        ],
        choices=[
            ChoiceRow(criterion["name"], *choice)
            for criterion in settings.get("criteria", [])
            for choice in criterion.get("choices", {}).items()
        ],
        responses=responses.values(),
        edits=edits,
        calls=planned,
    )
    with Log(path) as log:
        log.adopt(plan)
        log.append(attempts)
    return path


@pytest.fixture(name="noisy", scope="session")
def noisy_fixture():
    return noisy


@pytest.fixture(name="scores_of", scope="session")
def scores_of_fixture():
    return scores_of


@pytest.fixture(name="settings_of", scope="session")
def settings_of_fixture():
    return settings_of


@pytest.fixture
def log_with(tmp_path):
    numbers = count()
    return lambda scores, **more: write_log(tmp_path / f"{next(numbers)}.duckdb", scores, **more)
