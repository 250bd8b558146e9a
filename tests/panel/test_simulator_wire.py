"""The vendors' own SDKs are the clients here, so the simulator cannot share a mistake with ours."""

import io
import json
import math
import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import anthropic
import httpx2
import openai
import pytest
from google import genai

from blindpanel.panel.simulator import Behaviour, Fault, Raw, Simulator, serve_in_process

SYSTEM = "Be fair."


@dataclass
class Reply:
    text: str | None
    finish: str
    model: str
    tokens: tuple[int, int]


class OpenAI:
    errors = (openai.APIStatusError,)
    no_reply = openai.APIConnectionError

    def __init__(self, url):
        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key="key", max_retries=0)

    def body(self, user, model="judge", cap=999):
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": user}]
        return {"model": model, "messages": messages, "max_completion_tokens": cap}

    def ask(self, user="Rate it.", **options):
        reply = self.sdk.chat.completions.create(**self.body(user, **options))
        type(reply).model_validate(reply.to_dict())  # the SDK itself builds without checking
        choice, usage = reply.choices[0], reply.usage
        finish = "refusal" if choice.message.refusal else choice.finish_reason
        tokens = usage.prompt_tokens, usage.completion_tokens
        return Reply(choice.message.content, finish, reply.model, tokens)

    def submit(self, keys):
        line = {"method": "POST", "url": "/v1/chat/completions"}
        rows = "".join(
            json.dumps({**line, "custom_id": k, "body": self.body(k)}) + "\n" for k in keys
        )
        file = self.sdk.files.create(file=("in.jsonl", rows.encode()), purpose="batch")
        return self.sdk.batches.create(
            input_file_id=file.id, endpoint=line["url"], completion_window="24h"
        ).id

    def batches(self):
        return [batch.id for batch in self.sdk.batches.list(limit=2)]

    def collect(self, batch_id):
        """Each line's text, or None if it failed; None for a batch that is still open."""
        batch = self.sdk.batches.retrieve(batch_id)
        type(batch).model_validate(batch.to_dict())
        if batch.status == "in_progress":
            return None
        results = {}
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            for row in map(json.loads, self.sdk.files.content(file_id).text.splitlines()):
                good = row["response"] and row["response"]["status_code"] == 200
                choices = good and row["response"]["body"]["choices"]
                results[row["custom_id"]] = choices[0]["message"]["content"] if good else None
        return results


class Anthropic:
    errors = (anthropic.APIStatusError,)
    no_reply = anthropic.APIConnectionError

    def __init__(self, url):
        self.sdk = anthropic.Anthropic(base_url=url, api_key="key", max_retries=0)

    def body(self, user, model="judge", cap=999):
        messages = [{"role": "user", "content": user}]
        return {"model": model, "system": SYSTEM, "messages": messages, "max_tokens": cap}

    def ask(self, user="Rate it.", **options):
        reply = self.sdk.messages.create(**self.body(user, **options))
        type(reply).model_validate(reply.to_dict())
        text = "".join(block.text for block in reply.content if block.type == "text")
        tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return Reply(text or None, reply.stop_reason, reply.model, tokens)

    def submit(self, keys):
        requests = [{"custom_id": key, "params": self.body(key)} for key in keys]
        return self.sdk.messages.batches.create(requests=requests).id

    def batches(self):
        return [batch.id for batch in self.sdk.messages.batches.list(limit=2)]

    def collect(self, batch_id):
        batch = self.sdk.messages.batches.retrieve(batch_id)
        type(batch).model_validate(batch.to_dict())
        if batch.processing_status == "in_progress":
            return None
        rows = list(self.sdk.messages.batches.results(batch_id))
        assert sum(batch.request_counts.to_dict().values()) == len(rows)
        return {
            row.custom_id: row.result.message.content[0].text
            if type(row).model_validate(row.to_dict()).result.type == "succeeded"
            else None
            for row in rows
        }


class Gemini:
    errors = (genai.errors.APIError,)
    no_reply = httpx2.TransportError

    def __init__(self, url):
        options = {"base_url": url, "api_version": "v1beta", "retry_options": {"attempts": 1}}
        self.sdk = genai.Client(api_key="key", vertexai=False, http_options=options)

    def ask(self, user="Rate it.", model="judge", cap=999):
        config = {"system_instruction": SYSTEM, "max_output_tokens": cap}
        reply = self.sdk.models.generate_content(model=model, contents=user, config=config)
        usage = reply.usage_metadata
        tokens = usage.prompt_token_count, usage.candidates_token_count + usage.thoughts_token_count
        return Reply(reply.text, reply.candidates[0].finish_reason, reply.model_version, tokens)

    def submit(self, keys):
        rows = [{"contents": key, "metadata": {"key": key}} for key in keys]
        return self.sdk.batches.create(model="judge", src=rows).name

    def batches(self):
        return [batch.name for batch in self.sdk.batches.list(config={"page_size": 2})]

    def collect(self, batch_id):
        batch = self.sdk.batches.get(name=batch_id)
        if not batch.done:
            return None
        return self.results(batch.dest) if batch.dest else {}

    def results(self, dest):
        return {
            row.metadata["key"]: None if row.error else row.response.text
            for row in dest.inlined_responses
        }


class GeminiFiles(Gemini):
    def submit(self, keys):
        rows = [{"key": k, "request": {"contents": [{"parts": [{"text": k}]}]}} for k in keys]
        content = io.BytesIO("\n".join(map(json.dumps, rows)).encode())
        file = self.sdk.files.upload(file=content, config={"mime_type": "application/jsonl"})
        return self.sdk.batches.create(model="judge", src=file.name).name

    def results(self, dest):
        rows = map(json.loads, self.sdk.files.download(file=dest.file_name).splitlines())
        parse = genai.types.GenerateContentResponse.model_validate
        return {r["key"]: None if "error" in r else parse(r["response"]).text for r in rows}


@pytest.fixture
def server():
    with Simulator({"judge": Behaviour()}, record=True) as simulator:
        yield simulator


@pytest.fixture(params=[OpenAI, Anthropic, Gemini])
def client(request, server):
    client = request.param(server.url)
    with client.sdk:
        yield client


@pytest.fixture(params=[OpenAI, Anthropic, Gemini, GeminiFiles])
def batcher(request, server):
    client = request.param(server.url)
    with client.sdk:
        yield client


def always(order, **options):
    return Behaviour(script=lambda exchange: order, **options)


def post(server, timeout=5):
    body = {"model": "judge", "messages": [{"role": "user", "content": "Rate it."}]}
    url = f"{server.url}/v1/chat/completions"
    with httpx2.Client(trust_env=False, verify=False, timeout=timeout) as http:
        return http.post(url, json=body)


def test_an_sdk_reads_the_verdict_apart_from_the_reasoning(server, client):
    server.replace("judge", Behaviour(reasoning="Perhaps [[1]].", served_model="judge-0101"))
    reply = client.ask("How good is this?")
    assert reply.text.endswith("]]") and "Rating: [[" in reply.text and "Perhaps" not in reply.text
    assert reply.finish in ("stop", "end_turn", "STOP")
    assert reply.model == "judge-0101"
    counts, (seen,) = server.counts["judge"], server.requests
    assert reply.tokens == (counts.input_tokens, counts.output_tokens)
    assert counts.output_tokens > len(reply.text) / 4 + 3
    assert (seen.system, seen.user, seen.status) == (SYSTEM, "How good is this?", 200)


def test_a_reply_never_passes_the_output_cap(client):
    reply = client.ask(cap=10)
    assert reply.finish in ("length", "max_tokens", "MAX_TOKENS")
    assert reply.tokens[1] == 10 and "Rating" not in reply.text


def test_spoilt_replies_arrive_as_successes(server, client):
    server.replace("judge", always(Fault.REFUSAL))
    assert client.ask().finish in ("refusal", "SAFETY") and client.ask().text is None
    server.replace("judge", always(Fault.TRUNCATED))
    assert client.ask().finish in ("length", "max_tokens", "MAX_TOKENS")
    server.replace("judge", always(Fault.NO_VERDICT))
    assert "[[" not in client.ask().text
    server.replace("judge", always("dropped"))  # text, though it spells a fault
    assert client.ask().text == "dropped"


SIGNS = {  # for OpenAI, Anthropic and Gemini
    Fault.SERVER_ERROR: [(500, "server_error"), (500, "api_error"), (500, "INTERNAL")],
    Fault.OVERLOAD: [(503, "server_is_overloaded"), (529, "overloaded_"), (503, "UNAVAILABLE")],
    Fault.HTML_502: [(502, "Bad Gateway")] * 3,
    Fault.RATE_LIMIT: [(429, "rate_limit_exceeded"), (429, "rate_limit_error"), (429, "PerMinute")],
    Fault.BAD_KEY: [(401, "invalid_api_key"), (401, "authentication_"), (400, "API_KEY_INVALID")],
    Fault.NO_CREDIT: [(429, "insufficient_quota"), (400, "balance is too low"), (402, "EXHAUSTED")],
    Fault.UNKNOWN_MODEL: [(404, "model_not_found"), (404, "not_found_error"), (404, "NOT_FOUND")],
    Fault.DAILY_QUOTA: [(429, "RPD"), (429, "spend_limit_reached"), (429, "PerDay")],
    Fault.TOO_LONG: [(400, "context_length_"), (400, "is too long"), (400, "exceeds the maximum")],
}


def test_an_sdk_raises_each_fault_with_its_providers_status_and_sign(server, client):
    for fault, signs in SIGNS.items():
        status, sign = signs[[OpenAI, Anthropic, Gemini].index(type(client))]
        server.replace("judge", always(fault))
        with pytest.raises(client.errors) as caught:
            client.ask()
        assert sign in caught.value.response.text
        assert (getattr(caught.value, "status_code", None) or caught.value.code) == status
    assert server.counts["judge"].faults == len(SIGNS)


def test_a_model_that_was_not_set_up_is_unknown(client):
    with pytest.raises(client.errors, match="stranger"):
        client.ask(model="stranger")


def test_garbled_replies_have_the_status_of_a_success(server):
    replies = []
    for fault in (Fault.ERROR_IN_200, Fault.BLANK_200, Fault.BROKEN_JSON):
        server.replace("judge", always(fault))
        replies.append(post(server))
    assert [reply.status_code for reply in replies] == [200] * 3
    assert "error" in replies[0].json() and not replies[1].text.strip()
    with pytest.raises(json.JSONDecodeError):
        replies[2].json()


def test_a_dropped_or_hung_call_gets_no_reply_and_frees_its_place(server):
    server.replace("judge", always(Fault.HANG))
    with pytest.raises(httpx2.ReadTimeout):
        post(server, timeout=0.2)
    server.replace("judge", always(Fault.DROPPED))
    with pytest.raises((httpx2.RemoteProtocolError, httpx2.ReadError)):
        post(server)
    server.replace("judge", always(Raw(418, b"\xff", {"x-odd": "1"}), max_concurrent=1))
    reply = post(server)
    assert (reply.status_code, reply.content, reply.headers["x-odd"]) == (418, b"\xff", "1")
    assert [exchange.status for exchange in server.requests] == [None, None, 418]


def test_a_call_beyond_the_concurrency_limit_is_refused_and_a_hung_one_does_not_delay_the_exit():
    judges = {"judge": always(Fault.HANG, max_concurrent=1)}
    with ThreadPoolExecutor() as pool, Simulator(judges) as server:
        hung = pool.submit(post, server, timeout=60)
        while not server.counts["judge"].peak_concurrent:
            time.sleep(0.01)
        assert post(server).status_code == 429
    assert isinstance(hung.exception(), (httpx2.RemoteProtocolError, httpx2.ReadError))


def test_a_refusal_by_the_limit_names_the_wait_unless_told_not_to(server, client):
    def hints():
        with pytest.raises(client.errors, match="429") as caught:
            client.ask()
        headers = caught.value.response.headers
        return "retry-after" in headers or "retryDelay" in str(caught.value)

    server.replace("judge", Behaviour(requests_per_minute=1))
    client.ask()
    assert hints()
    server.replace("judge", Behaviour(requests_per_minute=1, limit_headers=False))
    assert not hints()
    assert (server.counts["judge"].answered, server.counts["judge"].limited) == (1, 2)


def test_judges_with_one_quota_use_up_each_others_tokens(server):
    shared = Behaviour(tokens_per_minute=400, window="sliding", quota="team")
    server.judges.update(judge=shared, sibling=shared)
    sibling = OpenAI(server.url).ask(model="sibling")
    reply = post(server)
    used = sum(sibling.tokens) + reply.json()["usage"]["total_tokens"]
    assert reply.headers["x-ratelimit-remaining-tokens"] == str(400 - used)
    assert post(server).status_code == 429


def test_a_request_that_anthropic_would_turn_down_is_turned_down(server):
    client = Anthropic(server.url)
    with pytest.raises(anthropic.BadRequestError, match="temperature"):
        client.sdk.messages.create(**client.body("Hi"), extra_body={"temperature": 0})
    with pytest.raises(anthropic.BadRequestError, match="max_tokens"):
        client.sdk.post(
            "/v1/messages",
            cast_to=object,
            body={"model": "judge", "messages": [{"role": "user", "content": "Hi"}]},
        )
    with pytest.raises(anthropic.BadRequestError, match="custom_id"):
        client.submit(["not:allowed"])
    with pytest.raises(anthropic.BadRequestError, match="unique"):
        client.submit(["twice", "twice"])
    with pytest.raises(anthropic.NotFoundError):
        client.collect("msgbatch_0")


KEYS = [f"line-{number}" for number in range(12)]


def echo(exchange):
    return Fault.NO_CREDIT if exchange.user == KEYS[0] else exchange.user.upper()


def test_a_batch_stays_open_then_gives_shuffled_results_and_failures(server, batcher):
    server.replace("judge", Behaviour(script=echo, batch_s=math.inf))
    batch_id = batcher.submit(KEYS)
    assert batcher.collect(batch_id) is None
    server.replace("judge", Behaviour())
    results = batcher.collect(batch_id)
    assert results == {key: key.upper() for key in KEYS} | {KEYS[0]: None}
    assert [key for key in results if results[key]] != KEYS[1:]
    assert (server.counts["judge"].batches, server.counts["judge"].batch_lines) == (1, 12)


def test_an_expired_batch_keeps_what_it_finished_except_on_gemini(server, batcher):
    server.replace("judge", Behaviour(batch_finished=2 / 3))
    results = batcher.collect(batcher.submit(KEYS))
    kept = sum(text is not None for text in results.values())
    assert (kept, len(results)) == ((0, 0) if isinstance(batcher, Gemini) else (8, 12))


def test_a_batch_whose_creation_got_no_reply_is_listed_and_a_refused_one_is_not(server, batcher):
    server.replace("judge", Behaviour(creation_faults=[Fault.OVERLOAD, Fault.DROPPED]))
    with pytest.raises(batcher.errors):
        batcher.submit(KEYS)
    with pytest.raises(batcher.no_reply):
        batcher.submit(KEYS)
    later = [batcher.submit([key]) for key in KEYS[:2]]
    *known, lost = batcher.batches()
    assert known == later[::-1]
    assert set(batcher.collect(lost)) == set(KEYS)


def test_in_its_own_process_it_judges_alike_can_be_changed_and_is_gone_afterwards(server):
    with serve_in_process({"judge": Behaviour()}) as apart:
        assert post(apart).json()["choices"] == post(server).json()["choices"]
        apart.replace("judge", Behaviour(fault_rate=1, faults=[Fault.OVERLOAD]))
        assert post(apart).status_code == 503
    assert (apart.counts["judge"].answered, apart.counts["judge"].faults) == (1, 1)
    with pytest.raises(ProcessLookupError):
        os.kill(apart.pid, 0)
