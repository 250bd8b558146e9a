"""What the pages say, read over HTTP and set against the log's own views."""

import html
import re
import subprocess
import sys
import tarfile
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from blindpanel.panel import import_verdicts
from blindpanel.panel.simulator import Fault
from blindpanel.panel.viewer.changes import difference
from blindpanel.panel.viewer.labelling import keys_for
from blindpanel.panel.viewer.prose import prose
from blindpanel.store.giving_way import politely
from blindpanel.store.log import Log
from blindpanel.store.reader import Reader


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def listed(site, **filters):
    """The model and question of each row of a list."""
    links = site.links(site.get("/responses", **filters))
    rows = [parse_qs(urlsplit(link).query) for link in links if "/response?" in link]
    return [(row["model"][0], row["question"][0]) for row in rows]


def item_of(page):
    return re.search(r'id="label".*?name="item" value="(.*?)"', page, re.DOTALL)[1]


def every_kind_of_link_opens(site):
    todo, seen = [site.first], set()
    while todo:
        status, page, _ = site.ask(address := todo.pop())
        assert status == 200, (address, words(page))
        for link in site.links(page):
            parts = urlsplit(link)
            if (kind := (parts.path, len(parse_qs(parts.query)) > 3)) not in seen:
                seen.add(kind)
                todo.append(link)
    return {path for path, _ in seen}


@pytest.fixture
def rated(lab):
    """Judges x, y and z on six answers, with one score missing. It gives two labels to add."""
    scores = {"m": [(1, 2, 3), (5, 5, 5), (2, 5, 5)], "n": [(4, 4, 4), (4, 4, 5), (1, 1, None)]}
    rows = [
        {"model": model, "question_id": question, "rater": judge, "score": score}
        | {"category": "odd" if question % 2 else "even"}
        for model, answers in scores.items()
        for question, three in enumerate(answers, 1)
        for judge, score in zip("xyz", three, strict=True)
    ]
    lab.answers(models="mn")
    import_verdicts(lab.log, rows, scale=(1, 5), responses=lab.folder / "answers.jsonl")
    return [{"model": "m", "question_id": n, "rater": "bo", "score": 2} for n in (1, 2)]


def test_a_list_is_searched_filtered_and_sorted_as_its_address_says(rated, lab, view):
    import_verdicts(lab.log, rated, human=True)
    site = view()
    for filters, expected in [
        ({}, "m1 n1 m3 n2 m2 n3"),
        ({"sort": "highest", "category": "even"}, "m2 n2"),
        ({"model": "n", "min": 4, "max": 4.2}, "n1"),
        ({"sort": "disagreement", "disagreement": 1.5}, "m3 m1"),
        ({"sort": "distance", "only": "labelled"}, "m2 m1"),
        ({"distance": 1}, "m2"),
        ({"only": "missing"}, "n3"),
        ({"judge": "x", "max": 2}, "m1 n3 m3"),
        ({"q": "SQUARED  is 9."}, "m3 n3"),
        ({"q": ".*"}, ""),
        ({"question": 2, "page": 99}, "n2 m2"),
    ]:
        assert " ".join(map("".join, listed(site, **filters))) == expected, filters
    assert re.findall(r'"(?:left|right|muted)">(.*?)</b>', site.get("/compare", a="m", b="n")) == [
        "−2.00",
        "+0.67",
        "–",
    ]
    for path, wrong in [
        *(("/responses", {name: "nan"}) for name in ("min", "page", "sort", "arm", "criterion")),
        ("/response", {"model": "m", "question": 1, "turn": 10**11}),
        ("/attempt", {"row": 7}),
    ]:
        assert site.ask(site.address(path, **wrong))[0] == 400


def test_only_its_own_pages_can_label_and_a_new_session_goes_on_from_the_log(rated, lab, label):
    site = label()
    status, page, headers = site.ask(site.first)
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    write, form = site.address("/label"), {"item": item_of(page), "verdict": "3"}
    for address, fields, sent in [
        (site.root, None, {}),
        (site.address("/", token="é"), None, {}),
        (f"{site.root}/label", form, {}),
        (site.first, None, {"Host": "rebound.example"}),
        (site.first, None, {"Host": "127.0.0.1.example:80"}),
        (write, form, {"Origin": "http://127.0.0.1:1"}),
        (write, form, {"Origin": "null"}),
    ]:
        status, page, headers = site.ask(address, fields, sent)
        assert status == 403 and "squared" not in page and headers["Content-Security-Policy"]
    assert site.ask(site.address("/responses"))[0] == 404
    status, page, _ = site.ask(write, form | {"verdict": "6", "note": "kept"})
    assert status == 400 and "not stored" in page and "kept</textarea>" in page
    assert lab.one("SELECT count(*) FROM labels WHERE rater = 'ada'") == 0

    second = item_of(site.ask(write, {"item": form["item"], "typed": "2.5"})[1])
    assert lab.sql("SELECT score, sampled FROM labels WHERE rater = 'ada'") == [(2.5, True)]
    assert item_of(label().get("/")) == second != form["item"] == item_of(label("cy").get("/"))
    assert lab.cli("label", lab.log, "--rater", "ada", "--sheet", "s.csv").returncode == 0
    assert len((lab.folder / "s.csv").read_text().splitlines()) == 7


def test_a_game_is_shown_from_either_end_with_the_reply_that_counts(lab, view):
    lab.answers(questions=2, models=("claude-v1", "gpt-4", "llama-13b"))
    asked = set()

    def fails_once(exchange):
        return None if exchange.user in asked else asked.add(exchange.user) or Fault.NO_VERDICT

    lab.behave("a", script=fails_once, favours_phrases={"Check it. Check it.": 3})
    lab.write("a", design={"kind": "paired", "opponents": "all", "checks": ["cut_short"]})
    assert lab.run().exit_status == 0
    site = view()
    game = "model = 'claude-v1' AND opponent = 'gpt-4' AND question_id = '1' AND arm = 'blinded'"
    assert lab.one(f"SELECT score FROM panel_scores WHERE {game}") == 0
    for model, opponent, score in [("claude-v1", "gpt-4", "0.00"), ("gpt-4", "claude-v1", "1.00")]:
        page = words(site.get("/response", model=model, opponent=opponent, question=1))
        assert f" blinded {score} " in page and page.count("gpt-4 wins") == 2
        assert re.search(r"A is gpt-4 gpt-4 wins [^\[]*\[\[A\]\] Attempt 1: no verdict", page)
        assert "[Model: gpt-4]" in page and "claude-v1's answer, against blinded" in page
    assert len(listed(site)) == 6 and len(listed(site, model="gpt-4")) == 4
    leaders = re.findall(r'"row"><a href="/responses\?model=(.*?)&', site.get("/"))
    assert leaders[-1] == "claude-v1"
    assert len(every_kind_of_link_opens(site)) == 7


def test_an_unfinished_frozen_study_of_the_first_release_needs_partial(lab, view):
    with tarfile.open(Path(__file__).parents[2] / "releases/first/frozen.tar.xz") as archive:
        lab.log.write_bytes(archive.extractfile("study.duckdb").read())
    looks = "SELECT count(*) FROM log_events WHERE kind = 'partial_look'"
    before = lab.one(looks)
    refused = lab.cli("view", lab.log, "--no-open")
    assert (refused.returncode, refused.stdout) == (2, "") and "--partial" in refused.stderr
    site = view(partial=True)
    model, question = listed(site)[0]
    assert "Rating: [[" in site.get("/response", model=model, question=question)
    assert lab.one(looks) == before + 1


def test_a_log_with_labels_alone_and_no_text_can_be_read(lab, view):
    rows = [{"model": m, "question_id": 1, "rater": "bo", "score": len(m)} for m in ("m", "nn")]
    import_verdicts(lab.log, rows, human=True, scale=(1, 5))
    site = view()
    assert listed(site, sort="highest") == [("nn", "1"), ("m", "1")]
    assert "does not hold this text" in site.get("/response", model="m", question=1)
    assert "no judges" in site.get("/")


def test_a_long_read_gives_way_to_a_writer(lab):
    with Log(lab.log):
        pass
    hold = f"from blindpanel.store.log import *\nwith Log(Path({str(lab.log)!r})): print(), input()"
    reading, found = threading.Event(), []

    def read():
        with Reader(lab.log) as reader:
            reader.attempts()
            if not reader.running:
                reading.set()
                reader.frame("SELECT sum(n) FROM range(10000000000000) t(n)")
            found.append(reader.running)

    thread = threading.Thread(target=politely, args=[read], daemon=True)
    thread.start()
    assert reading.wait(20)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", hold], **pipes) as writer:
        assert writer.stdout.readline() == b"\n"
        thread.join(20)
        writer.communicate(b"\n")
    assert found == [True]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("2*3*4, (a+b)**2 + c**2, __init__", "2*3*4, (a+b)**2 + c**2, __init__"),
        (r"\(x\) &amp; <b>[a](b)", r"\(x\) &amp; <b>[a](b)"),
        ("[1]: http://127.0.0.1/source", "[1]: http://127.0.0.1/source"),
        ("# Title\n**bold** and *2*3*4*", "Title bold and *2*3*4*"),
        (">" * 200 + " deep", ">" * 200 + " deep"),
        ("a | b\n-|-\nabs | |x| is 2", "a | b -|- abs | |x| is 2"),
        ("```sh rm -r x\n```", "```sh rm -r x ```"),
        ("a | b\n:-|-\nc | d\n\n10) e\n```py\nf\n```", "a b c d e f"),
    ],
)
def test_markdown_loses_nothing_that_has_a_meaning(text, shown):
    assert words(prose(text)) == shown


def test_a_difference_gives_back_both_texts():
    for before, after in [("**a** b", "a b"), ("a b c", "a"), ("", "a"), ("a a", "a a a")]:
        pieces = difference(before, after)
        assert "".join(text for kind, text in pieces if kind != "added") == before
        assert "".join(text for kind, text in pieces if kind != "removed") == after


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        (["pass", "fail"], ["1", "2"]),
        (["1", "9", "10"], ["1", "9", "0"]),
        (["0", "1", "10"], ["0", "1", "t"]),
        (["0", "10", "20"], [None] * 3),
        (["-1", "0", "1"], [None] * 3),
    ],
)
def test_a_key_never_gives_another_number_than_its_own(options, keys):
    assert keys_for(options) == keys
