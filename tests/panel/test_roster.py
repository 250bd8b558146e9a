"""A study whose judges, models and seed change between runs."""

import pytest

from blindpanel.panel import plan, status

PRICED = {"price": {"input": 3, "output": 15}}


def test_plan_and_status_say_what_a_changed_study_still_has_to_pay(lab):
    lab.write(each=PRICED)
    assert plan(lab.study).pending_calls == 36
    lab.run()
    assert (plan(lab.study).pending_cost_usd, status(lab.study).study_changed) == (0, None)
    lab.write(each=PRICED | {"max_connections": 3})
    assert status(lab.study).complete
    lab.write(each=PRICED, analysis={"min_families": 2})
    assert "0 calls are pending" in status(lab.study).study_changed
    lab.write("abcd", each=PRICED)
    estimate, now = plan(lab.study), status(lab.study)
    assert (estimate.calls, estimate.pending_calls) == (48, 12)
    assert estimate.pending_cost_usd == pytest.approx(estimate.cost_usd / 4)
    assert (now.complete, "12 calls are pending" in now.study_changed) == (False, True)
    lab.study.write_text("judges = [")
    ended = lab.cli("status", "study.toml")
    assert (ended.returncode, "could not be compared" in ended.stdout) == (0, True)


def test_a_retired_judge_keeps_its_scores_needs_no_key_and_lets_the_study_finish(lab):
    lab.write()
    lab.run(limit=2)
    lab.write({"a": {"retired": True}, "b": {}, "c": {}})
    assert "the judges that are not retired are of 2" in " ".join(plan(lab.study).notes)
    lab.write({"a": {"retired": True, "api_key_env": "NOT_SET"}, "b": {}, "c": {}, "d": {}})
    assert plan(lab.study).pending_calls == 8 + 8 + 12
    assert (lab.run(retry_missing=True).exit_status, len(lab.sent("a"))) == (0, 4)
    of_a = "SELECT status, reason, count(*) FROM scores WHERE judge = 'a' GROUP BY ALL ORDER BY 1"
    assert lab.sql(of_a) == [("missing", "retired", 8), ("scored", None, 4)]
    assert lab.sql("SELECT DISTINCT families FROM panel_scores ORDER BY 1") == [(3,), (4,)]


def test_a_renamed_judge_keeps_its_attempts_and_cost(lab):
    lab.write("a", PRICED)
    [before] = lab.run().tallies
    lab.write({"a": {"name": "amber"}}, PRICED)
    [after] = lab.run().tallies
    assert (after.judge, after.attempts, after.cost_usd) == ("amber", 12, before.cost_usd)


def test_a_new_seed_leaves_every_attempt_its_arm(lab):
    lab.write("a")
    lab.run(limit=3)
    lab.write("a", seed=5)
    lab.run()
    joined = "FROM calls JOIN arms a USING (arm_code) JOIN scores s USING (call_id)"
    assert lab.sql(f"SELECT count(*), bool_and(a.arm = s.arm) {joined}") == [(12, True)]
