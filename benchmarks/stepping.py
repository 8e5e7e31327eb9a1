"""From a key press in Review to the next row drawn: ``python -m benchmarks.stepping [name]...``.

It steps through the real cohorts if SEGVIZ_REAL_DATA names their folder, and else through the
synthetic sample cohort.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import segviz as sv
from benchmarks.app import run_server

TARGET_MILLISECONDS = 150
PAUSE_MILLISECONDS = float(os.environ.get("SEGVIZ_PAUSE", "1")) * 1000  # to look at a row
STEPS = 7
KEYS = {"J": "j", "a verdict and J at once": "aj"}
# The clock runs in the page, from the first key's event to the end of the frame that shows the
# bar's row with its scores, its scan and the evidence of every panel.
WATCH = """async () => {
    const main = await import("/segviz/viewer/main.js");
    const nextFrame = () => new Promise(requestAnimationFrame);
    const isDrawn = (last) => {
        const { scene, store, root, panels, index } = main.viewer;
        const hasEvidence = (panel, position) =>
            !panel.url || store.getSkeleton(position) || store.getSurface(position);
        return root.dataset.row === scene.row && scene.row !== last
            && panels[0].texts.value.checkVisibility({ visibilityProperty: true })
            && scene.panels.every(hasEvidence) && (!store.image || store.image.getSheet(index));
    };
    const last = main.viewer.scene.row;
    const pressed = new Promise((go) => addEventListener("keydown", go, { once: true }));
    window.drawn = pressed.then(async ({ timeStamp }) => {
        // A task that a frame starts runs once that frame is painted.
        for (;;) {
            await nextFrame();
            await new Promise((go) => scheduler.postTask(go, { priority: "user-blocking" }));
            if (isDrawn(last)) return performance.now() - timeStamp;
        }
    });
}"""


def list_cohorts() -> dict[str, tuple[Path, Path, Path]]:
    """Each has references, predictions and images."""
    if data := os.environ.get("SEGVIZ_REAL_DATA"):
        brain, eye = Path(data, "hippocampus"), Path(data, "retina")
        return {
            "hippocampus": (brain / "labels", brain / "nnunet", brain / "images"),
            "retina": (eye / "observer1", eye / "observer2", eye / "images"),
        }
    sample = Path(__file__).parents[1] / "sample_data" / "cohort"
    return {"sample": (sample / "labels", sample / "unet", sample / "images")}


def time_step(page: Page, keys: str) -> float:
    page.wait_for_timeout(PAUSE_MILLISECONDS)
    page.evaluate(WATCH)
    page.keyboard.type(keys)
    return page.evaluate("drawn")


def time_steps(page: Page, name: str, run: Path) -> None:
    with run_server(run) as (_, link):
        page.goto(link)
        page.locator(".sv-card").first.click(timeout=120_000)
        page.get_by_text("Download as CSV").wait_for(timeout=120_000)
        page.locator(".sv-findings").wait_for(timeout=120_000)
        for title, keys in KEYS.items():
            times = [time_step(page, keys) for _ in range(STEPS)]
            median = statistics.median(times)
            print(
                f"{name}, {title}: median {median:.0f} ms ({min(times):.0f} to {max(times):.0f}), "
                f"{median / TARGET_MILLISECONDS:.2f} times {TARGET_MILLISECONDS} ms"
            )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (references, predictions, images) in list_cohorts().items():
            if name in sys.argv[1:] or len(sys.argv) == 1:
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    browser.new_page(viewport={"width": 1440, "height": 900}) as page,
                ):
                    run = Path(scratch, "run")
                    sv.evaluate(references, predictions, image=images, tau=2, out=run)
                    time_steps(page, name, run)
