"""What a run does when a provider fails."""

import json
from collections import Counter
from itertools import cycle, pairwise, product

import pytest

from blindpanel.panel.simulator import Fault, Raw

PROTOCOLS = [("openai", "/v1"), ("anthropic", ""), ("gemini", "")]


def reply(**fields):
    choice = {"message": {"content": "Rating: [[8]]"}, "finish_reason": "stop"}
    return Raw(200, json.dumps({"choices": [choice]} | fields).encode())


def in_turn(*answers):
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


@pytest.fixture
def single(lab):
    """One judge, with one call for each question."""

    def write(script, questions=1, each=None, **run):
        lab.answers(questions, ["gpt-4"])
        lab.behave("a", script=script)
        lab.write("a", each, design={"kind": "official"}, run=run)

    return write


def outcomes(lab):
    return [outcome for (outcome,) in lab.sql("SELECT outcome FROM calls ORDER BY started_at")]


def test_with_one_attempt_in_five_failing_each_call_is_scored_once_and_all_are_logged(lab):
    lab.answers(20)
    lab.behave(fault_rate=0.2)
    lab.write()
    while status := lab.run().exit_status:
        assert status == 3
    assert lab.sql(
        "SELECT count(*), count(DISTINCT call_id) FROM calls WHERE outcome = 'scored'"
    ) == [(240, 240)]
    assert lab.one("SELECT count(*) FROM calls") == len(lab.sent()) > 270


def test_an_error_in_a_200_and_a_blank_200_are_tried_again(lab, single):
    single(in_turn(Fault.ERROR_IN_200, Raw(200, b"\n\n\n"), None))
    lab.run()
    assert outcomes(lab) == ["server_error", "bad_reply", "scored"]


def test_a_kept_connection_that_is_closed_under_a_request_is_tried_again(lab, single):
    single(in_turn(None, Fault.DROPPED, None), 2, {"max_connections": 1})
    lab.run()
    assert outcomes(lab) == ["scored", "connection_error", "scored"]


def test_odd_replies_give_no_crash_and_no_zero(lab, single):
    single(in_turn(reply(choices=[]), reply(choices=[{"message": {"content": None}}]), reply()))
    lab.run()
    assert outcomes(lab) == ["bad_reply", "no_verdict", "scored"]
    assert lab.sql("SELECT DISTINCT input_tokens, cost_usd FROM calls") == [(None, None)]


def test_a_paid_reply_with_broken_text_is_scored_and_kept(lab, single):
    odd = [rb"\ud83d", b"\xff\xfe", rb"\u0000"]
    single(in_turn(*(Raw(200, reply().body.replace(b"Rat", one + b" Rat")) for one in odd)), 3)
    lab.run()
    assert lab.sql("SELECT score FROM scores") == [(8,)] * 3
    kept = lab.one("SELECT string_agg(response) FROM calls")
    assert all(one.decode(errors="replace") in kept for one in odd)


def test_a_reply_too_deep_or_too_large_is_a_bad_reply(lab, single):
    single(in_turn(Raw(200, b"[" * 100_000), Raw(200, b"x" * 9 * 2**20), None))
    lab.run()
    assert outcomes(lab) == ["bad_reply", "bad_reply", "scored"]


def test_the_deadline_is_for_one_attempt_and_not_for_its_wait_in_line(lab, single):
    single(None, 3, {"max_connections": 1}, timeout_s=1)
    lab.behave("a", latency_s=0.6)
    lab.run()
    assert lab.one("SELECT count(score) FROM scores") == 3


def test_a_hang_ends_at_the_deadline(lab, single):
    single(in_turn(Fault.HANG, None), timeout_s=0.5)
    lab.run()
    *late, last = outcomes(lab)  # On a busy machine, the second attempt can be late too.
    assert (set(late), last) == ({"timeout"}, "scored")


def test_429s_for_longer_than_the_deadline_lose_no_call_and_retry_after_is_kept(lab, single):
    single(in_turn(*[Raw(429, b"{}", {"retry-after-ms": "300"})] * 3, None), timeout_s=0.5)
    assert lab.run().exit_status == 0
    times = [request.time for request in lab.sent()]
    assert len(times) == 4
    assert min(b - a for a, b in pairwise(times)) >= 0.3


def test_a_call_that_always_fails_is_pending_then_stuck_then_given_up(lab, single):
    single(lambda r: Fault.SERVER_ERROR if "3 squared" in r.user else "Rating: [[8]]", 3)
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (3, {"a": "failing"})
    assert lab.sql("SELECT avg(score), count(*) FILTER (status = 'pending') FROM scores") == [
        (8, 1)
    ]
    assert len(lab.sent()) == 7
    again = lab.cli("run", "study.toml")
    assert again.returncode == 4
    assert "--give-up" in again.stderr
    assert lab.run(give_up=True).exit_status == 0
    assert lab.sql("SELECT score, reason FROM scores WHERE question_id = '3'") == [
        (None, "abandoned")
    ]
    assert len(lab.sent()) == 12


def test_after_the_server_heals_a_rerun_sends_exactly_the_failed_call(lab, single):
    single(lambda r: Fault.SERVER_ERROR if "3 squared" in r.user else None, 3)
    lab.run()
    lab.behave("a")
    before = len(lab.sent())
    assert lab.run().exit_status == 0
    assert len(lab.sent()) == before + 1


def test_an_account_fault_stops_its_lane_after_a_few_calls_while_others_finish(lab):
    faults = {
        "bad_key": Fault.BAD_KEY,
        "no_credit": Fault.NO_CREDIT,
        "no_model": Fault.UNKNOWN_MODEL,
    }
    judges, reasons = {}, {}
    for (reason, fault), (provider, root) in product(faults.items(), PROTOCOLS):
        name = f"{provider}-{reason}"
        judges[name] = {"model": f"{provider}/{name}", "base_url": lab.server.url + root}
        reasons[name] = reason
        lab.behave([name], script=lambda _, fault=fault: fault)
    lab.answers(10)
    lab.write(judges | {"d": {}}, {"max_connections": 4})
    ended = lab.cli("run", "study.toml")
    assert ended.returncode == 4
    assert all(f" stopped ({reason})" in ended.stderr for reason in faults)
    assert max(len(lab.sent(judge)) for judge in judges) <= 8
    status = json.loads(lab.cli("status", "study.toml", "--json").stdout)
    ends = {judge["judge"]: (judge["scored"], judge["stop_reason"]) for judge in status["judges"]}
    assert ends == {name: (0, reason) for name, reason in reasons.items()} | {"d": (40, None)}
    assert lab.run(give_up=True).exit_status == 4


def test_a_daily_quota_asks_to_come_back_later(lab):
    lab.behave("c", script=lambda _: Fault.DAILY_QUOTA)
    lab.write("c")
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (3, {"c": "daily_quota"})


def test_a_judge_that_only_fails_is_backed_off_until_patience_ends(lab, single):
    single(lambda _: Fault.OVERLOAD, 200, patience_s=1.5)
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (3, {"a": "unavailable"})
    assert len(lab.sent()) < 30


def test_a_judge_that_comes_back_is_finished_in_the_same_run(lab, single, quick_trials):
    single(in_turn(*[Fault.HTML_502] * 5, None), 30)
    assert lab.run().exit_status == 0


def test_a_refused_parameter_stops_the_lane_and_quotes_the_provider(lab, single):
    single(lambda _: Raw(400, b'{"error": {"message": "No temperature here"}}'), 100)
    ended = lab.cli("run", "study.toml")
    assert ended.returncode == 4
    assert "No temperature here" in ended.stderr
    assert len(lab.sent()) < 20


def test_a_judge_whose_first_fifty_calls_are_missing_is_stopped_with_one_reply(lab, single):
    single(lambda _: "I would rather not \x1b[2J say.", 200, {"max_connections": 16})
    ended = lab.cli("run", "study.toml")
    assert ended.returncode == 4
    assert "I would rather not" in ended.stderr
    assert "\x1b" not in ended.stderr
    assert len(lab.sent()) < 150


def test_another_served_model_draws_a_warning(lab, single):
    single(in_turn(reply(model="v1"), reply(model="v2")), 2, {"max_connections": 1})
    ended = lab.cli("run", "study.toml")
    assert ended.returncode == 0
    assert "v1 answered for a." in ended.stderr  # It was rerouted from the first call.
    assert "v2 answered in place of v1" in ended.stderr


def test_a_judge_set_to_a_sliding_windows_limit_meets_no_429(lab, single):
    single(None, 30, {"requests_per_minute": 600})
    lab.behave("a", requests_per_minute=600, window="sliding", window_s=2, limit_headers=False)
    lab.run()
    assert Counter(outcomes(lab)) == {"scored": 30}


def test_an_undisclosed_limit_loses_no_call(lab):
    lab.answers(15)
    lab.behave(requests_per_minute=2400, burst_s=0.25, limit_headers=False)
    lab.write()
    assert lab.run().exit_status == 0
    assert lab.one("SELECT count(score) FROM scores") == 180


def test_after_an_outage_give_up_tries_the_calls_before_it_abandons_any(lab, single, no_ramp):
    single(lambda _: Fault.OVERLOAD, 20, patience_s=0.5)
    assert "judge failing" in lab.cli("run", "study.toml").stderr
    lab.behave("a")
    lab.run(give_up=True)
    assert lab.one("SELECT count(score) FROM scores") == 20


def test_give_up_ends_a_study_whose_last_calls_look_like_an_outage(lab, single):
    single(in_turn(None, Fault.SERVER_ERROR), 4, patience_s=0.5)
    assert lab.run(give_up=True).exit_status == 0
    assert lab.sql("SELECT reason FROM scores WHERE score IS NULL") == [("abandoned",)] * 3


def test_a_judge_that_never_scores_is_stopped_again_on_a_rerun(lab, quick_trials):
    lab.answers(questions=22)
    lab.write("a", each={"max_connections": 1})
    lab.behave(script=lambda _: "I cannot tell.")
    assert [lab.stops(lab.run()) for _ in range(2)] == [{"a": "no_verdicts"}] * 2
    assert lab.one("SELECT count(*) FROM scores WHERE status = 'missing'") == 51


def page(status):
    return Raw(status, b"<html><body>Ask your administrator.</body></html>")


@pytest.mark.parametrize("status", [403, 404])
def test_a_proxys_page_is_ridden_out_once_the_judge_has_answered(
    lab, single, quick_trials, no_ramp, status
):
    single(in_turn(*[None] * 20, *[page(status)] * 9, None), 60, {"max_connections": 8})
    assert lab.run().exit_status == 0
    assert lab.one("SELECT count(score) FROM scores") == 60


def test_a_proxys_page_that_outlasts_patience_is_worth_a_restart(lab, single):
    single(in_turn(*[None] * 5, page(403)), 60, {"max_connections": 4}, patience_s=0.6)
    assert [lab.stops(lab.run()) for _ in range(2)] == [{"a": "unavailable"}] * 2


def test_a_page_that_says_404_from_the_first_call_is_a_wrong_address(lab, single, quick_trials):
    single(lambda _: page(404), 20)
    assert lab.stops(lab.run()) == {"a": "no_model"}


def test_a_refusal_in_unknown_words_belongs_to_its_calls(lab, single):
    refusals = cycle(Raw(code, b'{"error": {"message": "Rather not."}}') for code in (403, 400))
    single(lambda r: next(refusals) if "What is 2" in r.user else None, 30, {"max_connections": 1})
    first = lab.run()
    assert (first.exit_status, lab.stops(first)) == (3, {"a": "failing"})
    assert lab.sql("SELECT count(score), count(*) FILTER (status = 'pending') FROM scores") == [
        (19, 11)
    ]
    assert len(lab.sent()) == 19 + 2 * 11
    assert lab.stops(lab.run()) == {"a": "stuck"}


def test_a_call_over_the_accounts_limit_is_sent_once_and_stays_pending(lab, single):
    said = b'{"error": {"message": "Request too large for a on tokens per min (TPM): Limit 9."}}'
    single(lambda r: Raw(429, said) if "3 squared" in r.user else None, 5)
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (4, {"a": "over_limit"})
    assert (len(lab.sent()), result.tallies[0].pending) == (5, 1)


def test_replies_that_are_often_cut_off_draw_early_advice(lab, single):
    single(in_turn(None, *[Fault.TRUNCATED] * 6, None), 10, {"params": {"max_tokens": 256}})
    said = lab.cli("run", "study.toml").stderr
    assert said.count("replies ended at 256 tokens") == 1
    assert "reasoning effort" in said


def test_a_prompt_that_the_server_has_cut_gives_no_score_until_it_is_read_whole(lab, single):
    def counting(tokens):
        return lambda _: reply(usage={"prompt_tokens": tokens, "completion_tokens": 9})

    single(counting(2050))
    lab.answers(rows=[lab.rows[0] | {"response": "Some more words. " * 1600}])
    assert "--retry-missing" in lab.cli("run", "study.toml").stderr
    assert lab.sql("SELECT score, reason FROM scores") == [(None, "too_long")]
    lab.behave("a", script=counting(10))  # A gateway's constant count proves nothing.
    assert "If that is true" in lab.cli("run", "study.toml", "--retry-missing").stderr
    assert lab.sql("SELECT score, reason FROM scores") == [(8, None)]
