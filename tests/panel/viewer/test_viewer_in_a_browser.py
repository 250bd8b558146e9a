"""Both sites as a person meets them: by keyboard, during a run, and with hostile text."""

from playwright.sync_api import expect

from blindpanel.panel.simulator import Fault

MARKUP = '"></textarea></title><script>ran=1</script><img src=x onerror="ran=1">{{7*7}}'
HOSTILE = (
    f"**Bold** {MARKUP} ![a](http://127.0.0.1:9/a.png) [b](javascript:ran=1) <http://127.0.0.1:9>"
    f"\n\n```{MARKUP.replace(' ', '/')}\ncode\n```"
    f"\n\n| a |\n|--:|\n| 1 |\n\n\u202e\x1b[2J {'w' * 400}"
)


def test_hostile_text_stays_text_on_every_page_and_fits_half_a_screen(lab, view, label, tab):
    keys = ("prompt", "response", "context")
    lab.answers(
        rows=[
            {"model": model, "question_id": MARKUP, "category": MARKUP}
            | dict.fromkeys(keys, HOSTILE)
            for model in (MARKUP, "long" * 30)
        ]
    )
    lab.behave(replies=[HOSTILE])
    lab.write(
        {"a": {"name": MARKUP}, "b": {}},
        name=MARKUP,
        criteria=[{"name": MARKUP, "ask": HOSTILE, "show": ["context"]}],
        design={"kind": "blinded", "checks": ["cut_short"]},
    )
    assert lab.run().exit_status == 0
    tab.set_viewport_size({"width": 640, "height": 800})

    def is_inert():
        assert MARKUP in tab.locator("body").text_content()
        assert "\u202e" not in tab.content()
        assert tab.evaluate("window.ran") is None
        assert tab.locator("body script, img, a:not([href^='/'], [href^='#'])").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 640

    tab.goto(label(MARKUP).first)
    is_inert()
    assert tab.locator(".answer strong").inner_text() == "Bold"
    tab.fill("textarea", MARKUP)
    with tab.expect_navigation():
        tab.click("button[value='2']")
    tab.go_back()
    assert tab.input_value("textarea") == MARKUP
    site = view()
    for path, query in [
        *((path, {}) for path in ("/", "/compare", "/judges", "/attempts", "/attempt")),
        ("/responses", {"q": MARKUP}),
        ("/response", {"model": MARKUP, "question": MARKUP}),
        ("/response", {"model": MARKUP}),
    ]:
        tab.goto(site.address(path, **query))
        if query == {"model": MARKUP}:
            assert "Nobody is asked about" in tab.inner_text("main")
        is_inert()


def test_during_a_run_progress_moves_labels_are_stored_and_keys_reach_everything(
    lab, view, label, tab
):
    lab.answers(questions=4)
    lab.behave("c", script=lambda exchange: Fault.HANG if "4 squared" in exchange.user else None)
    lab.write(design={"kind": "blinded"})
    run = lab.start("run", "study.toml")
    lab.until(lambda: len(lab.sent()) >= 24)
    lab.until(lambda: lab.one("SELECT count(score) FROM scores") == 22)

    def press(key):
        with tab.expect_navigation():
            tab.keyboard.press(key)

    def stored():
        return lab.sql("SELECT score, note FROM labels ORDER BY labelled_at")

    server = lab.start("label", "study.toml", "--rater", "ada", "--questions", "2", "--no-open")
    tab.goto(server.stdout.readline())
    first = tab.inner_text(".answer")
    assert "gpt-4" not in tab.content() and "claude" not in tab.content()
    tab.keyboard.type("nwrong in 2 ways")
    tab.keyboard.press("Escape")
    press("3")
    press("s")
    press("0")
    assert stored() == [(3, "wrong in 2 ways"), (10, None)]
    press("u")
    press("u")
    assert stored() == []
    assert (tab.inner_text(".answer"), tab.input_value("textarea")) == (first, "wrong in 2 ways")
    press("4")
    server.kill()
    tab.goto(label(questions=2).first)
    expect(tab.locator(".done")).to_contain_text("1 of 4 labelled")

    tab.goto(view().first)
    expect(tab.locator("#state")).to_have_text("running")
    expect(tab.locator(".figures")).to_contain_text("22 of 24")
    tab.keyboard.press("j")
    leader = tab.evaluate("document.activeElement.textContent")
    run.kill()
    run.wait()
    lab.behave("c")
    assert lab.start("run", "study.toml").wait(60) == 0
    expect(tab.locator(".figures")).to_contain_text("24 of 24", timeout=20_000)
    expect(tab.locator("#state")).to_have_text("finished", timeout=20_000)
    expect(tab.get_by_role("link", name=leader, exact=True)).to_be_focused()

    press("Enter")
    expect(tab.locator(".count")).to_contain_text("4 responses")
    tab.keyboard.type("/IS 9")
    expect(tab.locator(".count")).to_contain_text("1 response")
    tab.reload()
    assert tab.input_value("[name=q]") == "IS 9"
    tab.keyboard.press("j")
    press("Enter")
    expect(tab.locator(".asked")).to_contain_text("What is 3 squared?")
    expect(tab.locator(".verdict:not(.person)")).to_have_count(3)
    press("u")
    expect(tab.locator(".count")).to_contain_text("1 response")
    press("3")
    press("j")
    expect(tab.locator(".pager")).to_contain_text("2 of 4")
