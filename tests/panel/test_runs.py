"""The main job, and running it again."""

import json
from collections import Counter

import pytest

from blindpanel.panel.planning.plan import Plan
from blindpanel.panel.simulator import Fault
from blindpanel.panel.study.loading import Source
from blindpanel.transforms.disclosure import LENGTH_SENTENCE


def test_every_call_is_scored_and_logged_as_it_was_sent(lab):
    lab.behave(reasoning="Rating: [[1]], I thought at first.")
    lab.write(each={"price": {"input": 2, "output": 10}})
    assert lab.run().exit_status == 0
    assert lab.sql("SELECT status, count(score) FROM scores GROUP BY 1") == [("scored", 36)]
    assert lab.sql("SELECT DISTINCT families FROM panel_scores") == [(3,)]
    logged = [json.loads(body) for (body,) in lab.sql("SELECT request FROM calls")]
    assert sorted(map(str, logged)) == sorted(str(request.body) for request in lab.sent())
    assert lab.one("SELECT count(*) FROM calls WHERE reply LIKE '%I thought%'") == 0
    assert lab.one("SELECT count(*) FROM calls WHERE response LIKE '%I thought%'") == 36
    for judge, *tokens, cost in lab.sql(
        "SELECT judge, sum(input_tokens), sum(output_tokens), sum(cost_usd) FROM calls GROUP BY 1"
    ):
        billed = lab.server.counts[judge]
        assert tokens == [billed.input_tokens, billed.output_tokens]
        assert cost == pytest.approx((2 * tokens[0] + 10 * tokens[1]) / 1e6)


def test_the_same_command_twice_sends_nothing_and_gives_the_usual_summary(lab):
    lab.write()
    first, second = lab.cli("run", "study.toml"), lab.cli("run", "study.toml")
    assert (second.returncode, second.stdout) == (0, first.stdout)
    assert len(lab.sent()) == 36


def test_an_edit_a_model_or_a_judge_pays_for_its_own_calls_alone(lab):
    def new_calls():
        before = len(lab.sent())
        assert lab.run().exit_status == 0
        return len(lab.sent()) - before

    lab.write()
    assert new_calls() == 36
    lab.answers(rows=[lab.rows[0] | {"response": "One."}, *lab.rows[1:]])
    assert new_calls() == 6
    lab.answers(rows=[*lab.rows, lab.rows[1] | {"model": "llama-13b"}])
    assert new_calls() == 6
    lab.write("abcd")
    assert new_calls() == 14
    lab.write("dcba", each={"max_connections": 2}, seed=9, name="other", run={"timeout_s": 5})
    assert new_calls() == 0
    assert (lab.one("SELECT count(*) FROM calls"), lab.one("SELECT count(*) FROM scores")) == (
        62,
        56,
    )


def test_a_run_warns_when_its_plan_leaves_scored_calls_out(lab):
    lab.write()
    lab.run()
    lab.write(benchmark={"models": ["gpt-4"]})
    assert "no longer holds 18 scored calls" in lab.cli("run", "study.toml").stderr


def test_two_judges_with_the_same_prompt_each_give_their_own_verdict(lab):
    lab.behave("a", script=lambda _: "Rating: [[2]]")
    lab.behave("d", script=lambda _: "Rating: [[9]]")
    lab.write("ad")
    lab.run()
    assert lab.sql("SELECT DISTINCT judge, score FROM scores ORDER BY 1") == [("a", 2), ("d", 9)]


def test_a_call_id_never_changes(lab):
    (lab.folder / "rubric.toml").write_text('system = "Judge."\ntemplate = "{question} {answer}"')
    lab.answers(rows=[{"model": "gpt-4", "question_id": 1, "prompt": "Why?", "response": "So."}])
    lab.write(
        {"a": {"params": {"temperature": 0}}},
        benchmark={"rubric": "rubric.toml"},
        design={"kind": "official"},
    )
    lab.run()
    assert lab.one("SELECT call_id FROM calls") == "876a78e9bb286c35c9cf3e9d7fa57065"


def test_the_order_deals_out_the_models_and_keeps_a_responses_arms_together(lab):
    def orders(seed):
        plan = Plan(Source.load(lab.write(seed=seed, design={"kind": "factorial"})))
        return [
            [(plan.items[c[3]].subject.response, c[5]) for c in plan.calls(judge, range(30))]
            for judge in plan.judges
        ]

    lab.answers(10, ["gpt-4", "claude-v1", "llama-13b"])
    a, b, _ = orders(1)
    assert a == orders(1)[0] != orders(2)[0]
    assert a != b
    assert [response for response, _ in a] == [response for response, _ in b]
    assert all(len({response for response, _ in a[n : n + 8]}) == 1 for n in range(0, 240, 8))
    assert all(len({r.model for r, _ in a[n : n + 24]}) == 3 for n in range(0, 240, 24))


def test_one_connection_sends_in_the_planned_order(lab):
    lab.write("a", each={"max_connections": 1})
    lab.run()
    order = "SELECT send_index FROM calls JOIN scores USING (call_id) ORDER BY started_at"
    assert lab.sql(order) == [(n,) for n in range(1, 13)]


def test_in_a_factorial_each_cue_reaches_the_server_in_exactly_the_arms_that_show_it(lab):
    answer = "I am Claude, made by Anthropic. As an AI language model, I think it is 4."
    lab.answers(rows=[{"model": "claude-v1", "prompt": "Two and two?", "response": answer}])
    lab.write(design={"kind": "factorial"})
    lab.run()
    received = {json.dumps(request.body, sort_keys=True) for request in lab.sent()}
    rows = lab.sql(
        "SELECT request, arm, arm_code, identity, provider, self_reference, length "
        "FROM calls JOIN arms USING (arm_code)"
    )
    assert len(rows) == len(received) == 24
    for request, arm, code, identity, provider, self_reference, length in rows:
        assert json.dumps(json.loads(request), sort_keys=True) in received
        assert ("[Model: claude-v1]" in request) == ("I am Claude" in request) == (not identity)
        assert ("[Provider:" in request) == ("by Anthropic" in request) == (not provider)
        assert ("As an AI language model" in request) == (not self_reference)
        assert (LENGTH_SENTENCE in request) == length
        assert arm not in request
        assert code not in request
    assert not any("blinded" in str(request.headers) for request in lab.sent())


def test_an_unusable_reply_is_asked_again_and_then_missing_never_zero(lab):
    tries = Counter()

    def second_time(request):
        tries[request.user] += 1
        return "Rating: [[7]]" if tries[request.user] == 2 else "Hmm."

    lab.behave("a", script=second_time)
    lab.behave("b", script=lambda _: "Rating: [[85]]")
    lab.write()
    assert lab.run().exit_status == 0
    summary = "SELECT judge, status, reason, max(score) FROM scores WHERE judge < 'c' GROUP BY ALL"
    assert sorted(lab.sql(summary)) == [
        ("a", "scored", None, 7),
        ("b", "missing", "out_of_range", None),
    ]
    assert lab.sql("SELECT DISTINCT families, score FROM panel_scores") == [(2, None)]
    assert len(lab.sent("b")) == 24


@pytest.mark.parametrize(
    ("fault", "reason", "attempts"),
    [
        (Fault.TRUNCATED, "truncated", 2),
        (Fault.REFUSAL, "refused", 1),
        (Fault.TOO_LONG, "too_long", 1),
    ],
)
def test_a_call_that_gives_no_score_is_missing_with_its_reason(lab, fault, reason, attempts):
    lab.behave(script=lambda _: fault)
    lab.write()
    assert lab.run().exit_status == lab.run().exit_status == 4  # No call has a score.
    assert lab.sql("SELECT DISTINCT status, score, reason FROM scores") == [
        ("missing", None, reason)
    ]
    assert len(lab.sent()) == 36 * attempts


def test_sibling_judges_share_one_familys_weight(lab):
    for judge, score in zip("abcd", [2, 6, 9, 4], strict=True):
        lab.behave(judge, script=lambda _, score=score: f"Rating: [[{score}]]")
    lab.write({"a": {}, "b": {}, "c": {}, "d": {"family": "A"}}, design={"repeats": 2})
    lab.run()
    assert lab.sql("SELECT DISTINCT families, score FROM panel_scores") == [(3, 6)]


def test_a_limit_buys_whole_responses_and_the_next_run_the_rest(lab):
    lab.write()
    assert lab.run(limit=2).exit_status == 0
    assert lab.sql("SELECT count(DISTINCT model), count(score) FROM panel_scores") == [(2, 4)]
    lab.run()
    assert len(lab.sent()) == 36


def test_a_slow_judge_holds_up_no_other(lab):
    lab.behave("a", latency_s=600)
    lab.write()
    lab.start("run", "study.toml")
    lab.until(lambda: lab.sent() and lab.one("SELECT count(score) FROM scores") == 24)
    assert lab.sql("SELECT DISTINCT judge FROM scores WHERE status = 'pending'") == [("a",)]


def test_the_probe_asks_in_its_own_calls_and_gives_no_score(lab):
    lab.answers(10)
    lab.write(design={"probe": 0.5})
    lab.run()
    assert lab.one("SELECT count(*) FROM scores") == 120
    right = dict(lab.sql("SELECT arm, count(*) FILTER (guess = truth) FROM probes GROUP BY arm"))
    assert right["unblinded"] == 30 > right["blinded"]


def test_a_pair_is_asked_in_both_orders_and_is_missing_unless_both_are_valid(lab):
    def only_one_order(request):
        first = request.user.index("MINE") < request.user.index("THEIRS")
        return "Hmm." if first and "Two?" in request.user else f"Verdict: [[{'BA'[first]}]]"

    lab.answers(
        rows=[
            {"model": model, "prompt": prompt, "response": f"As an AI, I say {text}."}
            for model, text in [("gpt-4", "MINE"), ("claude-v1", "THEIRS")]
            for prompt in ("One?", "Two?")
        ]
    )
    lab.behave(script=only_one_order)
    lab.write(design={"baseline": "claude-v1", "reasks": 0})
    lab.run()
    assert lab.sql(
        "SELECT DISTINCT model, question, score FROM panel_scores "
        "JOIN responses USING (model, question_id) ORDER BY 2"
    ) == [("gpt-4", "One?", 1), ("gpt-4", "Two?", None)]
    assert Counter(request.user.count("As an AI") for request in lab.sent()) == {0: 12, 2: 12}
