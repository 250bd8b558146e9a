import pytest

from blindpanel.panel.simulator import Fault

PRICED = {"price": {"input": 100, "output": 400}, "params": {"max_tokens": 300}}


def billed(lab):
    counts = lab.server.counts.values()
    return sum(100 * count.input_tokens + 400 * count.output_tokens for count in counts) / 1e6


def test_a_budget_holds_across_runs_and_buys_whole_panels_despite_a_slow_judge(lab):
    lab.answers(100)
    lab.behave("b", latency_s=0.05)
    for budget in (16, 16, 24):
        lab.write(each=PRICED, run={"budget_usd": budget})
        result = lab.run()
        assert (result.exit_status, set(lab.stops(result).values())) == (4, {"budget"})
        assert 0.9 * budget <= billed(lab) <= budget
    whole = lab.one(
        "SELECT sum(cost_usd) FROM calls SEMI JOIN (SELECT model, question_id FROM panel_scores "
        "GROUP BY ALL HAVING count(score) = 2) USING (model, question_id)"
    )
    assert whole >= 0.9 * billed(lab)


def test_a_budget_that_is_enough_finishes(lab):
    lab.write(each=PRICED, run={"budget_usd": 4})
    assert lab.run().exit_status == 0


def test_an_attempt_that_may_have_been_billed_keeps_its_reservation(lab):
    faults = [Fault.DROPPED, Fault.SERVER_ERROR, None]
    lab.answers(1, ["gpt-4"])
    lab.behave(script=lambda _: faults.pop(0))
    lab.write("a", PRICED, run={"budget_usd": 5}, design={"kind": "official"})
    lab.run()
    dropped, error, scored = lab.sql("SELECT cost_usd, charged_usd FROM calls ORDER BY attempt")
    assert dropped[0] is None
    assert dropped[1] > scored[1] == scored[0]
    assert error == (None, 0)


@pytest.mark.parametrize(("judges", "others"), [("abc", {"too_few_families"}), ("abcd", set())])
def test_when_a_lane_stops_the_others_go_on_only_if_they_make_a_panel(lab, judges, others):
    lab.answers(30)
    lab.behave(judges, latency_s=0.05)
    lab.behave("a", script=lambda _: Fault.BAD_KEY)
    lab.write(judges, PRICED | {"max_connections": 1 if others else 8}, run={"budget_usd": 40})
    stops = lab.stops(lab.run())
    assert stops.pop("a") == "bad_key"
    assert set(stops.values()) == others


@pytest.mark.parametrize(("key", "said"), [("price", "no output cap"), ("params", "no price")])
def test_a_budget_needs_a_price_and_a_cap(lab, key, said):
    lab.write(each={key: PRICED[key]}, run={"budget_usd": 1})
    ended = lab.cli("run", "study.toml")
    assert (ended.returncode, lab.sent()) == (2, [])
    assert said in ended.stderr
