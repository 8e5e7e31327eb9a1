"""The tutorial's pictures, taken in Chromium from the app that its own commands open."""

import io
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from docs.make.walkthroughs import HOME
from tests.browser.conftest import BROWSERS, FLAGS
from tests.browser.driver import App
from tests.browser.servers import running

View = tuple[Path, list[str]]
_SHOW_HOME = r"""(line, home) => {
    line.firstChild.data = line.firstChild.data.replace(/\S+(?=.sample_data)/, home);
}"""


def take_pictures(views: list[View], folder: Path) -> None:
    """``views`` has the folder and the arguments of the tutorial's two ``segviz view`` commands."""
    pair, cohort = views
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        raise SystemExit("The pictures need Chromium. Install it, or give --no-pictures.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        with _open_app(browser, pair) as app:
            _photograph_pair(app, folder)
        with _open_app(browser, cohort) as app:
            _photograph_cohort(app, folder)
        _photograph_report(browser, cohort[0] / "run", folder)


@contextmanager
def _open_app(browser: Browser, view: View) -> Iterator[App]:
    folder, arguments = view
    with (
        chdir(folder),
        running(*arguments, is_cold=True) as server,
        browser.new_page(viewport={"width": 1280, "height": 860}) as page,
    ):
        yield App(page, server.link)


def _photograph_pair(app: App, folder: Path) -> None:
    app.canvas().wait_for()
    app.settle()
    _save_picture(app.page, folder / "panels.png")
    app.press("All labels")
    app.settle()
    _save_picture(app.page, folder / "labels.png")


def _photograph_cohort(app: App, folder: Path) -> None:
    app.page.wait_for_function("document.querySelector('.sv-card img')?.naturalWidth")
    app.page.wait_for_load_state("networkidle")
    app.settle()
    app.page.get_by_text("are saved in").evaluate(_SHOW_HOME, HOME)
    _save_picture(app.page, folder / "gallery.png")
    app.page.locator(".sv-card").first.click()
    app.canvas().wait_for()
    app.settle()
    app.page.keyboard.press("s")
    app.page.get_by_role("button", name="Model wrong", pressed=True).wait_for()
    app.settle()
    _save_picture(app.page, folder / "verdict.png")
    app.go_to("Compare")
    app.page.locator(".js-plotly-plot").first.wait_for()
    app.choose("Counted once per", "patient")
    _save_picture(app.page, folder / "compare.png")


def _photograph_report(browser: Browser, run: Path, folder: Path) -> None:
    with browser.new_page(viewport={"width": 1100, "height": 860}) as page:
        page.goto((run / "report.html").as_uri())
        _save_picture(page, folder / "report.png")
    with browser.new_page(device_scale_factor=2) as page:
        figures = [(run / "figures" / x).read_text("utf-8") for x in ("scores.svg", "cases.svg")]
        page.set_content(f"<main style='display: inline-flex; gap: 2em'>{''.join(figures)}</main>")
        _save_palette_png(page.locator("main").screenshot(), folder / "figures.png")


def _save_picture(page: Page, path: Path) -> None:
    page.mouse.move(0, 0)
    _save_palette_png(page.screenshot(), path)


def _save_palette_png(screenshot: bytes, path: Path) -> None:
    """A palette makes the file a third of the size. This method keeps the legends' rare colours."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(path, optimize=True)
