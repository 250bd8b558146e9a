"""Replies that providers really send, and what each must come to."""

import json
from pathlib import Path

import pytest

from blindpanel.panel.providers import limits
from blindpanel.panel.providers.hosts import HOSTS
from blindpanel.panel.providers.replies import read_reply
from blindpanel.panel.simulator import Behaviour, Raw
from blindpanel.store.outcomes import BLOCKING
from blindpanel.transforms.model_names import same_model

LINES = (Path(__file__).parent / "cases/replies.jsonl").read_text().splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}


def read(host, status, body, headers=None):
    return read_reply(HOSTS[host].wire, status, json.dumps(body), headers)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_reported_reply_has_its_right_outcome(case):
    assert (
        read(case["host"], case["status"], case["body"], case["headers"]).outcome == case["right"]
    )


def giving(case):
    """A fault of the judge strikes every call. Any other strikes one, and once if it may pass."""
    status, struck = case["status"], []
    if case["id"].startswith("gemini-line"):  # The simulator turns the status into gRPC's number.
        status = {3: 400, 8: 429}[case["body"]["error"]["code"]]
    reply = Raw(status, json.dumps(case["body"]).encode(), case["headers"])

    def script(exchange):
        if case["right"] in BLOCKING:
            return reply
        if "What is 3 squared" in exchange.user and not (struck and case["resend"]):
            struck.append(exchange)
            return reply
        return None

    return Behaviour(script=script)


def test_each_reported_reply_has_its_right_outcome_through_a_whole_run(lab):
    judges = {}
    for name, case in CASES.items():
        lab.server.replace(name, giving(case))
        judges[name] = {
            "model": f"{case['host']}/{name}",
            "base_url": lab.server.url + ("/v1" if case["protocol"] == "openai" else ""),
            "batch": name.startswith("gemini-line"),
        }
    lab.answers(questions=4, models=["gpt-4"])
    lab.write(judges, design={"kind": "official"})
    stops = lab.stops(lab.run())
    calls = lab.sql(
        "SELECT judge, list(outcome ORDER BY sequence) FROM log_calls GROUP BY judge, call_id"
    )
    statuses = lab.sql("SELECT judge, status FROM scores WHERE status <> 'scored'")
    for name, case in CASES.items():
        right = case["right"]
        struck = [outcomes for judge, outcomes in calls if judge == name and outcomes != ["scored"]]
        unscored = [status for judge, status in statuses if judge == name]
        if right in BLOCKING:
            assert (stops[name], unscored) == (right, ["pending"] * 4), name
            # The same call may serve as one of the few trials before the judge is given up.
            assert {outcome for outcomes in struck for outcome in outcomes} == {right}, name
        elif case["resend"]:
            assert (struck, unscored, stops.get(name)) == ([[right, "scored"]], [], None), name
        else:
            status = "pending" if right == "over_limit" else "missing"
            assert (struck, unscored) == ([[right]], [status]), name
            assert stops.get(name) in (None, "over_limit"), name


@pytest.mark.parametrize(
    ("host", "status", "body", "outcome"),
    [
        ("together", 422, {"error": "`inputs` tokens + `max_new_tokens` must be <= 9"}, "too_long"),
        ("xai", 403, {"error": "Your team has used all available credits"}, "no_credit"),
        ("vertex", 400, [{"error": {"status": "FAILED_PRECONDITION"}}], "no_access"),
        ("bedrock", 424, {"message": "The model failed"}, "server_error"),
        ("bedrock", 200, {"stopReason": "guardrail_intervened"}, "refused"),
        ("bedrock", 200, {"stopReason": "malformed_model_output"}, "no_verdict"),
        ("openai", 200, {"choices": [{"finish_reason": "max_tokens"}]}, "truncated"),
        ("openai-responses", 200, {"error": {"code": "bio_policy"}}, "refused"),
        ("openai-responses", 200, {"error": {"code": "rate_limit_exceeded"}}, "rate_limited"),
        ("openai-responses", 200, {"status": "in_progress"}, "bad_reply"),
    ],
)
def test_so_has_each_of_these(host, status, body, outcome):
    assert read(host, status, body).outcome == outcome


def test_a_reply_that_is_all_in_reasoning_content_says_so():
    message = {"content": None, "reasoning_content": "Rating: [[7]]"}
    reply = read("vllm", 200, {"choices": [{"message": message, "finish_reason": "stop"}]})
    assert (reply.outcome, reply.text) == ("no_verdict", "")
    assert "reasoning parser" in reply.error


def test_commentary_is_no_part_of_a_response():
    def message(text, phase):
        return {
            "type": "message",
            "phase": phase,
            "content": [{"type": "output_text", "text": text}],
        }

    output = [message("[[1]]", "commentary"), message("[[9]]", "final_answer")]
    reply = read("openai-responses", 200, {"status": "completed", "output": output})
    assert (reply.text, reply.text_path) == ("[[9]]", "$.output[1].content[0].text")


@pytest.mark.parametrize("host", ["openai", "openai-responses", "anthropic", "gemini", "bedrock"])
@pytest.mark.parametrize("odd", [None, 7, "text", [], [7], [{}], {}, {"message": 7}])
def test_a_field_of_another_type_gives_no_text_and_no_crash(host, odd):
    fields = "choices output content candidates usage usageMetadata model promptFeedback trace"
    assert not read(host, 200, dict.fromkeys(fields.split(), odd)).text


@pytest.mark.parametrize(
    ("host", "headers", "expected"),
    [
        ("mistral", {"limit-req-minute": "60", "limit-tokens-minute": "900"}, (60, 900)),
        ("openai", {"limit-tokens": "900", "limit-project-tokens": "300"}, (None, 300)),
        ("azure", {"limit-requests": "5", "renewalperiod-requests": "10"}, (30, None)),
        ("azure", {"limit-requests": "5", "limit-tokens": "-1"}, None),
    ],
)
def test_limits_are_read_from_each_hosts_own_headers(host, headers, expected):
    named = {f"x-ratelimit-{name}": value for name, value in headers.items()}
    found = limits.read_limits(HOSTS[host].limit_headers, named)
    assert (found and found[:2]) == expected


@pytest.mark.parametrize(
    ("requested", "served", "same"),
    [
        ("gpt-6.2-sol", "gpt-6.2-sol-2026-11-02", True),
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001", True),
        ("claude-haiku-4-5@20251001", "claude-haiku-4-5-20251001", True),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", True),
        ("mistral-large-latest", "mistral-large-2411", True),
        ("llama3.3", "llama3.3:latest", True),
        ("Qwen/Qwen3-32B", "/models/qwen3-32b.gguf", True),
        ("gemini-2.5-pro", "gemini-3.8-flash", False),
        ("gpt-4o", "gpt-4o-mini", False),
        ("claude-sonnet-5", "claude-sonnet-5-5", False),
        ("deepseek-v3", "deepseek-v4", False),
    ],
)
def test_a_served_model_is_the_requested_one_give_or_take_a_date(requested, served, same):
    assert same_model(requested, served) == same
