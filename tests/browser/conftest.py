import shutil
from contextlib import ExitStack

import pytest

from tests.browser.driver import App
from tests.browser.servers import running
from tests.support import need

# The headless shell is the same engine without the browser's own windows, and so is cheaper.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
FLAGS = [
    # Unlike a route of Playwright's, this leaves the cache on and holds up no request.
    "--host-resolver-rules=MAP hub.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # A test's page is closed before optimising its scripts or collecting its garbage can pay.
    "--js-flags=--max-optimized-bytecode-size=0 --no-maglev"
    " --min-semi-space-size=64 --initial-old-space-size=512",
]


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    need(path, "no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def sample_server(browser):
    with running(is_cold=True) as server:
        yield server


@pytest.fixture
def serve(browser):
    """Start ``segviz view`` with the given arguments."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(running(*arguments, **options))


@pytest.fixture
def visit(browser):
    """Open a link as a new visitor. Script errors and requests to other hosts fail the test."""
    apps = []

    def open_link(link, size=(1440, 900), **options):
        context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
        apps.append(App(context.new_page(), link))
        return apps[-1]

    yield open_link
    for app in apps:
        app.page.context.close()
    assert [problem for app in apps for problem in app.problems] == []


@pytest.fixture
def app(visit, sample_server):
    return visit(sample_server.link)
