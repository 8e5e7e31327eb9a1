"""The app as a user handles it."""

import re
import subprocess
from dataclasses import dataclass

import psutil
from playwright.sync_api import expect

expect.set_options(timeout=20_000)
ELSEWHERE = re.compile(r"https?://(?!(127\.0\.0\.1|hub\.localhost)[:/])")
# The canvas of a saved picture is the only one that is not in the page.
RECORD_DRAWN_TEXT = """
window.drawn = [];
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  if (!this.canvas.isConnected) drawn.push(text);
  fillText.call(this, text, ...place);
};
"""
# Without a graphics card, each frame of Streamlit's fades and spinners is drawn by the processor.
SKIP_ANIMATIONS = """
const still = new CSSStyleSheet();
still.replaceSync("* { transition: none !important; animation-duration: 0s !important }");
document.adoptedStyleSheets.push(still);
"""


@dataclass
class Server:
    process: subprocess.Popen | psutil.Process
    link: str

    @property
    def public_link(self):
        return self.link.split("?")[0]


class App:
    def __init__(self, page, link):
        self.page, self.problems = page, []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._check_request)
        page.add_init_script(RECORD_DRAWN_TEXT + SKIP_ANIMATIONS)
        page.goto(link)
        self.wait_for_page()

    def _check_request(self, request):
        if ELSEWHERE.match(request.url):
            self.problems.append(request.url)

    def wait_for_page(self):
        self.page.locator(".st-key-address").wait_for(state="attached")
        self.settle()

    def reload(self):
        self.page.reload()
        self.wait_for_page()

    def go_to(self, page):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=page).click()
        self.settle()

    def settle(self):
        """Wait until neither Python nor the viewer has had anything to do for a moment."""
        self.page.evaluate("""async () => {
            const busy = '.sv-viewer[aria-busy=true],'
                + '[data-test-script-state]:not([data-test-script-state=notRunning]),'
                + '[data-testid=stBidiComponentRegular]:not(:has([class^=sv-]), .st-key-scripts *)';
            for (let calm = 0, tries = 0; calm < 8 && tries < 1200; tries++) {
                await new Promise((resolve) => setTimeout(resolve, 50));
                calm = document.querySelector(busy) ? 0 : calm + 1;
            }
        }""")
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def repaint(self):
        self.page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )

    def expect_scores(self, *scores):
        expect(self.page.locator(".sv-value")).to_have_text(
            [score if isinstance(score, str) else f"{score:.3f}" for score in scores]
        )

    def expect_text(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        # A scroll that ends after the click would close the list again.
        box.evaluate("(box) => box.scrollIntoView({block: 'center'})")
        self.repaint()
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def press(self, name, *, exact=True):
        self.page.get_by_role("button", name=name, exact=exact).first.click()
        self.repaint()

    def fill(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.press("Enter")
        field.blur()
        self.settle()

    def upload(self, **files):
        self.press("Open your files", exact=False)
        for role, path in files.items():
            self.page.locator(f".st-key-upload-{role} input").set_input_files(path)
            self.settle()
        self.page.keyboard.press("Escape")

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name, exact=False)
        return download.value.path()

    def save_picture(self):
        """Return the file's name, and the lines of text that were drawn into it."""
        self.page.evaluate("drawn.length = 0")
        with self.page.expect_download() as download:
            self.press("Save PNG")
        return download.value.suggested_filename, self.page.evaluate("drawn")

    def canvas(self, panel=0):
        return self.page.locator(".sv-canvas").nth(panel)

    def picture(self, panel=0):
        self.repaint()
        return self.canvas(panel).evaluate("(canvas) => canvas.toDataURL()")

    def ask(self, expression):
        """Evaluate JavaScript with the live ``viewer`` in scope."""
        return self.page.evaluate(
            f"import('/segviz/viewer/main.js').then(({{viewer}}) => {expression})"
        )
