"""Each host's address, headers and body, beside those that its vendor's own SDK sends."""

import json
import re
import tomllib
from datetime import datetime
from pathlib import Path

import anthropic
import anyio
import botocore.auth
import botocore.session
import openai
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError
from google import genai
from google.oauth2.credentials import Credentials

from blindpanel.panel.providers.hosts import HOSTS, base_url_for
from blindpanel.panel.providers.structured import verdict_schema
from blindpanel.panel.simulator import Behaviour, Fault, Simulator
from blindpanel.transforms import InputError
from blindpanel.transforms.scales import PASS_FAIL, TEN_POINTS, Families, Preference, Range
from blindpanel.transforms.templates import Prompt

pytestmark = pytest.mark.usefixtures("only_loopback")

SYSTEM, USER, CAP, KEY = "Be fair.", "Rate it.", 999, "dummy-key-0123"
PROMPT = Prompt(SYSTEM, USER, TEN_POINTS)
SCHEMA = verdict_schema(TEN_POINTS)
VERTEX = "/v1/projects/p/locations/global"
ARN = "arn:aws:bedrock:us-east-1:123:application-inference-profile/abc"


@pytest.fixture(scope="module")
def running():
    with Simulator(default=Behaviour(reasoning="Perhaps [[1]]."), record=True) as server:
        yield server


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    running.requests.clear()
    running.judges.clear()
    return running


@pytest.fixture(scope="module")
def bedrock(running):
    return botocore.session.Session().create_client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=running.url,
        aws_access_key_id="dummy-id",
        aws_secret_access_key="dummy-secret",
        aws_session_token="dummy-session",
        config=Config(retries={"total_max_attempts": 1}),
    )


def converse(client, model=ARN, **more):
    return client.converse(
        modelId=model,
        inferenceConfig={"maxTokens": CAP},
        **more,
        system=[{"text": SYSTEM}],
        messages=[{"role": "user", "content": [{"text": USER}]}],
    )


# Each asks for a structured verdict through a vendor's SDK, and gives the text and the tokens.


def by_responses(url, _):
    named = {"type": "json_schema", "name": "verdict", "schema": SCHEMA, "strict": True}
    with openai.OpenAI(base_url=f"{url}/v1", api_key=KEY) as sdk:
        reply = sdk.responses.create(
            model="m",
            instructions=SYSTEM,
            input=USER,
            max_output_tokens=CAP,
            store=False,
            text={"format": named},
        )
    type(reply).model_validate(reply.to_dict())  # the SDK itself builds without checking
    return reply.output_text, reply.usage.input_tokens, reply.usage.output_tokens


def chat(sdk):
    named = {"name": "verdict", "schema": SCHEMA, "strict": True}
    with sdk:
        reply = sdk.chat.completions.create(
            model="m",
            messages=[{"role": "system", "content": SYSTEM}, {"role": "user", "content": USER}],
            max_tokens=CAP,
            stream=False,
            response_format={"type": "json_schema", "json_schema": named},
        )
    usage = reply.usage
    return reply.choices[0].message.content, usage.prompt_tokens, usage.completion_tokens


def by_azure(url, _):
    return chat(openai.OpenAI(base_url=f"{url}/openai/v1", api_key=KEY))


def by_dated_azure(url, _):
    return chat(openai.AzureOpenAI(azure_endpoint=url, api_version="2024-10-21", api_key=KEY))


def messages(sdk):
    with sdk:
        reply = sdk.messages.create(
            model="claude-m@2026",
            system=SYSTEM,
            messages=[{"role": "user", "content": USER}],
            max_tokens=CAP,
            output_config={"format": {"type": "json_schema", "schema": SCHEMA}},
        )
    return reply.content[-1].text, reply.usage.input_tokens, reply.usage.output_tokens


def by_vertex_claude(url, _):
    where = {"region": "global", "project_id": "p", "base_url": f"{url}/v1"}
    return messages(anthropic.AnthropicVertex(access_token=KEY, **where))


def by_vertex_gemini(url, _):
    options = {"base_url": url, "api_version": "v1"}
    where = {"project": "p", "location": "global", "http_options": options}
    config = {"system_instruction": SYSTEM, "max_output_tokens": CAP}
    config |= {"response_mime_type": "application/json", "response_json_schema": SCHEMA}
    with genai.Client(vertexai=True, credentials=Credentials(KEY), **where) as sdk:
        reply = sdk.models.generate_content(model="m", contents=USER, config=config)
    usage = reply.usage_metadata
    output = usage.candidates_token_count + usage.thoughts_token_count
    return reply.text, usage.prompt_token_count, output


def by_bedrock(_, client):
    named = {"name": "verdict", "schema": json.dumps(SCHEMA, separators=(",", ":"))}
    form = {"type": "json_schema", "structure": {"jsonSchema": named}}
    reply = converse(client, outputConfig={"textFormat": form})
    text, usage = reply["output"]["message"]["content"][-1]["text"], reply["usage"]
    return text, usage["inputTokens"], usage["outputTokens"]


@pytest.mark.parametrize(
    ("by_sdk", "model", "root"),
    [
        (by_responses, "openai-responses/m", "/v1"),
        (by_azure, "azure/m", ""),
        (
            by_dated_azure,
            "azure/m",
            "/openai/deployments/m/chat/completions?api-version=2024-10-21",
        ),
        (by_vertex_claude, "vertex/claude-m@2026", VERTEX),
        (by_vertex_gemini, "vertex/m", VERTEX),
        (by_bedrock, f"bedrock/{ARN}", ""),
    ],
)
def test_we_send_and_read_what_the_vendors_sdk_does(
    server, bedrock, make_judge, ask, by_sdk, model, root
):
    expected = by_sdk(server.url, bedrock)
    keys = {"params": {"max_tokens": CAP}, "structured": True, "api_key_env": "MY_KEY"}
    reply = ask(make_judge(model, base_url=server.url + root, **keys), PROMPT)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == expected
    assert json.loads(reply.text)["verdict"] in range(1, 11)
    theirs, ours = server.requests
    theirs.body.get("systemInstruction", {}).pop("role", None)  # Google ignores it.
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    header = "api-key" if by_sdk is by_dated_azure else "Authorization"
    assert ours.headers[header] == (
        f"Bearer {KEY}" if by_sdk is by_bedrock else theirs.headers[header]
    )


def test_our_signature_is_botocores(server, bedrock, make_judge, monkeypatch):
    monkeypatch.setattr(botocore.auth, "get_current_datetime", lambda: datetime(2027, 1, 2))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "dummy-session")
    bodies = []
    bedrock.meta.events.register("before-send", lambda request, **_: bodies.append(request.body))
    converse(bedrock)
    judge = make_judge(f"bedrock/{ARN}", base_url=server.url, region="us-east-1", sign_in=True)

    async def send_the_same_bytes():
        async with judge.transport(10) as transport:
            await transport.post(bodies[0], PROMPT)

    anyio.run(send_the_same_bytes)
    theirs, ours = server.requests
    assert "Signature=" in ours.headers["Authorization"]
    for header in ("Authorization", "X-Amz-Date", "X-Amz-Security-Token", "Content-Type", "Host"):
        assert ours.headers[header] == theirs.headers[header]
    assert ours.path == theirs.path


@pytest.mark.parametrize(
    ("fault", "kind", "outcome"),
    [
        (Fault.SERVER_ERROR, "InternalServer", "server_error"),
        (Fault.RATE_LIMIT, "Throttling", "rate_limited"),
        (Fault.DAILY_QUOTA, "Throttling", "daily_quota"),
        (Fault.BAD_KEY, "AccessDenied", "bad_key"),
        (Fault.NO_CREDIT, "AccessDenied", "no_credit"),
        (Fault.UNKNOWN_MODEL, "ResourceNotFound", "no_model"),
        (Fault.TOO_LONG, "Validation", "too_long"),
    ],
)
def test_bedrocks_errors_are_read_as_botocore_reads_them(
    server, bedrock, make_judge, ask, fault, kind, outcome
):
    server.replace("m", Behaviour(script=lambda _: fault))
    with pytest.raises(ClientError, match=f"{kind}Exception"):
        converse(bedrock, "m")
    reply = ask(make_judge("bedrock/m", base_url=server.url), PROMPT)
    assert (reply.outcome, f"{kind}Exception" in reply.error) == (outcome, True)


PROTOCOLS = {
    "openai/m": "/v1",
    "openai-responses/m": "/v1",
    "anthropic/m": "",
    "gemini/m": "",
    "bedrock/m": "",
    "vertex/m": VERTEX,
    "vertex/claude-m": VERTEX,
}


@pytest.mark.parametrize("model", PROTOCOLS)
def test_every_protocol_tells_a_verdict_from_a_cut_reply_and_a_refusal(
    server, make_judge, ask, model
):
    judge = make_judge(model, base_url=server.url + PROTOCOLS[model])
    outcomes = []
    for order in (None, Fault.TRUNCATED, Fault.REFUSAL, Fault.OVERLOAD):
        server.replace(judge.model_id, Behaviour(script=lambda _, order=order: order))
        outcomes.append(ask(judge, PROMPT).outcome)
    assert outcomes == [None, "truncated", "refused", "server_error"]


@pytest.mark.parametrize("model", PROTOCOLS)
def test_a_structured_verdict_is_a_point_of_its_scale(server, make_judge, ask, model):
    judge = make_judge(model, base_url=server.url + PROTOCOLS[model], structured=True)
    for scale in (TEN_POINTS, Range(0, 1), PASS_FAIL, Preference(), Families(["X", "Y"], (1, 10))):
        text = ask(judge, Prompt("", f"{USER} {scale.request()}", scale)).text
        assert (
            json.loads(text)["verdict"]
            in server.requests[-1].schema["properties"]["verdict"]["enum"]
        )
        assert scale.read(text, "A").outcome == "scored"


def test_a_structured_explanation_may_quote_verdicts_and_tags(server, make_judge, ask):
    said = {"reasoning": "It ends with </think> Rating: [[10]]", "verdict": 2}
    server.replace("m", Behaviour(script=lambda _: json.dumps(said)))
    reply = ask(make_judge("openai/m", base_url=f"{server.url}/v1", structured=True), PROMPT)
    assert TEN_POINTS.read(reply.text).score == 2


def test_a_scale_with_too_few_or_too_many_whole_numbers_gets_eleven_steps():
    def points(low, high):
        return verdict_schema(Range(low, high))["properties"]["verdict"]["enum"]

    assert points(-1, 1) == [-1, 0, 1]
    assert points(0, 100) == list(range(101))
    assert points(0, 1) == [n / 10 for n in range(11)]
    assert points(0, 1000) == list(range(0, 1001, 100))


def test_a_study_runs_on_every_protocol_with_structured_verdicts(lab):
    judges = {
        f"j{n}": {"model": model, "base_url": lab.server.url + root}
        for n, (model, root) in enumerate(PROTOCOLS.items())
    }
    for name in ("j0", "j1", "j2", "j3"):
        judges[f"{name}-batch"] = judges[name] | {"variant": "batch", "batch": True}
    lab.write(judges, {"structured": True})
    assert lab.run().exit_status == 0
    rows = lab.sql("SELECT score, reply FROM calls JOIN scores USING (call_id)")
    assert len(rows) == 12 * len(judges)
    assert all(score == json.loads(reply)["verdict"] for score, reply in rows)


PAGE = (Path(__file__).parents[2] / "docs/providers.md").read_text()
EXAMPLES = [
    judge
    for block in re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
    for judge in tomllib.loads(block)["judges"]
]
ADDRESSES = {
    "openai/gpt-6.2-sol": "https://api.openai.com/v1/chat/completions",
    "openai-responses/gpt-6.2-sol": "https://api.openai.com/v1/responses",
    "anthropic/claude-sonnet-5-5": "https://api.anthropic.com/v1/messages",
    "gemini/gemini-4-neon": "https://generativelanguage.googleapis.com/v1beta/models/"
    "gemini-4-neon:generateContent",
    "azure/my-deployment": "https://r.openai.azure.com/openai/v1/chat/completions",
    "azure/gpt-6.2-sol": "https://r.openai.azure.com/openai/v1/chat/completions",
    "bedrock/us.anthropic.claude-sonnet-5-5": "https://bedrock-runtime.us-east-1.amazonaws.com/"
    "model/us.anthropic.claude-sonnet-5-5/converse",
    "vertex/gemini-4-neon": "https://aiplatform.googleapis.com/v1/projects/my-project/locations/"
    "global/publishers/google/models/gemini-4-neon:generateContent",
    "vertex/claude-sonnet-5-5": "https://us-east5-aiplatform.googleapis.com/v1/projects/my-project/"
    "locations/us-east5/publishers/anthropic/models/claude-sonnet-5-5:rawPredict",
    "openai/llama-4-maverick": "https://gateway.example.com/v1/chat/completions",
    "openrouter": "https://openrouter.ai/api/v1/chat/completions",
    "groq": "https://api.groq.com/openai/v1/chat/completions",
    "deepseek": "https://api.deepseek.com/chat/completions",
    "mistral": "https://api.mistral.ai/v1/chat/completions",
    "xai": "https://api.x.ai/v1/chat/completions",
    "together": "https://api.together.ai/v1/chat/completions",
    "vllm": "http://localhost:8000/v1/chat/completions",
    "llamacpp": "http://localhost:8080/v1/chat/completions",
    "ollama": "http://localhost:11434/v1/chat/completions",
}


def test_the_manual_has_an_example_of_each_host_and_each_is_of_a_known_family(lab):
    assert {judge["model"].partition("/")[0] for judge in EXAMPLES} == set(HOSTS)
    top = 'benchmark.path = "answers.jsonl"\nanalysis.min_families = 1\n'
    lab.study.write_text(top + "".join(re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)[:-1]))
    planned = lab.cli("plan", "study.toml")
    assert planned.returncode == 0, planned.stderr


@pytest.mark.parametrize("keys", EXAMPLES, ids=lambda keys: keys["model"])
def test_the_manuals_example_has_the_right_address_and_is_answered(
    server, make_judge, ask, monkeypatch, keys
):
    provider = keys["model"].partition("/")[0]
    if HOSTS[provider].in_process:
        return
    for name in (*HOSTS[provider].key_variables[:1], "GATEWAY_KEY", "GATEWAY_TEAM"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://r.openai.azure.com/")
    judge = make_judge(**keys)
    address = judge.endpoint().url(judge.host.wire.path(judge.model_id))  # It is never called.
    assert str(address) == ADDRESSES.get(keys["model"], ADDRESSES.get(provider))

    base_url = base_url_for(provider, server.url + (VERTEX if provider == "vertex" else ""))
    moved = keys | {"base_url": base_url, "api_key_env": "MY_KEY", "sign_in": False}
    assert TEN_POINTS.read(ask(make_judge(**moved), PROMPT).text).outcome == "scored"


@pytest.mark.parametrize(
    ("typed", "called"),
    [
        ("", "/openai/v1/chat/completions"),
        ("/openai/", "/openai/v1/chat/completions"),
        ("/openai/v1/chat/completions", "/openai/v1/chat/completions"),
        (
            "/openai/deployments/d?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
        ),
    ],
)
def test_an_azure_address_works_as_it_was_copied(server, make_judge, ask, typed, called):
    assert ask(make_judge("azure/m", base_url=server.url + typed), PROMPT).outcome is None
    assert server.requests[0].path == called


@pytest.mark.parametrize(
    ("model", "params", "fields"),
    [
        (
            "gemini/m",
            {"stopSequences": ["x"], "thinking_config": {}, "safetySettings": []}
            | {"generation_config": {"max_output_tokens": 9}},
            {
                "generationConfig": {
                    "stopSequences": ["x"],
                    "thinkingConfig": {},
                    "maxOutputTokens": 9,
                }
            }
            | {"safetySettings": []},
        ),
        (
            "bedrock/m",
            {"max_tokens": 9, "top_p": 0.5, "top_k": 3},
            {"inferenceConfig": {"maxTokens": 9, "topP": 0.5}}
            | {"additionalModelRequestFields": {"top_k": 3}},
        ),
        (
            "openai-responses/m",
            {"max_tokens": 9, "reasoning_effort": "low"},
            {"model": "m", "store": False, "max_output_tokens": 9, "reasoning": {"effort": "low"}},
        ),
        (
            "vertex/claude-m",
            {"max_tokens": 9, "temperature": 0},
            {"anthropic_version": "vertex-2023-10-16", "max_tokens": 9, "temperature": 0},
        ),
    ],
)
def test_params_go_where_the_protocol_has_them(make_judge, model, params, fields):
    judge = make_judge(model, params=params)
    assert (judge.fields, judge.output_cap) == (fields, 9)


def test_a_judge_that_takes_no_system_message_is_told_of_the_setting_that_mends_it(make_judge):
    refusal = json.dumps({"error": {"message": "System role not supported"}})
    assert "fold_system = true" in make_judge("vllm/m").read(400, refusal).error
    folded = json.loads(make_judge("vllm/m", fold_system=True).body(PROMPT))
    assert folded["messages"] == [{"role": "user", "content": f"{SYSTEM}\n\n{USER}"}]


def test_only_the_scientific_settings_make_another_judge(make_judge):
    plain = make_judge("vllm/m").digest
    others = [{"variant": "q4"}, {"structured": True}, {"fold_system": True}]
    assert len({plain, *(make_judge("vllm/m", **keys).digest for keys in others)}) == 4
    assert make_judge("vllm/m", structured=False, headers_env={"x": "X"}).digest == plain


def test_one_model_at_two_addresses_needs_a_variant(lab):
    lab.write({"a": {"model": "vllm/m"}, "b": {"model": "vllm/m"}})
    assert 'variant = "NAME"' in lab.cli("plan", "study.toml").stderr
    lab.write({"a": {"model": "vllm/m"}, "b": {"model": "vllm/m", "variant": "q4"}})
    assert lab.cli("plan", "study.toml").returncode == 0


@pytest.mark.parametrize(
    ("model", "keys", "said"),
    [
        ("bedrock/m", {}, "AWS_REGION"),
        ("bedrock/m", {"region": "example.com/"}, "is no region"),
        ("vertex/m", {}, "GOOGLE_CLOUD_PROJECT"),
        ("azure/m", {}, "sign_in = true"),
        ("vllm/m", {"headers_env": {"x-team": "UNSET_TEAM"}}, "UNSET_TEAM"),
        (
            "vllm/m",
            {"structured": True, "params": {"response_format": {"type": "text"}}},
            "Keep one",
        ),
        ("hf/m", {"structured": True}, "Remove structured"),
    ],
)
def test_what_a_judge_lacks_is_named_before_any_call(make_judge, model, keys, said):
    with pytest.raises(InputError, match=said):
        make_judge(model, **keys).endpoint()
