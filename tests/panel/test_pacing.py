"""The pacer against the simulator's limits, on a simulated clock."""

import runpy
from pathlib import Path

import pytest

from blindpanel.panel.simulator.limits import make_window

simulate = runpy.run_path(str(Path(__file__).parents[2] / "loadtest/virtual_pacing.py"))["simulate"]


def steady(kind, limit):
    window = make_window(kind, limit)
    return lambda _: window


@pytest.mark.parametrize(("headers", "used", "refused"), [(True, 0.97, 0.02), (False, 0.93, 0.04)])
def test_an_undisclosed_limit_is_found_from_a_cold_start(headers, used, refused):
    [count] = simulate(steady("bucket", 3600), 40, headers=headers, latency=0.3)
    assert count.accepted >= used * 2400
    assert count.refused <= refused * (count.accepted + count.refused)


@pytest.mark.parametrize("kind", ["fixed", "sliding"])
@pytest.mark.parametrize("headers", [True, False])
def test_a_limit_of_ten_a_minute_is_used_for_an_hour(kind, headers):
    [count] = simulate(steady(kind, 10), 3600, headers=headers)
    assert count.accepted >= 0.9 * 610


@pytest.mark.parametrize("later", [300, 2400])
@pytest.mark.parametrize("headers", [True, False])
def test_a_limit_that_rises_or_falls_is_followed(later, headers):
    windows = [make_window("bucket", limit) for limit in (1200, later)]
    [count] = simulate(
        lambda t: windows[t > 60], 240, headers=headers, latency=0.3, counted_from=150
    )
    assert count.accepted >= 0.9 * 1.5 * later
    assert count.refused <= 0.1 * count.accepted


@pytest.mark.parametrize("headers", [True, False])
def test_judges_on_one_quota_converge(headers):
    counts = simulate(steady("bucket", 1200), 180, headers=headers, lanes=3, counted_from=60)
    accepted = sum(count.accepted for count in counts)
    assert accepted >= 0.9 * 2400
    assert sum(count.refused for count in counts) <= 0.15 * accepted
    assert min(count.accepted for count in counts) > 0.1 * accepted


def test_a_configured_limit_is_never_met():
    [count] = simulate(steady("sliding", 120), 600, configured=120)
    assert (count.refused, count.accepted >= 0.95 * 1200) == (0, True)
