"""A headless browser on the built site, served from a subfolder on loopback."""

import functools
import http.server
import shutil
import threading

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

from regression_utils.locations import BOOK
from regression_utils.publish.book import Book

SITE = BOOK / "_build" / "html"
BROWSERS = ["chromium", "google-chrome", "chromium-browser"]
NO_CALLS_HOME = ["--disable-background-networking", "--disable-component-update"]

# A busy machine may take this long over a page, and nothing here tests speed.
expect.set_options(timeout=30_000)


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # A tab closed while a font was on its way.
            self.close_connection = True


def pytest_generate_tests(metafunc):
    if "notebook" in metafunc.fixturenames:
        metafunc.parametrize("notebook", Book(BOOK).notebooks(), ids=lambda n: n.stem)
    if "name" in metafunc.fixturenames:
        pages = [
            f"{folder}/{path.stem}.html"
            for folder in ("book", "notebooks")
            for path in sorted((BOOK / folder).iterdir())
            if path.suffix in (".md", ".ipynb")
        ]
        metafunc.parametrize("name", pages)


@pytest.fixture(scope="session")
def site():
    assert SITE.is_dir(), "Build the site first: python run.py build"
    return SITE


@pytest.fixture(scope="session")
def article(site):
    """Give the text of a built page, named by its path or by its notebook's."""

    @functools.cache
    def parse(name):
        page = site / (BOOK / name).relative_to(BOOK).with_suffix(".html")
        return BeautifulSoup(page.read_text("utf-8"), "html.parser").article

    return parse


@pytest.fixture(scope="session")
def address(site):
    handler = functools.partial(QuietHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser(absent):
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        absent("browser", "Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_CALLS_HOME)


@pytest.fixture
def visit(browser, address):
    """Open a page. The test fails on any script error or failed or outside request."""
    problems, tabs = [], []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(name, width=1366, **options):
        tab = browser.new_page(viewport={"width": width, "height": 800}, **options)
        tabs.append(tab)
        tab.route(lambda url: not url.startswith(address), refuse)
        tab.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        tab.on("response", lambda one: one.status >= 400 and problems.append(one.url))
        tab.goto(address + name)
        tab.evaluate("typeof typeset === 'undefined' || typeset.then(() => null)")
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert not problems
