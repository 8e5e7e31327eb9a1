"""From a key press in Review to the next row drawn: ``python -m benchmarks.stepping [name]...``.

It steps through the real cohorts if SEGVIZ_REAL_DATA names their folder, and else through the
synthetic sample cohort.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import segviz as sv
from benchmarks.app import run_server

TARGET_MILLISECONDS = 150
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


def time_step(page: Page, keys: str) -> tuple[float, float]:
    """The milliseconds that pass, and those that the page's thread works, which vary less."""
    page.evaluate(WATCH)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.keyboard.type(keys)
    passed = page.evaluate("drawn")
    metrics = {x["name"]: x["value"] for x in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    return passed, metrics["TaskDuration"] * 1000


def time_steps(page: Page, name: str, run: Path, pause: float) -> None:
    with run_server(run) as (_, link):
        page.goto(link)
        page.locator(".sv-card").first.click(timeout=120_000)
        page.get_by_text("Download as CSV").wait_for(timeout=120_000)
        page.locator(".sv-findings").wait_for(timeout=120_000)
        for title, keys in KEYS.items():
            steps = []
            for _ in range(STEPS):
                page.wait_for_timeout(pause * 1000)
                steps.append(time_step(page, keys))
            times, work = zip(*steps, strict=True)
            median = statistics.median(times)
            print(
                f"{name}, {title}: median {median:.0f} ms ({min(times):.0f} to {max(times):.0f}), "
                f"{median / TARGET_MILLISECONDS:.2f} times {TARGET_MILLISECONDS} ms; "
                f"the page works {statistics.median(work):.0f} ms of it"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the cohorts; by default all")
    parser.add_argument("--pause", type=float, default=1, help="seconds to look at each row")
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (references, predictions, images) in list_cohorts().items():
            if name in arguments.names or not arguments.names:
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    browser.new_page(viewport={"width": 1440, "height": 900}) as page,
                ):
                    run = Path(scratch, "run")
                    sv.evaluate(
                        references, predictions, image=images, tau=2, findings=True, out=run
                    )
                    time_steps(page, name, run, arguments.pause)
