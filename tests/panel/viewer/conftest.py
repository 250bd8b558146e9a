import asyncio
import html
import re
import shutil
import threading
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from blindpanel.panel.viewer.labelling import Labelling
from blindpanel.panel.viewer.server import listen
from blindpanel.panel.viewer.study import Study
from blindpanel.panel.viewer.viewing import viewing_site


class Served:
    """A site on a real port, in this process."""

    def __init__(self, address):
        self.first = address
        self.root, self.token = address.split("/?token=")

    def address(self, path, **query):
        return f"{self.root}{path}?{urlencode({'token': self.token} | query)}"

    def ask(self, address, form=None, headers=None):
        request = Request(address, form and urlencode(form).encode(), headers or {})
        try:
            with urlopen(request) as response:
                return response.status, response.read().decode(), response.headers
        except HTTPError as error:
            with error:
                return error.code, error.read().decode(), error.headers

    def get(self, path, **query):
        status, page, _ = self.ask(self.address(path, **query))
        assert status == 200, page
        return page

    def links(self, page):
        return [
            self.root + html.unescape(link) for link in re.findall(r'<a [^>]*href="(/.*?)"', page)
        ]


@pytest.fixture
def serve(lab):
    def serve(site):
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        runner, address = asyncio.run_coroutine_threadsafe(site.start(listen(0)), loop).result()

        @lab.cleanup.callback
        def _stop():
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

        return Served(address)

    return serve


@pytest.fixture
def view(lab, serve):
    return lambda log=lab.log, partial=False: serve(viewing_site(Study(log, partial)))


@pytest.fixture
def label(lab, serve):
    return lambda rater="ada", questions=30: serve(Labelling(lab.log, rater, questions).site())


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """A page that fails the test on any error, broken policy or request to another server."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", trouble.append)
    page.on("console", lambda m: "Content Security Policy" in m.text and trouble.append(m.text))
    page.on("request", lambda r: "token=" in r.url or trouble.append(r.url))
    yield page
    page.close()
    assert trouble == []
