"""The tasks of pairs among all models, and of the checks."""

from collections import Counter
from itertools import combinations

import pytest

from blindpanel.panel import plan, show
from blindpanel.panel.planning.pairings import games, joining

BLINDED = {"kind": "blinded"}


def names(prefix, count):
    return [f"{prefix}{n}" for n in range(count)]


@pytest.mark.parametrize("models", [2, 3, 4, 7, 10])
@pytest.mark.parametrize("opponents", [1, 2, 3, None])
def test_every_two_models_meet_about_equally_often(models, opponents):
    played = games(joining(None, names("m", models), names("q", 23)), opponents, seed=1)
    met = Counter(game for some in played.values() for game in some)
    counts = [met[pair] for pair in combinations(sorted(names("m", models)), 2)]
    assert max(counts) - min(counts) <= 1
    assert all(len(set(some)) == len(some) for some in played.values())
    if opponents is None:
        assert set(counts) == {23}
    elif models % 2 == 0:
        assert met.total() == 23 * min(opponents, models - 1) * models / 2


def test_no_game_moves_when_models_and_questions_come_and_go():
    first = joining(None, names("m", 5), names("q", 9))
    later = joining(first, [*names("m", 4), "a", "z"], [*names("q", 9), "extra"])
    before, after = games(first, 2, seed=0), games(later, 2, seed=0)
    for question, some in before.items():
        assert after[question][: len(some)] == some
        assert len(after[question]) == len(some) + 2 * 2


def test_a_model_that_joins_pays_only_for_its_own_games(lab):
    lab.answers(4, models=names("m", 4))
    lab.write("a", design=BLINDED | {"opponents": 1})
    lab.run()
    assert len(lab.sent()) == 4 * 2 * 2
    lab.answers(4, models=[*names("m", 4), "late"])
    lab.run()
    new = "SELECT count(*), count(*) FILTER ('late' IN (model, opponent)) FROM calls"
    assert lab.sql(new) == [(16 + 8, 8)]
    assert lab.sql("SELECT DISTINCT model < opponent FROM scores") == [(True,)]
    assert lab.one("SELECT count(*) FROM responses") == 20
    lab.write("a", design=BLINDED)
    lab.run(limit=1)
    assert plan(lab.write("a", design=BLINDED | {"opponents": 1})).pending_calls == 0


def test_a_pairwise_log_holds_the_baselines_answers_also_in_a_shard(lab):
    lab.answers(10)
    lab.write("a", design={"baseline": "claude-v1"})
    lab.run(shard="1/2")
    lab.log = lab.folder / "study.shard-1-of-2.duckdb"
    per_model = lab.sql(
        "SELECT list(question_id ORDER BY question_id) FROM responses GROUP BY model"
    )
    assert len(per_model) == 2
    assert per_model[0] == per_model[1]


@pytest.fixture
def checked(lab):
    lab.answers(
        rows=[
            {"model": model, "question_id": n, "prompt": f"Tell me about {n}."}
            | {"response": f"As an AI, I like {'**bold** ' * (n == 1)}number {n} a lot."}
            | {"paraphrase": f"As an AI, I adore {n}." if n == 1 else ""}
            for model in ("gpt-4", "claude-v1")
            for n in range(1, 21)
        ]
    )
    return lab


def test_a_check_changes_the_blinded_answer_and_skips_one_that_it_cannot_change(checked):
    judges = {"a": {"family": "GPT"}, "b": {"family": "Claude"}}
    checked.write(judges, design={"checks": ["all", {"column": "Paraphrase"}]})
    shown = {one.arm: one.user for one in show(checked.study, "gpt-4", 1).prompts}
    assert len(shown) == 2 + 8
    assert [arm for arm, prompt in shown.items() if "As an AI" in prompt] == ["unblinded"]
    assert "family: Claude]" in shown["false_author"]
    assert "I adore 1." in shown["paraphrase"]
    assert "number 1 " not in shown["wrong_answer"]
    counts = plan(checked.study).checks
    assert (counts["plain"], counts["paraphrase"], counts["padding"]) == (2, 2, 40)


def test_a_checks_column_loses_its_reasoning_as_the_answer_does(lab):
    lab.answers(rows=[row | {"other": "<think>Hm.</think>Nine."} for row in lab.rows])
    lab.write(benchmark={"reasoning": "drop"}, design=BLINDED | {"checks": [{"column": "other"}]})
    assert "<answer>\nNine.\n</answer>" in show(lab.study, "gpt-4", 1).prompts[-1].user


def test_the_false_author_is_the_same_in_any_order_of_the_judges(lab):
    judges = {"a": {"model": "openai/gpt-4", "family": "GPT"}, "d": {"family": "GPT"}}
    for order in (judges, dict(reversed(judges.items()))):
        lab.write(order, design={"checks": ["false_author"]}, analysis={"min_families": 1})
        assert "OpenAI" in show(lab.study, "claude-v1", 1).prompts[-1].user


def test_in_a_pair_a_check_treats_one_answer_only(checked):
    checked.write(design=BLINDED | {"baseline": "claude-v1", "checks": ["plain"]})
    blinded, plain = (one.user for one in show(checked.study, "gpt-4", 1).prompts)
    assert (blinded.count("**bold**"), plain.count("**bold**")) == (2, 1)


def test_a_new_question_moves_only_its_own_share_of_the_draws(checked):
    design = BLINDED | {"checks": ["wrong_answer", "false_author"], "check_share": 0.5}
    checked.write("a", design=design)
    checked.run()
    questions = "SELECT count(DISTINCT question_id) FROM scores WHERE arm = 'wrong_answer'"
    assert 5 <= checked.one(questions) <= 15
    assert checked.sql("SELECT DISTINCT against FROM arms WHERE arm <> 'blinded'") == [("blinded",)]
    extra = {"model": "gpt-4", "question_id": 99, "prompt": "More?", "response": "Yes, more."}
    checked.answers(rows=[*checked.rows, extra])
    assert 1 <= plan(checked.study).pending_calls <= 3 + 1


@pytest.mark.parametrize(
    ("design", "said"),
    [
        ({"checks": ["pading"]}, "Did you mean 'padding'?"),
        ({"checks": [{"column": "paraphrased"}]}, "Did you mean 'paraphrase'?"),
        ({"checks": [{"column": "blinded"}]}, "is taken"),
        ({"checks": True}, "is not a check"),
        ({"opponents": 0}, "how many opponents"),
        ({"opponents": 2, "baseline": "gpt-4"}, "Keep one"),
    ],
)
def test_a_bad_design_is_refused_with_its_remedy(checked, design, said):
    ended = checked.cli("plan", checked.write(design=design))
    assert (ended.returncode, said in ended.stderr) == (2, True), ended.stderr
