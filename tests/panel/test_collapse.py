"""A judge that answers, and is paid, but gives no scores."""

import itertools
import zlib

import pytest

from blindpanel.panel.simulator import Behaviour

STATES = "SELECT status, count(*) FROM scores GROUP BY 1"


@pytest.fixture
def turning(lab, quick_trials):
    """One judge with 150 calls, whose replies with these numbers are empty."""

    def write(bad, each=None, **run):
        numbers = itertools.count()
        lab.answers(150, ["gpt-4"])
        lab.behave("a", script=lambda _: "" if next(numbers) in bad else None)
        lab.write("a", each or {"max_connections": 4}, design={"kind": "official"}, run=run)

    return write


def test_a_collapse_leaves_its_calls_pending_and_a_second_one_needs_a_person(lab, turning):
    turning(range(20, 10**6), {"max_connections": 8}, patience_s=0.1)
    first = lab.run()
    assert (first.exit_status, lab.stops(first)) == (3, {"a": "collapsed"})
    assert dict(lab.sql(STATES)) == {"scored": 20, "pending": 130}
    assert lab.one("SELECT count(DISTINCT call_id) FROM calls") <= 20 + 50
    second = lab.run()
    assert (second.exit_status, lab.stops(second)) == (4, {"a": "collapsed_again"})
    lab.behave("a")
    assert lab.run().exit_status == 0
    assert dict(lab.sql(STATES)) == {"scored": 150}


def test_a_judge_that_stays_bad_cannot_be_paid_for_ever(lab, turning):
    turning(range(20, 10**6), {"max_connections": 64}, patience_s=0)
    lab.answers(70, ["gpt-4"])
    assert 0 in (lab.run().exit_status for _ in range(6))
    assert lab.one("SELECT max(attempt) FROM calls") <= 4


def test_a_judge_that_recovers_loses_no_call(lab, turning):
    turning(range(20, 96), {"max_connections": 16})
    assert lab.run().exit_status == 0
    assert dict(lab.sql(STATES)) == {"scored": 150}


def test_good_replies_that_are_still_on_their_way_hide_no_collapse(lab, turning):
    def slower_and_slower(_):
        number = len(lab.sent())
        # The reply after this one. An empty reply is quick, and the last good ones are slow.
        if number >= 27:
            lab.behave("a", script=lambda _: "")
        elif number >= 19:
            lab.server.replace(
                "a", Behaviour(latency_s=number / 10 - 1.7, script=slower_and_slower)
            )

    turning((), {"max_connections": 24}, patience_s=0.5)
    lab.behave("a", script=slower_and_slower)
    assert lab.stops(lab.run()) == {"a": "collapsed"}
    assert dict(lab.sql(STATES)) == {"scored": 28, "pending": 122}


def test_half_failing_is_no_collapse(lab, turning):
    turning((), {"max_connections": 64}, patience_s=0)
    lab.behave("a", script=lambda r: "" if zlib.crc32(r.user.encode()) % 2 else None)
    assert lab.run().exit_status == 0
    assert 50 < dict(lab.sql(STATES))["missing"] < 100
    assert lab.one("SELECT max(attempt) FROM calls") == 2


def test_after_a_batch_has_collapsed_a_small_one_tries_the_judge(lab, turning):
    turning(range(20, 10**6), {"batch": True})
    lab.run(limit=20)
    assert [lab.stops(lab.run()) for _ in range(2)] == [
        {"a": "collapsed"},
        {"a": "collapsed_again"},
    ]
    assert len(lab.sent()) == 20 + 130 + 50
    assert dict(lab.sql(STATES)) == {"scored": 20, "pending": 130}


def test_a_judge_that_never_scores_is_stopped_on_a_rerun_although_it_answers_the_probe(lab):
    lab.answers(60)
    lab.write("a", {"max_connections": 32}, design={"probe": True})
    lab.behave(script=lambda r: "I cannot tell." if "Rating" in r.user + r.system else None)
    assert lab.stops(lab.run()) == {"a": "no_verdicts"}
    assert lab.one("SELECT count(guess) FROM probes") > 0
    before = len(lab.sent())
    assert lab.stops(lab.run()) == {"a": "no_verdicts"}
    assert len(lab.sent()) - before < 40


def test_a_study_that_ends_with_no_score_needs_a_person(lab):
    lab.write("a", design={"reasks": 0})
    lab.behave(script=lambda _: "I cannot tell.")
    result = lab.run()
    assert (result.exit_status, lab.stops(result)) == (4, {"a": "no_verdicts"})
