import json

import pytest

from blindpanel.panel.simulator import Fault, Raw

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


def test_an_attempt_that_may_have_been_billed_holds_money_and_says_so(lab):
    faults = [None, Fault.HANG, Fault.DROPPED, Fault.SERVER_ERROR, None]
    lab.answers(2, ["gpt-4"])
    lab.behave(script=lambda _: faults.pop(0))
    run = {"budget_usd": 5, "timeout_s": 1}
    lab.write("a", PRICED | {"max_connections": 1}, run=run, design={"kind": "official"})
    assert "is held against any budget" in lab.cli("run", "study.toml").stdout
    scored, timeout, dropped, error, _ = lab.sql(
        "SELECT cost_usd, charged_usd FROM calls ORDER BY started_at"
    )
    assert timeout[1] > scored[1] == scored[0]
    assert (dropped, error) == ((None, scored[0]), (None, 0))
    assert "is held against any budget" in lab.cli("status", "study.toml").stdout


def test_an_outage_does_not_use_up_the_budget(lab, quick_trials):
    faults = iter([None] * 32 + [Fault.HTML_502, Fault.BLANK_200] * 16)
    lab.answers(100, ["gpt-4"])
    lab.behave(script=lambda _: next(faults, None), latency_s=0.1)
    dear_cap = PRICED | {"params": {"max_tokens": 3000}}
    lab.write("a", dear_cap, run={"budget_usd": 48}, design={"kind": "official"})
    assert lab.run().exit_status == 0
    assert lab.one("SELECT sum(charged_usd) FROM calls") < 1.1 * billed(lab)


def reasoning(lab, budget):
    """Each reply costs $0.125, of which its cap allows for $0.004."""
    choice = {"message": {"content": "Rating: [[8]]"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1000, "completion_tokens": 8000}
    body = json.dumps({"choices": [choice], "usage": usage}).encode()
    lab.answers(100)
    lab.behave(script=lambda _: Raw(200, body), latency_s=0.1)
    priced = {"price": {"input": 5, "output": 15}, "params": {"max_tokens": 256}}
    lab.write("a", priced, run={"budget_usd": budget})
    return lab.cli("run", "study.toml")


def test_reasoning_that_is_billed_beyond_the_cap_stays_within_the_budget(lab):
    for budget in (2, 4):
        ended = reasoning(lab, budget)
        assert ended.returncode == 4
        assert 0.9 * budget <= 0.125 * len(lab.sent()) <= budget
        assert "more than its cap" in ended.stderr


def test_a_budget_that_the_first_reply_passes_is_said_to_be_passed(lab):
    assert "The budget of $0.1 has been passed by $0.025" in reasoning(lab, 0.1).stderr
    assert len(lab.sent()) == 1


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
