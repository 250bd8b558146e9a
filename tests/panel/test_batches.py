import json
import time
from unittest import mock

import pytest

from blindpanel.panel.providers.batches import openai
from blindpanel.panel.scheduler import batch_lane
from blindpanel.panel.simulator import Fault, Raw, Simulator
from blindpanel.panel.simulator.batches import Batches

BATCH = {"batch": True, "price": {"input": 100, "output": 400}, "params": {"max_tokens": 300}}


def lines(lab):
    return {judge: count.batch_lines for judge, count in lab.server.counts.items()}


def open_batches(lab):
    ended = lab.cli("status", "study.toml", "--json")
    return (
        [] if ended.returncode else [b for b in json.loads(ended.stdout)["open_batches"] if b["id"]]
    )


def test_batches_give_the_scores_of_live_calls_at_half_the_price(lab):
    found = []
    for batch in (False, True):
        lab.log.unlink(missing_ok=True)
        lab.write({"a": {}, "b": {}, "c": {}, "d": {"batch": False}}, BATCH | {"batch": batch})
        assert lab.run().exit_status == 0
        cost = lab.one("SELECT sum(cost_usd) FROM calls WHERE judge <> 'd'")
        found.append((lab.sql("SELECT call_id, score FROM scores ORDER BY 1"), cost))
    (live, live_cost), (batched, batch_cost) = found
    assert batched == live
    assert batch_cost == pytest.approx(live_cost / 2)
    assert lines(lab) == {"a": 12, "b": 12, "c": 12, "d": 0}


def test_after_kill_9_the_open_batches_are_collected_and_nothing_is_submitted_twice(lab):
    lab.behave(batch_s=600)
    lab.write(each=BATCH)
    child = lab.start("run", "study.toml")
    lab.until(lambda: len(lines(lab)) == 3 and len(open_batches(lab)) == 3)
    child.kill()
    child.wait()
    assert "12 calls is open" in lab.cli("status", "study.toml").stdout
    lab.behave()
    lab.write(each=BATCH | {"batch": False})  # Even if the judges are now live.
    assert lab.run().exit_status == 0
    assert lines(lab) == dict.fromkeys("abc", 12)
    assert all(request.batch for request in lab.sent())
    assert not open_batches(lab)


def test_a_kill_before_the_batchs_id_came_back_does_not_submit_it_twice(lab):
    lab.behave(creation_faults=[Fault.HANG])
    lab.write(each=BATCH)
    child = lab.start("run", "study.toml")
    lab.until(lambda: sum(lines(lab).values()) == 36)
    child.kill()
    child.wait()
    lab.behave()
    assert lab.run().exit_status == 0
    assert lines(lab) == dict.fromkeys("abc", 12)


@pytest.mark.parametrize("fault", [Fault.DROPPED, Fault.SERVER_ERROR])
def test_a_failed_creation_ends_in_one_batch(lab, fault):
    lab.behave(creation_faults=[fault])
    lab.write(each=BATCH)
    assert lab.run().exit_status == 0
    assert lines(lab) == dict.fromkeys("abc", 12)


def test_a_batch_that_is_listed_late_is_not_paid_for_twice(lab, monkeypatch):
    listed = Batches.page

    def late(*arguments):
        batches, more = listed(*arguments)
        return [batch for batch in batches if batch.created < time.time() - 1.8], more

    monkeypatch.setattr(Batches, "page", late)
    lab.behave(creation_faults=[Fault.DROPPED])
    lab.write(each=BATCH)
    assert lab.run().exit_status == 0
    assert lines(lab) == dict.fromkeys("abc", 12)


def test_a_batch_that_a_gateway_lost_is_sent_again_once_it_is_surely_not_listed(lab, monkeypatch):
    monkeypatch.setattr(batch_lane, "LISTING_SECONDS", 0.1)
    lab.behave(creation_faults=[Fault.HTML_502])
    lab.write(each=BATCH)
    assert lab.run().exit_status == 0
    assert lines(lab) == dict.fromkeys("abc", 12)


def test_a_batch_that_the_queue_has_no_room_for_is_halved(lab):
    lab.behave(creation_faults=[Fault.RATE_LIMIT])
    lab.write("c", BATCH)
    assert lab.run().exit_status == 0
    assert lab.sql("SELECT count(*) FROM calls GROUP BY batch") == [(6,), (6,)]


def test_a_proxys_page_does_not_lose_an_open_batch(lab, monkeypatch):
    route, pages = Simulator._route, [Raw(code, b"<html>Blocked</html>") for code in (403, 404)]

    async def through_proxy(server, request):
        return pages.pop() if pages and request.method == "GET" else await route(server, request)

    monkeypatch.setattr(Simulator, "_route", through_proxy)
    lab.write("a", BATCH)
    assert lab.run(give_up=True).exit_status == 0
    assert (pages, lines(lab)) == ([], {"a": 12})


def test_an_expired_batch_keeps_what_it_finished_and_the_rest_is_sent_again(lab):
    lab.answers(3, ["gpt-4"])
    lab.behave(batch_finished=0.67)
    lab.write("ab", BATCH, design={"kind": "official"})  # An expired Gemini batch has no results.
    assert lab.run().exit_status == 0
    assert lines(lab) == {"a": 4, "b": 4}
    assert dict(lab.sql("SELECT outcome, count(*) FROM calls GROUP BY 1")) == {
        "scored": 6,
        "expired": 2,
    }


def test_lines_that_say_the_credit_is_spent_stop_the_judge_and_stay_pending(lab):
    lab.behave(script=lambda _: Fault.NO_CREDIT)
    lab.write(each=BATCH)
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (4, dict.fromkeys("abc", "no_credit"))
    assert lab.sql("SELECT status, count(*) FROM scores GROUP BY 1") == [("pending", 36)]


def test_failed_and_unusable_lines_go_into_another_batch(lab):
    lab.behave(fault_rate=0.2, faults=[Fault.SERVER_ERROR, Fault.NO_VERDICT])
    lab.write(each=BATCH, design={"reasks": 9})
    assert lab.run().exit_status == 0
    assert lab.one("SELECT count(score) FROM scores") == 36
    assert lab.one("SELECT count(*) FROM calls") == sum(lines(lab).values()) > 36


def test_a_responses_arms_stay_in_one_batch(lab, monkeypatch):
    monkeypatch.setattr(openai.Api, "max_lines", 20)
    lab.write("a", BATCH, design={"kind": "factorial"})
    lab.run()
    assert lab.sql("SELECT count(*) FROM calls GROUP BY batch") == [(16,)] * 3
    assert lab.one("SELECT count(DISTINCT (model, question_id, batch)) FROM calls") == 6


def test_batches_stay_within_the_budget_beside_a_live_judge(lab):
    lab.answers(40)
    lab.write({"a": {}, "b": {}, "c": {"batch": False}}, BATCH, run={"budget_usd": 3})
    assert set(lab.stops(lab.run()).values()) == {"budget"}
    assert 2.4 < lab.one("SELECT sum(charged_usd) FROM calls") <= 3
    assert not open_batches(lab)


def test_a_batch_that_succeeds_without_results_stays_open_and_is_not_paid_for_again(lab):
    async def nothing(*_):
        return []

    lab.write("a", BATCH)
    with mock.patch.object(openai.Api, "_lines", nothing):
        assert lab.stops(lab.run()) == {"a": "lost_batch"}
    assert lab.run().exit_status == 0
    assert lines(lab) == {"a": 12}


def test_a_price_that_is_set_while_a_batch_is_open_counts_against_the_budget(lab):
    lab.behave(batch_s=600)
    lab.write("a", {"batch": True, "params": BATCH["params"]})
    child = lab.start("run", "study.toml", "--limit", "3")
    lab.until(lambda: lines(lab) and open_batches(lab))
    child.terminate()
    assert child.wait() == 143
    lab.behave()
    lab.write("a", BATCH, run={"budget_usd": 0.2})
    assert lab.stops(lab.run()) == {"a": "budget"}
    assert lab.one("SELECT count(cost_usd) FROM calls") == lines(lab)["a"] == 6
