import pytest

from blindpanel.panel.simulator.limits import limit_headers, make_window

KINDS = ["bucket", "fixed", "sliding"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_greedy_client_gets_the_limit_and_no_more(kind):
    window = make_window(kind, 120)
    admitted = sum(window.admit(tick / 20) for tick in range(20 * 600))
    assert 1200 <= admitted <= 1202  # a bucket starts with a second's allowance in hand


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_that_keeps_the_pace_exactly_is_never_refused(kind):
    window = make_window(kind, 70)
    assert all(window.admit(number * 60 / 70) for number in range(1000))


@pytest.mark.parametrize("kind", KINDS)
def test_the_wait_that_a_window_names_is_just_enough(kind):
    window, now = make_window(kind, 6000), 3.0
    for cost in [7, 90, 33] * 200:
        if wait := window.retry_after(now, cost):
            assert not window.admit(now + wait * 0.99, cost)
        now += wait + 0.001
        assert window.admit(now, cost)
    assert window.remaining(now + window.reset(now)) == (100 if kind == "bucket" else 6000)


def test_a_fixed_window_forgets_at_the_minute_and_a_sliding_one_does_not():
    fixed, sliding = make_window("fixed", 1), make_window("sliding", 1)
    assert fixed.admit(59) and sliding.admit(59)
    assert fixed.admit(61) and not sliding.admit(61)


def test_a_call_larger_than_the_burst_passes_and_is_paid_off():
    bucket = make_window("bucket", 600)
    assert bucket.admit(0, 50)
    assert bucket.retry_after(0, 50) == 5


def test_each_protocol_announces_a_limit_in_its_own_way():
    requests, tokens = make_window("bucket", 600), make_window("sliding", 9000, window_s=120)
    requests.admit(0)
    tokens.admit(0, 400)
    assert limit_headers("openai", 0, requests, tokens, retry_after=0.25) == {
        "retry-after": "1",
        "retry-after-ms": "250",
        "x-ratelimit-limit-requests": "600",
        "x-ratelimit-remaining-requests": "9",
        "x-ratelimit-reset-requests": "100ms",
        "x-ratelimit-limit-tokens": "9000",
        "x-ratelimit-remaining-tokens": "17600",
        "x-ratelimit-reset-tokens": "2m0s",
    }
    assert limit_headers("anthropic", 0, tokens=tokens) == {
        "anthropic-ratelimit-tokens-limit": "9000",
        "anthropic-ratelimit-tokens-remaining": "18000",
        "anthropic-ratelimit-tokens-reset": "1970-01-01T00:02:00Z",
    }
    assert limit_headers("gemini", 0, requests, tokens, retry_after=1) == {}
