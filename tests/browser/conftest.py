import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.browser.driver import App, Server
from tests.support import need


@contextmanager
def running(*arguments, program=("segviz",), port=0):
    words = [
        sys.executable,
        "-m",
        *program,
        "view",
        *map(str, arguments),
        "--no-browser",
        f"--port={port}",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, process.stdout.readline().strip())
        finally:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    need(path, "no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def sample_server(browser):
    with running() as server:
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
