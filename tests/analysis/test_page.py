"""The report as a reader meets it, with hostile text in every place that takes text."""

import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from blindpanel.analysis import analyse
from blindpanel.panel.cli.report import print_summary
from blindpanel.store.rows import EditRow

MARKUP = '"></title></svg><script>ran=1</script><img src=x onerror="ran=1">{{7*7}}$\\x$[/b]'
HOSTILE = f"{MARKUP}\x1b[2J\u202e"


@pytest.fixture
def results(log_with, scores_of, noisy):
    scores = scores_of(
        lambda call: "refused" if call.question_id == "3" and call.turn == 2 else noisy(call),
        models=[HOSTILE, "long" * 40],
        judges={HOSTILE: HOSTILE, "birch": "b", "cedar": "c"},
        questions=3,
    )
    edits = [EditRow(HOSTILE, question, 1, "identity", 0, HOSTILE, HOSTILE) for question in "123"]
    return analyse(
        log_with(
            scores,
            text=HOSTILE,
            edits=edits,
            name=HOSTILE,
            notes=[HOSTILE],
            hashes={HOSTILE: HOSTILE},
            benchmark={"name": HOSTILE},
            analysis={"prediction": HOSTILE},
        )
    )


def test_in_a_browser_markup_stays_text_and_nothing_is_fetched(results, tmp_path, print_figures):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    print_figures()
    figures = tmp_path / "figures"
    figures.mkdir()
    (figures / "cues.png").write_text("from an earlier report")
    address = results.write(tmp_path).as_uri()
    assert {path.name for path in figures.iterdir()} == {
        f"{name}.{kind}"
        for name in ("shift", "rankings", "agreement", "missing")
        for kind in ("svg", "pdf", "png")
    }
    for path in figures.glob("*.svg"):
        assert ElementTree.parse(path).find(".//{*}script") is None

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        # Without the page's own policy, so that the escaping is what is tested.
        page = browser.new_page(bypass_csp=True, viewport={"width": 360, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("window.ran") is None
        assert page.locator("script, img").count() == 0
        assert requests == [address]
        for place in (
            ".masthead",
            ".doubts",
            ".brief",
            ".forest",
            ".rankings",
            ".mover blockquote",
            "del",
        ):
            assert MARKUP in "".join(page.locator(place).all_text_contents())
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_terminal_summary_holds_no_control_character(results, capsys):
    print_summary(results)
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and "\u202e" not in printed
    assert "[/b]\\x1b[2J\\u202e" in printed and "Blinding" in printed
