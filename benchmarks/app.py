"""The app in Chromium: ``python -m benchmarks.app [start|first|ct|turn|...]...``."""

import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import nibabel
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import segviz as sv
from benchmarks.crowd import draw_crowd
from benchmarks.files import write_cohort, write_ct

VIEWER = "import('/segviz/viewer/main.js').then(async ({viewer}) => %s)"
FRAMES = """{
    const start = performance.now();
    for (let frame = 0; frame < 120; frame++) { %s; await new Promise(requestAnimationFrame); }
    return 120000 / (performance.now() - start);
}"""
GESTURES = {
    "slices": "viewer.showSlice(viewer.index + (frame % 60 < 30 ? 1 : -1))",
    "zoom": "viewer.navigator.zoomBy(frame % 60 < 30 ? 1.03 : 1 / 1.03)",
    "tau": "viewer.setTau(viewer.tauControls.stops[10 + (frame % 20)].tau, {isFinal: false})",
}


@contextmanager
def run_server(*arguments: object, **variables: str) -> Iterator[tuple[psutil.Process, str]]:
    words = [
        sys.executable,
        "-m",
        "segviz",
        "view",
        *map(str, arguments),
        "--no-browser",
        "--port=0",
    ]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, env=os.environ | variables
    ) as process:
        try:
            yield psutil.Process(process.pid), process.stdout.readline().strip()
        finally:
            process.kill()


def wait_until(page: Page, condition: str) -> None:
    """Wait for something about the viewer."""
    page.wait_for_function("document.querySelector('.sv-viewer')")
    check = VIEWER % f"viewer && {condition}"
    pause = "await new Promise((go) => setTimeout(go, 20))"
    page.evaluate(f"async () => {{ while (!(await {check})) {pause}; }}")


def open_case(page: Page, name: str) -> float:
    """The seconds from the click to the picture."""
    last = page.evaluate(VIEWER % "viewer.scene.id")
    page.get_by_role("combobox", name="Case").fill(name)
    option = page.get_by_role("option", name=name)
    option.hover()
    began = time.perf_counter()
    option.click()
    wait_until(page, f"viewer.scene.id !== '{last}' && viewer.store.overlap")
    return time.perf_counter() - began


def time_start(page: Page, folder: Path) -> None:
    (folder / "empty.py").write_text("import streamlit as st\nst.text('ready')")

    def time_empty() -> float:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = "address=127.0.0.1", f"port={port}", "headless=true"
        words = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            folder / "empty.py",
            *(f"--server.{each}" for each in options),
        ]
        began = time.perf_counter()
        with subprocess.Popen(
            [*words, "--browser.gatherUsageStats=false"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
            page.wait_for_function("document.body?.innerText.includes('ready')")
            process.kill()
            return time.perf_counter() - began

    def time_ours() -> float:
        began = time.perf_counter()
        with run_server() as (_, link):
            page.goto(link, wait_until="commit")
            wait_until(page, "viewer.store.overlap")
            return time.perf_counter() - began

    bare, full = map(
        statistics.median, zip(*((time_empty(), time_ours()) for _ in range(5)), strict=True)
    )
    print(
        f"command to first picture {full:.2f} s, empty Streamlit {bare:.2f} s: {full / bare:.2f} "
        "times"
    )


def time_first_volume(page: Page, folder: Path) -> None:
    """With an empty cache, as after installing, and then with the code that this has compiled."""
    reference, prediction, image = write_ct(folder, (60, 128, 128), 5)
    arguments = reference, prediction, "--image", image, "--tau", 2
    stages = {
        "slices and Dice": "viewer.store.overlap && viewer.store.image?.getSheet(viewer.index)",
        "all three scores": "viewer.store.getSkeleton(1) && viewer.tauControls.stops.length",
    }

    def time_stages(cache: Path) -> list[float]:
        began, seconds = time.perf_counter(), []
        with run_server(*arguments, NUMBA_CACHE_DIR=str(cache)) as (_, link):
            page.goto(link, wait_until="commit")
            for condition in stages.values():
                wait_until(page, condition)
                seconds.append(time.perf_counter() - began)
        return seconds

    first, later = time_stages(folder / "cache"), time_stages(folder / "cache")
    for name, empty, filled in zip(stages, first, later, strict=True):
        print(
            f"{name}: {empty:.1f} s from the command after installing, {filled:.1f} s later on: "
            f"{empty / filled:.2f} times"
        )


def time_ct(page: Page, folder: Path) -> None:
    reference, prediction, image = paths = write_ct(folder, (400, 512, 512), 100)
    second = shutil.copy(prediction, folder / "second.nii.gz")
    began = time.perf_counter()
    for path in paths:
        np.asarray(nibabel.load(path).dataobj)
    reading, began = time.perf_counter() - began, time.perf_counter()
    with run_server(reference, prediction, second, "--image", image, "--tau", 2) as (_, link):
        page.goto(link, wait_until="commit")
        stages = {
            "masks drawn": "viewer.store.overlap",
            "over the scan": "viewer.store.image?.getSheet(viewer.index)",
            "all three scores": "viewer.store.getSkeleton(1) && viewer.tauControls.stops.length",
            "whole volume in the browser": "!viewer.store.pending",
        }
        for name, condition in stages.items():
            wait_until(page, condition)
            seconds = time.perf_counter() - began
            print(
                f"{name}: {seconds:.1f} s from the command, {seconds / reading:.2f} times the "
                f"{reading:.1f} s to read"
            )
        page.get_by_text("Download as CSV").wait_for(timeout=300_000)
        seconds = time.perf_counter() - began
        print(f"table of all labels: {seconds:.1f} s, {seconds / reading:.2f} times")
        time.sleep(5)
        for name, gesture in GESTURES.items():
            print(f"{name}: {page.evaluate(VIEWER % (FRAMES % gesture)):.0f} frames a second")
        seconds = []
        for label in (2, 5, 30, 60, 3):
            began = time.perf_counter()
            page.evaluate(VIEWER % f"viewer.report('label', {label})")
            wait_until(
                page,
                f"viewer.scene.label === {label} && viewer.store.overlap "
                "&& viewer.store.getSkeleton(1) && viewer.store.getSurface(2)",
            )
            seconds.append(time.perf_counter() - began)
        print(
            f"another label: median {statistics.median(seconds):.2f} s, longest "
            f"{max(seconds):.2f} s"
        )
        taken = open_case(page, "second")
        print(f"masks drawn in the running app: {taken:.1f} s, {taken / reading:.2f} times")


def time_turning(page: Page, folder: Path) -> None:
    """Label 1 of the CT is its liver. The real airway is used if SEGVIZ_REAL_DATA names it."""
    cases = {"liver": (*write_ct(folder, (400, 512, 512), 100)[:2], "--labels", 1)}
    if data := os.environ.get("SEGVIZ_REAL_DATA"):
        teams = "timi", "neu204"
        cases["airway"] = tuple(Path(data, "airway", x, "ATM_305_0000.nii.gz") for x in teams)
    gestures = {
        "nothing": "",
        "turning": "viewer.orbit.turnBy(3, frame % 60 < 30 ? 1 : -1)",
        "cutting": "viewer.change({cut: 0.2 + (frame % 60) / 100})",
        "tau": f"viewer.state.cut = 0; {GESTURES['tau']}",
    }
    for name, arguments in cases.items():
        with run_server(*arguments, "--tau", 2) as (_, link):
            page.goto(link)
            page.get_by_text("Download as CSV").wait_for(timeout=300_000)
            page.get_by_role("button", name="3D", exact=True).click()
            # The repairs under the panels are scored meanwhile, on the same cores.
            page.wait_for_function(
                "!document.querySelector('.sv-explanation').innerText.includes('…')",
                timeout=300_000,
            )
            elements = page.evaluate(VIEWER % "viewer.store.getSurface(2).areas.length")
            rates = (f"{x} {page.evaluate(VIEWER % (FRAMES % y)):.0f}" for x, y in gestures.items())
            print(f"{name}, {elements:,} surface elements, frames a second: {', '.join(rates)}")


def measure_frames(page: Page, gesture: str) -> str:
    """The processor time of the page's thread depends less on what else the machine does."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    rate = page.evaluate(VIEWER % (FRAMES % gesture))
    metrics = {x["name"]: x["value"] for x in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    return f"{rate:.0f} frames a second, {metrics['TaskDuration'] / 120 * 1000:.1f} ms of work each"


def time_objects(page: Page, folder: Path) -> None:
    paths = folder / "reference.png", folder / "prediction.png"
    for path, mask in zip(paths, draw_crowd(), strict=True):
        Image.fromarray(mask).save(path)
    point = """const box = viewer.canvas.getBoundingClientRect();
        viewer.canvas.dispatchEvent(new PointerEvent('pointermove', {
            bubbles: true, clientX: box.x + 200 + 2 * frame, clientY: box.y + 100 + frame}))"""
    gestures = {
        "nothing": "",
        "zoom": GESTURES["zoom"],
        "pan": "viewer.navigator.panBy(frame % 60 < 30 ? 3 : -3, 0)",
        "IoU": "viewer.change({iou: (frame % 20) / 20})",
        "pointing": point,
    }
    began = time.perf_counter()
    with run_server(*paths, "--instances") as (_, link):
        page.goto(link, wait_until="commit")
        wait_until(page, "viewer.store.getObjects(0) && viewer.store.overlap")
        print(f"10,000 objects drawn: {time.perf_counter() - began:.1f} s from the command")
        page.get_by_text("Download as CSV").wait_for(timeout=300_000)
        page.wait_for_function(
            "!document.querySelector('.sv-explanation').innerText.includes('…')", timeout=300_000
        )
        print(f"findings and table: {time.perf_counter() - began:.1f} s")
        for view, zoom in (("whole picture", 1), ("zoomed in 8 times", 8)):
            page.evaluate(VIEWER % f"viewer.navigator.zoomBy({zoom})")
            for name, gesture in gestures.items():
                print(f"{view}, {name}: {measure_frames(page, gesture)}")
        seconds = []
        for step in range(1, 6):
            began = time.perf_counter()
            page.locator(".sv-walk").last.click() if step == 1 else page.keyboard.press(".")
            title = f"viewer.root.innerText.includes('Merged, {step} of')"
            wait_until(page, f"{title} && viewer.store.overlap")
            seconds.append(time.perf_counter() - began)
        print(
            f"next merge: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"
        )


def measure_memory(page: Page, folder: Path) -> None:
    reference, prediction, image = write_ct(folder, (400, 512, 512), 100)
    (predictions,) = write_cohort(folder, [prediction], 20)
    with run_server(reference, *sorted(predictions.iterdir()), "--image", image) as (server, link):
        page.goto(link)
        sizes = []
        for case in range(20):
            if case:
                open_case(page, f"case_{case:04}")
            wait_until(page, "viewer.store.getSkeleton(1)")
            sizes.append(server.memory_info().rss // 10**6)
        print(f"server memory over twenty cases, MB: {sizes}")


def time_review(page: Page, folder: Path) -> None:
    folders = write_cohort(folder, write_ct(folder, (20, 48, 48), 3)[:2], 2000)
    sv.evaluate(*folders, tau=2, out=folder / "run")
    began = time.perf_counter()
    with run_server(folder / "run") as (_, link):
        page.goto(link)
        steps = {
            "2,000 cases, from the command": (None, ".sv-card"),
            "summary": ("[role=tab] >> text=Summary", ".js-plotly-plot"),
            "back": ("[role=tab] >> text=Worst first", ".sv-card"),
            "a case": (".sv-card", ".sv-value"),
        }
        for name, (control, result) in steps.items():
            if control:
                page.locator(control).first.click()
            page.locator(result).first.wait_for()
            print(f"{name}: {time.perf_counter() - began:.1f} s")
            began = time.perf_counter()


PARTS = {
    "start": time_start,
    "first": time_first_volume,
    "ct": time_ct,
    "turn": time_turning,
    "objects": time_objects,
    "memory": measure_memory,
    "review": time_review,
}

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, part in PARTS.items():
            if name in sys.argv[1:] or len(sys.argv) == 1:
                with (
                    tempfile.TemporaryDirectory() as scratch,
                    browser.new_page(viewport={"width": 1440, "height": 900}) as page,
                ):
                    part(page, Path(scratch))
