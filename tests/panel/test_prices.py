"""Prices that are looked up, and prices that are typed."""

import json

import pytest
from genai_prices import Usage, calc_price

from blindpanel.panel.providers.examples import EXAMPLE_JUDGES
from blindpanel.panel.providers.wire import Reply
from blindpanel.transforms import InputError

pytestmark = pytest.mark.usefixtures("only_loopback")


@pytest.mark.parametrize(
    "model",
    [
        *EXAMPLE_JUDGES,
        "openai-responses/gpt-6.2-sol",
        "openai/gpt-4o-2024-05-13",
        "azure/gpt-6.2-sol",
        "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0",
        "bedrock/global.anthropic.claude-sonnet-5-5",
        "vertex/claude-sonnet-5-5",
        "xai/grok-4",
    ],
)
def test_each_call_costs_what_the_library_says(make_judge, model):
    judge = make_judge(model)
    for inputs, read, written in [(2000, 0, 0), (5000, 1000, 3000), (600_000, 0, 0)]:
        tokens = {"input_tokens": inputs, "output_tokens": 500}
        tokens |= {"cache_read_tokens": read, "cache_write_tokens": written}
        for batch in {False, bool(judge.host.batches)}:
            listed = calc_price(
                Usage(**tokens),
                judge.model_id,
                provider_id=judge.host.priced_as,
                price_context={"processing": "batch"} if batch else None,
            )
            charged = judge.charge(Reply(None, **tokens), batch=batch)
            assert charged == pytest.approx(float(listed.total_price))
            assert charged <= judge.most_cost(inputs, 500, batch=batch) + 1e-12


def test_writing_to_the_cache_is_read_from_the_reply_and_costs_more(make_judge):
    def ratio(model, body):
        judge = make_judge(model)
        charged = judge.charge(judge.read(200, json.dumps(body)), batch=False)
        return charged / judge.cost(2000, 0, batch=False)

    usage = {"prompt_tokens": 2000, "completion_tokens": 0}
    usage["prompt_tokens_details"] = {"cache_write_tokens": 2000}
    assert ratio("openai/gpt-6.2-sol", {"usage": usage}) == pytest.approx(1.25)
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 2000}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": 2000}
    assert ratio("anthropic/claude-sonnet-5-5", {"usage": usage}) == pytest.approx(2)


@pytest.mark.parametrize(
    ("model", "keys"),
    [
        ("gemini/gemini-3.8-flash-mini", {}),  # The library would price it as gemini-3.8-flash.
        ("openai/ft:gpt-4o-2024-08-06:team::x", {}),
        ("openai/gpt-6.2-sol", {"base_url": "http://127.0.0.1/v1"}),
        ("vertex/claude-sonnet-5-5", {"region": "us-east5"}),
        ("vllm/gpt-6.2-sol", {}),
    ],
)
def test_a_price_is_never_guessed(make_judge, model, keys):
    judge = make_judge(model, **keys)
    assert judge.charge(Reply(None, input_tokens=1, output_tokens=1), batch=False) is None
    assert judge.price_line().startswith("no known price")
    with pytest.raises(InputError, match="has no price"):
        make_judge(model, run={"budget_usd": 1}, **keys)


def test_an_address_in_the_environment_has_no_listed_price(make_judge, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    assert make_judge("openai/gpt-6.2-sol").cost(1, 1, batch=False) is None


def test_a_typed_price_wins_and_is_halved_in_a_batch(make_judge):
    judge = make_judge("openai/gpt-6.2-sol", price={"input": 1, "output": 4})
    reply = Reply(None, input_tokens=10**6, output_tokens=10**6, cache_read_tokens=500)
    assert (judge.charge(reply, batch=False), judge.charge(reply, batch=True)) == (5, 2.5)
    assert judge.operations()["price_source"] == "the study file"


def test_known_models_need_no_price_typed_for_a_plan_or_a_budget(lab):
    judges = [part for judge in EXAMPLE_JUDGES for part in ("--judge", judge)]
    assert lab.cli("init", "answers.jsonl", *judges).returncode == 0
    assert "$" in lab.cli("plan", "study.toml").stdout
    tables = ", ".join(f'{{ model = "{j}", params.max_tokens = 99 }}' for j in EXAMPLE_JUDGES)
    top = 'benchmark.path = "answers.jsonl"\nrun.budget_usd = 1\n'
    lab.study.write_text(f"{top}judges = [{tables}]")
    planned = lab.cli("plan", "study.toml")
    assert (planned.returncode, planned.stdout.count("genai-prices")) == (0, 3)
